// A box blur that loads each tile, with its border, into group-shared memory once.
// The left half of the picture stays sharp.
//! buffer source 192 * 192
//! texture picture 192 192
//! set radius = 3
//! slider radius 0 4
//! run paint 24 24
//! run blur 24 24
//! show picture

#define SIZE 192
#define TILE 8
#define BORDER 4
#define SPAN (TILE + 2 * BORDER)

cbuffer Settings { int radius; };
RWStructuredBuffer<float3> source;
[[vk::image_format("rgba8")]] RWTexture2D<float4> picture;

groupshared float3 tile[SPAN][SPAN];

[numthreads(TILE, TILE, 1)]
void paint(uint2 id : SV_DispatchThreadID) {
    bool square = ((id.x / 16) ^ (id.y / 16)) & 1;
    bool ring = frac(distance(float2(id), SIZE / 2) / 24) < 0.25;
    source[id.y * SIZE + id.x] = ring ? float3(1, 0.45, 0.2) : square ? float3(0.95, 0.95, 0.9) : float3(0.1, 0.2, 0.4);
}

[numthreads(TILE, TILE, 1)]
void blur(uint2 id : SV_DispatchThreadID, uint2 group : SV_GroupID, uint2 local : SV_GroupThreadID) {
    for (uint y = local.y; y < SPAN; y += TILE) {
        for (uint x = local.x; x < SPAN; x += TILE) {
            int2 from = clamp(int2(group * TILE + uint2(x, y)) - BORDER, 0, SIZE - 1);
            tile[y][x] = source[from.y * SIZE + from.x];
        }
    }
    GroupMemoryBarrierWithGroupSync();

    int reach = id.x < SIZE / 2 ? 0 : min(radius, BORDER);
    int2 centre = int2(local) + BORDER;
    float3 sum = 0;
    for (int dy = -reach; dy <= reach; dy++)
        for (int dx = -reach; dx <= reach; dx++)
            sum += tile[centre.y + dy][centre.x + dx];
    picture[id] = float4(sum / ((2 * reach + 1) * (2 * reach + 1)), 1);
}
