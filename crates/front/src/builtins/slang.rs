//! What Slang adds to the intrinsics of HLSL, or has in another form.

use super::How::{Atomic, Build, Each, Formula, Math, Unsupported};
use super::{Group, How, Row, special};
use naga::CollectiveOperation::ExclusiveScan;
use naga::{Barrier, BuiltIn, MathFunction as M, SubgroupOperation as Sub};
use shaderlens_tree::{AtomicOp, Op};

pub const GROUPS: &[Group] = &[("", MATH), ("", BITS), ("", WAVES)];

#[rustfmt::skip]
const MATH: &[Row] = &[
    Row("asinh", "real svm: T -> T", Math(M::Asinh)),
    Row("acosh", "real svm: T -> T", Math(M::Acosh)),
    Row("atanh", "real svm: T -> T", Math(M::Atanh)),
    Row("fabs", "float svm: T -> T", Math(M::Abs)),
    Row("fract", "float svm: T -> T", Math(M::Fract)),
    Row("rint", "float svm: T -> T", Math(M::Round)),
    Row("sinpi", "real svm: T -> T", Formula("sin(a * 3.141592653589793)")),
    Row("cospi", "real svm: T -> T", Formula("cos(a * 3.141592653589793)")),
    Row("tanpi", "real svm: T -> T", Formula("tan(a * 3.141592653589793)")),
    Row("exp10", "real svm: T -> T", Formula("pow(10, a)")),
    Row("powr", "real svm: T T -> T", Formula("pow(abs(a), b)")),
    Row("fmin", "float svm: T T -> T", Math(M::Min)),
    Row("fmax", "float svm: T T -> T", Math(M::Max)),
    Row("min3 fmin3", "number svm: T T T -> T", Formula("min(a, min(b, c))")),
    Row("max3 fmax3", "number svm: T T T -> T", Formula("max(a, max(b, c))")),
    Row("median3 fmedian3", "number svm: T T T -> T", Formula("max(min(a, b), min(max(a, b), c))")),
    Row("fdim", "float svm: T T -> T", Formula("max(a - b, 0)")),
    Row("divide", "float svm: T T -> T", Formula("a / b")),
    Row("copysign", "float sv: T T -> T", Formula("as_S(as_U(a) << 1 >> 1 | as_U(b) ^ as_U(b) << 1 >> 1)")),
    Row("nextafter", "float sv: T T -> T", Each("t = select(a == 0, as_U(b) ^ as_U(b) << 1 >> 1 | 1, select(a < b == a > 0, as_U(a) + 1, as_U(a) - 1)), select(isnan(a) | isnan(b), a + b, select(a == b, b, as_S(t)))")),
    Row("ldexp", "float sv: T i32* -> T", Math(M::Ldexp)),
    Row("frexp", "float svm: T >i32* -> T", Math(M::Frexp)),
    Row("cross", "float 3: T T -> T", Math(M::Cross)),
    Row("cross", "integer 3: T T -> T", Formula("a.yzx * b.zxy - a.zxy * b.yzx")),
    Row("getRealtimeClock getRealtimeClockLow clockARB clock2x32ARB", "", Unsupported("shaders have no clock here")),
];

#[rustfmt::skip]
const BITS: &[Row] = &[
    Row("packUnorm4x8", "f32/4 -> u32", Math(M::Pack4x8unorm)),
    Row("packSnorm4x8", "f32/4 -> u32", Math(M::Pack4x8snorm)),
    Row("packUnorm2x16", "f32/2 -> u32", Math(M::Pack2x16unorm)),
    Row("packSnorm2x16", "f32/2 -> u32", Math(M::Pack2x16snorm)),
    Row("packHalf2x16", "f32/2 -> u32", Math(M::Pack2x16float)),
    Row("unpackUnorm4x8ToFloat", "u32 -> f32/4", Math(M::Unpack4x8unorm)),
    Row("unpackSnorm4x8ToFloat", "u32 -> f32/4", Math(M::Unpack4x8snorm)),
    Row("unpackUnorm2x16ToFloat", "u32 -> f32/2", Math(M::Unpack2x16unorm)),
    Row("unpackSnorm2x16ToFloat", "u32 -> f32/2", Math(M::Unpack2x16snorm)),
    Row("unpackHalf2x16ToFloat", "u32 -> f32/2", Math(M::Unpack2x16float)),
    Row("unpackUnorm4x8ToHalf", "u32 -> f16/4", Formula("unpackUnorm4x8ToFloat(a)")),
    Row("unpackSnorm4x8ToHalf", "u32 -> f16/4", Formula("unpackSnorm4x8ToFloat(a)")),
    Row("unpackUnorm2x16ToHalf", "u32 -> f16/2", Formula("unpackUnorm2x16ToFloat(a)")),
    Row("unpackSnorm2x16ToHalf", "u32 -> f16/2", Formula("unpackSnorm2x16ToFloat(a)")),
    Row("unpackHalf2x16ToHalf", "u32 -> f16/2", How::Op(Op::Bitcast)),
    Row("packUint4x8", "u32/4 -> u32", Math(M::Pack4xU8)),
    Row("packInt4x8", "i32/4 -> u32", Math(M::Pack4xI8)),
    Row("packUint4x8Clamp", "i32/4 -> u32", Formula("pack_clamp_u8(a)")),
    Row("packInt4x8Clamp", "i32/4 -> u32", Math(M::Pack4xI8Clamp)),
    Row("unpackUint4x8ToUint32", "u32 -> u32/4", Math(M::Unpack4xU8)),
    Row("unpackInt4x8ToInt32", "u32 -> i32/4", Math(M::Unpack4xI8)),
    Row("unpackUint4x8ToUint16", "u32 -> u16/4", Formula("unpack_u8u32(a)")),
    Row("unpackInt4x8ToInt16", "u32 -> i16/4", Formula("unpack_s8s32(a)")),
    Row("f32tof16_", "f32 sv: T -> f16*", Formula("a")),
    Row("f16tof32", "u32 svm: T -> f32*", How::Op(Op::HalfBitsToFloat)),
    Row("f16tof32", "f16 sv: T -> f32*", Formula("a")),
    Row("bitfieldExtract", "integer sv: T u32 u32 -> T", Math(M::ExtractBits)),
    Row("bitfieldInsert", "integer sv: T T u32 u32 -> T", Math(M::InsertBits)),
];

#[rustfmt::skip]
const WAVES: &[Row] = &[
    Row("WavePrefixMin", "number svm: T -> T", How::Op(Op::Subgroup(Sub::Min, ExclusiveScan))),
    Row("WavePrefixMax", "number svm: T -> T", How::Op(Op::Subgroup(Sub::Max, ExclusiveScan))),
    Row("WavePrefixBitAnd", "integer svm: T -> T", How::Op(Op::Subgroup(Sub::And, ExclusiveScan))),
    Row("WavePrefixBitOr", "integer svm: T -> T", How::Op(Op::Subgroup(Sub::Or, ExclusiveScan))),
    Row("WavePrefixBitXor", "integer svm: T -> T", How::Op(Op::Subgroup(Sub::Xor, ExclusiveScan))),
    Row("WaveActiveAllEqual", "any svm: T -> bool", Formula("WaveActiveAllTrue(all(a == WaveReadLaneFirst(a)))")),
    Row("WaveBroadcastLaneAt WaveShuffle", "A u32 -> A", How::Op(Op::Shuffle)),
    Row("WaveRotate", "A u32 -> A", Formula("WaveReadLaneAt(a, (WaveGetLaneIndex() + b) % WaveGetLaneCount())")),
    Row("WaveClusteredRotate", "A u32 u32 -> A", Build(special::clustered)),
    Row("WaveGetActiveMask WaveGetConvergedMask", "-> u32", Formula("WaveActiveBallot(true).x")),
    Row("WaveGetActiveMulti WaveGetConvergedMulti", "-> u32/4", Formula("WaveActiveBallot(true)")),
    Row("WaveGetNumWaves", "-> u32", How::Op(Op::Input(BuiltIn::NumSubgroups))),
    Row("WaveGetWaveIndex", "-> u32", How::Op(Op::Input(BuiltIn::SubgroupId))),
    Row("WorkgroupSize", "-> i32/3", How::Op(Op::WorkgroupSize)),
    Row("WorkgroupCount", "-> u32/3", How::Op(Op::Input(BuiltIn::NumWorkGroups))),
    Row("GroupMemoryBarrierWithWaveSync AllMemoryBarrierWithWaveSync", "", How::Op(Op::ControlBarrier(Barrier::SUB_GROUP))),
    Row("InterlockedCompareExchange", "f32 s: &T T T >T", Atomic(AtomicOp::CompareExchange)),
];
