use crate::text::{has, hlsl, lacks, wgsl};
use shaderlens_raise::flow::{Grammar, Position, hoist};
use shaderlens_tree::{Expr, ExprKind, Program};

const FUNCTIONS: &str = "static int g; int pure(int x) { return x * 2; } int bump() { return ++g; }
    int change(inout int x) { return x++; }";

fn in_c(body: &str) -> Program {
    let mut program = hlsl(&format!("{FUNCTIONS} void f(int a, int b, int v[4]) {{ {body} }}"));
    hoist(&mut program, Grammar::C, &|_, _, _| false);
    program
}

/// With no assignment or `?:` inside an expression.
fn as_statements(body: &str) -> Program {
    let mut program =
        hlsl(&format!("{FUNCTIONS} int f(int a, int b, int v[4]) {{ {body} return 0; }}"));
    hoist(&mut program, Grammar::Wgsl, &|_, expr: &Expr, position| {
        position != Position::Statement
            && matches!(expr.kind, ExprKind::Assign { .. } | ExprKind::Conditional(..))
    });
    program
}

#[test]
fn what_is_harmless_stays_as_written() {
    for body in [
        "a = g + pure(b);",
        "a += bump();",
        "v[a++] = b++;",
        "g = bump();",
        "v[bump()] += pure(a);",
        "a = b = pure(a);",
        "for (; a < bump(); a++, b--) { }",
        "a = b > 0 && bump() > 0 ? g : change(b);",
    ] {
        has(&in_c(body), body);
    }
}

#[test]
fn an_operand_is_saved_where_a_later_one_could_see_it() {
    has(&in_c("a = g + bump();"), "var old_g = g; a = old_g + bump();");
    has(&in_c("a = bump() - g;"), "var bump_result = bump(); a = bump_result - g;");
    has(&in_c("v[a] = change(a);"), "var index = a; v[index] = change(a);");
    has(&in_c("a = a++ + 1;"), "var value = a++ + 1; a = value;");
    has(&in_c("g += bump();"), "var bump_result = bump(); g += bump_result;");
}

#[test]
fn wgsl_reads_the_place_of_a_compound_assignment_first() {
    let source = "var<private> g: i32; fn bump() -> i32 { g++; return g; } fn f() { g += bump(); let a = g + bump(); }";
    let [c, own] = [Grammar::C, Grammar::Wgsl].map(|grammar| {
        let mut program = wgsl(source);
        hoist(&mut program, grammar, &|_, _, _| false);
        program
    });
    has(&c, "var previous = g; g = previous + bump();");
    has(&own, "g = g + bump(); var a = g + bump();");
}

#[test]
fn a_place_that_is_read_again_is_evaluated_once() {
    has(&in_c("v[bump()] *= 0.5;"), "var index = bump(); v[index] = int(float(v[index]) * 0.5);");
    has(&in_c("v[a + 1] *= 0.5;"), "v[a + 1] = int(float(v[a + 1]) * 0.5);");
}

#[test]
fn assignments_leave_expressions() {
    has(&as_statements("return v[a++];"), "var previous = a; ++a; return v[previous];");
    has(&as_statements("return a + (a = b);"), "var old_a = a; a = b; return old_a + a;");
    has(&as_statements("return v[a] += b;"), "var value = v[a] + b; v[a] = value; return value;");
    has(
        &as_statements("return int(a > 0 && ++b > 0);"),
        "var condition = a > 0; if (condition) { ++b; condition = b > 0; } return int(condition);",
    );
}

#[test]
fn a_conditional_becomes_an_if_with_no_temporary_where_it_can() {
    has(&as_statements("int c = a > 0 ? a : b;"), "var c; if (a > 0) { c = a; } else { c = b; }");
    has(
        &as_statements("return a > 0 ? 1 : b > 0 ? 2 : 3;"),
        "if (a > 0) { return 1; } else if (b > 0) { return 2; } else { return 3; }",
    );
    has(&as_statements("a += b > 0 ? 1 : 2;"), "else { chosen = 2; } a += chosen;");
}

#[test]
fn conditions_of_loops_run_at_each_turn() {
    has(
        &in_c("while (g + bump() < 9) { a++; }"),
        "for (;;) { var old_g = g; if (old_g + bump() >= 9) { break; } a++; }",
    );
    has(
        &in_c("do { a++; } while (g < bump());"),
        "for (;;) { a++; var old_g = g; if (old_g >= bump()) { break; } }",
    );
    has(
        &in_c("for (; a < 9; a = g + bump()) { if (b > 0) continue; }"),
        "var started = false; for (;; started = true) { if (started) { var old_g = g; a = old_g + bump(); }
         if (a >= 9) { break; } if (b > 0) { continue; } }",
    );
}

#[test]
fn continuing_can_name_what_the_body_declares() {
    let raise = |jump: &str| {
        let mut program = wgsl(&format!(
            "fn f() {{ var i = 0; loop {{ let n = i + 1; if n > 5 {{ break; }} {jump} continuing {{ i += n; }} }} }}"
        ));
        hoist(&mut program, Grammar::C, &|_, _, _| false);
        program
    };
    has(&raise(""), "for (;;) { var n = i + 1; if (n > 5) { break; } i += n; }");
    has(&raise("if n == 2 { continue; }"), "var n; for (;; i += n) { n = i + 1;");
}

#[test]
fn a_long_sum_of_harmless_calls_needs_no_temporary() {
    let run = || lacks(&in_c(&format!("a = b{};", " + pure(b)".repeat(1400))), "var ");
    let thread = std::thread::Builder::new().stack_size(shaderlens_model::limits::STACK_BYTES);
    thread.spawn(run).unwrap().join().unwrap();
}
