//! Slips that would change a shader unseen, and text that comes along with a pasted one.

use crate::support::reading;

const MAIN: &str = "[numthreads(1, 1, 1)] void main() {}";

/// Each diagnostic as `SEVERITY at TEXT: MESSAGE`.
fn said(source: &str) -> Vec<String> {
    let diagnostics = reading(source).diagnostics.into_iter();
    let show = |it: shaderlens_model::Diagnostic| {
        format!("{:?} at {}: {}", it.severity, &source[it.span.unwrap().range()], it.message)
    };
    diagnostics.map(show).collect()
}

#[test]
fn a_slip_on_the_first_line_is_an_error() {
    for (line, rest) in [
        ("uint count", &*format!("RWBuffer<uint> o; {MAIN}")),
        ("define N 4", MAIN),
        ("version 300 es", "out vec4 c; void main() { c = vec4(1); }"),
    ] {
        let reading = reading(&format!("{line}\n{rest}"));
        assert!(reading.lowered.is_none(), "{line}");
        assert!(reading.diagnostics[0].span.unwrap().start as usize <= line.len(), "{line}");
    }
}

#[test]
fn a_skipped_title_is_pointed_at() {
    for code in [MAIN, "@compute @workgroup_size(1) fn main() {}"] {
        let source = format!("Prefix sum\n{code}");
        let warning = "Warning at Prefix sum: this line was skipped as a title; start it with `//` to keep it";
        assert_eq!(said(&source), [warning]);
        assert!(reading(&source).lowered.is_some());
    }
}

#[test]
fn a_fenced_shader_compiles_with_its_positions() {
    let source = "Try this:\n```\nout vec4 c;\nvoid main() { c = vec4(1); }\n```\nIt’s white.";
    assert!(reading(source).lowered.is_some());
    assert_eq!(said(&source.replace("(1)", "(one)"))[2], "Error at one: unknown name `one`");
}

#[test]
fn an_unknown_attribute_is_warned_of_wherever_it_stands() {
    let source = "[[vk::bindng(3, 1)]] RWStructuredBuffer<uint> o;
        [[vk::Binding(4)]] RWStructuredBuffer<uint> p;
        [numthreads(1, 1, 1)] [Quick] void main() { [unrol] for (int i = 0; i < 2; i++) o[i] = 1; }";
    let expected = [
        ("vk::bindng", "; did you mean `vk::binding`?"),
        ("vk::Binding", "; did you mean `vk::binding`?"),
        ("Quick", ""),
        ("unrol", "; did you mean `unroll`?"),
    ]
    .map(|(name, hint)| {
        format!("Warning at {name}: the unknown attribute `{name}` is ignored{hint}")
    });
    assert_eq!(said(source), expected);
    assert_eq!(said(&format!("a.slang\n{source}")), expected);
}

#[test]
fn real_and_declared_attributes_pass() {
    let source = r#"a.slang
        [__AttributeUsage(_AttributeTargets.Var)] struct RangeAttribute { int most; };
        [Range(4)] [vk_binding(1)] RWStructuredBuffer<uint> o;
        [ForceInline] uint one() { return 1; }
        [RootSignature("")] [NumThreads(1, 1, 1)] void main() { [branch] if (o[0] > 0) o[0] = one(); }"#;
    assert_eq!(said(source), [""; 0]);
}

#[test]
fn a_comment_that_swallows_code_is_warned_of() {
    let warning = "Warning at \\: this backslash makes the next line a part of the comment";
    for line_end in ["\n", "\r\n"] {
        let with = |next| format!("// see C:\\shaders\\{line_end}{next}{line_end}{MAIN}");
        assert_eq!(said(&with("static int a;")), [warning]);
        assert_eq!(said(&with("  // a drawing")), [""; 0]);
        assert_eq!(said(&with("")), [""; 0]);
    }
}
