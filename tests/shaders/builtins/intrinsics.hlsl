// Every check that fails leaves its line number in `result[0]`. `result[1]` keeps values from folding.
//! buffer result 2
//! expect result = 0, 0
RWStructuredBuffer<int> result;

#define CHECK(condition) if (!all(condition)) result[0] = __LINE__
#define NEAR(a, b) CHECK(abs((a) - (b)) < 1e-3)

static int calls = 0;
float2 next() { return ++calls; }
float2x2 diagonal() { return float2x2(1, 0, 0, 1) * calls; }

[numthreads(1, 1, 1)]
void main() {
    int i = result[1];
    uint u = i;
    float z = i;

    CHECK(fmod(z - 7, 4) == -3 && round(z + 2.5) == 2 && frac(z - 0.25) == 0.75);
    CHECK(sign(float3(z, -2, 3)) == int3(0, -1, 1));
    CHECK(sign(uint2(u, 0x80000000)) == int2(0, 1));
    CHECK(max(i, 1.5) == 1.5 && mad(i + 2, 3, 4) == 10 && rcp(z + 4) == 0.25);
    NEAR(log10(z + 1000), 3);
    NEAR(ldexp(z + 3, 2), 12);
    CHECK(isfinite(float2(z, asfloat(u + 0x7f800000))) == bool2(true, false));
    CHECK(isnormal(asfloat(uint3(u, 1, 0x00800000))) == bool3(false, false, true));
    NEAR(lit(z + 0.5, 0.5, 2), float4(1, 0.5, 0.25, 1));
    CHECK(dst(float4(z, 2, 3, 4), float4(5, 6, 7, 8)) == float4(1, 12, 3, 8));

    float angle = z, cosine;
    sincos(angle, angle, cosine);
    NEAR(float2(angle, cosine), float2(0, 1));

    float2x3 m = float2x3(z + 1, 2, 3, 4, 5, 6);
    CHECK(mul(m, float3(1, 10, 100)) == float2(321, 654));
    CHECK(mul(float2(1, 10), m) == float3(41, 52, 63));
    CHECK(mul(m, transpose(m)) == float2x2(14, 32, 32, 77));
    CHECK(mul(next(), diagonal()) == 1);

    CHECK(countbits(i - 1) == 32 && firstbitlow(u) == 0xffffffff && firstbithigh(i - 5) == 2);
    CHECK(f32tof16(z + 1) == 0x3c00 && f16tof32(u + 0xffffc000) == -2);
    CHECK(dot4add_i8packed(u + 0x01ff0203, 0x01010101, 10) == 15);
    CHECK(pack_clamp_u8(int4(i - 1, 300, 1, 2)) == 0x0201ff00);
    CHECK(D3DCOLORtoUBYTE4(float4(z + 1, 0, 0.5, 1)) == int4(127, 0, 255, 255));
    CHECK(AddUint64(uint2(u + 0xffffffff, 1), uint2(2, 3)) == uint2(1, 5));
    CHECK(msad4(u + 0xA100B2C3, uint2(0xD7B0C372, 0x4F57C2A3), uint4(1, 2, 3, 4)) == uint4(153, 6, 92, 113));
}
