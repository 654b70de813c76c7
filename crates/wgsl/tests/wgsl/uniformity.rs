use crate::{accepts, at, kernel, read, refuses};
use shaderlens_model::Severity;
use shaderlens_wgsl::Outcome;

const DECLARATIONS: &str = "enable subgroups; var<workgroup> tile: array<u32, 4>;
    @group(0) @binding(0) var<uniform> limit: u32;
    @group(0) @binding(1) var<storage, read_write> data: array<u32>;
    fn put(p: ptr<function, i32>, value: u32) { *p = i32(value); }
    fn wait_if(p: ptr<function, i32>) { if *p > 0 { workgroupBarrier(); } }";

#[test]
fn what_all_invocations_share_is_uniform() {
    for body in [
        "if lane > 0 { tile[0] = 1; } workgroupBarrier();",
        "for (var i = 0u; i < limit + arrayLength(&data); i++) { workgroupBarrier(); }",
        "if workgroupUniformLoad(&tile[limit]) > 0 { workgroupBarrier(); }",
        "loop { if lane > 0 { break; } } workgroupBarrier();",
        "r = i32(lane); r = 2; wait_if(&r);",
        "r = i32(lane); put(&r, limit); wait_if(&r);",
        "if limit > 0 { r = i32(lane); return; } wait_if(&r);",
        "if limit > 0 { return; } else if lane > 0 { r = 2; } workgroupBarrier();",
        "if subgroupAdd(limit) > 0 { _ = subgroupAdd(lane); }",
    ] {
        accepts(&kernel(DECLARATIONS, body));
    }
}

#[test]
fn a_difference_reaches_a_barrier_by_any_way() {
    for body in [
        "if lane > 0 { return; } workgroupBarrier();",
        "if data[0] > 0 { workgroupBarrier(); }",
        "if lane > 0 { r = 2; } wait_if(&r);",
        "let p = &r; put(p, lane); wait_if(&r);",
        "var v = vec2(lane); v.x = 0; if v.x > 0 { workgroupBarrier(); }",
        "while r < 9 { workgroupBarrier(); r += i32(lane); }",
        "loop { if limit > 0 { r = i32(lane); break; } r = 0; break; } wait_if(&r);",
        "switch limit { case 1, 2 { r = i32(lane); } default {} } wait_if(&r);",
        "loop { if lane > 0 { continue; } continuing { workgroupBarrier(); break if true; } }",
        "if subgroupAdd(limit) > 0 { workgroupBarrier(); }",
    ] {
        let source = kernel(DECLARATIONS, body);
        refuses(&source, "workgroupBarrier(): `workgroupBarrier` must be called in uniform");
        assert!(matches!(read(&source).outcome, Outcome::NonUniform(_)));
    }
    let source = kernel(DECLARATIONS, "_ = workgroupUniformLoad(&tile[lane]);");
    refuses(&source, "workgroupUniformLoad(&tile[lane]): argument 1");
}

#[test]
fn the_notes_lead_from_the_barrier_back_to_what_differs() {
    let declarations = "fn wait() { workgroupBarrier(); }
        fn halve(n: u32) -> u32 { return n / 2; }";
    let source = kernel(declarations, "let pair = halve(lane); if pair == 0 { wait(); }");
    let notes = &read(&source).diagnostics[0].notes;
    assert_eq!(
        notes.iter().map(|note| at(&source, note.span, &note.message)).collect::<Vec<_>>(),
        [
            "wait(): it is reached through this call to `wait`",
            "pair == 0: control flow depends on this value",
            "pair: that depends on `pair`, which is set here",
            "halve(lane): that depends on the result of `halve`",
            "lane: `lane` is an input that can differ between invocations",
        ]
    );
}

#[test]
fn the_innermost_filter_around_a_derivative_decides() {
    let severities = |directive: &str, on_function: &str, on_block: &str| -> Vec<_> {
        let filter = |mark: &str, severity: &str, end: &str| match severity {
            "" => String::new(),
            _ => format!("{mark}diagnostic({severity}, derivative_uniformity){end}"),
        };
        let source = format!(
            "{} {} @fragment fn f(@location(0) x: f32) {{ if x > 0 {} {{ _ = dpdx(x); }} }}",
            filter("", directive, ";"),
            filter("@", on_function, ""),
            filter("@", on_block, ""),
        );
        read(&source).diagnostics.iter().map(|diagnostic| diagnostic.severity).collect()
    };
    assert_eq!(severities("", "", ""), [Severity::Error]);
    assert_eq!(severities("off", "", ""), []);
    assert_eq!(severities("off", "warning", ""), [Severity::Warning]);
    assert_eq!(severities("error", "off", "info"), [Severity::Note]);
}
