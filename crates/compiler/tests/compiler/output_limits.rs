use crate::support::*;
use shaderlens_model::options::{Target, WriteOptions};

/// The message, which must come with a place or quote a name.
fn refusal(source: &str, target: Target) -> String {
    let error = try_write(source, target, &WriteOptions::default()).map(drop).unwrap_err();
    assert!(error.span.is_some() || error.message.contains('`'), "{error:?}");
    error.message
}

fn repeat(count: usize, part: &str) -> String {
    (0..count).map(|n| part.replace('#', &n.to_string())).collect()
}

#[test]
fn long_names_cannot_make_the_output_huge() {
    let with_name = |bytes: usize, uses: usize| {
        let name = "S".repeat(bytes);
        let declarations = format!("struct {name} {{ a: i32 }} alias T = {name};");
        kernel(&declarations, &repeat(uses, "o[0] = T(o[1]).a;"))
    };
    for target in [Target::Hlsl, Target::Spirv] {
        output(&with_name(60_000, 1), target);
        assert!(refusal(&with_name(300_000, 1), target).contains("limit of 65536 bytes"));
        assert!(refusal(&with_name(60_000, 700), target).contains("limit of 256 MiB"));
    }
}

#[test]
fn what_spirv_cannot_hold_is_refused() {
    let hlsl = |declarations: &str, body: &str| {
        format!(
            "// a.hlsl\nRWStructuredBuffer<int> o;\n{declarations}\n[numthreads(1, 1, 1)] void main() {{ {body} }}"
        )
    };
    let function = |count| {
        let declaration = format!("fn f({}) {{}}", repeat(count, "a#: i32, "));
        kernel(&declaration, &format!("f({});", repeat(count, "1, ")))
    };
    output(&function(255), Target::Spirv);
    let cases = [
        (function(256), "256 parameters"),
        (
            hlsl("", &format!("switch (o[0]) {{ {} o[1] = 1; }}", repeat(16_384, "case #: "))),
            "16384 cases",
        ),
        (
            hlsl(
                &format!("struct S {{ {} }}; static S s;", repeat(16_384, "int a#; ")),
                "o[0] = s.a1;",
            ),
            "16384 members of `S`",
        ),
        (hlsl("struct S { int a[65536]; };", "S s = (S)o[0]; o[0] = s.a[o[1]];"), "65536 elements"),
        (
            kernel("@group(0) @binding(1) var<uniform> u: array<mat2x2f, 5000000>;", "var c = u;"),
            "5000000 matrices",
        ),
    ];
    for (source, start) in cases {
        let message = refusal(&source, Target::Spirv);
        assert!(message.starts_with(start) && message.contains("past the limit"), "{message}");
    }
}

#[test]
fn constant_arrays_count_only_where_they_are_copied() {
    let uses = |table: &str, length: usize, index: &str| {
        let table = format!("const a = array({});", repeat(length, table));
        kernel(&table, &repeat(1_000_000 / length + 1, &format!("o[0] = a[{index}];")))
    };
    for copied in [uses("#, ", 2000, "o[1]"), uses("#i, ", 2000, "7")] {
        assert!(error(&copied).0.contains("limit of 1000000 elements"));
    }
    for shared in [uses("#i, ", 2000, "o[1]"), uses("#, ", 3000, "o[1]")] {
        assert_eq!(reading(&shared).diagnostics, []);
    }
}

#[test]
fn constant_arrays_are_measured_in_any_order() {
    let doubling = |n: usize| format!("const a{n} = array(a{0}, a{0});\n", n + 1);
    let source = (0..40).map(doubling).collect::<String>() + "const a40 = array(1, 2);";
    assert!(error(&source).0.contains("limit of 1000000 elements"));
    assert!(error("const a = array(a, a);").0.contains("recursive"));
}
