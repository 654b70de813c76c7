use crate::*;

#[test]
fn the_types_of_values_are_inferred() {
    for (value, ty) in [
        ("bodies[0].position * 2", ": vec3f"),
        ("m * body.position + vec2(1, 2)", ": vec2f"),
        ("N * 2u << 1 + 1", ": u32"),
        ("1 + 2.5", ": f32"),
        ("body.position >= vec3(0.0)", ": vec3<bool>"),
        ("heavy(body) < 1 || true", ": bool"),
        ("dot(body.position, body.position)", ": f32"),
        ("max(1, arrayLength(&bodies))", ": u32"),
        ("textureLoad(image, vec2(0), 0).rg", ": vec2u"),
        ("bitcast<vec2<i32>>(body.position.xy).x", ": i32"),
        ("unknown + 1", ""),
    ] {
        assert_eq!(
            hover(Wgsl, &format!("{WGSL} let v = {value}; $v }} fn heavy(b: Body) -> f32 {{}}")),
            format!("let v{ty}"),
            "{value}"
        );
    }
    assert_eq!(
        hover(Slang, "Texture2D t; void f() { let c = t.Load(0).a > 0 ? 1.5h : (half)2; $c }"),
        "let c: half"
    );
}

#[test]
fn hovers_show_declarations_and_signatures() {
    assert_eq!(hover(Wgsl, &format!("{WGSL} $weight")), "fn weight(body: Body, m: mat3x2f) -> f32");
    assert_eq!(hover(Wgsl, &format!("{WGSL} $N")), "const N = 4");
    assert_eq!(
        hover(Wgsl, "$mix"),
        "fn mix(a: T, b: T, t: T) -> T\nfn mix(a: vecN<S>, b: vecN<S>, t: S) -> vecN<S>"
    );
    assert_eq!(hover(Hlsl, "static float3 a, $b[2];"), "float3[2] b");
    assert_eq!(hover(Glsl, "$packHalf2x16"), "uint packHalf2x16(vec2 v)");
    assert_eq!(hover(Glsl, "void main() { gl_GlobalInvocationID.$xy }"), "uvec2 xy");
    assert_eq!(
        hover(Hlsl, "#define TWO 2\nint f(int a); float f(float a) { $f"),
        "int f(int a)\nfloat f(float a)"
    );
    assert_eq!(hover(Hlsl, "#define TWO 2\nint a = $TWO;"), "#define TWO 2");
    let (mut analysis, offset) =
        at(Hlsl, "// Größe\n// in texels.\n[x]\nstatic const uint size = 4; int a = $size;");
    let hover = analysis.hover(offset).unwrap();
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
fn generics_constructors_and_products_are_understood() {
    assert_defined_here(
        Slang,
        "struct T {} $T f</*here*/T : IFloat, let N : int>(T a) { return a; }",
    );
    assert_defined_here(Hlsl, "template <typename T, int /*here*/N> struct S { T a[$N]; };");
    assert_defined_here(Slang, "struct S { int v; __init(int /*here*/v) { this.v = $v; } }");
    assert_eq!(hover(Slang, "T f<T>(T a); void g() { let x = f(1); $x }"), "let x: int");
    let source = "struct U { float3x4 m; }; cbuffer u { U u; } Sampler2D s; void f() {";
    assert_eq!(
        hover(Slang, &format!("{source} let x = mul(u.m, s.Sample(0)); $x")),
        "let x: float3"
    );
}

#[test]
fn a_long_chain_of_values_keeps_its_type() {
    let chain: String = (0..60).map(|n| format!("let v{} = v{n} + v{n};", n + 1)).collect();
    assert_eq!(hover(Wgsl, &format!("fn f(v0: f32) {{ {chain} $v60 }}")), "let v60: f32");
}

#[test]
fn a_call_leads_to_the_overload_that_it_takes() {
    assert_defined_here(
        Hlsl,
        "void g(int a) {} void /*here*/g(float2 a) {} void f() { $g(1.0.xx); }",
    );
    assert_defined_here(Glsl, "void g(); void main() { $g(); } void /*here*/g() {}");
    let source = "struct S { int a; }; S abs(S s) { return s; } float f() { return $abs(1.0); }";
    assert_eq!(hover(Hlsl, source), "T abs(T x)");
}

#[test]
fn a_type_that_differs_between_instances_is_not_shown() {
    let source = "void f<T>(T a) { let b = a; $b; } void g() { f(1); f(1.5); }";
    assert_eq!(hover(Slang, source), "let b");
    assert_eq!(hover(Slang, "void f<let N : int>(float a[N]) { let b = a; $b; }"), "let b");
}

#[test]
fn a_macro_has_uses_and_may_have_several_definitions() {
    let source = "#if A\n#define N 4\n#else\n#define N 2\n#endif\nint a[N]; // N\nint b = $N;";
    assert_eq!(hover(Hlsl, source), "#define N 4\n#define N 2");
    let (mut analysis, offset) = at(Hlsl, source);
    let starts: Vec<_> = analysis.uses(offset).iter().map(|it| it.start).collect();
    assert_eq!(starts, [14, 32, 49, 66]);
}

#[test]
fn what_came_along_with_a_paste_is_passed_over() {
    let source = "\u{feff}test/größe.hlsl\r\nSKIP: FAILED\r\nstatic int /*here*/n;\r\nint f() { return $n; }";
    assert_defined_here(Hlsl, source);
    assert_eq!(hover(Hlsl, source), "static int n");
}

/// The uses must be the words after `/**/`, whichever of them is asked about.
fn assert_uses(language: Language, source: &str) {
    let expected: Vec<_> = source.match_indices("/**/").map(|(at, _)| at + 4).collect();
    let mut analysis = analyse(language, source);
    for &offset in &expected {
        let found: Vec<_> = analysis.uses(offset).iter().map(|it| it.start as usize).collect();
        assert_eq!(found, expected, "at {offset} in {source}");
    }
}

#[test]
fn uses_are_those_of_one_declaration() {
    assert_uses(
        Wgsl,
        "const /**/n = 1; fn f(v: vec2f) { _ = /**/n; { let n = /**/n; _ = n; } /**/n + }",
    );
    assert_uses(
        Wgsl,
        "struct A { /**/x: f32 } fn f(a: A, v: vec2f, x: f32) { _ = a./**/x + v.x + x; }",
    );
    assert_uses(
        Wgsl,
        "struct /**/A { x: f32 } fn f(a: array</**/A, 2>) -> /**/A { return /**/A(); }",
    );
    assert_uses(
        Hlsl,
        "int /**/g(int a); int g(float2 a); int /**/g(int a) { return g(1.0.xx); } static int b = /**/g(1);",
    );
    assert_uses(
        Hlsl,
        "static int /**/k; template<typename T> T f(T t) { return t + /**/k; } void g(int k) { k; }",
    );
    assert_uses(
        Slang,
        "interface I { int /**/get(); } int f<T : I>(T t) { return t./**/get(); } int get();",
    );
    assert_uses(Glsl, "buffer B { uint /**/n; } b; void main() { uint n = b./**/n; b./**/n = n; }");
}
