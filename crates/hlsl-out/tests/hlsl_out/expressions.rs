//! Expressions and statements that HLSL has in a way of its own.

use crate::*;

fn from_hlsl(declarations: &str, body: &str) -> Output {
    let source = format!(
        "RWStructuredBuffer<float> o; {declarations}
        [numthreads(1, 1, 1)] void main(uint i : SV_GroupIndex) {{ {body} }}"
    );
    write("a.hlsl", &source)
}

#[test]
fn hlsl_comes_back_as_it_was_written() {
    let declarations = "RWByteAddressBuffer b; Texture2D t; ConsumeStructuredBuffer<float> c;
        groupshared uint n; enum class E { A, B = 4 }; struct S { float x; int y; };";
    let statements = [
        "float3 v = o[0] * i + 1.0;",
        "uint w; uint h; t.GetDimensions(w, h);",
        "o[1] = t.Load(int3(w, h, 0)).r + c.Consume() + o.DecrementCounter();",
        "b.Store2(8, b.Load2(0) / 2);",
        "S s = b.Load<S>(16);",
        "InterlockedAdd(n, 1u, w);",
        "[unroll] for (int k = 0; k < 2; k++) { v = mul(float3x3(v, v, v), v); }",
        "E e = (E)s.y; o[2] = e == E::B ? mad(v.x, s.x, 0.5f) : 0.5;",
    ];
    assert_has(&from_hlsl(declarations, &statements.concat()), &statements);
    assert_has(&write_file("tests/shaders/writers/vector-divide.hlsl"), &["d[0] = d[1] / 2;"]);
}

#[test]
fn a_literal_that_chooses_an_overload_has_its_type() {
    let declarations = "float f(int x) { return 1; } float f(uint x) { return 2; }";
    assert_has(&from_hlsl(declarations, "o[0] = f(1) + f(1u);"), &["f(int(1)) + f(1u)"]);
}

#[test]
fn loops_with_one_variable_name_are_kept_apart() {
    let once = "for (int k = 0; k < 2; k++) { o[k] += 2.0; }";
    assert_has(&from_hlsl("", &once.repeat(2)), &[&format!("{{ {once} }} {{ {once} }}")]);
    assert_has(&from_hlsl("", once), &[&format!("SV_GroupIndex) {{ {once} }}")]);
}

#[test]
fn a_name_changes_only_where_it_would_hide_an_intrinsic_in_use() {
    let body =
        "let lerp = f32(o[1]); let frac = lerp * 2; o[0] = bitcast<i32>(mix(lerp, frac, 0.5));";
    assert_has(&write("a.wgsl", &kernel("", body)), &["lerp(lerp_, frac, 0.5)"]);
}

#[test]
fn select_is_a_function_unless_a_conditional_means_the_same() {
    let body =
        "let v = vec2(o[1], o[2]); o[0] = select(v, ~v, v < vec2(0)).x ^ select(1, o[3], v.x > 0);";
    assert_has(
        &write("a.wgsl", &kernel("", body)),
        &["select(v < 0, ~v, v)", "v.x > 0 ? o[3] : 1"],
    );
}

#[test]
fn unrolling_is_asked_only_where_dxc_can_count() {
    let unrolls = |head: &str| {
        let source = format!(
            "#version 450\n#extension GL_EXT_control_flow_attributes : require
            layout(binding = 0) buffer O {{ int o[]; }}; const int N = 8;
            void main() {{ [[unroll]] for ({head}) o[i] = 1; }}"
        );
        write("a.comp", &source).text.contains("[unroll]")
    };
    let heads = ["int i = N; i > 0; i /= 2", "int i = 0; i < o[0]; i++", "int i = 0; i < 999; i++"];
    assert_eq!(heads.map(unrolls), [true, false, false]);
}

#[test]
fn only_a_loop_that_cannot_end_is_bounded() {
    let is_bounded = |body: &str| write("a.wgsl", &kernel("", body)).text.contains("break");
    let bodies = ["var i = 0; while i < 1 { o[0]++; }", "var i = 0; while i < 1 { i = o[0]; }"];
    assert_eq!(bodies.map(is_bounded), [true, false]);
}

#[test]
fn signed_arithmetic_wraps_unless_it_cannot_overflow() {
    let body = "var x = o[1]; if x + 1 > x { x += o[2]; x++; } for (var i = 0; i < 4; i++) { o[i * 2] = x; }";
    assert_has(
        &write("a.wgsl", &kernel("", body)),
        &[
            "if (int(uint(x) + 1) > x) { x += uint(o[2]); x += 1u; }",
            "i < 4; i++) { o[i * 2] = x; }",
        ],
    );
}

#[test]
fn a_local_that_may_be_read_unset_starts_as_zero() {
    let source = "#version 450
        layout(binding = 0) buffer O { float o[]; };
        void main() {
            vec2 part; float whole; part.x = 1;
            if (o[0] > 0) whole = 1; else whole = 2;
            o[0] = part.y + whole;
        }";
    assert_has(&write("a.comp", source), &["float2 part = 0.0; float whole;"]);
}

#[test]
fn adding_to_a_float_atomically_is_a_loop() {
    let exchange =
        "InterlockedCompareExchangeFloatBitwise(o[i], expected, expected + 0.5, original);";
    assert_has(
        &from_hlsl("", "InterlockedAdd(o[i], 0.5);"),
        &[exchange, "} while (asuint(original) != asuint(expected));"],
    );
}

#[test]
fn a_subgroup_barrier_orders_memory() {
    let output = write_file("tests/shaders/writers/subgroup-barrier.comp");
    assert_has(&output, &["tile[i] = i; AllMemoryBarrier();"]);
}

#[test]
fn an_override_without_a_default_is_one_and_says_so() {
    let output = write("a.wgsl", &kernel("override n: i32;", "o[0] = n;"));
    assert_has(&output, &["static const int n = 1;"]);
    assert!(output.host_changes[0].contains("`n`"));
}
