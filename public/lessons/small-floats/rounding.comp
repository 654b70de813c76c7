//! buffer results 8
//! run main 1
#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_bfloat16 : require
#extension GL_EXT_float_e5m2 : require
#extension GL_EXT_float_e4m3 : require
layout(local_size_x = 8) in;

struct Rounded {
    float f32;
    float16_t f16;
    bfloat16_t bfloat16;
    floate5m2_t e5m2;
    floate4m3_t e4m3;
};

layout(binding = 0) buffer Results { Rounded results[]; };

const float NUMBERS[8] = float[](0.001, 0.1, 1.0 / 3.0, 3.14159265, 9.0, 17.0, 257.0, 430.0);

void main() {
    float x = NUMBERS[gl_LocalInvocationIndex];
    results[gl_LocalInvocationIndex] = Rounded(x, float16_t(x), bfloat16_t(x), floate5m2_t(x), floate4m3_t(x));
}
