//! The operators, and the built-in functions that take numbers alone.

use naga::CollectiveOperation::{ExclusiveScan, InclusiveScan, Reduce};
use naga::{Barrier, DerivativeAxis as Axis, DerivativeControl as Control, Direction};
use naga::{MathFunction as M, SubgroupOperation as S};
use shaderlens_tree::Op;

/// Signatures, the scalars that `S` can be in them (both as `Overload` describes), and the names
/// that have them. Most operators need no operation of the tree's.
type Row = (&'static str, &'static str, &'static [(&'static str, Option<Op>)]);

macro_rules! rows {
    (@op) => { None };
    (@op $op:expr) => { Some($op) };
    ($($signatures:literal $scalars:literal { $($name:literal $(= $op:expr)?),* $(,)? })*) => {
        &[$(($signatures, $scalars, &[$(($name, rows!(@op $($op)?))),*])),*]
    };
}

pub static ROWS: &[Row] = rows! {
    "T, T -> T; vecN<S>, S -> vecN<S>; S, vecN<S> -> vecN<S>" "aiuf" { "+", "-", "*", "/", "%" }
    "matCxR<S>, matCxR<S> -> matCxR<S>" "af" { "+", "-" }
    "matCxR<S>, S -> matCxR<S>; S, matCxR<S> -> matCxR<S>" "af" { "*" }
    "matCxR<S>, vecC<S> -> vecR<S>; vecR<S>, matCxR<S> -> vecC<S>; \
     matKxR<S>, matCxK<S> -> matCxR<S>" "af" { "*" = Op::Multiply }
    "T, T -> T" "abiu" { "&", "|" }
    "T, T -> T" "aiu" { "^" }
    "T, T<u32> -> T" "aiu" { "<<", ">>" }
    "T, T -> T<bool>" "abiuf" { "==", "!=" }
    "T, T -> T<bool>" "aiuf" { "<", "<=", ">", ">=" }
    "bool, bool -> bool" "" { "&&", "||" }
    "T -> T" "aif" { "-" }
    "T -> T" "b" { "!" }
    "T -> T" "aiu" { "~" }
    "T -> bool" "b" { "all" = Op::All, "any" = Op::Any }
    "T, T, bool -> T; vecN<S>, vecN<S>, vecN<bool> -> vecN<S>" "abiuf" {
        "select" = Op::SelectReversed,
    }
    "T -> T" "af" {
        "acos" = Op::Math(M::Acos), "acosh" = Op::Math(M::Acosh), "asin" = Op::Math(M::Asin),
        "asinh" = Op::Math(M::Asinh), "atan" = Op::Math(M::Atan), "atanh" = Op::Math(M::Atanh),
        "ceil" = Op::Math(M::Ceil), "cos" = Op::Math(M::Cos), "cosh" = Op::Math(M::Cosh),
        "degrees" = Op::Math(M::Degrees), "exp" = Op::Math(M::Exp), "exp2" = Op::Math(M::Exp2),
        "floor" = Op::Math(M::Floor), "fract" = Op::Math(M::Fract),
        "inverseSqrt" = Op::Math(M::InverseSqrt), "log" = Op::Math(M::Log),
        "log2" = Op::Math(M::Log2), "radians" = Op::Math(M::Radians), "round" = Op::Math(M::Round),
        "saturate" = Op::Math(M::Saturate), "sin" = Op::Math(M::Sin), "sinh" = Op::Math(M::Sinh),
        "sqrt" = Op::Math(M::Sqrt), "tan" = Op::Math(M::Tan), "tanh" = Op::Math(M::Tanh),
        "trunc" = Op::Math(M::Trunc),
    }
    "T -> result" "af" { "frexp" = Op::Math(M::Frexp), "modf" = Op::Math(M::Modf) }
    "T -> T" "aiuf" { "abs" = Op::Math(M::Abs) }
    "T -> T" "aif" { "sign" = Op::Math(M::Sign) }
    "T, T -> T" "af" {
        "atan2" = Op::Math(M::Atan2), "pow" = Op::Math(M::Pow), "step" = Op::Math(M::Step),
    }
    "T, T -> T" "aiuf" { "max" = Op::Math(M::Max), "min" = Op::Math(M::Min) }
    "T, T, T -> T" "aiuf" { "clamp" = Op::Math(M::Clamp) }
    "T, T, T -> T" "af" {
        "fma" = Op::Math(M::Fma), "mix" = Op::Math(M::Mix), "smoothstep" = Op::Math(M::SmoothStep),
    }
    "vecN<S>, vecN<S>, S -> vecN<S>" "af" { "mix" = Op::Math(M::Mix) }
    "T, T<i32> -> T" "af" { "ldexp" = Op::Math(M::Ldexp) }
    "T<f32> -> T<f32>" "" { "quantizeToF16" = Op::Math(M::QuantizeToF16) }
    "T -> S" "af" { "length" = Op::Math(M::Length) }
    "T, T -> S" "af" { "distance" = Op::Math(M::Distance) }
    "vecN<S>, vecN<S> -> S" "aiuf" { "dot" = Op::Math(M::Dot) }
    "vec3<S>, vec3<S> -> vec3<S>" "af" { "cross" = Op::Math(M::Cross) }
    "vecN<S> -> vecN<S>" "af" { "normalize" = Op::Math(M::Normalize) }
    "vecN<S>, vecN<S> -> vecN<S>" "af" { "reflect" = Op::Math(M::Reflect) }
    "vecN<S>, vecN<S>, S -> vecN<S>" "af" { "refract" = Op::Math(M::Refract) }
    "vecN<S>, vecN<S>, vecN<S> -> vecN<S>" "af" { "faceForward" = Op::Math(M::FaceForward) }
    "matCxC<S> -> S" "af" { "determinant" = Op::Math(M::Determinant) }
    "matCxR<S> -> matRxC<S>" "af" { "transpose" = Op::Math(M::Transpose) }
    "T -> T" "iu" {
        "countLeadingZeros" = Op::Math(M::CountLeadingZeros),
        "countOneBits" = Op::Math(M::CountOneBits),
        "countTrailingZeros" = Op::Math(M::CountTrailingZeros),
        "firstLeadingBit" = Op::Math(M::FirstLeadingBit),
        "firstTrailingBit" = Op::Math(M::FirstTrailingBit),
        "reverseBits" = Op::Math(M::ReverseBits),
    }
    "T, u32, u32 -> T" "iu" { "extractBits" = Op::Math(M::ExtractBits) }
    "T, T, u32, u32 -> T" "iu" { "insertBits" = Op::Math(M::InsertBits) }
    "u32, u32 -> i32" "" { "dot4I8Packed" = Op::Math(M::Dot4I8Packed) }
    "u32, u32 -> u32" "" { "dot4U8Packed" = Op::Math(M::Dot4U8Packed) }
    "vec4<f32> -> u32" "" {
        "pack4x8snorm" = Op::Math(M::Pack4x8snorm), "pack4x8unorm" = Op::Math(M::Pack4x8unorm),
    }
    "vec2<f32> -> u32" "" {
        "pack2x16float" = Op::Math(M::Pack2x16float), "pack2x16snorm" = Op::Math(M::Pack2x16snorm),
        "pack2x16unorm" = Op::Math(M::Pack2x16unorm),
    }
    "vec4<i32> -> u32" "" {
        "pack4xI8" = Op::Math(M::Pack4xI8), "pack4xI8Clamp" = Op::Math(M::Pack4xI8Clamp),
    }
    "vec4<u32> -> u32" "" {
        "pack4xU8" = Op::Math(M::Pack4xU8), "pack4xU8Clamp" = Op::Math(M::Pack4xU8Clamp),
    }
    "u32 -> vec4<f32>" "" {
        "unpack4x8snorm" = Op::Math(M::Unpack4x8snorm),
        "unpack4x8unorm" = Op::Math(M::Unpack4x8unorm),
    }
    "u32 -> vec2<f32>" "" {
        "unpack2x16float" = Op::Math(M::Unpack2x16float),
        "unpack2x16snorm" = Op::Math(M::Unpack2x16snorm),
        "unpack2x16unorm" = Op::Math(M::Unpack2x16unorm),
    }
    "u32 -> vec4<i32>" "" { "unpack4xI8" = Op::Math(M::Unpack4xI8) }
    "u32 -> vec4<u32>" "" { "unpack4xU8" = Op::Math(M::Unpack4xU8) }
    "T<f32> -> T<f32>" "" {
        "dpdx" = Op::Derivative(Axis::X, Control::None),
        "dpdxCoarse" = Op::Derivative(Axis::X, Control::Coarse),
        "dpdxFine" = Op::Derivative(Axis::X, Control::Fine),
        "dpdy" = Op::Derivative(Axis::Y, Control::None),
        "dpdyCoarse" = Op::Derivative(Axis::Y, Control::Coarse),
        "dpdyFine" = Op::Derivative(Axis::Y, Control::Fine),
        "fwidth" = Op::Derivative(Axis::Width, Control::None),
        "fwidthCoarse" = Op::Derivative(Axis::Width, Control::Coarse),
        "fwidthFine" = Op::Derivative(Axis::Width, Control::Fine),
    }
    "" "" {
        "storageBarrier" = Op::ControlBarrier(Barrier::STORAGE),
        "subgroupBarrier" = Op::ControlBarrier(Barrier::SUB_GROUP),
        "textureBarrier" = Op::ControlBarrier(Barrier::TEXTURE),
        "workgroupBarrier" = Op::ControlBarrier(Barrier::WORK_GROUP),
    }
    "T -> T" "iuf" {
        "subgroupAdd" = Op::Subgroup(S::Add, Reduce), "subgroupMax" = Op::Subgroup(S::Max, Reduce),
        "subgroupMin" = Op::Subgroup(S::Min, Reduce), "subgroupMul" = Op::Subgroup(S::Mul, Reduce),
        "subgroupExclusiveAdd" = Op::Subgroup(S::Add, ExclusiveScan),
        "subgroupExclusiveMul" = Op::Subgroup(S::Mul, ExclusiveScan),
        "subgroupInclusiveAdd" = Op::Subgroup(S::Add, InclusiveScan),
        "subgroupInclusiveMul" = Op::Subgroup(S::Mul, InclusiveScan),
        "subgroupBroadcastFirst" = Op::BroadcastFirst, "quadSwapX" = Op::QuadSwap(Direction::X),
        "quadSwapY" = Op::QuadSwap(Direction::Y),
        "quadSwapDiagonal" = Op::QuadSwap(Direction::Diagonal),
    }
    "T -> T" "iu" {
        "subgroupAnd" = Op::Subgroup(S::And, Reduce), "subgroupOr" = Op::Subgroup(S::Or, Reduce),
        "subgroupXor" = Op::Subgroup(S::Xor, Reduce),
    }
    "bool -> bool" "" {
        "subgroupAll" = Op::Subgroup(S::All, Reduce), "subgroupAny" = Op::Subgroup(S::Any, Reduce),
    }
    "bool -> vec4<u32>; -> vec4<u32>" "" { "subgroupBallot" = Op::Ballot }
    "-> bool" "" { "subgroupElect" = Op::Elect }
    "T, I -> T" "iuf" {
        "quadBroadcast" = Op::QuadBroadcast, "subgroupBroadcast" = Op::Broadcast,
        "subgroupShuffle" = Op::Shuffle,
    }
    "T, u32 -> T" "iuf" {
        "subgroupShuffleDown" = Op::ShuffleDown, "subgroupShuffleUp" = Op::ShuffleUp,
        "subgroupShuffleXor" = Op::ShuffleXor,
    }
};
