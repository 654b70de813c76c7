//! buffer data 64 = i
//! run main 1

RWStructuredBuffer<float> data;

[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
    data[id.x] *= 2.0;
}
