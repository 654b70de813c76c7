#version 460
//! buffer Data 64 = i
//! run main 1

layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };

void main() {
    data[gl_GlobalInvocationID.x] *= 2.0;
}
