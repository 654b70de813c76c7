use crate::{accepts, kernel, read, refuses, said};
use shaderlens_model::Severity;
use shaderlens_wgsl::Outcome;

#[test]
fn declarations_come_in_any_order_but_not_in_a_cycle() {
    accepts("const a = b; alias T = array<S, a>; struct S { a: f32 } const b = 2;");
    accepts("fn f() { let g = 1; _ = g; } fn g() { f(); } alias f32 = i32; const a: f32 = 1i;");
    refuses("fn f() { g(); } fn g() { f(); }", "f: `f` is called recursively");
    refuses("struct S { a: array<S, 2> }", "S: `S` is defined in terms of itself");
    refuses("fn f(a: i32) { let a = 1; }", "a: `a` is declared twice");
}

#[test]
fn statements_keep_their_rules() {
    for (body, error) in [
        ("let a = 1; a = 2;", "a: this cannot be assigned to: `a` is a `let`"),
        ("var v = vec2i(); v.xx = v;", "v.xx: this cannot be assigned to: it names"),
        ("var v = vec2i(); _ = &v.x;", "&v.x: a component of a vector has no address"),
        ("sin(1.0);", "sin(1.0): the result of `sin` must be used"),
        ("r = r + 1u;", "r + 1u: there is no `+` for `i32` and `u32`"),
        ("switch r { case 1, 1 {} default {} }", "1: the case 1 is given twice"),
        ("switch r { case 1 {} }", "switch r: a `switch` needs a `default`"),
        ("loop { continuing { break; } }", "break;: `break` cannot leave"),
        ("for (;;) { continue; }", "for: this loop never ends"),
        ("discard;", "discard;: a compute shader cannot use `discard`"),
    ] {
        refuses(&kernel("", body), error);
    }
    assert_eq!(said(&kernel("", "return; r = 2;")), ["r = 2;: this is never reached"]);
}

#[test]
fn each_address_space_holds_what_it_may() {
    for (declaration, error) in [
        ("var<private> a: atomic<i32>;", "a: `atomic<i32>` cannot be in `private`"),
        ("var<workgroup> a: array<i32>;", "a: a variable in `workgroup` must have a fixed size"),
        ("var<uniform> a: i32;", "a: the resource `a` needs `@group` and `@binding`"),
        ("var<immediate> a: vec2<bool>;", "a: `vec2<bool>` cannot be in `immediate`"),
        ("var a: i32;", "a: this variable needs an address space"),
        ("struct S { a: array<i32>, b: i32 }", "a: array<i32>: this member cannot be"),
        ("struct S { @size(8) a: vec3f }", "8: `@size` must be at least 12"),
    ] {
        refuses(declaration, error);
    }
}

#[test]
fn a_stage_takes_and_uses_only_what_it_has() {
    let position = "-> @builtin(position) vec4f";
    for (source, error) in [
        ("@vertex fn v() {}".into(), "v: a vertex shader must return"),
        ("@fragment fn f(@location(0) n: u32) {}".into(), "n: integers between stages need"),
        ("@fragment fn f(@builtin(vertex_index) n: u32) {}".into(), "n: `vertex_index` is not"),
        (
            format!(
                "fn g() -> f32 {{ return dpdx(1.0); }} @vertex fn v() {position} {{ return vec4(g()); }}"
            ),
            "dpdx(1.0): a vertex shader cannot use `dpdx`",
        ),
        (
            "var<workgroup> w: f32; fn g() { w = 1; } @fragment fn f() { g(); }".into(),
            "w: a fragment shader cannot use `w`",
        ),
    ] {
        refuses(&source, error);
    }
    let shared =
        "@group(0) @binding(0) var<uniform> a: i32; @group(0) @binding(0) var<uniform> b: i32;";
    accepts(&kernel(&format!("{shared} @fragment fn f() {{ _ = b; }}"), "_ = a;"));
    refuses(&kernel(shared, "_ = a; _ = b;"), "b: `main` uses two variables at");
}

#[test]
fn a_variable_reached_in_two_ways_may_not_be_written() {
    let functions = "var<private> g: i32;
        fn copy(to: ptr<private, i32>) { *to = peek(); } fn peek() -> i32 { return g; }
        fn sum(a: ptr<function, i32>, b: ptr<function, i32>) -> i32 { return *a + *b; }
        fn put(a: ptr<function, i32>) { *a = 1; }
        fn both(a: ptr<function, i32>, b: ptr<function, i32>) { put(a); _ = *b; }";
    accepts(&kernel(functions, "_ = sum(&r, &r); var s = 1; both(&r, &s);"));
    refuses(&kernel(functions, "copy(&g);"), "&g: `copy` reaches this variable in two ways");
    refuses(&kernel(functions, "let p = &r; both(&r, p);"), "p: `both` reaches");
}

#[test]
fn extensions_are_asked_for_or_noted() {
    let severities = |source: &str| -> Vec<_> {
        read(source).diagnostics.iter().map(|diagnostic| diagnostic.severity).collect()
    };
    refuses("const a = 1h; const b = 2h;", "1h: `f16` needs `enable f16;`");
    assert_eq!(severities(&kernel("", "_ = subgroupAdd(r);")), [Severity::Warning]);
    assert_eq!(severities("enable wgpu_f64; const a = 1lf;"), [Severity::Note]);
    assert_eq!(severities("var<workgroup> a: atomic<f32>; const b = 1lu;"), [Severity::Note; 2]);
    assert!(matches!(read("enable wgpu_ray_query;").outcome, Outcome::ForNaga));
}
