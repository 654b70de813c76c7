//! Long shaders compile, and those that would grow without bound are refused.

use crate::errors;
use shaderlens_model::Language::{self, Glsl, Hlsl, Slang};

fn repeat(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect()
}

#[track_caller]
fn refuses(language: Language, declarations: &str, statements: &str, expected: &str) {
    let found = errors(language, declarations, statements);
    assert!(found.iter().any(|error| error.contains(expected)), "{found:?}");
}

#[test]
fn long_sums_and_chains_compile() {
    let sum = format!("int a = 1; a = a{};", " + a".repeat(1000));
    let chain = repeat(500, |n| format!("if (a == {n}) a = 0; else ")) + "a = 1;";
    for language in [Hlsl, Slang, Glsl] {
        assert_eq!(errors(language, "", &format!("{sum} {chain}")), [""; 0]);
    }
}

#[test]
fn endless_instantiation_is_refused() {
    let deep = "more than 128 deep";
    refuses(Slang, "void f<let N : int>() { f<N + 1>(); }", "f<0>();", deep);
    refuses(Slang, "struct S<T> { S<S<T>> inner; }", "S<int> s;", deep);
    refuses(
        Hlsl,
        "template <int N> struct S { static const int v = S<N + 1>::v; };",
        "S<0>::v;",
        deep,
    );
}

#[test]
fn exponential_growth_is_refused() {
    let doubling = repeat(40, |n| format!("struct S{} {{ S{n} a; S{n} b; }};", n + 1));
    refuses(Hlsl, &format!("struct S0 {{}}; {doubling}"), "", "cannot hold more than");
    let defaults =
        repeat(40, |n| format!("int f{}(int a = f{n}(), int b = f{n}()) {{ return a; }}", n + 1));
    refuses(Hlsl, &format!("int f0() {{ return 0; }} {defaults}"), "f40();", "expand to more than");
    refuses(Slang, "void f<each T>() { f<T, T>(); }", "f<int>();", "expand to more than");
    refuses(Hlsl, "struct S { int a[1000000]; };", "S s = (S)1;", "spell out more than");
}

#[test]
fn a_long_chain_of_declarations_is_refused() {
    let chain = repeat(2000, |n| format!("static const int c{n} = c{};", n + 1));
    refuses(Slang, &format!("{chain} static const int c2000 = 0;"), "", "depend on one another");
}

#[test]
fn wide_lists_are_refused() {
    let overloads = |count| repeat(count, |n| format!("void f(int a[{}]) {{}}", n + 1));
    assert_eq!(errors(Hlsl, &overloads(300), ""), [""; 0]);
    refuses(Glsl, &overloads(2001), "", "more than 2000 overloads");
    let extensions = repeat(50_000, |n| format!("extension int {{ void f{n}() {{}} }}"));
    refuses(Slang, &extensions, "", "more than 2000 extensions");
    let call = format!("f({}1);", "1, ".repeat(50_000));
    refuses(Slang, "void f<each T>(expand each T all) {}", &call, "more than 2000 items");
}

#[test]
fn errors_stop_at_a_hundred() {
    let found = errors(Hlsl, "", &repeat(500, |n| format!("missing{n};")));
    assert_eq!((found.len(), &*found[100]), (101, ": stopped after 100 errors"));
}
