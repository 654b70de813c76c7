use crate::text::{has, hlsl, lacks, show, wgsl};
use shaderlens_model::options::{Safety, Target};
use shaderlens_raise::flow::{self, Grammar};
use shaderlens_raise::guards;
use shaderlens_tree::{Program, Stmt, StmtKind};

fn guarded(mut program: Program, target: Target, safety: Safety) -> Program {
    flow::expand_definitions(&mut program, &|_, _| false);
    flow::remove_aliases(&mut program);
    guards::guard(&mut program, target, safety);
    guards::guard_buffers(&mut program, target, safety);
    flow::hoist(&mut program, Grammar::C, &|_, _, _| false);
    program
}

fn kernel(declarations: &str, body: &str) -> Program {
    wgsl(&format!(
        "@group(0) @binding(0) var<storage, read_write> b: array<i32>; var<private> a: array<i32, 8>;
         var<private> n: i32; var<private> u: u32; var<private> x: f32; const LAST = 7u; {declarations}
         @compute @workgroup_size(8, 2) fn main(@builtin(local_invocation_id) l: vec3u) {{ {body} }}"
    ))
}

fn for_spirv(declarations: &str, body: &str) -> Program {
    guarded(kernel(declarations, body), Target::Spirv, Safety::default())
}

#[test]
fn indices_are_clamped() {
    has(&for_spirv("", "b[u] = a[n];"), "b[Min(u, ArrayLength(b) - 1)] = a[Min(uint(n), 7)];");
    lacks(&guarded(kernel("", "b[u] = a[n];"), Target::Wgsl, Safety::default()), "Min");
    lacks(
        &guarded(
            kernel("", "b[u] = a[n];"),
            Target::Hlsl,
            Safety { unguarded: true, ..Safety::default() },
        ),
        "Min",
    );
}

#[test]
fn an_index_that_provably_fits_is_not() {
    for body in [
        "a[u % 8] = a[n & 7] + a[u >> 29] + a[clamp(n, 0, 7)] + a[LAST] + b[0];",
        "let i = l.y * 4 + l.x / 2; a[i] = a[l.x];",
        "for (var i = 0; i < 4; i++) { a[2 * i + 1] = 1; }",
        "for (var i = 7; i >= 0; i--) { a[i] = 1; }",
        "for (var s = 4u; s > 0; s >>= 1) { if l.x < s { a[l.x + s] = 1; } }",
        "if n >= 0 && n < 8 { a[n] = 1; }",
        "if u > 7 { return; } a[u] = 1;",
        "let count = arrayLength(&b); let i = u; if i >= count { return; } b[i] = b[u % count];",
        "for (var i = 0u; i < arrayLength(&b); i++) { b[i] = 1; }",
        "var i = 3; a[i] = item(i) + item(7);",
    ] {
        lacks(&for_spirv("fn item(i: i32) -> i32 { return a[i]; }", body), "Min");
    }
}

#[test]
fn what_only_seems_to_fit_is_clamped() {
    for body in [
        "a[n % 8] = 1;",
        "a[l.x + l.y] = 1;",
        "a[l.x - 1] = 1;",
        "a[u32(clamp(x, 0, 7))] = 1;",
        "if n < 8 { a[n] = 1; }",
        "if u < 8 { u++; a[u] = 1; }",
        "if u < 8 { a[0] = change() + a[u]; }",
        "if u < 8 && change() > 0 { a[u] = 1; }",
        "if u < 8 { for (var i = 0; i < 2; i++) { a[u] = 1; u += 9; } }",
        "if u > 7 { n = 1; } a[u] = 1;",
        "if u > 7 { return; } else { u = 9; } a[u] = 1;",
        "for (var i = 0; i <= 8; i++) { a[i] = 1; }",
        "for (var i = 0; i < 8; i += n) { a[i] = 1; }",
        "for (var i = 0; i < 8; i++) { a[i] = 1; i -= 2; }",
        "for (var i = 7u; i >= 0; i--) { a[i] = 1; }",
        "var i = 1; if n > 0 { i = 9; } a[i] = 1;",
        "if b[0] >= 0 && b[0] < 8 { a[b[0]] = 1; }",
        "if n < i32(arrayLength(&b)) { b[n] = 1; }",
        "if u <= arrayLength(&b) { b[u] = 1; }",
        "n = item(1) + item(n);",
    ] {
        has(
            &for_spirv(
                "fn item(i: i32) -> i32 { return a[i]; } fn change() -> i32 { u = 9; return 1; }",
                body,
            ),
            "[Min(",
        );
    }
}

#[test]
fn arithmetic_is_defined() {
    has(
        &for_spirv("", "u /= u; u = u % 3 + u / (l.x + 1); n /= 2;"),
        "u /= Max(u, 1); u = u % 3 + u / (l.x + 1); n /= 2;",
    );
    has(
        &for_spirv("", "n /= n;"),
        "{ return a / Select(b == 0 || (a == -2147483648 && b == -1), 1, b); }",
    );
    has(&for_spirv("", "n <<= u; n >>= l.x;"), "n <<= u & 31; n >>= l.x;");
    has(&for_spirv("", "n = i32(x);"), ", -2147483648.0, 2147483520.0))");
    has(&for_spirv("", "u = u32(saturate(x) * 255);"), "u = uint(Saturate(x) * 255.0);");
    has(
        &for_spirv("", "u = extractBits(u, u, 3) + extractBits(u, l.x, 8);"),
        "extract_bits(u, u, 3) + ExtractBits(u, l.x, 8)",
    );
}

#[test]
fn what_hlsl_leaves_open_costs_nothing() {
    let source = "RWStructuredBuffer<int> b; groupshared int w[4];
        [numthreads(4, 1, 1)] void main() { b[b[0]] = w[b[1]] / b[2] + int(asfloat(b[3])); }";
    for target in [Target::Hlsl, Target::Spirv, Target::Glsl] {
        assert_eq!(show(&guarded(hlsl(source), target, Safety::default())), show(&hlsl(source)));
        let changes = guards::guard(&mut hlsl(source), target, Safety::default());
        assert_eq!(changes.len(), usize::from(target != Target::Hlsl));
    }
}

#[test]
fn accesses_outside_a_resource_are_dropped() {
    let raise = |body: &str| {
        let resources = "struct S { int a; }; RWStructuredBuffer<int> b; StructuredBuffer<S> s; Texture2D<float> t;";
        let source = format!(
            "{resources} [numthreads(4, 1, 1)] void main(uint i : SV_DispatchThreadID) {{ {body} }}"
        );
        guarded(hlsl(&source), Target::Wgsl, Safety::default())
    };
    has(&raise("b[i] += b[i + 1];"), "if (i < ArrayLength(b)) { b[i] += b_load(i + 1); }");
    has(&raise("b[0] = s[i].a;"), "b[0] = i < ArrayLength(s) ? s[i].a : 0;");
    has(
        &raise("b[i] = i++;"),
        "var index = i; var previous = int(i++); if (index < ArrayLength(b)) { b[index] = previous; }",
    );
    has(&raise("InterlockedAdd(b[i], 1);"), "if (i < ArrayLength(b)) { Atomic(b[i], 1); }");
    has(&raise("float f = t[i.xx];"), "All(i.xx < TextureSize(t)) ? t[i.xx] : zero");
    lacks(
        &raise("uint n, stride; b.GetDimensions(n, stride); if (i < n) b[i] = 1;"),
        "i < ArrayLength",
    );
}

#[test]
fn texels_are_clamped() {
    let texture = "@group(0) @binding(1) var t: texture_2d<f32>;";
    has(
        &for_spirv(texture, "x = textureLoad(t, l.xy, 0).x;"),
        "TextureLoad(t, Min(l.xy, TextureSize(t, 0) - 1), 0)",
    );
    has(
        &for_spirv(texture, "x = textureLoad(t, l.xy, u).x;"),
        "var level = Min(u, TextureLevels(t) - 1);",
    );
}

#[test]
fn workgroup_memory_is_zeroed_by_all_invocations() {
    let variables =
        "var<workgroup> big: array<array<i32, 10>, 5>; var<workgroup> each: array<i32, 16>;
        var<workgroup> count: atomic<i32>; var<workgroup> row: array<i32, 8>;";
    has(
        &for_spirv(variables, "n = big[1][2];"),
        "for (var i = local_index; i < 50; i += 16) { big[i / 10][i % 10] = zero; } ControlBarrier();",
    );
    has(
        &for_spirv(variables, "atomicAdd(&count, each[1]);"),
        "each[local_index] = zero; if (local_index == 0) { count = zero; } ControlBarrier();",
    );
    lacks(&for_spirv(variables, "row[l.x] = 1; workgroupBarrier(); n = row[3];"), "zero");
    for body in [
        "each[l.x] = 1; workgroupBarrier(); n = each[9];",
        "row[l.x] = 1; n = row[3]; workgroupBarrier();",
        "row[l.x] += 1; workgroupBarrier(); n = row[3];",
        "if l.x == 0 { row[l.x] = 1; } workgroupBarrier(); n = row[3];",
    ] {
        has(&for_spirv(variables, body), "= zero;");
    }
    let unguarded = guarded(
        kernel(variables, "row[u] = atomicAdd(&count, row[0]);"),
        Target::Hlsl,
        Safety { unguarded: true, ..Safety::default() },
    );
    has(&unguarded, "count = zero;");
    lacks(&unguarded, "] = zero");
}

#[test]
fn loops_are_bounded_unless_they_count() {
    let raise = |body| {
        guarded(kernel("", body), Target::Hlsl, Safety { bound_loops: true, ..Safety::default() })
    };
    has(
        &raise("while n > 0 { }"),
        "var loop_bound = 4294967295; while (n > 0) { if (loop_bound == 0) { break; } loop_bound--; }",
    );
    lacks(&raise("for (var i = 0; i < n; i++) { u++; }"), "loop_bound");
    has(&raise("for (var i = 0; i < n; i++) { n++; }"), "loop_bound");
}

#[test]
fn a_loop_with_a_barrier_counts_its_own_turns() {
    let mut program = kernel(
        "fn spin() { while n > 0 { } }",
        "for (var i = 0; i < 9; i++) { spin(); workgroupBarrier(); }",
    );
    guards::limit_turns(&mut program, 100, &|_, span| {
        vec![Stmt::new(StmtKind::Return(None), span)]
    });
    has(&program, "while (n > 0) { if (turns_left == 0) { return; break; } turns_left--; }");
    has(&program, "var loop_bound = 100;");
}
