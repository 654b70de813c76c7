use crate::{kernel, read, said};
use shaderlens_wgsl::Outcome;

#[test]
fn each_mistake_is_reported_once_and_the_rest_is_checked() {
    let source = "struct Light { colour: vec3f; range: f32 }
        const broken = 1 +;
        fn shade(light: Light) -> f32 {
            let a = (1 + ;
            let b = light.rnage
            if b > a + broken { float c = 1; }
            return normalise(light.colour).x;
        }
        fn other() { let n: u32 = 1i; }";
    assert_eq!(
        said(source),
        [
            ";: members are separated by `,`, not `;`",
            ";: expected an expression, found `;`",
            ";: expected an expression, found `;`",
            "rnage: expected `;` after this",
            "rnage: `Light` has no member `rnage`; did you mean `range`?",
            "c: expected `=`; a variable is declared as `var name: type`",
            "normalise: unknown function `normalise`; did you mean `normalize`?",
            "1i: expected `u32` for `n`, found `i32`; convert it with `u32(…)`",
        ]
    );
}

#[test]
fn a_missing_brace_ends_at_the_next_function() {
    let source = "fn a() { if true { b(); } \n fn b() { _ = lerp(1, 2, 3); }";
    assert_eq!(
        said(source),
        ["fn: expected `}`, found `fn`", "lerp: unknown function `lerp`; in WGSL it is `mix`"]
    );
}

#[test]
fn template_lists_are_told_from_comparisons() {
    let body = "var a: array<vec2<i32>, (8 >> 2)>= array<vec2<i32>,2>(); _ = r < 1 || r > 2;
        _ = (r < 1) == (r > 2); r >>= 1u; r = r--r;";
    assert_eq!(said(&kernel("", body)), [""; 0]);
}

#[test]
fn every_start_of_a_shader_is_read_with_its_errors_inside_it() {
    let source = include_str!("../../../../tests/shaders/kernels/scan.wgsl");
    for (end, _) in source.char_indices() {
        let text = &source[..end];
        for diagnostic in shaderlens_wgsl::read(text).diagnostics {
            assert!(diagnostic.span.is_some_and(|span| text.get(span.range()).is_some()));
        }
    }
}

#[test]
fn resources_are_known_despite_errors_in_a_body() {
    let resources = "@group(0) @binding(0) var<uniform> used: u32;
        @group(0) @binding(1) var<uniform> unused: u32;";
    let Outcome::Declarations(program) = read(&kernel(resources, "future used;")).outcome else {
        panic!("no declarations");
    };
    let used = &program.entry_points[0].resources;
    assert_eq!(used.iter().map(|&id| &program[id].name).collect::<Vec<_>>(), ["used"]);
    assert!(matches!(read("@group(0) @binding(0) var t: future;").outcome, Outcome::Invalid));
}

#[test]
fn the_tree_keeps_comments_and_spellings() {
    let source = "/* a /* b */ */ var<private> mask = 0xFFu; // c";
    let Outcome::Valid(program) = read(source).outcome else { panic!("refused") };
    let comments: Vec<_> = program.comments.iter().map(|span| &source[span.range()]).collect();
    assert_eq!(comments, ["/* a /* b */ */", "// c"]);
    let written = program.globals[0].init.as_ref().unwrap().written.as_deref();
    assert_eq!(written, Some(&shaderlens_tree::Written::Number("0xFFu".into())));
}
