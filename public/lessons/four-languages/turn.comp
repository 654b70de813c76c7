//! buffer points 4 = 1, 2, 3, 4, 5, 6, 7, 8
//! run main 1
//! expect points = -2, 1, -4, 3, -6, 5, -8, 7
#version 450
layout(local_size_x = 4) in;

layout(binding = 0) buffer Points { vec2 points[]; };

void main() {
    mat2 turn = mat2(0, 1, -1, 0);
    points[gl_GlobalInvocationID.x] = turn * points[gl_GlobalInvocationID.x];
}
