// A product of fp8 matrices, accumulated in floats, scaled, and stored as bfloat16.
//! tensor a 2 3 = 1, 2, 3, -4, 0.5, 448
//! tensor b 3 2 = 1, 0.25, 2, -1, 0.125, 2
//! tensor c 2 2
//! expect c = 2.6875, 2.125, 26.5, 448
#version 460
#extension GL_ARM_tensors : require
#extension GL_ARM_tensors_bfloat16 : require
#extension GL_ARM_tensors_float_e4m3 : require
#extension GL_EXT_bfloat16 : require
#extension GL_EXT_float_e4m3 : require
layout(local_size_x = 2, local_size_y = 2) in;

layout(binding = 0) readonly uniform tensorARM<floate4m3_t, 2> a;
layout(binding = 1) readonly uniform tensorARM<floate4m3_t, 2> b;
layout(binding = 2) writeonly uniform tensorARM<bfloat16_t, 2> c;

float at(readonly tensorARM<floate4m3_t, 2> matrix, uint row, uint column) {
    floate4m3_t value;
    tensorReadARM(matrix, uint[](row, column), value);
    return float(value);
}

void main() {
    uint row = gl_GlobalInvocationID.y, column = gl_GlobalInvocationID.x;
    float sum = 0.0;
    for (uint k = 0; k < tensorSizeARM(a, 1); k++) {
        sum += at(a, row, k) * at(b, k, column);
    }
    tensorWriteARM(c, uint[](row, column), bfloat16_t(0.5 * sum));
}
