use crate::*;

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
    let slang = "enum E { One, Two = 2 } struct S<T> { var v: T; } extension<T> S<T> { func g() -> int { return 1; } }";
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
fn half_typed_statements_lose_no_declaration() {
    for source in [
        "struct S { int n; }; void f(S s) { for (int kept = 0; kept < $",
        "struct S { int n; }; void f(S s) { int kept = s.\n int b; $ }",
        "void f() { flo\n int kept = 1;\n $ }",
        "void f() { g(1, \n int kept = 1;\n $ }",
        "void f(int kept, ) { $ }",
        "void f() { int kept = max(1, min(2, 3); $ }",
        "void f(int kept {\n $ }",
        "void f() { if (1 < ) { int kept; $ } }",
        "flo\nvoid f(int kept) { $",
    ] {
        for language in [Hlsl, Slang, Glsl] {
            assert!(labels(language, source).contains(&"kept".into()), "{language:?}: {source}");
        }
    }
    for source in [
        "fn f() { for (var kept = 0; kept < $",
        "fn f() { let kept = \n let b = $ }",
        "fn f(kept: f32, b) { $ }",
        "fn f() { let kept = max(1, ; $ }",
        "fn f( {\n let kept = 1;\n $",
        "fn f() { if (1 < ) { let kept = 1; $ } }",
    ] {
        assert!(labels(Wgsl, source).contains(&"kept".into()), "{source}");
    }
    assert_eq!(labels(Wgsl, "struct S { a: f32, b: ve, c }\nfn f(s: S) { s.$ }"), ["a", "b", "c"]);
    assert_eq!(labels(Wgsl, "struct S { a: f32 }\nfn f() { var s: S = ;\n s.$ }"), ["a"]);
}

#[test]
fn generics_that_nothing_uses_are_understood() {
    let point = "struct P { int x, y; }; template<typename T> struct Box { T held; };";
    for (source, expected) in [
        ("template<typename T> void f(T t, P p) { p.$ }", &["x", "y"][..]),
        ("template<typename T> void f(Box<T> box) { box.$ }", &["held"]),
        ("template<int N> void f() { P all[N]; all[0].$ }", &["x", "y"]),
        ("template<typename T> struct S : P { T t; void f() { P p; p.$ } };", &["x", "y"]),
        ("template<typename T> struct S { void f(P p) { p.$ } }; static S<int> s;", &["x", "y"]),
    ] {
        assert_eq!(labels(Hlsl, &format!("{point} {source}")), expected, "{source}");
    }
    let shape = "interface IShape { float area(); float2 middle(); }";
    for source in [
        "float f<T : IShape>(T shape) { return shape.$ }",
        "float f(IShape shape) { return shape.$ }",
        "struct Pair<T> where T : IShape { T first; float f() { return first.$ } }",
    ] {
        assert_eq!(labels(Slang, &format!("{shape} {source}")), ["area", "middle"], "{source}");
    }
    let source = format!("{shape} void f<T : IShape>(T shape) {{ let m = shape.middle(); $m; }}");
    assert_eq!(hover(Slang, &source), "let m: float2");
}

#[test]
fn members_follow_macros_overloads_and_arguments() {
    let types = "struct A { int a; }; struct B { int b; };";
    for source in [
        "#define ALL list\nStructuredBuffer<B> list; void f() { ALL[0].$ }",
        "A g(int x); B g(float2 x); void f() { g(float2(1, 2)).$ }",
        "template<typename T> T same(T x) { return x; } void f(B x) { same(x).$ }",
        "void f(B x) { { x.$\n A x; } }",
        "ConstantBuffer<B> c; void f() { c.$ }",
    ] {
        assert_eq!(labels(Hlsl, &format!("{types}\n{source}")), ["b"], "{source}");
    }
    assert_eq!(labels(Slang, "void f(float2 v) { v.$ }"), ["x", "y", "xy", "r", "g", "rg"]);
    let methods = labels(Hlsl, "ByteAddressBuffer data; void f() { data.$ }");
    assert!(methods.contains(&"Load4".into()) && !methods.contains(&"Store".into()), "{methods:?}");
}
