// A quantised matrix product: inputs in 8-bit floats, sums in 32 bits, output in bfloat16.
// Row r of `a` holds (r + 1) / 4 and `b` holds 1.5, so row r of the product is 16 * 1.5 * (r + 1) / 4.
//! tensor a 8 16 = (floor(i / 16) + 1) / 4
//! tensor b 16 8 = 1.5
//! tensor product 8 8
//! run main 1
//! show product
//! expect product = 6 * (floor(i / 8) + 1)
#version 460
#extension GL_ARM_tensors : require
#extension GL_EXT_bfloat16 : require
#extension GL_EXT_float_e4m3 : require
#extension GL_ARM_tensors_bfloat16 : require
#extension GL_ARM_tensors_float_e4m3 : require

layout(local_size_x = 8, local_size_y = 8) in;

layout(binding = 0) readonly uniform tensorARM<floate4m3_t, 2> a;
layout(binding = 1) readonly uniform tensorARM<floate4m3_t, 2> b;
layout(binding = 2) writeonly uniform tensorARM<bfloat16_t, 2> product;

void main() {
    uint row = gl_GlobalInvocationID.y;
    uint column = gl_GlobalInvocationID.x;
    float sum = 0.0;
    for (uint k = 0; k < tensorSizeARM(a, 1); k++) {
        floate4m3_t left, right;
        tensorReadARM(a, uint[](row, k), left);
        tensorReadARM(b, uint[](k, column), right);
        sum += float(left) * float(right);
    }
    tensorWriteARM(product, uint[](row, column), bfloat16_t(sum));
}
