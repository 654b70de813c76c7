//! tensor matrix 3 5 = i
//! tensor transposed 5 3
//! run main 1
//! show matrix
//! show transposed
#version 460
#extension GL_ARM_tensors : require
layout(local_size_x = 8, local_size_y = 8) in;

layout(binding = 0) readonly uniform tensorARM<float, 2> matrix;
layout(binding = 1) writeonly uniform tensorARM<float, 2> transposed;

void main() {
    uvec2 id = gl_GlobalInvocationID.xy;
    if (id.y < tensorSizeARM(matrix, 0) && id.x < tensorSizeARM(matrix, 1)) {
        float value;
        tensorReadARM(matrix, uint[](id.y, id.x), value);
        tensorWriteARM(transposed, uint[](id.x, id.y), value);
    }
}
