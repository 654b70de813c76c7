use crate::tree;
use shaderlens_model::Language::{Glsl, Hlsl, Slang};

#[test]
fn declarators_are_folded_into_types() {
    assert_eq!(tree(Glsl, "float[5] a[3], b;"), "a: [[float; 5]; 3]; b: [float; 5]");
    assert_eq!(tree(Slang, "int[2][3] a;"), "a: [[int; 2]; 3]");
    assert_eq!(
        tree(Hlsl, "typedef struct { int x; } A[2];"),
        "type __anonymous0{x: int}; alias A = [__anonymous0; 2]"
    );
    assert_eq!(tree(Hlsl, "static struct S {} s;"), "type S{}; static s: S");
}

#[test]
fn qualifiers_are_also_ordinary_names() {
    assert_eq!(
        tree(Hlsl, "void f(sample float2 point) { float sample = 1; sample += point[0]; }"),
        "fn f(float2){sample: float = 1; (sample += point[0])}"
    );
}

#[test]
fn hlsl_has_templates_operators_and_buffers() {
    assert_eq!(
        tree(
            Hlsl,
            "template <typename T, int N = 2> struct V { T operator>>(int n); T operator()(); };"
        ),
        "type V<T, N; 0>{fn operator>>(int); fn operator()()}"
    );
    assert_eq!(
        tree(
            Hlsl,
            "[[vk::binding(0)]] cbuffer C : register(b0) { float x : packoffset(c0.y); } enum E { A, B, };"
        ),
        "@vk::binding cbuffer block C{x: float}; A|B"
    );
    assert_eq!(tree(Hlsl, "namespace A::B { int x; }"), "namespace A{namespace B{x: int}}");
}

#[test]
fn slang_has_generics_interfaces_and_properties() {
    assert_eq!(
        tree(Slang, "func f<T : IA & IB, let N : int>(x: T.Item) -> T where T.Item == int;"),
        "fn f<T, N; 3>(T.Item)"
    );
    assert_eq!(
        tree(
            Slang,
            "extension<T> Box<T> : IA { property v : T { get; set(x) {} } __init() {} } struct S {} S s;"
        ),
        "type extension<T; 0>{property v/2; fn __init(){}}; type S{}; s: S"
    );
}

#[test]
fn glsl_has_blocks_and_bare_qualifiers() {
    assert_eq!(
        tree(
            Glsl,
            "layout(std430) readonly buffer B { int x[]; } b; layout(local_size_x = 1) in; invariant gl_Position;"
        ),
        "#std430 readonly buffer block B{x: [int; _]}b; #local_size_x in []; invariant [gl_Position]"
    );
}

#[test]
fn chains_and_cases_are_flat() {
    assert_eq!(tree(Hlsl, "void f() { switch (a) { int z; case 1: z = 1; } }"), "fn f(){1:2}");
    assert_eq!(
        tree(Glsl, "void f() { if (a) x; else if (b) y; else z; }"),
        "fn f(){if x | y else z}"
    );
    assert_eq!(
        tree(Glsl, "void f() { if (a) if (b) x; else y; }"),
        "fn f(){if if x else y else -}"
    );
    assert_eq!(
        tree(Hlsl, "void f() { switch (a) { case 1: case 2: x; break; default: y; } }"),
        "fn f(){2:2 1:1}"
    );
}
