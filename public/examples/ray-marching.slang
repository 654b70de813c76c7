// Shapes behind an interface, combined by a generic struct, and marched with one generic function.
// The HLSL pane shows what is left once every generic is specialised.
//! texture picture 256 192
//! frame
//!   set seconds = time
//!   run main 32 24
//! end
//! show picture

uniform float seconds;
[format("rgba8")] RWTexture2D<float4> picture;

interface IShape
{
    float gap(float3 p);
}

struct Ball : IShape
{
    float3 centre;
    float radius;
    float gap(float3 p) { return distance(p, centre) - radius; }
}

struct Ring : IShape
{
    float radius;
    float thickness;
    float gap(float3 p) { return length(float2(length(p.xz) - radius, p.y)) - thickness; }
}

struct Blend<A : IShape, B : IShape> : IShape
{
    A a;
    B b;
    float gap(float3 p)
    {
        let first = a.gap(p);
        let second = b.gap(p);
        let overlap = max(0.4 - abs(first - second), 0.0);
        return min(first, second) - overlap * overlap / 1.6;
    }
}

Optional<float3> march<S : IShape>(S shape, float3 origin, float3 direction)
{
    var travelled = 0.0;
    for (var step = 0; step < 48 && travelled < 6; step++)
    {
        let p = origin + direction * travelled;
        let gap = shape.gap(p);
        if (gap < 0.002)
            return p;
        travelled += gap;
    }
    return none;
}

float3 normalAt<S : IShape>(S shape, float3 p)
{
    let e = float2(0.002, 0);
    return normalize(float3(shape.gap(p + e.xyy), shape.gap(p + e.yxy), shape.gap(p + e.yyx)) - shape.gap(p));
}

[shader("compute")]
[numthreads(8, 8, 1)]
void main(uint2 id: SV_DispatchThreadID)
{
    Blend<Ball, Ring> scene = { { float3(0.7 * cos(seconds), 0.45 * cos(seconds * 1.7), 0), 0.45 }, { 0.9, 0.22 } };
    let uv = (float2(id) - float2(128, 96)) / 192;
    var colour = lerp(float3(0.08, 0.09, 0.16), float3(0.2, 0.22, 0.35), uv.y + 0.5);
    let hit = march(scene, float3(0, 1.7, -2.6), normalize(float3(uv.x, -0.65 - uv.y * 0.84, 1 - uv.y * 0.55)));
    if (hit.hasValue)
    {
        let normal = normalAt(scene, hit.value);
        colour = (0.6 + 0.4 * normal) * (0.25 + 0.85 * saturate(dot(normal, float3(-0.4, 0.8, -0.45))));
    }
    picture[id] = float4(colour, 1);
}
