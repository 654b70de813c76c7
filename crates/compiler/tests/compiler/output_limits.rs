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
        kernel(&declarations, &repeat(uses, "{ var s = T(o[1]); o[0] = s.a; }"))
    };
    output(&with_name(60_000, 1), Target::Msl);
    assert!(refusal(&with_name(300_000, 1), Target::Msl).contains("limit of 65536 bytes"));
    assert!(refusal(&with_name(60_000, 700), Target::Msl).contains("limit of 256 MiB"));
    for target in [Target::Hlsl, Target::Glsl, Target::Wgsl, Target::Spirv] {
        assert!(output(&with_name(300_000, 700), target).text.len() < 4 << 20, "{target:?}");
    }
}

#[test]
fn overrides_that_each_use_the_last_twice_are_worked_out_once() {
    let chain: String = (1..=60).map(|n| format!("override a{n} = a{0} | a{0};", n - 1)).collect();
    let declarations = format!("override a0 = 3; {chain} var<workgroup> w: array<i32, a60>;");
    let source = kernel(&declarations, "w[o[1]] = 1; o[0] = w[2];");
    let targets = [Target::Hlsl, Target::Glsl, Target::Wgsl, Target::Spirv];
    for (target, sign) in targets.into_iter().zip([" w[", " w[3];", "array<i32, a60>", "%a60 = "]) {
        assert_has(&output(&source, target).text, &[sign]);
    }
}

#[test]
fn what_spirv_cannot_hold_is_refused() {
    let hlsl = |declarations: &str, body: &str| {
        format!(
            "// a.hlsl\nRWStructuredBuffer<int> o;\n{declarations}\n[numthreads(1, 1, 1)] void main() {{ {body} }}"
        )
    };
    let function = |count: usize| {
        let declaration = format!("void f({}int last) {{}}", repeat(count - 1, "int a#, "));
        hlsl(&declaration, &format!("f({}1);", repeat(count - 1, "1, ")))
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
    ];
    for (source, start) in cases {
        let message = refusal(&source, Target::Spirv);
        assert!(message.starts_with(start) && message.contains("past the limit"), "{message}");
    }
}

#[test]
fn a_constant_array_is_written_once_however_often_it_is_used() {
    for element in ["#, ", "#i, "] {
        let table = format!("const a = array({});", repeat(2000, element));
        let source = kernel(&table, &repeat(500, "o[0] += a[o[1]] + a[7];"));
        assert_eq!(output(&source, Target::Wgsl).text.matches("1999").count(), 1);
    }
}
