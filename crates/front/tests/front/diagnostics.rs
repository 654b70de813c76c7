//! What the checker says about faulty shaders, and where.

use crate::{errors, read, shader};
use shaderlens_model::Language::{Glsl, Hlsl, Slang};

#[test]
fn every_fault_is_reported_once_even_in_unused_functions() {
    let unused = "float unused(float3 colour) { return color.x * 2 + colour.w; }";
    assert_eq!(
        errors(Hlsl, unused, "flaot x = 1; x += normalise(x);"),
        [
            "color: unknown name `color`; did you mean `colour`?",
            "w: `.w` is not a swizzle of `float3`",
            "flaot: unknown type `flaot`; did you mean `float`?",
            "normalise: unknown function `normalise`; did you mean `normalize`?",
        ]
    );
}

#[test]
fn a_misspelt_name_is_found_in_a_generic_that_nothing_uses() {
    let generics = "T twice<T : IFloat>(T value) { return valeu.add(value); }
        struct Box<T> { T item; T get() { return itme; } }";
    assert_eq!(
        errors(Slang, generics, ""),
        [
            "valeu: unknown name `valeu`; did you mean `value`?",
            "itme: unknown name `itme`; did you mean `item`?"
        ]
    );
}

#[test]
fn a_failed_call_lists_its_candidates() {
    let source = shader(Hlsl, "struct S {}; void f(int a) {} void f(S a, S b) {}", "S s; f(s);");
    let [error] = &read(Hlsl, &source)[..] else { panic!("expected one error") };
    assert_eq!(error.message, "no overload of `f` takes (S)");
    assert_eq!(
        error.notes.iter().map(|note| &*note.message).collect::<Vec<_>>(),
        [
            "candidate `f(int)`: argument 1 is `S`, which does not convert to `int`",
            "candidate `f(S, S)`: it takes 2 arguments, not 1"
        ]
    );
}

#[test]
fn a_fault_in_an_instance_names_the_call_that_asked_for_it() {
    let source = shader(Hlsl, "template <typename T> T z(T v) { return v.z; }", "z(float2(1, 2));");
    let [error] = &read(Hlsl, &source)[..] else { panic!("expected one error") };
    assert_eq!(&source[error.notes[0].span.unwrap().range()], "z(float2(1, 2))");
}

#[test]
fn faults_are_named() {
    let cases = [
        (Hlsl, "void f(int a, float b) {} void f(float a, int b) {}", "f(1u, 1u);", "ambiguous"),
        (Hlsl, "", "const int a = 1; a = 2;", "`a` cannot be changed: it is constant"),
        (Hlsl, "int a;", "a = 2;", "a global that is not `static` is a uniform"),
        (Hlsl, "StructuredBuffer<int> b;", "b[0] = 1;", "`StructuredBuffer<int>` is read-only"),
        (Hlsl, "", "float2 v; v.xx = 1;", "names a component twice"),
        (Hlsl, "void f(out int a) { a = 1; }", "f(1);", "cannot be assigned to"),
        (Hlsl, "", "int a[2]; a[2] = 0;", "index 2 is outside `int[2]`"),
        (Hlsl, "", "float3 v = { 1, 2 };", "`float3` needs 3 values, but the list has 2"),
        (Hlsl, "", "int n = 2; int a[n];", "expected a constant"),
        (Hlsl, "", "int a; int a;", "redefinition of `a`"),
        (Hlsl, "", "switch (1) { case 1: case 1: break; }", "already in the switch"),
        (Hlsl, "", "continue;", "`continue` must be in a loop"),
        (Hlsl, "int f() {}", "", "`f` must return a value of type `int`"),
        (Hlsl, "struct S { S inner; };", "", "`S` would contain itself"),
        (Hlsl, "void f() { g(); } void g() {}", "", "unknown function `g`"),
        (
            Hlsl,
            "enum class E { A, B = A + 2 };",
            "int a = E::A;",
            "cannot implicitly convert `E` to `int`",
        ),
        (Glsl, "", "int a = 1.0;", "cannot implicitly convert `float` to `int`"),
        (Glsl, "", "if (1) {}", "a condition must be a `bool`"),
        (Glsl, "", "vec3 v = mat2(1) * vec3(1);", "cannot be applied to `mat2` and `vec3`"),
        (Glsl, "", "vec2 v = vec2(1, 2, 3);", "has 2 components, but the arguments have 3"),
        (Slang, "struct S { int a; void f() { a = 1; } }", "", "not marked `[mutating]`"),
        (Slang, "interface I { int f(); } struct S : I {}", "", "`S` lacks `f`"),
        (Slang, "void f<T : IFloat>(T x) {}", "f(1);", "`int` does not conform to `IFloat`"),
        (Slang, "struct B<T : IFloat> {}", "B<int> b;", "`int` does not conform to `IFloat`"),
        (Slang, "static const int a = b; static const int b = a;", "", "in terms of itself"),
        (
            Slang,
            "struct S { private int a; int f() { return this.a; } }",
            "S s; s.a;",
            "`a` is private to `S`",
        ),
        (Slang, "", "defer return;", "control cannot leave a `defer`"),
        (Slang, "enum E { A } void f() throws E {}", "do { f(); } catch {}", "needs `try`"),
    ];
    for (language, declarations, statements, expected) in cases {
        let found = errors(language, declarations, statements);
        assert!(found.len() == 1 && found[0].contains(expected), "{expected}: {found:?}");
    }
}

#[test]
fn what_slang_has_and_we_lack_is_refused_by_name() {
    let shapes = "interface I {} struct A : I {} struct B : I {}";
    let cases = [
        ("import lights;", "", "modules are not supported"),
        ("uniform int* p;", "", "pointers are not supported"),
        ("float f(float x) { return x; }", "fwd_diff(f);", "automatic differentiation"),
        ("", "DifferentialPair<float> p;", "automatic differentiation"),
        ("", "IFunc<int> list[2];", "run-time dispatch"),
        (&format!("{shapes} void f(I x) {{ x = B(); }}"), "f(A());", "run-time dispatch"),
        (&format!("{shapes} StructuredBuffer<I> all;"), "I x = all[0];", "has no layout"),
        (&format!("{shapes} struct C : I {{ I inner; }}"), "I x; x = C(x);", "contain itself"),
        (&format!("{shapes} T f<T : I>(T x) {{ return T(); }}"), "I x; f(x);", "be constructed"),
        (&format!("{shapes} bool f<T : I>(T x) {{ return T is A; }}"), "I x; f(x);", "run time"),
        (
            "interface I { void f(This x); } struct A : I { void f(A x) {} }",
            "I x; x = A(); x.f(x);",
            "takes `This`",
        ),
        (
            "interface I { associatedtype T; T get(); void set(T x); }
             struct A : I { typealias T = int; int get() { return 1; } void set(int x) {} }",
            "I x; x = A(); x.set(x.get());",
            "takes an associated type",
        ),
    ];
    for (declarations, statements, expected) in cases {
        let found = errors(Slang, declarations, statements);
        assert!(found.len() == 1 && found[0].contains(expected), "{expected}: {found:?}");
    }
}
