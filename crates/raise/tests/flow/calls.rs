use crate::text::{has, hlsl, lacks, read, wgsl};
use shaderlens_model::Language;
use shaderlens_raise::flow::{self, Grammar, Outputs, Pointers};
use shaderlens_tree::Program;

fn hoisted(mut program: Program) -> Program {
    flow::hoist(&mut program, Grammar::C, &|_, _, _| false);
    program
}

fn without_references(mut program: Program, pointers: Pointers) -> Program {
    flow::remove_aliases(&mut program);
    flow::remove_references(&mut program, pointers).unwrap();
    hoisted(program)
}

fn pointing(declarations: &str, body: &str, pointers: Pointers) -> Program {
    without_references(
        wgsl(&format!("{declarations} @compute @workgroup_size(1) fn main() {{ {body} }}")),
        pointers,
    )
}

#[test]
fn an_alias_saves_only_an_index_that_changes() {
    let raise =
        |body| pointing("", &format!("var a: array<i32, 4>; var i = 1; {body}"), Pointers::None);
    has(&raise("let p = &a[i]; *p += *p;"), "var i = 1; a[i] += a[i];");
    has(&raise("let p = &a[i]; i++; *p = 1;"), "var p_index = i; i++; a[p_index] = 1;");
    has(
        &raise("loop { let p = &a[i]; continuing { i++; *p = 1; break if i > 2; } }"),
        "a[p_index] = 1;",
    );
}

#[test]
fn a_pointer_is_copied_where_nothing_could_tell() {
    let functions = "var<private> g: i32; fn put(p: ptr<private, i32>) { *p = 1; }
        fn see(p: ptr<function, i32>) -> i32 { return *p; }";
    let program =
        pointing(functions, "var a = array(1, 2); put(&g); g = see(&a[g]);", Pointers::None);
    has(&program, "put(inout p) { p = 1; } see(p) { return p; }");
    has(&program, "put(g); g = see(a[g]);");
}

#[test]
fn an_idle_pointer_writes_nothing_back() {
    let global = "var<private> g: i32; fn visit(p: ptr<private, i32>) { g += 1; }";
    has(&pointing(global, "visit(&g);", Pointers::None), "visit() { g += 1; }");
    let twice = "fn first(p: ptr<function, i32>, q: ptr<function, i32>) { *p = 4; }";
    has(
        &pointing(twice, "var x = 1; first(&x, &x);", Pointers::None),
        "first(inout p_whole) { p_whole = 4; }",
    );
}

#[test]
fn a_function_is_copied_for_each_variable_in_shared_memory() {
    let functions = "var<workgroup> a: array<array<i32, 2>, 2>; var<workgroup> b: i32;
        fn put(p: ptr<workgroup, i32>) { *p = 1; } fn outer(q: ptr<workgroup, array<i32, 2>>) { put(&q[1]); }";
    let program = pointing(functions, "put(&b); outer(&a[b]); outer(&a[0]);", Pointers::None);
    has(&program, "put() { b = 1; } put_a(p_index, p_index_1) { a[p_index][p_index_1] = 1; }");
    has(&program, "outer(q_index) { put_a(q_index, 1); } main() { put(); outer(b); outer(0); }");
}

#[test]
fn a_part_is_reached_through_a_pointer_to_the_whole() {
    let put = "fn put(p: ptr<function, i32>) { *p = 1; }";
    let program = pointing(
        put,
        "var x = 0; var a = array(1, 2); put(&x); put(&a[x]);",
        Pointers::WholeVariables,
    );
    has(&program, "put(ref p) { p = 1; } put_1(ref p_whole, p_index) { p_whole[p_index] = 1; }");
    has(&program, "put(x); put_1(a, x);");
}

#[test]
fn an_atomic_parameter_is_the_memory_itself() {
    let source = "RWStructuredBuffer<uint> b; void add(inout uint n) { InterlockedAdd(n, 1); }
        [numthreads(1, 1, 1)] void main() { add(b[3]); }";
    has(
        &without_references(hlsl(source), Pointers::None),
        "add(n_index) { Atomic(b[n_index], 1); }",
    );
}

#[test]
fn arguments_are_copied_in_and_out() {
    let raise = |outputs, allowed: bool, body: &str| {
        let functions = "static int g; void one(inout int x) { x += g; } void two(out int x, inout int y) { x = y; }";
        let mut program = hlsl(&format!("{functions} void f(int a[2], int i) {{ {body} }}"));
        flow::copy_arguments(&mut program, outputs, &|_, _, _| allowed);
        hoisted(program)
    };
    has(&raise(Outputs::Pointed, false, "one(i);"), "{ one(i); }");
    has(&raise(Outputs::Pointed, false, "one(a[i]);"), "var x = a[i]; one(x); a[i] = x;");
    has(
        &raise(Outputs::Pointed, false, "two(i, a[i]);"),
        "var index = i; var y = a[index]; two(i, y); a[index] = y;",
    );
    has(&raise(Outputs::Pointed, true, "one(g);"), "var x = g; one(x); g = x;");
    has(&raise(Outputs::Copied, true, "one(g); two(a[0], a[1]);"), "{ one(g); two(a[0], a[1]); }");
}

#[test]
fn a_definition_is_written_in_place_only_where_that_is_short() {
    let raise = |body: &str| {
        let mut program = hlsl(&format!("float f(float a, float b) {{ {body} }}"));
        flow::expand_definitions(&mut program, &|_, _| false);
        hoisted(program)
    };
    has(&raise("return rcp(a + b);"), "{ return 1 / (a + b); }");
    let program = raise("sincos(a, a, b); sincos(b, a, b); return a;");
    has(&program, "sincos(x, out y, out z) { y = Sin(x); z = Cos(x); }");
    lacks(&program, "sincos_1");
}

#[test]
fn initialisers_run_at_entry_in_order() {
    let source = "#version 460\nlayout(binding = 0) buffer B { int n; }; int a = n; int b = a + 1; int c = 2; int unused = n;
        void main() { n = b + c; }";
    let mut program = read(
        Language::Glsl,
        &source.replace("void main", "layout(local_size_x = 1) in; void main"),
    );
    flow::run_initialisers(&mut program, &|_, init| init.base().is_none());
    has(&program, "main() { a = B.n; b = a + 1; B.n = b + c; }");
}

#[test]
fn overrides_take_the_values_that_are_set() {
    let source =
        "@id(7) override n: u32 = 2; override on: bool; var<workgroup> w: array<i32, n * 2>;
        @compute @workgroup_size(n) fn main() { w[0] = i32(on); }";
    let set = |name: &str, value: &str| {
        let mut program = wgsl(source);
        flow::set_overrides(&mut program, &[(name.into(), value.into())])
            .map(|()| program)
            .map_err(|it| it.message)
    };
    let mut program = set("7", "0x10").unwrap();
    let changes = flow::fix_overrides(&mut program).unwrap();
    let w = program.globals.iter().find(|it| it.name == "w").unwrap();
    assert_eq!(program.types.name(w.ty, Language::Hlsl), "int[32]");
    assert_eq!(program.entry_points[0].workgroup_size, [16, 1, 1]);
    assert!(changes.len() == 1 && changes[0].contains("`on` has no default"), "{changes:?}");
    assert!(set("n", "-1").unwrap_err().contains("cannot hold `-1`"));
    assert!(set("n", "0").unwrap_err().contains("a workgroup size of 0"));
    assert!(set("onn", "true").unwrap_err().contains("did you mean `on`?"));
}
