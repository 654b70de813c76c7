use crate::*;

/// The likeliest overload, with stars around the parameter.
fn signature(language: Language, source: &str) -> String {
    let (mut analysis, offset) = at(language, source);
    let first = analysis.signatures(offset).map(|(mut all, _)| all.remove(0));
    first.map(|it| format!("{}*{}*{}", it.before, it.parameter, it.after)).unwrap_or_default()
}

#[test]
fn the_parameter_at_the_cursor_is_marked() {
    for (call, expected) in [
        ("weight($", "fn weight(*body: Body*, m: mat3x2f) -> f32"),
        ("weight(bodies[min(0, 1)], $) }", "fn weight(body: Body, *m: mat3x2f*) -> f32"),
        ("let a = clamp(array<f32, 2>(1, 2)[0], (1 + $", "fn clamp(x: T, *low: T*, high: T) -> T"),
        ("let a = max(1, vec2f(1, $", "fn max(a: T, *b: T*) -> T"),
        ("let a = Body(vec3f(), $", "Body(position: vec3f, *mass: f32*)"),
        ("weight(body, m)$", ""),
        ("if ($", ""),
    ] {
        assert_eq!(signature(Wgsl, &format!("{WGSL} {call}")), expected, "{call}");
    }
    assert_eq!(signature(Wgsl, "@workgroup_size(1, $"), "@workgroup_size(x, *y*, z)");
    assert_eq!(signature(Wgsl, "fn f(a: f32, $) {}"), "");
}

#[test]
fn overloads_methods_constructors_and_macros_have_signatures() {
    for (language, source, expected) in [
        (
            Hlsl,
            "void g(int a); void g(int a, int b); void f() { g(1, $) }",
            "void g(int a, *int b*)",
        ),
        (Hlsl, "void g(int a); void g(float2 a); void f() { g($1.0.xx); }", "void g(*float2 a*)"),
        (Hlsl, "template<typename T> void f(T t) { lerp(t, t, $", "T lerp(T a, T b, *T t*)"),
        (Hlsl, "#define ADD(a, b) a + b\nstatic int c = ADD(1, $", "#define ADD(a, *b*) a + b"),
        (Hlsl, "void f() { printf(\"%d, %d\", 1, $", "printf(format, *values...*)"),
        (Slang, "struct S { __init(int v) {} } void f() { S($", "S(*int v*)"),
        (Slang, "struct S { void set(int v) {} } void f(S s) { s.set($", "void set(*int v*)"),
        (Slang, "Sampler2D s; void f() { s.Sample($", "float4 Sample(*float2 uv*)"),
        (Hlsl, "void f() { mul($", "float4 mul(*float4x4 a*, float4 b)"),
        (
            Glsl,
            "void main() { textureLod(s, $",
            "vec4 textureLod(sampler2D sampler, *vec2 uv*, float level)",
        ),
        (
            Wgsl,
            "fn f() { atomicAdd(&a, $",
            "fn atomicAdd(target: ptr<AS, atomic<T>>, *value: T*) -> T",
        ),
        (Glsl, "void main() { packHalf2x16($", "uint packHalf2x16(*vec2 v*)"),
    ] {
        assert_eq!(signature(language, source), expected, "{source}");
    }
}

#[test]
fn a_source_full_of_syntax_errors_still_has_its_own_names() {
    let faults = "int 1;\n".repeat(300);
    let source = format!("void g(int a);\n{faults}void h(float b);\nvoid f() {{ g(1); h($");
    assert_eq!(signature(Hlsl, &source), "void h(*float b*)");
    let source = format!("{}fn h(b: f32) {{}}\nfn f() {{ h($", "const 1;\n".repeat(300));
    assert_eq!(signature(Wgsl, &source), "fn h(*b: f32*)");
}
