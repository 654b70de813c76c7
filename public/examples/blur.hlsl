// A box blur that loads each tile, with its border, into group-shared memory once.
// Load a picture into `source` to blur it in place of the pattern.
//! texture source 192 192 = c == 3 ? 1 : sin(sqrt(pow(x - 96, 2) + pow(y - 96, 2)) / 4) > 0.7 ? 1 - 0.45 * c : (x ^ y) & 16 ? 0.95 : 0.1 * (1 << c)
//! texture picture width(source) height(source)
//! set radius = 3
//! slider radius 0 8
//! run blur ceil(width(source) / 8) ceil(height(source) / 8)
//! show picture

#define TILE 8
#define BORDER 8
#define SPAN (TILE + 2 * BORDER)

cbuffer Settings { int radius; };
Texture2D<float4> source;
[[vk::image_format("rgba8")]] RWTexture2D<float4> picture;

groupshared float4 tile[SPAN][SPAN];
groupshared float4 rowSums[SPAN][TILE];

[numthreads(TILE, TILE, 1)]
void blur(uint2 id : SV_DispatchThreadID, uint2 group : SV_GroupID, uint2 local : SV_GroupThreadID) {
    uint2 size;
    source.GetDimensions(size.x, size.y);
    int reach = clamp(radius, 0, BORDER);
    uint span = TILE + 2 * reach;
    for (uint y = local.y; y < span; y += TILE) {
        for (uint x = local.x; x < span; x += TILE) {
            float4 colour = source[clamp(int2(group * TILE + uint2(x, y)) - reach, 0, int2(size) - 1)];
            // Weighted by alpha, so that the colour of transparent pixels does not bleed.
            tile[y][x] = float4(colour.rgb * colour.a, colour.a);
        }
    }
    GroupMemoryBarrierWithGroupSync();

    // A box is separable: sum along each row, then down the column.
    for (uint row = local.y; row < span; row += TILE) {
        float4 along = 0;
        for (int dx = 0; dx <= 2 * reach; dx++)
            along += tile[row][local.x + dx];
        rowSums[row][local.x] = along;
    }
    GroupMemoryBarrierWithGroupSync();

    float4 sum = 0;
    for (int dy = 0; dy <= 2 * reach; dy++)
        sum += rowSums[local.y + dy][local.x];
    if (all(id < size))
        picture[id] = float4(sum.rgb / max(sum.a, 1e-6), sum.a / ((2 * reach + 1) * (2 * reach + 1)));
}
