// The same numbers written to tensors of six element types, to see what each keeps.
// The SPIR-V pane has the native tensor instructions.
//! tensor bytes 2 4
//! tensor longs 2 4
//! tensor halves 2 4
//! tensor brains 2 4
//! tensor wide 2 4
//! tensor fine 2 4
//! run main 1
#version 460
#extension GL_ARM_tensors : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_bfloat16 : require
#extension GL_EXT_float_e5m2 : require
#extension GL_EXT_float_e4m3 : require
#extension GL_ARM_tensors_bfloat16 : require
#extension GL_ARM_tensors_float_e5m2 : require
#extension GL_ARM_tensors_float_e4m3 : require

layout(local_size_x = 4, local_size_y = 2) in;

layout(binding = 0) uniform tensorARM<int8_t, 2> bytes;
layout(binding = 1) uniform tensorARM<int64_t, 2> longs;
layout(binding = 2) uniform tensorARM<float16_t, 2> halves;
layout(binding = 3) uniform tensorARM<bfloat16_t, 2> brains;
layout(binding = 4) uniform tensorARM<floate5m2_t, 2> wide;
layout(binding = 5) uniform tensorARM<floate4m3_t, 2> fine;

void main() {
    uint at[2] = uint[](gl_LocalInvocationID.y, gl_LocalInvocationID.x);
    float value = 3.14159265 * float(1 + 5 * gl_LocalInvocationIndex);

    tensorWriteARM(bytes, at, int8_t(value));
    tensorWriteARM(longs, at, int64_t(value) << 40);
    tensorWriteARM(halves, at, float16_t(value));
    tensorWriteARM(brains, at, bfloat16_t(value));
    tensorWriteARM(wide, at, floate5m2_t(value));
    tensorWriteARM(fine, at, floate4m3_t(value));
}
