// Every check that fails leaves its line number in `failed`. `zero` keeps values from folding.
//! expect failed = 0
#version 460
layout(local_size_x = 1) in;
layout(binding = 0) buffer Result { int failed; int zero; };

#define CHECK(condition) if (!(condition)) failed = __LINE__
#define NEAR(a, b) CHECK(distance(a, b) < 1e-3)

int calls = 0;
float next() { return float(++calls); }

void main() {
    float z = float(zero);
    uint u = uint(zero);

    CHECK(mod(z - 1.0, 3.0) == 2.0 && mod(vec2(z + 7.0, -7.0), -4.0) == vec2(-1.0, -3.0));
    CHECK(mod(next(), next()) == 1.0 && calls == 2);
    CHECK(roundEven(vec3(z + 0.5, 1.5, -2.5)) == vec3(0.0, 2.0, -2.0));
    CHECK(sign(ivec3(zero, -4, 9)) == ivec3(0, -1, 1) && abs(zero - 3) == 3);
    CHECK(min(uvec2(u + 1, 9), 4) == uvec2(1, 4) && clamp(vec2(z - 1, 5), 0, 2) == vec2(0, 2));
    CHECK(mix(vec2(z, 2), vec2(4, 6), 0.5) == vec2(2, 4));
    CHECK(mix(ivec2(zero, 1), ivec2(2, 3), bvec2(true, false)) == ivec2(2, 1));
    CHECK(step(1.0, vec2(z, 1)) == vec2(0, 1) && smoothstep(0.0, 2.0, vec2(z, 1)) == vec2(0, 0.5));
    NEAR(atan(z + 1.0, -1.0), 2.35619);
    NEAR(refract(vec2(z, -1), vec2(0, 1), 0.5), vec2(0, -1));

    float whole;
    CHECK(modf(z - 2.25, whole) == -0.25 && whole == -2.0);
    int exponent;
    CHECK(frexp(z + 12.0, exponent) == 0.75 && exponent == 4 && ldexp(z + 0.75, 4) == 12.0);

    mat2 m = mat2(z + 1, 2, 3, 4);
    CHECK(matrixCompMult(m, m) == mat2(1, 4, 9, 16) && m * m == mat2(7, 10, 15, 22));
    CHECK(outerProduct(vec3(z + 1, 2, 3), vec2(1, 10)) == mat2x3(1, 2, 3, 10, 20, 30));
    CHECK(transpose(mat2x3(z + 1, 2, 3, 4, 5, 6)) == mat3x2(1, 4, 2, 5, 3, 6));
    CHECK(determinant(m) == -2.0 && inverse(m) == mat2(-2, 1, 1.5, -0.5));
    CHECK(not(lessThan(ivec2(zero, 5), ivec2(3))) == bvec2(false, true));

    CHECK(bitCount(zero - 1) == 32 && findLSB(u) == -1 && findLSB(zero + 12) == 2);
    CHECK(findMSB(ivec3(zero - 1, -5, 5)) == ivec3(-1, 2, 2) && findMSB(u + 0x80000000u) == 31);
    CHECK(bitfieldExtract(zero + 0xf0, 4, 4) == -1 && bitfieldExtract(u + 0xf0u, 4, 4) == 15u);
    CHECK(bitfieldInsert(u + 0xffffu, 0u, 4, 8) == 0xf00fu && bitfieldReverse(u + 1u) == 0x80000000u);

    uint carry = u + 0xffffffffu, high, low;
    CHECK(uaddCarry(carry, 2u, carry) == 1u && carry == 1u);
    CHECK(usubBorrow(u, 1u, carry) == 0xffffffffu && carry == 1u);
    umulExtended(u + 0xffffffffu, 0xfffffffeu, high, low);
    CHECK(high == 0xfffffffdu && low == 2u);
    ivec2 highs, lows;
    imulExtended(ivec2(zero - 3, -65536), ivec2(5, -65536), highs, lows);
    CHECK(highs == ivec2(-1, 1) && lows == ivec2(-15, 0));

    CHECK(packUnorm4x8(vec4(z, 1, 2, 0.2)) == 0x33ffff00u && unpackSnorm2x16(u + 0x80007fffu) == vec2(1, -1));
    CHECK(packHalf2x16(vec2(z + 1, -2)) == 0xc0003c00u && floatBitsToUint(z + 1) == 0x3f800000u);

    const int folded[int(mod(7.0, 4.0)) + max(1, 2)] = int[](1, 2, 3, 4, 5);
    CHECK(folded.length() == 5);
}
