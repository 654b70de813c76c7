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
