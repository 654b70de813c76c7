use crate::support::*;

fn sum(terms: usize) -> String {
    kernel("", &format!("o[0] = o[1]{};", " + o[2]".repeat(terms - 1)))
}

fn chain(branches: usize) -> String {
    let links: String =
        (0..branches).map(|n| format!("if o[1] == {n} {{ o[0] = {n}; }} else ")).collect();
    kernel("", &format!("{links} {{ o[0] = -1; }}"))
}

#[test]
fn long_chains_compile_to_text_that_is_not_deep() {
    for source in [sum(1000), chain(500)] {
        for target in TEXT_TARGETS {
            let (mut depth, mut deepest) = (0, 0);
            for character in output(&source, target).text.chars() {
                depth += i32::from("({".contains(character)) - i32::from(")}".contains(character));
                deepest = deepest.max(depth);
            }
            assert!(deepest < 64, "{target:?} nests {deepest} deep");
        }
    }
}

#[test]
fn a_sum_at_the_limit_fits_the_stack() {
    let source = format!("fn f(a: f32) -> f32 {{ return a{}; }}", " + a".repeat(1499));
    assert!(reading(&source).lowered.is_some());
}

#[test]
fn past_a_limit_the_error_names_it() {
    assert_eq!(error(&sum(100_000)).0, "operators are chained past the limit of 1500");
    assert_eq!(error(&chain(5000)).0, "`else if` branches are chained past the limit of 800");
    assert!(
        error(&kernel("", &format!("o[0] = {}o[1];", "~ ".repeat(100_000))))
            .0
            .contains("limit of 1500")
    );
    assert!(error(&kernel("", "var a: array<u32, 1000000000>;")).0.contains("limit of 65535"));
    for depth in [300, 100_000] {
        let nested = kernel("", &format!("o[0] = {}1{};", "(".repeat(depth), ")".repeat(depth)));
        assert!(error(&nested).0.contains("nested past the limit"));
    }
    let doubling: String =
        (1..28).map(|n| format!("struct S{n} {{ a: S{0}, b: S{0} }}", n - 1)).collect();
    assert!(error(&format!("struct S0 {{ a: i32 }} {doubling}")).0.contains("past the limit"));
}

#[test]
fn a_character_from_a_web_page_is_named_outside_comments() {
    assert!(error(&kernel("", "o[0]\u{a0}= 1;")).0.starts_with("a non-breaking space (U+00A0)"));
    assert_eq!(error(&kernel("", "o[0] = \u{201c}1;")).1, "\u{201c}");
    assert!(
        reading(&kernel("// it\u{2019}s\u{a0}fine /* \u{201c}", "/* a /* \u{a0} */ \u{a0} */"))
            .lowered
            .is_some()
    );
}
