// Storage textures of 16-bit floats, written and read back in one shader. WebGPU has no such
// textures, so they run as buffers with the same rounding: 1000.3 comes back as 1000.5.
//TEST:COMPARE_COMPUTE(filecheck-buffer=CHECK):-output-using-type

//TEST_INPUT: RWTexture2D(format=R16Float, size=4, content=zero, mipMaps=1):name height
[format("r16f")]
RWTexture2D<float> height;

//TEST_INPUT: RWTexture2D(format=RGBA16Float, size=4, content=zero, mipMaps=1):name colour
[format("rgba16f")]
RWTexture2D<float4> colour;

//TEST_INPUT: ubuffer(data=[0 0 0 0], stride=4):out,name rounded
RWStructuredBuffer<float> rounded;

[numthreads(4, 1, 1)]
void computeMain(uint3 id: SV_DispatchThreadID)
{
    let texel = uint2(id.x, 3 - id.x);
    height[texel] = 1000.3 * (id.x + 1);
    colour[texel] = float4(id.x / 3.0, 0.5, 1 - id.x / 3.0, 1);
    AllMemoryBarrierWithGroupSync();
    rounded[id.x] = height[texel] * colour[texel].a;
}

// CHECK: 1000.5
// CHECK-NEXT: 2001.0
// CHECK-NEXT: 3000.0
// CHECK-NEXT: 4002.0
