//! Each kind of rewrite, run against the source that it came from.

use crate::support::Bytes::{Any, Finite};
use crate::support::agrees;
use shaderlens_model::Language::{Glsl, Hlsl, Slang, Wgsl};

#[test]
fn odd_matrices_and_vectors_compute_alike() {
    let source = "
        struct Odd { int2x3 a; bool2x2 b; float1x3 c; float3x1 d; row_major uint3x2 e; float1 f; float1x1 g; };
        cbuffer C { Odd u; };
        RWStructuredBuffer<Odd> s;
        RWStructuredBuffer<float4x4> m;
        static int count = 0;
        int next() { return count++ % 2; }
        void twice(inout float2 v) { v *= 2; }
        [numthreads(1, 1, 1)] void main() {
            Odd o = u;
            s[0] = o;
            s[1].a = -o.a * 3 + (int2x3)transpose(o.e) % 7;
            s[1].b = and(o.a._11_12_21_22.xyzw > 0, true);
            s[1].b = !s[1].b;
            s[1].c = mul(o.c, (float3x3)m[0]);
            s[1].d = abs(o.d) + o.g;
            s[1].e = mul(o.e, (uint2x2)o.e);
            s[1].f = mul(o.c, o.d) + dot(o.f, o.f) + o.f[next() * 0] + determinant((int2x2)o.a % 5) + any(o.b) + all(o.b);
            s[next()].a._m00_m11 += s[next()].a._m12_m01;
            s[1].a._m00_m11_m02[next()] = 5;
            m[1] = float4x4(o.c, o.d, m[0]._m00_m13, (float2x4)m[0]);
            float4x4 local = m[2];
            twice(local._m01_m10);
            twice(m[next()]._m21_m32);
            local._m33_m00 = local._m00_m33--;
            float2x2 whole;
            m[3] = max(local, 0.5) * local + float4x4((float4)modf((float2x2)local, whole), (float4)whole, 1.0.xxxx, o.f.xxxx);
            m[4] = select(local > m[3], asfloat(asuint(local) ^ 1), 2);
        }";
    agrees(Hlsl, Finite, source);
}

#[test]
fn byte_addresses_move_any_type() {
    let source = "
        struct Item { half a; uint16_t3 b; double c; bool2 d; float2x3 e; int64_t f[2]; };
        RWByteAddressBuffer bytes;
        RWStructuredBuffer<Item> items;
        void bump(inout uint16_t3 v, out float w) { v += 1; w = v.x; }
        [numthreads(1, 1, 1)] void main(uint i : SV_GroupIndex) {
            bytes.Store<Item>(128 + 8 * i, items[1]);
            items[2] = bytes.Load<Item>(i * 8);
            bump(items[i].b, items[i + 1].e[1].y);
            bytes.Store<half3>(2 * i + 2, bytes.Load<half3>(int(i - 1) * 4 + 10));
            uint count, stride;
            items.GetDimensions(count, stride);
            bytes.Store2(40, uint2(count, stride));
            items[0].e[0].x = modf(items[0].e[0].y, items[0].e[1].z);
            sincos(0, items[3].e[0].x, items[3].e[0].y);
        }";
    agrees(Hlsl, Finite, &format!("//! buffer items 4 = 1.5\n{source}"));
}

#[test]
fn narrow_stores_leave_their_neighbours_alone() {
    let source = "
        layout(local_size_x = 32) in;
        buffer Data { uint8_t bytes[32]; float16_t halves[32]; i16vec3 triples[32]; } data;
        shared uint8_t scratch[32];
        void main() {
            uint i = gl_LocalInvocationIndex;
            scratch[i] = uint8_t(i * 9u);
            barrier();
            data.bytes[i] += scratch[31u - i];
            data.halves[i] *= 1.1hf;
            data.triples[i].zx = data.triples[i].xy;
        }";
    agrees(Glsl, Finite, source);
}

#[test]
fn atomics_work_on_words() {
    let source = "
        layout(local_size_x = 16) in;
        buffer Data { int least; int most; float sum; uint bits; float swapped; int kept; int results[2]; } data;
        shared int lowest;
        void main() {
            int i = int(gl_LocalInvocationIndex);
            if (i == 0) { lowest = 0; data.sum = 0.0; }
            barrier();
            atomicMin(data.least, 3 - i);
            atomicMax(data.most, i - 3);
            atomicAdd(data.sum, float(i));
            atomicXor(data.bits, 1u << i);
            atomicMin(lowest, 4 - i);
            barrier();
            if (i == 0) {
                data.results[0] = atomicCompSwap(data.kept, data.kept, lowest);
                data.results[1] = int(atomicExchange(data.swapped, 2.5));
            }
        }";
    agrees(Glsl, Finite, source);
    let source = "
        struct Data { count: atomic<i32>, other: atomic<u32>, results: array<u32, 4> }
        @group(0) @binding(0) var<storage, read_write> data: Data;
        @compute @workgroup_size(1) fn main() {
            let swap = atomicCompareExchangeWeak(&data.other, atomicLoad(&data.other), 7);
            atomicStore(&data.count, atomicSub(&data.count, 3) / 2);
            data.results = array(swap.old_value, u32(swap.exchanged), u32(atomicMax(&data.count, -1)), 0);
        }";
    agrees(Wgsl, Any, source);
}

#[test]
fn lengths_and_views_count_bytes() {
    let source = "
        //! buffer tail 7
        //! buffer raw 64 = i
        enable f16;
        struct Tail { first: vec3f, rest: array<vec3h> }
        @group(0) @binding(0) var<storage, read_write> tail: Tail;
        @group(0) @binding(1) var<storage, read_write> raw: buffer;
        var<workgroup> scratch: buffer<32>;
        fn shorter(p: ptr<workgroup, buffer<24>>) -> u32 { return arrayLength(bufferView<array<u32>>(p, 4)); }
        @compute @workgroup_size(1) fn main(@builtin(local_invocation_index) i: u32) {
            _ = &tail.rest;
            let view = bufferArrayView<array<vec2u>>(&raw, 16 + i, 40 + i);
            *bufferView<vec2h>(&scratch, 4 + i) = vec2h(1, 2);
            view[0].x = shorter(&scratch);
            view[1] += vec2(arrayLength(view), arrayLength(&bufferView<Tail>(&raw, 32).rest));
            tail.first = vec3f(f32(arrayLength(&tail.rest)), vec2f(workgroupUniformLoad(bufferView<vec2h>(&scratch, 4))));
        }";
    agrees(Wgsl, Any, source);
}

#[test]
fn narrow_floats_round_alike() {
    let source = "
        layout(local_size_x = 16) in;
        struct Item { f16vec4 h; bf16vec2 b; fe4m3vec2 e; fe5m2vec2 f; f16mat2 m; vec4 wide; double d; int64_t n; };
        buffer Data { Item items[16]; } data;
        const float16_t third = 1.0hf / 3.0hf;
        void main() {
            Item it = data.items[gl_LocalInvocationIndex];
            it.h = it.h * third + it.h.wzyx / f16vec4(it.wide);
            it.m = -it.m + it.m * third;
            it.wide = vec4(vec2(it.b), float(it.e.x), float(it.f.y)) + vec4(floor(it.h));
            it.b = bf16vec2(bfloat16_t(it.d), bfloat16_t(it.n));
            it.e.x = floate4m3_t(it.h.x);
            saturatedConvertEXT(it.e.y, it.wide.x * 1000.0);
            it.f = fe5m2vec2(floate5m2_t(int(it.n)), floate5m2_t(1.3));
            it.n = packInt4x16(i16vec4(float16BitsToInt16(it.h.xy), bfloat16BitsToIntEXT(it.b.x), it.h.z * 90.0hf));
            it.h.xy = unpackFloat2x16(packFloat2x16(it.h.zw) ^ 1u);
            it.h.z = uint16BitsToFloat16(pack16(u8vec2(it.n, 0x3c)));
            data.items[gl_LocalInvocationIndex] = it;
        }";
    agrees(Glsl, Finite, source);
}

#[test]
fn formulas_agree_with_the_functions() {
    let source = "
        struct Item { f: vec4f, g: vec4f, u: vec4u, i: vec4i, floats: array<vec4f, 12>, words: array<vec4u, 10> }
        @group(0) @binding(0) var<storage, read_write> items: array<Item, 16>;
        @compute @workgroup_size(16) fn main(@builtin(local_invocation_index) at: u32) {
            let it = &items[at];
            let f = it.f; let g = it.g; let u = it.u >> vec4(at * 2); let i = it.i >> vec4(at * 2);
            it.floats = array(
                saturate(f) + sign(g), mix(f, g, 0.25), step(f, g), round(f * 4) + fract(g), ldexp(f, i % 100),
                frexp(f).fract, modf(f * 3).whole + modf(g).fract, quantizeToF16(f), unpack4x8snorm(u.x),
                vec4(unpack2x16snorm(u.y), unpack2x16unorm(u.z)), vec4(unpack2x16float(u.w & 0xbfffbfff), dot(f, g), f.x % g.x),
                select(unpack4x8unorm(u.x), vec4(cross(f.xyz, g.xyz), 1), f > g));
            it.words = array(
                countOneBits(u) + reverseBits(u), countLeadingZeros(u) * 64 + countTrailingZeros(u),
                firstLeadingBit(u) * 64 + firstTrailingBit(u), vec4u(firstLeadingBit(i) + countLeadingZeros(i) * 64),
                extractBits(u, at * 3, u.x % 40) ^ vec4u(extractBits(i, at, 17)), insertBits(u, u.yzwx, at * 3, u.x % 40),
                vec4(pack4x8snorm(f), pack4x8unorm(f), pack2x16snorm(f.xy), pack2x16unorm(f.xy)),
                vec4(pack2x16float(f.xy), pack4xI8Clamp(i), pack4xU8Clamp(u), pack4xI8(i)),
                vec4(dot4U8Packed(u.x, u.y), u32(dot4I8Packed(u.x, u.y)), u32(dot(i, i)), u32(sign(i.x))), vec4u(frexp(g).exp));
        }";
    agrees(Wgsl, Finite, source);
    let source = "
        layout(local_size_x = 16) in;
        buffer Data { dvec2 d[16]; dvec2 results[16][5]; ivec4 flags[16]; } data;
        void main() {
            uint i = gl_LocalInvocationIndex;
            ivec2 exponent;
            dvec2 d = frexp(data.d[i], exponent), scaled = ldexp(d, ivec2(i * 4u) - 3), whole;
            data.results[i] = dvec2[](trunc(scaled), floor(scaled) - ceil(scaled * 3.0), roundEven(scaled),
                modf(scaled, whole) + whole, sqrt(trunc(d * 4096.0) * trunc(d * 4096.0)));
            data.flags[i] = ivec4(exponent, isnan(d.x * 0.0 / double(i)), isinf(d.y / double(i)));
            data.d[i] = dvec2(max(d.x * 0.0 / double(i), d.y), min(d.x * 0.0 / double(i), d.y));
        }";
    agrees(Glsl, Finite, source);
}

#[test]
fn subgroup_operations_agree() {
    let source = "
        layout(local_size_x = 32) in;
        buffer Data { ivec4 values[32]; i16vec4 narrow[32]; } data;
        void main() {
            uint i = gl_LocalInvocationIndex;
            ivec4 v = data.values[i];
            i16vec4 n = data.narrow[i];
            if (i % 3u != 1u) {
                v = ivec4(subgroupInclusiveAdd(v.x), subgroupExclusiveMin(v.y), subgroupInclusiveXor(v.z), subgroupElect());
                n = i16vec4(subgroupAdd(n.x), subgroupExclusiveMax(n.y), subgroupExclusiveAnd(n.z), subgroupOr(n.w > 0s));
            }
            data.values[i] = subgroupShuffleXor(v, 1u);
            data.narrow[i] = n;
        }";
    agrees(Glsl, Any, source);
}

#[test]
fn aggregates_are_taken_apart() {
    let source = "
        enum Kind : uint8_t { A, B = 200 };
        struct Empty {};
        struct Pair { uint16_t a; Empty e; uint8_t b; Kind kind; float c; };
        struct Other { half x; int8_t y[2]; uint z; };
        RWStructuredBuffer<Pair> pairs;
        RWStructuredBuffer<uint2> words;
        static uint count = 0;
        Empty counted() { count++; return {}; }
        void clear(out Empty e) { count += 2; e = {}; }
        [numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex) {
            Pair pair = { pairs[i].a, counted(), uint8_t(count), Kind.B, pairs[i].c };
            clear(pair.e);
            pairs[i].e = counted();
            Other other = bit_cast<Other>(pair);
            words[i] = bit_cast<uint2>(WaveReadLaneAt(other, 2)) + count;
            pairs[i + 4] = bit_cast<Pair>(bit_cast<double>(words[i + 4]));
            words[i + 8].x = uint(pair.kind) + uint(pairs[i].kind == Kind.A);
        }";
    agrees(Slang, Finite, source);
}

#[test]
fn tensors_are_read_and_written_as_buffers() {
    let source = "
        //! tensor source 3 5 = i * 7
        //! tensor result 3 4
        layout(local_size_x = 4, local_size_y = 4) in;
        layout(binding = 0) uniform readonly tensorARM<int8_t, 2> source;
        layout(binding = 1) uniform tensorARM<float16_t, 2> result;
        void main() {
            uint at[2] = uint[](gl_LocalInvocationID.y, gl_LocalInvocationID.x);
            int8_t three[3];
            tensorReadARM(source, at, three, gl_TensorOperandsOutOfBoundsValueARM, int8_t(-9));
            tensorWriteARM(result, at, float16_t(three[0] + three[2]) + float16_t(tensorSizeARM(source, 1)));
        }";
    agrees(Glsl, Any, source);
}

/// These round otherwise than the engine's own functions, so only their first digits are kept.
#[test]
fn inexact_formulas_are_close() {
    let source = "
        layout(local_size_x = 4) in;
        buffer Data { mat4 m[4]; ivec4 results[4][8]; } data;
        ivec4 digits(vec4 v) { return ivec4(floor(v * 64.0)); }
        void main() {
            uint i = gl_LocalInvocationIndex;
            mat4 m = data.m[i] + mat4(3.0);
            vec4 a = data.m[i][0], b = normalize(m[1]);
            data.results[i] = ivec4[](
                digits(sinh(a) + cosh(b) * 2.0 + tanh(a) * 4.0), digits(asinh(a) + acosh(abs(a) + 1.0) + atanh(b * 0.5)),
                digits(degrees(a) + radians(a) + inversesqrt(abs(a))), digits(inverse(m)[i] * determinant(m)),
                digits(vec4(inverse(mat3(m))[1], distance(a, b)) * 50.0), digits(reflect(a, b) + faceforward(a, b, m[2])),
                digits(refract(b, normalize(a), 0.7) + smoothstep(-2.0, 2.0, a)), digits(outerProduct(a, b)[i] + fma(a, b, a)));
        }";
    agrees(Glsl, Finite, source);
}

#[test]
fn atomics_of_other_widths_work_on_words() {
    let source = "
        struct Counts { int64_t sum; int64_t least; uint16_t few[3]; uint16_t other; };
        RWStructuredBuffer<Counts> counts;
        groupshared uint16_t wrapped;
        [numthreads(8, 1, 1)] void main(uint i : SV_GroupIndex) {
            if (i == 0) wrapped = 65530;
            GroupMemoryBarrierWithGroupSync();
            InterlockedAdd(counts[0].sum, int64_t(i) << 31);
            InterlockedMin(counts[0].least, -int64_t(i));
            InterlockedAdd(counts[1].few[i % 3], uint16_t(30000));
            InterlockedAdd(wrapped, uint16_t(1));
            GroupMemoryBarrierWithGroupSync();
            counts[i + 2].sum = wrapped + QuadReadLaneAt(i * 10, (i / 4 + 1) % 4);
        }";
    agrees(Slang, Any, source);
}

#[test]
fn overrides_and_constants_of_narrow_types_wrap() {
    let source = "
        layout(constant_id = 0) const uint16_t count = 4us;
        const uint16_t many = count * 20000us;
        const i16vec2 table[2] = i16vec2[](i16vec2(1, -2), i16vec2(30000) * 2s);
        layout(local_size_x = 4) in;
        buffer Data { ivec4 results[4]; } data;
        shared u8vec2 scratch[count];
        uint16_t start = many + 60000us;
        void overflow(out uint16_t v) { v = 65535us; v += 2us; }
        void main() {
            uint i = gl_LocalInvocationIndex, wide;
            scratch[i] = u8vec2(i * 100u, many);
            barrier();
            overflow(wide);
            data.results[i] = ivec4(scratch[3u - i], start + wide, table[i & 1u].y);
        }";
    agrees(Glsl, Any, source);
}
