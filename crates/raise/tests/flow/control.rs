use crate::text::{has, lacks, read};
use shaderlens_model::Language;
use shaderlens_raise::flow;
use shaderlens_tree::Program;

fn after(pass: fn(&mut Program), body: &str) -> Program {
    let mut program = read(
        Language::Slang,
        &format!(
            "[shader(\"compute\")] [numthreads(1, 1, 1)]
        void main() {{ int a = 0; int b = 0; {body} }}"
        ),
    );
    pass(&mut program);
    program
}

#[test]
fn a_label_costs_a_flag_only_across_another_loop() {
    has(
        &after(flow::remove_labels, "x: while (a < 9) { if (b > 0) break x; }"),
        "while (a < 9) { if (b > 0) { break; } }",
    );
    has(
        &after(flow::remove_labels, "x: for (int i = 0; i < 9; i++) { for (int j = 0; j < 9; j++) { break x; } a++; }"),
        "var leaving = false; for (var i = 0; i < 9; i++) { for (var j = 0; j < 9; j++) { leaving = true; break; }
         if (leaving) { break; } a++; }",
    );
}

#[test]
fn a_short_case_is_copied_into_the_one_that_falls_into_it() {
    has(
        &after(
            flow::remove_fall_through,
            "switch (a) { case 1: case 2: b++; case 3: b--; break; default: b = 5; }",
        ),
        "case 1: case 2: b++; b--; break; case 3: b--; break; default: b = 5; break;",
    );
}

#[test]
fn other_cases_share_one_body() {
    let program = after(
        flow::remove_fall_through,
        "switch (a) { case 1: a++; default: b++; case 3: { int c = a; b += c; } }",
    );
    has(
        &program,
        "var selector = a; switch (selector) { case 1: default: case 3: { var entered = selector == 1; if (entered) { a++; }
         if (entered || selector != 3) { b++; } { var c = a; b += c; } break; } }",
    );
}

#[test]
fn a_return_is_added_only_where_the_end_can_be_reached() {
    let raise = |body: &str| {
        let mut program = read(Language::Hlsl, &format!("int f(int a) {{ {body} }}"));
        flow::add_returns(&mut program);
        program
    };
    has(&raise("if (a > 0) return 1;"), "} return zero;");
    has(&raise("switch (a) { case 1: break; default: return 2; }"), "} return zero;");
    lacks(&raise("if (a > 0) return 1; else return 2;"), "zero");
    lacks(&raise("for (;;) { if (a > 0) return 1; }"), "zero");
}
