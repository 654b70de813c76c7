// Drifting Voronoi cells, with an HLSL 2021 template and a struct method.
//! texture picture 256 256
//! set cells = 6
//! slider cells 2 16
//! frame
//!   set seconds = time
//!   run main 32 32
//! end
//! show picture

cbuffer Settings {
    float seconds;
    float cells;
};
[[vk::image_format("rgba8")]] RWTexture2D<float4> picture;

template <typename T>
struct Nearest {
    float first, second;
    T value;

    void offer(float gap, T candidate) {
        second = min(second, max(first, gap));
        if (gap < first) {
            first = gap;
            value = candidate;
        }
    }
};

float2 scatter(int2 cell) {
    uint bits = (cell.x + 64) * 0x9e3779b1u ^ (cell.y + 64) * 0x85ebca6bu;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6du;
    return float2(bits >> 16, bits >> 4 & 0xffff) / 65536;
}

[numthreads(8, 8, 1)]
void main(uint2 id : SV_DispatchThreadID) {
    float2 position = id / 256.0 * cells;
    Nearest<float2> nearest = { 9, 9, 0, 0 };
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            int2 cell = int2(position) + int2(x, y);
            float2 seed = scatter(cell);
            nearest.offer(distance(position, cell + 0.5 + 0.4 * sin(seconds + 6.283 * seed)), seed);
        }
    }
    float3 colour = 0.6 + 0.35 * cos(6.283 * nearest.value.x + float3(0, 1.2, 2.4));
    picture[id] = float4(colour * smoothstep(0, 0.08, nearest.second - nearest.first), 1);
}
