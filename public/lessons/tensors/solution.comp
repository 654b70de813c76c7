//! tensor image 4 6 = i * 7 % 24
//! tensor pooled 2 3
//! run main 1
//! show image
//! show pooled
//! expect pooled = 18, 21, 22, 19, 20, 23
#version 460
#extension GL_ARM_tensors : require
layout(local_size_x = 3, local_size_y = 2) in;

layout(binding = 0) readonly uniform tensorARM<int, 2> image;
layout(binding = 1) writeonly uniform tensorARM<int, 2> pooled;

void main() {
    uint row = gl_GlobalInvocationID.y;
    uint column = gl_GlobalInvocationID.x;
    int top[2], bottom[2];
    tensorReadARM(image, uint[](2 * row, 2 * column), top);
    tensorReadARM(image, uint[](2 * row + 1, 2 * column), bottom);
    int greatest = max(max(top[0], top[1]), max(bottom[0], bottom[1]));
    tensorWriteARM(pooled, uint[](row, column), greatest);
}
