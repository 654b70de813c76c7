// A lit, shadowed and alpha-tested surface.
cbuffer Frame : register(b0)
{
    float4x4 viewProjection;
    row_major float4x4 lightProjection;
    float3 lightDirection;
    float cutoff;
};

Texture2D albedo : register(t0);
Texture2D<float> shadowMap : register(t1);
SamplerState smoothly : register(s0);
SamplerState sharply : register(s1);
SamplerComparisonState nearer : register(s2);

struct Varyings
{
    float4 position : SV_Position;
    float3 normal : NORMAL;
    float2 uv : TEXCOORD0;
    float4 inLight : TEXCOORD1;
};

[shader("vertex")]
Varyings vertexMain(float3 position : POSITION, float3 normal : NORMAL, float2 uv : TEXCOORD0)
{
    Varyings result;
    result.position = mul(viewProjection, float4(position, 1));
    result.inLight = mul(lightProjection, float4(position, 1));
    result.normal = normal;
    result.uv = uv;
    return result;
}

[shader("pixel")]
float4 pixelMain(Varyings surface) : SV_Target
{
    if (albedo.Sample(sharply, surface.uv).a < cutoff)
        discard;
    float3 inLight = surface.inLight.xyz / surface.inLight.w;
    float lit = shadowMap.SampleCmpLevelZero(nearer, inLight.xy, inLight.z);
    float diffuse = saturate(dot(normalize(surface.normal), -lightDirection)); // Lambert
    return float4(albedo.Sample(smoothly, surface.uv).rgb * lerp(0.1, 1.0, lit * diffuse), 1);
}
