//! Names for operations, in formulas and for the helpers that stand for them.

use naga::MathFunction as M;
use shaderlens_tree::{ExprKind, Op};

#[rustfmt::skip]
const FUNCTIONS: [M; 79] = {
    use M::*;
    [
        Abs, Min, Max, Clamp, Saturate, Cos, Cosh, Sin, Sinh, Tan, Tanh, Acos, Asin, Atan,
        Atan2, Asinh, Acosh, Atanh, Radians, Degrees, Ceil, Floor, Round, Fract, Trunc, Modf,
        Frexp, Ldexp, Exp, Exp2, Log, Log2, Pow, Dot, Dot4I8Packed, Dot4U8Packed, Outer, Cross,
        Distance, Length, Normalize, FaceForward, Reflect, Refract, Sign, Fma, Mix, Step,
        SmoothStep, Sqrt, InverseSqrt, Inverse, Transpose, Determinant, QuantizeToF16,
        CountTrailingZeros, CountLeadingZeros, CountOneBits, ReverseBits, ExtractBits,
        InsertBits, FirstTrailingBit, FirstLeadingBit, Pack4x8snorm, Pack4x8unorm,
        Pack2x16snorm, Pack2x16unorm, Pack2x16float, Pack4xI8, Pack4xU8, Pack4xI8Clamp,
        Pack4xU8Clamp, Unpack4x8snorm, Unpack4x8unorm, Unpack2x16snorm, Unpack2x16unorm,
        Unpack2x16float, Unpack4xI8, Unpack4xU8,
    ]
};

/// Of each of [`FUNCTIONS`].
const FUNCTION_NAMES: &str = "\
    abs min max clamp saturate cos cosh sin sinh tan tanh acos asin atan atan2 asinh acosh \
    atanh radians degrees ceil floor round fract trunc modf frexp ldexp exp exp2 log log2 \
    pow dot dot4_i8_packed dot4_u8_packed outer cross distance length normalize face_forward \
    reflect refract sign fma mix step smooth_step sqrt inverse_sqrt inverse transpose \
    determinant quantize_to_f16 count_trailing_zeros count_leading_zeros count_one_bits \
    reverse_bits extract_bits insert_bits first_trailing_bit first_leading_bit pack4x8snorm \
    pack4x8unorm pack2x16snorm pack2x16unorm pack2x16float pack4xi8 pack4xu8 pack4xi8_clamp \
    pack4xu8_clamp unpack4x8snorm unpack4x8unorm unpack2x16snorm unpack2x16unorm \
    unpack2x16float unpack4xi8 unpack4xu8";

fn word(words: &'static str, index: usize) -> &'static str {
    words.split(' ').nth(index).unwrap_or_default()
}

pub(super) fn math_named(name: &str) -> Option<M> {
    FUNCTIONS.get(FUNCTION_NAMES.split(' ').position(|it| it == name)?).copied()
}

pub(crate) fn math_name(function: M) -> &'static str {
    word(FUNCTION_NAMES, FUNCTIONS.iter().position(|&it| it == function).unwrap_or(0))
}

/// Ends in `_`, so that a helper gets its operand's type too. No two operations that work part by
/// part have the same name.
pub(crate) fn name_of(kind: &ExprKind) -> String {
    const OPERATORS: &str = "add subtract multiply divide remainder and or xor shift_left \
        shift_right equal not_equal less less_equal greater greater_equal";
    const ATOMICS: &str = "load store add subtract and or xor min max exchange compare_exchange";
    let words: &[&str] = match kind {
        ExprKind::Unary(op, _) => &[word("negate not bit_not", *op as usize)],
        ExprKind::Binary(op, ..) => &[word(OPERATORS, *op as usize)],
        ExprKind::Op(op, _) => match op {
            Op::Math(function) => &[math_name(*function)],
            Op::Derivative(axis, control) => {
                &[word("ddx ddy fwidth", *axis as usize), word("coarse fine", *control as usize)]
            }
            Op::Subgroup(op, scan) => &[
                word("subgroup inclusive exclusive", *scan as usize),
                word("all any add multiply min max and or xor", *op as usize),
            ],
            Op::QuadSwap(direction) => &["quad_swap", word("x y diagonal", *direction as usize)],
            Op::Atomic(op) => &["atomic", word(ATOMICS, *op as usize)],
            Op::Multiply => &["product"],
            Op::Select => &["select"],
            Op::SelectReversed => &["choose"],
            Op::All => &["all"],
            Op::Any => &["any"],
            Op::Equal => &["same"],
            Op::IsNan => &["is_nan"],
            Op::IsInf => &["is_inf"],
            Op::Bitcast => &["bitcast"],
            Op::SaturatingConvert => &["saturating_convert"],
            Op::FloatToHalfBits => &["half_bits"],
            Op::HalfBitsToFloat => &["half_value"],
            Op::BroadcastFirst => &["broadcast_first"],
            Op::Broadcast => &["broadcast"],
            Op::Shuffle => &["shuffle"],
            Op::ShuffleDown => &["shuffle_down"],
            Op::ShuffleUp => &["shuffle_up"],
            Op::ShuffleXor => &["shuffle_xor"],
            Op::QuadBroadcast => &["quad_broadcast"],
            _ => &["apply"],
        },
        _ => &["convert"],
    };
    words.iter().filter(|it| !it.is_empty()).flat_map(|it| [it, "_"]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_function_has_its_own_name() {
        for function in FUNCTIONS {
            assert_eq!(
                math_name(function).replace('_', ""),
                format!("{function:?}").to_lowercase()
            );
        }
    }
}
