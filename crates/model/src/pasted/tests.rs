use super::*;

const WGSL: &str = "@compute @workgroup_size(1) fn main() {}";
const HLSL: &str = "[numthreads(1, 1, 1)] void main() {}";

/// What is left of `source`, and the text of each line that is warned of.
fn cleaned(source: &str) -> (String, Vec<&str>) {
    let pasted = clean(source);
    let same_place = |(kept, old): (u8, u8)| kept == old || kept == b' ' && old != b'\n';
    assert_eq!(pasted.text.len(), source.len());
    assert!(pasted.text.bytes().zip(source.bytes()).all(same_place));
    let warned = pasted.warnings.iter().map(|warning| &source[warning.span.unwrap().range()]);
    (pasted.text.split_whitespace().collect::<Vec<_>>().join(" "), warned.collect())
}

#[test]
fn a_mark_a_path_and_a_skip_line_are_blanked_in_place() {
    let source = "\u{feff}a/b.wgsl.expected.frag.hlsl\r\n\r\nSKIP: FAILED\r\nstruct S {};";
    assert_eq!(cleaned(source), ("struct S {};".into(), vec![]));
    assert_eq!(clean(source).language(), Some(Language::Hlsl));
    assert_eq!(clean(source).stage(), Some(Stage::Fragment));
}

#[test]
fn a_title_is_blanked_with_a_warning() {
    for title in [
        "Prefix sum (two passes)",
        "# Café shader",
        "## blur",
        "Listing 3: blur",
        "Blur",
        "Matrix multiply",
        "Shared memory reduction",
        "here is my shader:",
        "模糊",
    ] {
        for line_end in ["\n", "\r\n", "\r"] {
            let source = format!("\u{feff}{line_end}  {title}{line_end}{WGSL}");
            assert_eq!(cleaned(&source), (WGSL.into(), vec![title]));
        }
    }
}

#[test]
fn a_line_that_could_be_code_is_never_dropped() {
    for line in [
        "uint count",
        "unit count",
        "Float scale",
        "float4 a, b",
        "define N 4",
        "Define N 4",
        "# Define N 4",
        "# define N 4",
        "version 300 es",
        "include \"common.hlsl\"",
        "pragma kernel Main",
        "enable f16",
        "varying vec2 uv",
        "Texture2D picture",
        "SamplerState linearClamp",
        "RWByteAddressBuffer data : register (u0)",
        "Light sun",
        "USE_FOG",
        "float4",
        "static const float",
        "float4 shade (float4 p : POSITION)",
        "// a/b.wgsl",
        "//a/b.wgsl",
    ] {
        let source = format!("{line}\n\nstruct Light {{ float3 at; }};");
        assert_eq!(clean(&source).text, source);
        assert_eq!(clean(&source).warnings, []);
    }
    for source in ["Result shade\n(float x) {}", "Just some words"] {
        assert_eq!(clean(source).text, source);
    }
}

#[test]
fn a_fenced_shader_is_found() {
    for (before, after) in [
        ("```hlsl\n", "\n```"),
        ("```\r\n", "\r\n```\r\n"),
        ("  ~~~~ cpp title=a\n", "\n  ~~~~"),
        ("```hlsl\n", ""),
        ("", "\n```"),
    ] {
        let source = format!("{before}{HLSL}{after}");
        assert_eq!(cleaned(&source), (HLSL.into(), vec![]));
        assert_eq!(clean(&source).language(), Some(Language::Hlsl));
    }
}

#[test]
fn prose_and_host_code_around_a_fence_are_skipped_with_a_warning() {
    let source = format!(
        "Here’s one for shaders/*.wgsl:\nit is short.\n```js\nlet a = 1;\n```\n\
         ```wgsl\nconst N = 1;\n```\nThen:\n```wgsl\n{WGSL}\n```\nEnjoy!"
    );
    let warned = vec!["Here’s one for shaders/*.wgsl:", "let a = 1;", "Then:", "Enjoy!"];
    assert_eq!(cleaned(&source), (format!("const N = 1; {WGSL}"), warned));
}

#[test]
fn code_outside_a_fence_and_a_fence_in_a_comment_stay() {
    let source = format!("#define N 4\n```hlsl\n{HLSL}\n```\nvoid f()\n{{\n}}");
    assert_eq!(cleaned(&source), (format!("#define N 4 {HLSL} void f() {{ }}"), vec![]));
    let source = format!("/** Use:\n```\nmain()\n```\n*/\n{HLSL}");
    assert_eq!(clean(&source).text, source);
}

#[track_caller]
fn assert_guessed(language: Option<Language>, sources: &[&str]) {
    for source in sources {
        assert_eq!(clean(source).language(), language, "{source}");
    }
}

#[test]
fn wgsl_is_recognised() {
    let sources = [WGSL, "fn f() { let a = vec3(1) + vec3(2); }", "struct S { a: vec3<f32> }"];
    assert_guessed(Some(Language::Wgsl), &sources);
}

#[test]
fn glsl_is_recognised_without_a_version() {
    let sources = [
        "#version 450\nvoid main() {}",
        "out vec4 colour; void main() { colour = vec4(1); }",
        "precision mediump float; void main() {}",
        "void mainImage(out vec4 c, in vec2 p) { float fn = 1., f32 = 2.; }",
        "```glsl\nvoid main() {}\n```",
    ];
    assert_guessed(Some(Language::Glsl), &sources);
}

#[test]
fn slang_is_recognised_by_its_syntax() {
    for declaration in [
        "interface I {}",
        "T twice<T : IArithmetic>(T x) { return x + x; }",
        "T same<T>(T x) { return x; }",
        "struct Pair<T> { T a, b; };",
        "float sum<let N : int>(float a[N]) { return a[0]; }",
        "void f() { var a = 1; }",
        "import lighting;",
        "void put<U, T : IRWArray<U>>(inout T all, U one) { all[0] = one; }",
    ] {
        assert_guessed(Some(Language::Slang), &[&format!("{declaration}\n{HLSL}")]);
    }
    let sources = ["T same<T>(T x) { return x; }", &format!("```slang\n{HLSL}\n```")];
    assert_guessed(Some(Language::Slang), &sources);
}

#[test]
fn names_do_not_turn_hlsl_into_another_language() {
    for declaration in [
        "/* @compute */",
        "float f(float var, float let) { float extension = var * let; return extension; }",
        "static int import, interface_, mutating, playground, layout, fn;",
        "template<typename T> T same(T x) { return x; } template<> int same<int>(int x);",
        "#define PAIR vector<float, 2>(0, 1)\nbool f(int a, int b) { return a < b > (a); }",
        "#define vec3 float3\nvec3 f(vec3 a, vec3 b) { return vec3(1, 2, 3); }",
    ] {
        assert_guessed(Some(Language::Hlsl), &[&format!("{declaration}\n{HLSL}")]);
    }
    assert_guessed(Some(Language::Hlsl), &[&format!("```glsl\n{HLSL}\n```")]);
}

#[test]
fn what_any_language_could_say_is_not_guessed() {
    assert_guessed(None, &["void main() {}", "", "float half_of(float x) { return x / 2; }"]);
}

#[test]
fn built_in_variables_give_the_stage_away() {
    assert_eq!(clean("void main() { gl_Position = p; }").stage(), Some(Stage::Vertex));
}
