//! What lowering does for types and statements that HLSL lacks.

use crate::support::{Shader, words};

/// Runs GLSL that writes to `found`.
#[track_caller]
fn check_glsl(declarations: &str, body: &str, expected: &[i32]) {
    let source = format!(
        "#version 460
         #extension GL_EXT_shader_explicit_arithmetic_types : require
         #extension GL_KHR_shader_subgroup_arithmetic : require
         layout(binding = 0) buffer Results {{ int found[]; }};
         {declarations}
         void main() {{ int lane = int(gl_LocalInvocationIndex); {body} }}"
    );
    let shader = Shader::new("shader.comp", &source);
    shader.command("compile --target spirv -o shader.spv").succeeds();
    let found = words(&shader.output("cpu", "Results"));
    assert_eq!(
        found.iter().take(expected.len()).map(|&word| word as i32).collect::<Vec<_>>(),
        expected
    );
}

#[test]
fn a_double_splits_into_fraction_and_exponent() {
    check_glsl(
        "",
        "dvec3 x = dvec3(-24, packDouble2x32(uvec2(3, 0)), 0) * double(1 + lane);
         ivec3 exponents;
         dvec3 fractions = frexp(x, exponents);
         for (int i = 0; i < 3; i++) found[i] = exponents[i] * 10 + int(fractions[i] * 4);",
        &[47, -10717, 0],
    );
}

#[test]
fn eight_bit_integers_wrap() {
    check_glsl(
        "",
        "int8_t a = int8_t(127 + lane); uint8_t b = uint8_t(200 + lane);
         found[0] = a + int8_t(1); found[1] = b + b; found[2] = int8_t(b); found[3] = ~b;
         found[4] = int(pack32(u8vec4(b, 1, 0, 0))); found[5] = uint16_t(-a);",
        &[-128, 144, -56, 55, 456, 65409],
    );
}

#[test]
fn scans_that_naga_lacks_skip_inactive_lanes() {
    check_glsl(
        "layout(local_size_x = 4) in;",
        "if (lane != 1) found[lane] = subgroupInclusiveXor(1 << lane) + 100 * subgroupInclusiveMax(-lane);",
        &[1, 0, 5, 13],
    );
}

#[test]
fn a_specialisation_constant_sizes_any_array() {
    check_glsl(
        "layout(constant_id = 0) const int N = 2; layout(constant_id = 1) const int M = 3;
         shared int wide[M * 2];",
        "int local[N + 1]; local[lane + 2] = 5; wide[5] = local[2];
         found[0] = local.length(); found[1] = wide.length(); found[2] = wide[5];",
        &[3, 6, 5],
    );
}

#[test]
fn a_labelled_break_leaves_several_loops() {
    let source = "RWStructuredBuffer<uint> found;
        [numthreads(1, 1, 1)] void main() {
            for (int round = 0; round < 2; round++) {
                outer: for (int i = 0; i < 3; i++) {
                    for (int j = 0; j < 3; j++) {
                        if (round == 0 && j == 2) break outer;
                        found[round]++;
                    }
                }
            }
        }";
    assert_eq!(words(&Shader::new("shader.slang", source).output("cpu", "found"))[..2], [2, 9]);
}

#[test]
fn references_to_one_local_share_it() {
    let source = "\
//! buffer o 6
//! run main 1
//! expect o = [8, 8, 8, 8, 8, 3]
RWStructuredBuffer<int> o;
void both(__ref int a, __ref int b) { a += 1; b *= 2; a += b; }
void pass(__ref int2 v, int i) { both(v[i], v.x); }
int beside(inout int a, __ref int b) { a = 7; return b; }
[numthreads(1, 1, 1)]
void main() {
    int zero = o[0], x = 1, y = 3, a[2] = { 1, 2 };
    int2 v = 1, w[2] = { int2(1), int2(1) };
    int2x2 m = 1;
    both(x, x);
    both(a[zero], a[0]);
    both(v[zero], v.x);
    pass(w[zero + 1], zero);
    both(m[1][zero], m[1][0]);
    o[0] = x; o[1] = a[0]; o[2] = v.x; o[3] = w[1].x; o[4] = m[1][0];
    o[5] = beside(y, y);
}";
    Shader::new("shader.slang", source).command("run --engine cpu").succeeds();
}

#[test]
fn a_bit_cast_sees_the_padding_before_an_inner_struct() {
    let source = "\
//! buffer o 6
//! run main 1
//! expect o = [2, 3, 4, 12, 14, 15]
RWStructuredBuffer<uint> o;
struct Inner { uint a; uint64_t b; uint c; }
struct Outer { uint first; Inner inner; uint last; }
struct Words { uint w[8]; }
static const Words counting = { { 10, 11, 12, 13, 14, 15, 16, 17 } };
static Outer back = bit_cast<Outer>(counting);
[numthreads(1, 1, 1)]
void main() {
    Outer outer = { 1, { 2, 3, 4 }, 5 };
    Words words = reinterpret<Words>(outer);
    o[0] = words.w[2]; o[1] = words.w[4]; o[2] = words.w[6];
    o[3] = back.inner.a; o[4] = uint(back.inner.b); o[5] = uint(back.inner.b >> 32);
}";
    Shader::new("shader.slang", source).command("run --engine cpu").succeeds();
}
