//! The built-in functions of GLSL, apart from those of textures, images and tensors.

use super::How::{Build, Custom, Formula, Math, Unsupported};
use super::{Group, How, Row, special};
use naga::CollectiveOperation::{ExclusiveScan, InclusiveScan, Reduce};
use naga::{
    Barrier, DerivativeAxis as Axis, DerivativeControl as Control, Direction, MathFunction as M,
    SubgroupOperation as Sub,
};
use shaderlens_tree::Op;

pub const GROUPS: &[Group] = &[
    ("", CORE),
    ("400 310es GL_ARB_gpu_shader5 GL_ARB_shading_language_packing", INTEGERS),
    ("400 320es GL_ARB_gpu_shader5 GL_EXT_gpu_shader5 GL_OES_gpu_shader5", FUSED),
    ("450 GL_ARB_derivative_control", FINE_DERIVATIVES),
    (
        "420 310es GL_ARB_compute_shader GL_ARB_shader_storage_buffer_object GL_ARB_shader_image_load_store",
        MEMORY,
    ),
    ("", SIZED),
    ("GL_EXT_float_e4m3 GL_EXT_float_e5m2", FP8),
    ("460", VOTE),
    ("GL_ARB_shader_group_vote", ARB_VOTE),
    ("GL_EXT_expect_assume", HINTS),
    ("GL_EXT_integer_dot_product", INTEGER_DOT),
    ("GL_EXT_debug_printf", PRINTF),
    ("GL_EXT_nonuniform_qualifier", NONUNIFORM),
    ("GL_KHR_shader_subgroup_basic", SUBGROUP_BASIC),
    ("GL_KHR_shader_subgroup_vote", SUBGROUP_VOTE),
    ("GL_KHR_shader_subgroup_ballot", SUBGROUP_BALLOT),
    ("GL_KHR_shader_subgroup_shuffle", SUBGROUP_SHUFFLE),
    ("GL_KHR_shader_subgroup_shuffle_relative", SUBGROUP_SHUFFLE_RELATIVE),
    ("GL_KHR_shader_subgroup_arithmetic", SUBGROUP_ARITHMETIC),
    ("GL_KHR_shader_subgroup_clustered", SUBGROUP_CLUSTERED),
    ("GL_KHR_shader_subgroup_quad", SUBGROUP_QUAD),
    ("GL_KHR_shader_subgroup_rotate", SUBGROUP_ROTATE),
];

const ALL: Barrier = Barrier::STORAGE.union(Barrier::TEXTURE).union(Barrier::WORK_GROUP);

#[rustfmt::skip]
const INTEGER_DOT: &[Row] = &[
    Row("dotEXT", "u8+u16+u32 v: T T -> u32", Formula("dot(u32(a), u32(b))")),
    Row("dotEXT", "i8+i16+i32 v: T T -> i32", Formula("dot(i32(a), i32(b))")),
    Row("dotEXT", "i8+i16+i32 v: T U* -> i32", Formula("dot(i32(a), i32(b))")),
    Row("dotEXT", "u8+u16+u32 v: T I* -> i32", Formula("dot(i32(a), i32(b))")),
    Row("dotEXT", "i64+u64 v: T T -> S", Math(M::Dot)),
    Row("dotEXT", "i64 v: T U* -> i64", Formula("dot(a, i64(b))")),
    Row("dotEXT", "u64 v: T I* -> i64", Formula("dot(i64(a), b)")),
    Row("dotAccSatEXT", "u8+u16+u32 v: T T u32 -> u32", Formula("add_capped(dot(u32(a), u32(b)), c)")),
    Row("dotAccSatEXT", "i8+i16+i32 v: T T i32 -> i32", Formula("add_clamped(dot(i32(a), i32(b)), c)")),
    Row("dotAccSatEXT", "i8+i16+i32 v: T U* i32 -> i32", Formula("add_clamped(dot(i32(a), i32(b)), c)")),
    Row("dotAccSatEXT", "u8+u16+u32 v: T I* i32 -> i32", Formula("add_clamped(dot(i32(a), i32(b)), c)")),
    Row("dotPacked4x8EXT", "u32 u32 -> u32", Math(M::Dot4U8Packed)),
    Row("dotPacked4x8EXT", "i32 i32 -> i32", Formula("dot_i8(u32(a), u32(b))")),
    Row("dotPacked4x8EXT", "i32 u32 -> i32", Formula("dot_mixed(u32(a), b)")),
    Row("dotPacked4x8EXT", "u32 i32 -> i32", Formula("dot_mixed(u32(b), a)")),
    Row("dotPacked4x8AccSatEXT", "u32 u32 u32 -> u32", Formula("add_capped(dot_u8(a, b), c)")),
    Row("dotPacked4x8AccSatEXT", "i32 i32 i32 -> i32", Formula("add_clamped(dot_i8(u32(a), u32(b)), c)")),
    Row("dotPacked4x8AccSatEXT", "i32 u32 i32 -> i32", Formula("add_clamped(dot_mixed(u32(a), b), c)")),
    Row("dotPacked4x8AccSatEXT", "u32 i32 i32 -> i32", Formula("add_clamped(dot_mixed(u32(b), a), c)")),
];

#[rustfmt::skip]
const CORE: &[Row] = &[
    Row("sin", "real sv: T -> T", Math(M::Sin)),
    Row("cos", "real sv: T -> T", Math(M::Cos)),
    Row("tan", "real sv: T -> T", Math(M::Tan)),
    Row("asin", "real sv: T -> T", Math(M::Asin)),
    Row("acos", "real sv: T -> T", Math(M::Acos)),
    Row("atan", "real sv: T -> T", Math(M::Atan)),
    Row("sinh", "real sv: T -> T", Math(M::Sinh)),
    Row("cosh", "real sv: T -> T", Math(M::Cosh)),
    Row("tanh", "real sv: T -> T", Math(M::Tanh)),
    Row("asinh", "real sv: T -> T", Math(M::Asinh)),
    Row("acosh", "real sv: T -> T", Math(M::Acosh)),
    Row("atanh", "real sv: T -> T", Math(M::Atanh)),
    Row("exp", "real sv: T -> T", Math(M::Exp)),
    Row("exp2", "real sv: T -> T", Math(M::Exp2)),
    Row("log", "real sv: T -> T", Math(M::Log)),
    Row("log2", "real sv: T -> T", Math(M::Log2)),
    Row("degrees", "real sv: T -> T", Math(M::Degrees)),
    Row("radians", "real sv: T -> T", Math(M::Radians)),
    Row("sqrt", "float sv: T -> T", Math(M::Sqrt)),
    Row("inversesqrt", "float sv: T -> T", Math(M::InverseSqrt)),
    Row("ceil", "float sv: T -> T", Math(M::Ceil)),
    Row("floor", "float sv: T -> T", Math(M::Floor)),
    Row("round roundEven", "float sv: T -> T", Math(M::Round)),
    Row("trunc", "float sv: T -> T", Math(M::Trunc)),
    Row("fract", "float sv: T -> T", Math(M::Fract)),
    Row("normalize", "float sv: T -> T", Math(M::Normalize)),
    Row("abs", "float+signed sv: T -> T", Math(M::Abs)),
    Row("sign", "float+signed sv: T -> T", Math(M::Sign)),
    Row("atan", "real sv: T T -> T", Math(M::Atan2)),
    Row("pow", "real sv: T T -> T", Math(M::Pow)),
    Row("mod", "float sv: T T -> T", Formula("a - b * floor(a / b)")),
    Row("mod", "float sv: T S -> T", Formula("a - b * floor(a / b)")),
    Row("modf", "float sv: T >T -> T", Math(M::Modf)),
    Row("min", "number sv: T T -> T", Math(M::Min)),
    Row("min", "number sv: T S -> T", Math(M::Min)),
    Row("max", "number sv: T T -> T", Math(M::Max)),
    Row("max", "number sv: T S -> T", Math(M::Max)),
    Row("clamp", "number sv: T T T -> T", Math(M::Clamp)),
    Row("clamp", "number sv: T S S -> T", Math(M::Clamp)),
    Row("mix", "float sv: T T T -> T", Math(M::Mix)),
    Row("mix", "float sv: T T S -> T", Math(M::Mix)),
    Row("mix", "any sv: T T bool* -> T", Formula("select(c, b, a)")),
    Row("step", "float sv: T T -> T", Math(M::Step)),
    Row("step", "float sv: S T -> T", Math(M::Step)),
    Row("smoothstep", "float sv: T T T -> T", Math(M::SmoothStep)),
    Row("smoothstep", "float sv: S S T -> T", Math(M::SmoothStep)),
    Row("isnan", "float sv: T -> bool*", How::Op(Op::IsNan)),
    Row("isinf", "float sv: T -> bool*", How::Op(Op::IsInf)),
    Row("length", "float sv: T -> S", Math(M::Length)),
    Row("distance", "float sv: T T -> S", Math(M::Distance)),
    Row("dot", "float sv: T T -> S", Math(M::Dot)),
    Row("dot", "bf16 sv: T T -> S", Formula("dot(f32(a), f32(b))")),
    Row("cross", "float 3: T T -> T", Math(M::Cross)),
    Row("faceforward", "float sv: T T T -> T", Math(M::FaceForward)),
    Row("reflect", "float sv: T T -> T", Math(M::Reflect)),
    Row("refract", "float sv: T T S -> T", Math(M::Refract)),
    Row("matrixCompMult", "float m: T T -> T", Formula("a * b")),
    Row("outerProduct", "", Custom(special::outer_product_overloads, special::outer_product)),
    Row("transpose", "", Custom(special::transpose_overloads, special::transpose)),
    Row("determinant", "float q: T -> S", Math(M::Determinant)),
    Row("inverse", "float q: T -> T", Math(M::Inverse)),
    Row("lessThan", "number v: T T -> bool*", Formula("a < b")),
    Row("lessThanEqual", "number v: T T -> bool*", Formula("a <= b")),
    Row("greaterThan", "number v: T T -> bool*", Formula("a > b")),
    Row("greaterThanEqual", "number v: T T -> bool*", Formula("a >= b")),
    Row("equal", "number+bool v: T T -> bool*", Formula("a == b")),
    Row("notEqual", "number+bool v: T T -> bool*", Formula("a != b")),
    Row("any", "bool v: T -> bool", How::Op(Op::Any)),
    Row("all", "bool v: T -> bool", How::Op(Op::All)),
    Row("not", "bool v: T -> T", Formula("!a")),
    Row("floatBitsToInt", "f32 sv: T -> i32*", How::Op(Op::Bitcast)),
    Row("floatBitsToUint", "f32 sv: T -> u32*", How::Op(Op::Bitcast)),
    Row("intBitsToFloat", "i32 sv: T -> f32*", How::Op(Op::Bitcast)),
    Row("uintBitsToFloat", "u32 sv: T -> f32*", How::Op(Op::Bitcast)),
    Row("packUnorm4x8", "f32/4 -> u32", Math(M::Pack4x8unorm)),
    Row("packSnorm4x8", "f32/4 -> u32", Math(M::Pack4x8snorm)),
    Row("packUnorm2x16", "f32/2 -> u32", Math(M::Pack2x16unorm)),
    Row("packSnorm2x16", "f32/2 -> u32", Math(M::Pack2x16snorm)),
    Row("packHalf2x16", "f32/2 -> u32", Math(M::Pack2x16float)),
    Row("unpackUnorm4x8", "u32 -> f32/4", Math(M::Unpack4x8unorm)),
    Row("unpackSnorm4x8", "u32 -> f32/4", Math(M::Unpack4x8snorm)),
    Row("unpackUnorm2x16", "u32 -> f32/2", Math(M::Unpack2x16unorm)),
    Row("unpackSnorm2x16", "u32 -> f32/2", Math(M::Unpack2x16snorm)),
    Row("unpackHalf2x16", "u32 -> f32/2", Math(M::Unpack2x16float)),
    Row("dFdx", "real sv: T -> T", How::Op(Op::Derivative(Axis::X, Control::None))),
    Row("dFdy", "real sv: T -> T", How::Op(Op::Derivative(Axis::Y, Control::None))),
    Row("fwidth", "real sv: T -> T", How::Op(Op::Derivative(Axis::Width, Control::None))),
    Row("interpolateAtCentroid interpolateAtSample interpolateAtOffset", "", Unsupported("an input can only be read where it is interpolated")),
    Row("atomicCounter atomicCounterIncrement atomicCounterDecrement", "", Unsupported("Vulkan has no atomic counters; use `atomicAdd` on a buffer")),
    Row("EmitVertex EndPrimitive", "", Unsupported("geometry shaders cannot be compiled")),
];

#[rustfmt::skip]
const INTEGERS: &[Row] = &[
    Row("frexp", "float sv: T >i32* -> T", Math(M::Frexp)),
    Row("frexp", "f16 sv: T >i16* -> T", Math(M::Frexp)),
    Row("ldexp", "float sv: T i32* -> T", Math(M::Ldexp)),
    Row("bitCount", "i32+u32+i64+u64 sv: T -> I*", Formula("count_ones(a)")),
    Row("bitCount", "i8+u8+i16+u16 sv: T -> I*", Formula("countbits(a)")),
    Row("findLSB", "integer sv: T -> I*", Formula("lowest_bit(wide(a))")),
    Row("findMSB", "integer sv: T -> I*", Formula("highest_bit(wide(a))")),
    Row("bitfieldReverse", "integer sv: T -> T", Math(M::ReverseBits)),
    Row("bitfieldExtract", "integer sv: T i32 i32 -> T", Formula("bitfieldExtract(a, b, c)")),
    Row("bitfieldInsert", "integer sv: T T i32 i32 -> T", Formula("bitfieldInsert(a, b, c, d)")),
    Row("uaddCarry", "u32 sv: T T >T -> T", Formula("t = a + b, c = u32(t < a), t")),
    Row("usubBorrow", "u32 sv: T T >T -> T", Formula("c = u32(a < b), a - b")),
    Row("umulExtended", "u32 sv: T T >T >T", Formula("c = high_product(a, b), d = a * b")),
    Row("imulExtended", "i32 sv: T T >T >T", Formula("c = i32(high_product(a, b)) - (a >> 31 & b) - (b >> 31 & a), d = a * b")),
];

#[rustfmt::skip]
const FUSED: &[Row] = &[
    Row("fma", "float sv: T T T -> T", Math(M::Fma)),
];

#[rustfmt::skip]
const FINE_DERIVATIVES: &[Row] = &[
    Row("dFdxCoarse", "real sv: T -> T", How::Op(Op::Derivative(Axis::X, Control::Coarse))),
    Row("dFdyCoarse", "real sv: T -> T", How::Op(Op::Derivative(Axis::Y, Control::Coarse))),
    Row("fwidthCoarse", "real sv: T -> T", How::Op(Op::Derivative(Axis::Width, Control::Coarse))),
    Row("dFdxFine", "real sv: T -> T", How::Op(Op::Derivative(Axis::X, Control::Fine))),
    Row("dFdyFine", "real sv: T -> T", How::Op(Op::Derivative(Axis::Y, Control::Fine))),
    Row("fwidthFine", "real sv: T -> T", How::Op(Op::Derivative(Axis::Width, Control::Fine))),
];

#[rustfmt::skip]
const MEMORY: &[Row] = &[
    Row("barrier", "", How::Op(Op::ControlBarrier(Barrier::WORK_GROUP))),
    Row("memoryBarrier groupMemoryBarrier", "", How::Op(Op::MemoryBarrier(ALL))),
    Row("memoryBarrierBuffer", "", How::Op(Op::MemoryBarrier(Barrier::STORAGE))),
    Row("memoryBarrierImage", "", How::Op(Op::MemoryBarrier(Barrier::TEXTURE))),
    Row("memoryBarrierShared", "", How::Op(Op::MemoryBarrier(Barrier::WORK_GROUP))),
];

/// Their types are what needs an extension.
#[rustfmt::skip]
const SIZED: &[Row] = &[
    Row("float16BitsToInt16 halfBitsToInt16", "f16 sv: T -> I*", How::Op(Op::Bitcast)),
    Row("float16BitsToUint16 halfBitsToUint16", "f16 sv: T -> U*", How::Op(Op::Bitcast)),
    Row("int16BitsToFloat16 int16BitsToHalf", "i16 sv: T -> f16*", How::Op(Op::Bitcast)),
    Row("uint16BitsToFloat16 uint16BitsToHalf", "u16 sv: T -> f16*", How::Op(Op::Bitcast)),
    Row("doubleBitsToInt64", "f64 sv: T -> I*", How::Op(Op::Bitcast)),
    Row("doubleBitsToUint64", "f64 sv: T -> U*", How::Op(Op::Bitcast)),
    Row("int64BitsToDouble", "i64 sv: T -> f64*", How::Op(Op::Bitcast)),
    Row("uint64BitsToDouble", "u64 sv: T -> f64*", How::Op(Op::Bitcast)),
    Row("bfloat16BitsToIntEXT", "bf16 sv: T -> I*", How::Op(Op::Bitcast)),
    Row("bfloat16BitsToUintEXT", "bf16 sv: T -> U*", How::Op(Op::Bitcast)),
    Row("intBitsToBFloat16EXT", "i16 sv: T -> bf16*", How::Op(Op::Bitcast)),
    Row("uintBitsToBFloat16EXT", "u16 sv: T -> bf16*", How::Op(Op::Bitcast)),
    Row("floate5m2BitsToIntEXT", "e5m2 sv: T -> I*", How::Op(Op::Bitcast)),
    Row("floate5m2BitsToUintEXT", "e5m2 sv: T -> U*", How::Op(Op::Bitcast)),
    Row("intBitsToFloate5m2EXT", "i8 sv: T -> e5m2*", How::Op(Op::Bitcast)),
    Row("uintBitsToFloate5m2EXT", "u8 sv: T -> e5m2*", How::Op(Op::Bitcast)),
    Row("floate4m3BitsToIntEXT", "e4m3 sv: T -> I*", How::Op(Op::Bitcast)),
    Row("floate4m3BitsToUintEXT", "e4m3 sv: T -> U*", How::Op(Op::Bitcast)),
    Row("intBitsToFloate4m3EXT", "i8 sv: T -> e4m3*", How::Op(Op::Bitcast)),
    Row("uintBitsToFloate4m3EXT", "u8 sv: T -> e4m3*", How::Op(Op::Bitcast)),
    Row("packDouble2x32", "u32/2 -> f64", How::Op(Op::Bitcast)),
    Row("unpackDouble2x32", "f64 -> u32/2", How::Op(Op::Bitcast)),
    Row("packFloat2x16", "f16/2 -> u32", How::Op(Op::Bitcast)),
    Row("unpackFloat2x16", "u32 -> f16/2", How::Op(Op::Bitcast)),
    Row("packInt2x32", "i32/2 -> i64", How::Op(Op::Bitcast)),
    Row("unpackInt2x32", "i64 -> i32/2", How::Op(Op::Bitcast)),
    Row("packUint2x32", "u32/2 -> u64", How::Op(Op::Bitcast)),
    Row("unpackUint2x32", "u64 -> u32/2", How::Op(Op::Bitcast)),
    Row("packInt2x16", "i16/2 -> i32", How::Op(Op::Bitcast)),
    Row("unpackInt2x16", "i32 -> i16/2", How::Op(Op::Bitcast)),
    Row("packUint2x16", "u16/2 -> u32", How::Op(Op::Bitcast)),
    Row("unpackUint2x16", "u32 -> u16/2", How::Op(Op::Bitcast)),
    Row("packInt4x16", "i16/4 -> i64", How::Op(Op::Bitcast)),
    Row("unpackInt4x16", "i64 -> i16/4", How::Op(Op::Bitcast)),
    Row("packUint4x16", "u16/4 -> u64", How::Op(Op::Bitcast)),
    Row("unpackUint4x16", "u64 -> u16/4", How::Op(Op::Bitcast)),
    Row("pack16", "i8/2 -> i16", How::Op(Op::Bitcast)),
    Row("unpack8", "i16 -> i8/2", How::Op(Op::Bitcast)),
    Row("pack16", "u8/2 -> u16", How::Op(Op::Bitcast)),
    Row("unpack8", "u16 -> u8/2", How::Op(Op::Bitcast)),
    Row("pack32", "i8/4 -> i32", How::Op(Op::Bitcast)),
    Row("unpack8", "i32 -> i8/4", How::Op(Op::Bitcast)),
    Row("pack32", "u8/4 -> u32", How::Op(Op::Bitcast)),
    Row("unpack8", "u32 -> u8/4", How::Op(Op::Bitcast)),
    Row("pack32", "i16/2 -> i32", How::Op(Op::Bitcast)),
    Row("unpack16", "i32 -> i16/2", How::Op(Op::Bitcast)),
    Row("pack32", "u16/2 -> u32", How::Op(Op::Bitcast)),
    Row("unpack16", "u32 -> u16/2", How::Op(Op::Bitcast)),
    Row("pack64", "i16/4 -> i64", How::Op(Op::Bitcast)),
    Row("unpack16", "i64 -> i16/4", How::Op(Op::Bitcast)),
    Row("pack64", "u16/4 -> u64", How::Op(Op::Bitcast)),
    Row("unpack16", "u64 -> u16/4", How::Op(Op::Bitcast)),
    Row("pack64", "i32/2 -> i64", How::Op(Op::Bitcast)),
    Row("unpack32", "i64 -> i32/2", How::Op(Op::Bitcast)),
    Row("pack64", "u32/2 -> u64", How::Op(Op::Bitcast)),
    Row("unpack32", "u64 -> u32/2", How::Op(Op::Bitcast)),
];

#[rustfmt::skip]
const FP8: &[Row] = &[
    Row("saturatedConvertEXT", "float+bf16 sv: >e4m3* T", Build(special::saturated_convert)),
    Row("saturatedConvertEXT", "float+bf16 sv: >e5m2* T", Build(special::saturated_convert)),
];

#[rustfmt::skip]
const VOTE: &[Row] = &[
    Row("allInvocations", "bool -> bool", Formula("WaveActiveAllTrue(a)")),
    Row("anyInvocation", "bool -> bool", Formula("WaveActiveAnyTrue(a)")),
    Row("allInvocationsEqual", "bool -> bool", Formula("WaveActiveAllEqual(a)")),
];

#[rustfmt::skip]
const ARB_VOTE: &[Row] = &[
    Row("allInvocationsARB", "bool -> bool", Formula("WaveActiveAllTrue(a)")),
    Row("anyInvocationARB", "bool -> bool", Formula("WaveActiveAnyTrue(a)")),
    Row("allInvocationsEqualARB", "bool -> bool", Formula("WaveActiveAllEqual(a)")),
];

#[rustfmt::skip]
const HINTS: &[Row] = &[
    Row("assumeEXT", "bool", Formula("a")),
    Row("expectEXT", "integer+bool sv: T T -> T", Formula("a")),
];

#[rustfmt::skip]
const PRINTF: &[Row] = &[
    Row("debugPrintfEXT", "", Custom(special::printf_overloads, special::printf)),
];

#[rustfmt::skip]
const NONUNIFORM: &[Row] = &[
    Row("nonuniformEXT", "A -> A", How::Op(Op::NonUniform)),
];

#[rustfmt::skip]
const SUBGROUP_BASIC: &[Row] = &[
    Row("subgroupElect", "-> bool", How::Op(Op::Elect)),
    Row("subgroupBarrier", "", How::Op(Op::ControlBarrier(Barrier::SUB_GROUP))),
    Row("subgroupMemoryBarrier", "", How::Op(Op::MemoryBarrier(ALL))),
    Row("subgroupMemoryBarrierBuffer", "", How::Op(Op::MemoryBarrier(Barrier::STORAGE))),
    Row("subgroupMemoryBarrierImage", "", How::Op(Op::MemoryBarrier(Barrier::TEXTURE))),
    Row("subgroupMemoryBarrierShared", "", How::Op(Op::MemoryBarrier(Barrier::WORK_GROUP))),
];

#[rustfmt::skip]
const SUBGROUP_VOTE: &[Row] = &[
    Row("subgroupAll", "bool -> bool", How::Op(Op::Subgroup(Sub::All, Reduce))),
    Row("subgroupAny", "bool -> bool", How::Op(Op::Subgroup(Sub::Any, Reduce))),
    Row("subgroupAllEqual", "any sv: T -> bool", Formula("WaveActiveAllEqual(a)")),
];

#[rustfmt::skip]
const SUBGROUP_BALLOT: &[Row] = &[
    Row("subgroupBallot", "bool -> u32/4", How::Op(Op::Ballot)),
    Row("subgroupBroadcast", "any sv: T u32 -> T", How::Op(Op::Broadcast)),
    Row("subgroupBroadcastFirst", "any sv: T -> T", How::Op(Op::BroadcastFirst)),
    Row("subgroupInverseBallot", "u32/4 -> bool", Formula("t = WaveGetLaneIndex(), (a[t >> 5] >> (t & 31) & 1) != 0")),
    Row("subgroupBallotBitExtract", "u32/4 u32 -> bool", Formula("(a[b >> 5] >> (b & 31) & 1) != 0")),
    Row("subgroupBallotBitCount", "u32/4 -> u32", Formula("count_lanes(a & lanes_below(WaveGetLaneCount()))")),
    Row("subgroupBallotInclusiveBitCount", "u32/4 -> u32", Formula("count_lanes(a & lanes_below(WaveGetLaneIndex() + 1))")),
    Row("subgroupBallotExclusiveBitCount", "u32/4 -> u32", Formula("count_lanes(a & lanes_below(WaveGetLaneIndex()))")),
    Row("subgroupBallotFindLSB", "u32/4 -> u32", Formula("t = lowest_bit(a) | vector(0, 32, 64, 96), min(min(t.x, t.y), min(t.z, t.w))")),
    Row("subgroupBallotFindMSB", "u32/4 -> u32", Formula("t = i32(highest_bit(a & lanes_below(WaveGetLaneCount()))) | vector(0, 32, 64, 96), max(max(t.x, t.y), max(t.z, t.w))")),
];

#[rustfmt::skip]
const SUBGROUP_SHUFFLE: &[Row] = &[
    Row("subgroupShuffle", "any sv: T u32 -> T", How::Op(Op::Shuffle)),
    Row("subgroupShuffleXor", "any sv: T u32 -> T", How::Op(Op::ShuffleXor)),
];

#[rustfmt::skip]
const SUBGROUP_SHUFFLE_RELATIVE: &[Row] = &[
    Row("subgroupShuffleUp", "any sv: T u32 -> T", How::Op(Op::ShuffleUp)),
    Row("subgroupShuffleDown", "any sv: T u32 -> T", How::Op(Op::ShuffleDown)),
];

#[rustfmt::skip]
const SUBGROUP_ARITHMETIC: &[Row] = &[
    Row("subgroupAdd", "number sv: T -> T", How::Op(Op::Subgroup(Sub::Add, Reduce))),
    Row("subgroupMul", "number sv: T -> T", How::Op(Op::Subgroup(Sub::Mul, Reduce))),
    Row("subgroupMin", "number sv: T -> T", How::Op(Op::Subgroup(Sub::Min, Reduce))),
    Row("subgroupMax", "number sv: T -> T", How::Op(Op::Subgroup(Sub::Max, Reduce))),
    Row("subgroupAnd", "integer+bool sv: T -> T", How::Op(Op::Subgroup(Sub::And, Reduce))),
    Row("subgroupOr", "integer+bool sv: T -> T", How::Op(Op::Subgroup(Sub::Or, Reduce))),
    Row("subgroupXor", "integer+bool sv: T -> T", How::Op(Op::Subgroup(Sub::Xor, Reduce))),
    Row("subgroupInclusiveAdd", "number sv: T -> T", How::Op(Op::Subgroup(Sub::Add, InclusiveScan))),
    Row("subgroupInclusiveMul", "number sv: T -> T", How::Op(Op::Subgroup(Sub::Mul, InclusiveScan))),
    Row("subgroupInclusiveMin", "number sv: T -> T", How::Op(Op::Subgroup(Sub::Min, InclusiveScan))),
    Row("subgroupInclusiveMax", "number sv: T -> T", How::Op(Op::Subgroup(Sub::Max, InclusiveScan))),
    Row("subgroupInclusiveAnd", "integer+bool sv: T -> T", How::Op(Op::Subgroup(Sub::And, InclusiveScan))),
    Row("subgroupInclusiveOr", "integer+bool sv: T -> T", How::Op(Op::Subgroup(Sub::Or, InclusiveScan))),
    Row("subgroupInclusiveXor", "integer+bool sv: T -> T", How::Op(Op::Subgroup(Sub::Xor, InclusiveScan))),
    Row("subgroupExclusiveAdd", "number sv: T -> T", How::Op(Op::Subgroup(Sub::Add, ExclusiveScan))),
    Row("subgroupExclusiveMul", "number sv: T -> T", How::Op(Op::Subgroup(Sub::Mul, ExclusiveScan))),
    Row("subgroupExclusiveMin", "number sv: T -> T", How::Op(Op::Subgroup(Sub::Min, ExclusiveScan))),
    Row("subgroupExclusiveMax", "number sv: T -> T", How::Op(Op::Subgroup(Sub::Max, ExclusiveScan))),
    Row("subgroupExclusiveAnd", "integer+bool sv: T -> T", How::Op(Op::Subgroup(Sub::And, ExclusiveScan))),
    Row("subgroupExclusiveOr", "integer+bool sv: T -> T", How::Op(Op::Subgroup(Sub::Or, ExclusiveScan))),
    Row("subgroupExclusiveXor", "integer+bool sv: T -> T", How::Op(Op::Subgroup(Sub::Xor, ExclusiveScan))),
];

#[rustfmt::skip]
const SUBGROUP_CLUSTERED: &[Row] = &[
    Row("subgroupClusteredAdd subgroupClusteredMul subgroupClusteredMin subgroupClusteredMax", "number sv: T u32 -> T", Build(special::clustered)),
    Row("subgroupClusteredAnd subgroupClusteredOr subgroupClusteredXor", "integer+bool sv: T u32 -> T", Build(special::clustered)),
];

#[rustfmt::skip]
const SUBGROUP_QUAD: &[Row] = &[
    Row("subgroupQuadBroadcast", "any sv: T u32 -> T", How::Op(Op::QuadBroadcast)),
    Row("subgroupQuadSwapHorizontal", "any sv: T -> T", How::Op(Op::QuadSwap(Direction::X))),
    Row("subgroupQuadSwapVertical", "any sv: T -> T", How::Op(Op::QuadSwap(Direction::Y))),
    Row("subgroupQuadSwapDiagonal", "any sv: T -> T", How::Op(Op::QuadSwap(Direction::Diagonal))),
];

#[rustfmt::skip]
const SUBGROUP_ROTATE: &[Row] = &[
    Row("subgroupRotate", "any sv: T u32 -> T", Formula("WaveRotate(a, b)")),
    Row("subgroupClusteredRotate", "any sv: T u32 u32 -> T", Build(special::clustered)),
];
