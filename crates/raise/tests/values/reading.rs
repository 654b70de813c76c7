//! What the passes leave, as a person would read it.

use crate::text::{has, hlsl, lacks, read, wgsl};
use shaderlens_model::{Language, Scalar};
use shaderlens_raise::{flow, memory, values};
use shaderlens_tree::{Expr, ExprKind, Op, Program};

fn hoisted(mut program: Program, passes: impl FnOnce(&mut Program)) -> Program {
    passes(&mut program);
    flow::hoist(&mut program, flow::Grammar::C, &|_, _, _| false);
    program
}

fn in_words(program: Program) -> Program {
    hoisted(program, |program| {
        memory::to_byte_addresses(program, &|_, _| true).unwrap();
        memory::to_words(program, &[]).unwrap();
    })
}

#[test]
fn each_type_that_is_moved_gets_one_helper() {
    let program = in_words(wgsl(
        "struct S { a: i32, b: vec2f }
         @group(0) @binding(0) var<uniform> u: array<S, 400>;
         @group(0) @binding(1) var<storage, read_write> s: array<S, 400>;
         fn f(i: u32) { s = u; s[1] = u[i]; s[i].b.y = u[2].b.x; }",
    ));
    has(&program, "s_store_S_array(0, u_load_S_array(0)); s_store_S(16, u_load_S(16 * i));");
    has(&program, "s[4 * i + 3] = Bitcast(Bitcast(u[2].z));");
    has(&program, "for (var i = 0; i < 400; i++) { s_store_S(offset + 16 * i, value[i]); }");
    has(&program, "return S(int(u[offset / 16].x), Bitcast(u[offset / 16].zw));");
}

#[test]
fn an_index_with_effects_is_evaluated_once() {
    let program = in_words(hlsl(
        "RWStructuredBuffer<uint2> b;
         void f(uint i, uint j) { b[i++].y += 2; b[j].x *= 3; }",
    ));
    has(
        &program,
        "var index = i++; b[2 * index + 1] = b[2 * index + 1] + 2; b[2 * j] = b[2 * j] * 3;",
    );
}

#[test]
fn a_narrow_store_touches_only_its_own_bytes() {
    let program = in_words(hlsl("RWStructuredBuffer<uint16_t> b; void f(uint i) { b[i] = 7; }"));
    has(&program, "b_store_uint16_t(2 * i, 7);");
    has(
        &program,
        "Atomic(b[offset / 4], ~(65535 << shift)); Atomic(b[offset / 4], (uint(value) & 65535) << shift);",
    );
}

#[test]
fn a_length_counts_whole_elements_after_the_start() {
    let source = "#version 450
        layout(std430) buffer B { vec4 first; vec2 rest[]; } b;
        void main() { b.first.x = b.rest.length(); }";
    has(&in_words(read(Language::Glsl, source)), "(Max(ArrayLength(b), 4) - 4) / 2");
}

#[test]
fn a_chain_of_narrow_arithmetic_wraps_once() {
    let source = "uint16_t f(uint16_t a, uint16_t b) { return a * b + a - b; }
        int16_t g(int16_t a) { return (a + a) / a; }";
    let widen =
        |program: &mut Program| values::widen(program, &[Scalar::U16, Scalar::I16]).unwrap();
    let program = hoisted(read(Language::Slang, source), widen);
    has(&program, "return (a * b + a - b) & 65535;");
    has(&program, "return (((((a + a) << 16) >> 16) / a) << 16) >> 16;");
}

#[test]
fn a_buffer_of_a_lacked_type_is_refused() {
    let mut program = hlsl("RWStructuredBuffer<half> b; void f() { b[0] = 1; }");
    let error = values::widen(&mut program, &[Scalar::F16]).unwrap_err();
    assert_eq!(error.message, "`b` holds a type that this target lacks");
}

#[test]
fn a_formula_stands_in_place_unless_it_would_repeat_work() {
    let source =
        "float g(); float f(float x, float y) { return saturate(g()) + x % y + (x * 2) % y; }
        float g() { return 1; }";
    let program = hoisted(hlsl(source), |program| {
        values::polyfill(program, &|_, expr| match &expr.kind {
            ExprKind::Binary(op, ..) => *op == shaderlens_tree::BinaryOp::Remainder,
            kind => matches!(kind, ExprKind::Op(Op::Math(naga::MathFunction::Saturate), _)),
        })
    });
    has(&program, "Clamp(g(), 0.0, 1.0) + (x - y * Trunc(x / y)) + remainder_float(x * 2.0, y)");
}

#[test]
fn shapes_that_every_target_has_are_left_alone() {
    let source = "float3x3 f(float4x4 m, int2x2 n, float1 x) {
            n = n * n;
            return (float3x3)m * x.x + float3x3(1, 2, 3, 4, 5, 6, m._m00_m11_m22);
        }";
    let program = hoisted(hlsl(source), |program| values::simplify_shapes(program, &|_, _| false));
    has(&program, "n = int2[2](n[0] * n[0], n[1] * n[1]);");
    has(
        &program,
        "Multiply(float3x3(m[0].xyz, m[1].xyz, m[2].xyz), x) + float3x3(float3(1.0, 2.0, 3.0),",
    );
    let keeps = |_: &Program, expr: &Expr| !matches!(expr.kind, ExprKind::MatrixSwizzle(..));
    let kept = hoisted(hlsl(source), |program| values::simplify_shapes(program, &keeps));
    has(&kept, "float3x3(m) * x");
    lacks(&kept, "int2x2");
}

#[test]
fn work_grows_with_the_source_and_not_with_the_data() {
    let nested = (0..24).map(|at| format!("struct S{} {{ S{at} a; S{at} b; }};", at + 1));
    let source = format!(
        "#version 450
         struct S0 {{ int a[3]; }}; {}
         layout(std430) buffer B {{ S24 a; S24 b; }} b;
         void main() {{ if (b.a != b.b) b.a = b.b; }}",
        nested.collect::<String>()
    );
    let mut program = in_words(read(Language::Glsl, &source));
    values::split_aggregates(&mut program, &|_, _| false);
    assert!(crate::text::show(&program).len() < 20_000);
}
