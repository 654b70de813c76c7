// Half-precision matrices read from a constant buffer and copied to a structured buffer.
// D3D gives each matrix row of a constant buffer its own 16 bytes, and packs a structured
// buffer tightly. Compare the byte offsets of `joints` and `copies`.
//! buffer copies 2
//! set joints.id = 7
//! set joints.weight = 0.5
//! set joints.transform = 1, 2, 3, 4, 5, 6
//! run main 1
//! show copies
//! show Skeleton
//! expect copies[1].weight = 2

struct Joint {
    int id;
    row_major half3x2 transform;
    half weight;
};

cbuffer Skeleton : register(b0) {
    Joint joints[2];
};

RWStructuredBuffer<Joint> copies : register(u0);

[numthreads(2, 1, 1)]
void main(uint index : SV_GroupIndex) {
    Joint joint = joints[index];
    if (index == 1) {
        joint.transform[0] = joint.transform[1].yx;
        joint.weight *= joint.transform[0].x;
    }
    copies[index] = joint;
}
