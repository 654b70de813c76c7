use shaderlens_explain::language::{Analysis, Builtins};
use shaderlens_model::Language::{self, *};

/// `$` marks the place that is asked about.
fn at(language: Language, source: &str) -> (Analysis, usize, Builtins) {
    let builtins =
        Builtins::parse(include_str!("../../../../public/reference/builtins.txt"), language);
    (Analysis::new(source.replace('$', "").into(), language), source.find('$').unwrap(), builtins)
}

fn labels(language: Language, source: &str) -> Vec<String> {
    let (analysis, offset, builtins) = at(language, source);
    analysis
        .complete(offset, &builtins)
        .map_or(Vec::new(), |(_, items)| items.into_iter().map(|it| it.label).collect())
}

fn hover(language: Language, source: &str) -> String {
    let (analysis, offset, builtins) = at(language, source);
    analysis.hover(offset, &builtins).map(|hover| hover.code).unwrap_or_default()
}

/// The definition must be the word after `/*here*/`.
fn assert_defined_here(language: Language, source: &str) {
    let (analysis, offset, builtins) = at(language, source);
    let expected = source.replace('$', "").find("/*here*/").unwrap() + 8;
    assert_eq!(
        analysis.definition(offset, &builtins).map(|span| span.start as usize),
        Some(expected),
        "{source}"
    );
}

const WGSL: &str = "struct Body { @align(16) position: vec3f, mass: f32 }
    alias Bodies = array<Body>;
    @group(0) @binding(0) var<storage> bodies: Bodies;
    @group(0) @binding(1) var image: texture_2d<u32>;
    const N = 4;
    fn weight(body: Body, m: mat3x2f) -> f32 {";

#[test]
fn names_are_offered_only_where_they_are_in_scope() {
    let found = labels(
        Wgsl,
        &format!(
            "{WGSL} {{ let gone = 1; }} for (var i = 0; i < N; i++) {{ $ }} let later = 2; }} fn after() {{}}"
        ),
    );
    assert_eq!(found[0], "i");
    for name in ["body", "bodies", "after", "Body", "return", "textureLoad", "vec3f"] {
        assert!(found.iter().any(|it| it == name), "{name}");
    }
    assert!(
        !["gone", "later", "mass", "lerp"].iter().any(|name| found.iter().any(|it| it == name))
    );
}

#[test]
fn members_are_offered_in_broken_source() {
    assert_eq!(
        labels(Wgsl, &format!("{WGSL} let b = &bodies[(1 + ]; if (b.$")),
        ["position", "mass"]
    );
    assert_eq!(
        labels(Wgsl, &format!("{WGSL} body.position.xy.$")),
        ["x", "y", "xy", "r", "g", "rg"]
    );
    assert_eq!(labels(Wgsl, &format!("{WGSL} body.position.z$ }}"))[..3], ["zx", "zy", "zz"]);
    let hlsl = "struct A { int a; }; struct B : A { float b, c[2]; void f() {} }; RWStructuredBuffer<B> all;
        void main() { float x = \n all[0].$\n int y; }";
    assert_eq!(labels(Hlsl, hlsl), ["a", "b", "c", "f"]);
    assert!(labels(Hlsl, &hlsl.replace("[0].$", ".$")).contains(&"GetDimensions".into()));
    assert_eq!(
        labels(Glsl, "layout(std430) buffer B { vec2 p; uint n[]; } data; void main() { data.$ }"),
        ["p", "n"]
    );
    let slang = "enum E { One, Two = 2 } struct S<T> { var v: T; } extension S { func g() -> int { return 1; } }";
    assert_eq!(labels(Slang, &format!("{slang} void f() {{ let s = S<int>(); s.$")), ["v", "g"]);
    assert_eq!(labels(Slang, &format!("{slang} void f() {{ E.$")), ["One", "Two"]);
}

#[test]
fn nothing_is_offered_in_comments_and_numbers() {
    for source in ["//! buffer $", "/* /* */ a$ */", "const a = 1.$", "const a = 12u$"] {
        assert_eq!(labels(Wgsl, source), [""; 0], "{source}");
    }
    assert!(labels(Wgsl, "@$").contains(&"workgroup_size".into()));
}

#[test]
fn nothing_is_offered_where_a_name_is_being_declared() {
    let wgsl = "struct Ray$|fn sha$|alias T$|const N$|override $|var<storage, read> da$|struct S { po$\
        |struct S { a: vec2<f32>, @align(16) po$ }|fn f(po$|fn f(a: f32, @builtin(position) po$)\
        |fn f() { for (var i$|fn f() { let co$ }";
    let c = "struct Ray$|struct Ray$\n{ int a; };|float sha$|float f(in float a$|void f() { int a, b$\
        |void f() { for (int i$|struct S { float[2] a$|struct S { int a; } s$|const uint $";
    let hlsl = "cbuffer CB$|RWStructuredBuffer<vector<float, 2>> da$|typedef float T$|namespace N$\
        |enum E { One, T$ };|template<typename T$";
    let slang =
        "interface IS$|func f$|typealias T$|void f() { let a$|void f() { var a$|struct S<T$> {}";
    let glsl =
        "layout(std430) buffer Da$|uniform U { int a; } u$|layout(location = 0) out vec4 co$";
    for (language, lists) in
        [(Wgsl, &[wgsl][..]), (Hlsl, &[c, hlsl]), (Slang, &[c, hlsl, slang]), (Glsl, &[c, glsl])]
    {
        for source in lists.iter().flat_map(|list| list.split('|')) {
            assert_eq!(labels(language, source), [""; 0], "{language:?}: {source}");
        }
    }
}

#[test]
fn types_and_values_are_still_offered_in_a_declaration() {
    let wgsl = "struct S { a: ve$|struct S { a: array<f32, N$|fn f(a: ptr<function, ve$|fn f() -> ve$\
        |fn f() { let a = g(1, ve$|struct S { @align(N$|fn f() { return ve$";
    let hlsl = "static const flo$|void f(int a, out flo$|void f() { int a = g(1, mi$|struct S { flo$\
        |void f() { if (a) b(); else mi$|void f() { [unroll] fo$|template<typename T> flo$\
        |void f() { if (a < 1 && b > mi$|struct S { int a; }\nflo$|void f() { int a\n mi$";
    for (language, list) in
        [(Wgsl, wgsl), (Hlsl, hlsl), (Slang, hlsl), (Glsl, "uniform sam$|precision highp flo$")]
    {
        for source in list.split('|') {
            assert!(!labels(language, source).is_empty(), "{source}");
        }
    }
}

/// The editor tells a whole word from the start of a longer one by finding it in the list.
#[test]
fn a_word_that_can_end_a_line_is_offered_itself() {
    let common = "else do true false float int uint bool void const in out struct";
    for (language, words) in [
        (Wgsl, "else loop continuing true false f32 vec3f"),
        (Hlsl, &format!("{common} half float4 static SV_Target SV_Position SV_Depth")),
        (Slang, common),
        (Glsl, common),
    ] {
        let offered = labels(language, "$");
        let missing = words.split(' ').filter(|word| !offered.iter().any(|it| it == word));
        assert_eq!(missing.collect::<Vec<_>>(), [""; 0], "{language:?}");
    }
}

#[test]
fn the_types_of_values_are_inferred() {
    for (value, ty) in [
        ("bodies[0].position * 2", ": vec3<f32>"),
        ("m * body.position + vec2(1, 2)", ": vec2<f32>"),
        ("N * 2u << 1 + 1", ": u32"),
        ("1 + 2.5", ": f32"),
        ("body.position >= vec3(0.0)", ": vec3<bool>"),
        ("weight(body, m) < 1 || true", ": bool"),
        ("dot(body.position, body.position)", ": f32"),
        ("max(1, arrayLength(&bodies))", ": u32"),
        ("textureLoad(image, vec2(0), 0).rg", ": vec2<u32>"),
        ("bitcast<vec2<i32>>(body.position.xy).x", ": i32"),
        ("unknown + 1", ""),
    ] {
        assert_eq!(
            hover(Wgsl, &format!("{WGSL} let v = {value}; $v")),
            format!("let v{ty}"),
            "{value}"
        );
    }
    assert_eq!(
        hover(Slang, "Texture2D t; void f() { let c = t.Load(0).a > 0 ? 1.5 : (half)2; $c }"),
        "let c: half"
    );
}

#[test]
fn hovers_show_declarations_and_signatures() {
    assert_eq!(hover(Wgsl, &format!("{WGSL} $weight")), "fn weight(body: Body, m: mat3x2f) -> f32");
    assert_eq!(hover(Wgsl, &format!("{WGSL} $N")), "const N = 4");
    assert_eq!(hover(Wgsl, "$mix"), "fn mix(a: T, b: T, t: T) -> T");
    assert_eq!(hover(Glsl, "$packHalf2x16"), "uint packHalf2x16(vec2 v)");
    assert_eq!(hover(Glsl, "void main() { gl_GlobalInvocationID.$xy }"), "uvec2 xy");
    assert_eq!(
        hover(Hlsl, "#define TWO 2\nint f(int a); float f(float a) { $f"),
        "int f(int a)\nfloat f(float a)"
    );
    assert_eq!(hover(Hlsl, "#define TWO 2\nint a = $TWO;"), "#define TWO 2");
    let (analysis, offset, builtins) =
        at(Hlsl, "// Größe\n// in texels.\n[x]\nstatic const uint size = 4; int a = $size;");
    let hover = analysis.hover(offset, &builtins).unwrap();
    assert_eq!((&*hover.code, &*hover.text), ("static const uint size = 4", "Größe in texels."));
}

#[test]
fn definitions_follow_scopes() {
    assert_defined_here(Wgsl, "fn f() { let /*here*/a = 1; { let a = $a + 1; } }");
    assert_defined_here(Wgsl, "fn f() { $g(); } fn /*here*/g() {}");
    assert_defined_here(
        Wgsl,
        "struct A { x: f32 } struct B { /*here*/x: f32 } fn f(p: ptr<function, B>) { (*p).$x = 1; }",
    );
    assert_defined_here(
        Hlsl,
        "cbuffer C : register(b0) { float /*here*/k; }; void f() { for (int k = 0;;) k++; $k; }",
    );
    assert_defined_here(
        Hlsl,
        "namespace N { int /*here*/f(); } int f(); int g(in int a : A) { return N::$f(); }",
    );
    assert_defined_here(Slang, "struct S { int /*here*/n; int get() { return this.$n; } }");
    assert_defined_here(
        Glsl,
        "uniform tensorARM<int, 2> /*here*/t; void main() { int a = (\n tensorSizeARM($t",
    );
}

#[test]
fn every_prefix_of_a_shader_can_be_asked_about() {
    let source = format!(
        "{WGSL} /* é */ let s = \"ü; #x\n#define\n enum {{ , }} ] ) a.b::c<d>(1e+3)[0]. }} }}"
    );
    for language in [Wgsl, Hlsl, Slang, Glsl] {
        let builtins = at(language, "$").2;
        for (end, _) in source.char_indices() {
            let analysis = Analysis::new(source[..end].into(), language);
            let from = analysis.complete(end, &builtins).map_or(end, |(from, _)| from);
            assert!(
                from <= end
                    && analysis.hover(end, &builtins).is_none_or(|it| it.span.end as usize <= end)
            );
        }
    }
}

#[test]
fn a_chain_that_doubles_at_each_step_gives_up() {
    let chain: String = (0..60).map(|n| format!("let v{} = v{n} + v{n};", n + 1)).collect();
    assert_eq!(hover(Wgsl, &format!("fn f(v0: f32) {{ {chain} $v60 }}")), "let v60");
    assert_eq!(hover(Wgsl, &format!("fn f(v0: f32) {{ {chain} $v5 }}")), "let v5: f32");
}

#[test]
fn generics_constructors_and_products_are_understood() {
    assert_defined_here(
        Slang,
        "struct T {} $T f</*here*/T : IFloat, let N : int>(T a) { return a; }",
    );
    assert_defined_here(Hlsl, "template <typename T, int /*here*/N> struct S { T a[$N]; };");
    assert_defined_here(Slang, "struct S { int v; __init(int /*here*/v) { this.v = $v; } }");
    assert_eq!(hover(Slang, "T f<T>(T a); void g() { let x = f(1); $x }"), "let x");
    let source = "struct U { float3x4 m; }; cbuffer u { U u; } Sampler2D s; void f() {";
    assert_eq!(
        hover(Slang, &format!("{source} let x = mul(u.m, s.Sample(0)); $x")),
        "let x: float3"
    );
}
