//! Arithmetic on literals, exactly as it would come out at run time. `None` leaves it until then.

use crate::{BinaryOp, Literal, UnaryOp};
use naga::MathFunction;
use shaderlens_model::Scalar;

/// The precision at which a literal without a suffix is held.
pub fn widest(scalar: Scalar) -> Scalar {
    if scalar.is_float() { Scalar::F64 } else { Scalar::I64 }
}

/// An integer as `scalar` would hold it.
pub fn wrap(value: i64, scalar: Scalar) -> i64 {
    let spare = 64 - 8 * scalar.size();
    match scalar {
        Scalar::Bool => (value != 0).into(),
        _ if scalar.is_signed_integer() => value << spare >> spare,
        _ => ((value as u64) << spare >> spare) as i64,
    }
}

fn round(value: f64, scalar: Scalar) -> Option<Literal> {
    Some(Literal::Float(match scalar {
        Scalar::F64 => value,
        Scalar::F32 => f64::from(value as f32),
        Scalar::F16 => half::f16::from_f64(value).to_f64(),
        _ => return None,
    }))
}

/// The number that an integer's bits stand for.
pub fn exact(bits: i64, scalar: Scalar) -> i128 {
    if scalar == Scalar::U64 { (bits as u64).into() } else { bits.into() }
}

pub fn convert(value: Literal, from: Scalar, to: Scalar) -> Option<Literal> {
    match value {
        Literal::Bool(value) => convert(Literal::Int(value.into()), Scalar::I32, to),
        Literal::Int(value) if to == Scalar::Bool => Some(Literal::Bool(value != 0)),
        Literal::Int(value) if to == Scalar::F32 => round((exact(value, from) as f32).into(), to),
        Literal::Int(value) if to.is_float() => round(exact(value, from) as f64, to),
        Literal::Int(value) => Some(Literal::Int(wrap(value, to))),
        Literal::Float(value) if to == Scalar::Bool => Some(Literal::Bool(value != 0.0)),
        Literal::Float(value) if to.is_float() => round(value, to),
        Literal::Float(value) => {
            // Out of range, a conversion saturates as it does at run time.
            let bits = 8 * to.size();
            let (least, most) = if to.is_signed_integer() {
                (-1 << (bits - 1), (1 << (bits - 1)) - 1)
            } else {
                (0, (1 << bits) - 1)
            };
            Some(Literal::Int((value as i128).clamp(least, most) as i64))
        }
    }
}

pub fn unary(op: UnaryOp, value: Literal, scalar: Scalar) -> Option<Literal> {
    match (op, value) {
        (UnaryOp::Not, Literal::Bool(value)) => Some(Literal::Bool(!value)),
        (UnaryOp::BitNot, Literal::Int(value)) => Some(Literal::Int(wrap(!value, scalar))),
        (UnaryOp::Negate, Literal::Int(value)) => {
            Some(Literal::Int(wrap(value.wrapping_neg(), scalar)))
        }
        (UnaryOp::Negate, Literal::Float(value)) => Some(Literal::Float(-value)),
        _ => None,
    }
}

/// `scalar` is that of the left operand.
pub fn binary(op: BinaryOp, left: Literal, right: Literal, scalar: Scalar) -> Option<Literal> {
    use BinaryOp::*;
    use std::cmp::Ordering;
    let compare = |order: Option<Ordering>| {
        Some(Literal::Bool(match op {
            Equal => order == Some(Ordering::Equal),
            NotEqual => order != Some(Ordering::Equal),
            Less => order == Some(Ordering::Less),
            Greater => order == Some(Ordering::Greater),
            LessEqual => order.is_some_and(Ordering::is_le),
            GreaterEqual => order.is_some_and(Ordering::is_ge),
            _ => return None,
        }))
    };
    match (left, right) {
        (Literal::Bool(a), Literal::Bool(b)) => match op {
            And => Some(Literal::Bool(a & b)),
            Or => Some(Literal::Bool(a | b)),
            Xor => Some(Literal::Bool(a ^ b)),
            _ => compare(Some(a.cmp(&b))),
        },
        (Literal::Int(a), Literal::Int(b)) => {
            let count = b as u32 % (8 * scalar.size());
            let (a, b) = (exact(a, scalar), exact(b, scalar));
            let value = match op {
                Add => a + b,
                Subtract => a - b,
                Multiply => a.wrapping_mul(b),
                Divide => a.checked_div(b)?,
                Remainder => a.checked_rem(b)?,
                And => a & b,
                Or => a | b,
                Xor => a ^ b,
                ShiftLeft => a << count,
                ShiftRight => a >> count,
                _ => return compare(Some(a.cmp(&b))),
            };
            Some(Literal::Int(wrap(value as i64, scalar)))
        }
        (Literal::Float(a), Literal::Float(b)) => match op {
            Add => round(a + b, scalar),
            Subtract => round(a - b, scalar),
            Multiply => round(a * b, scalar),
            Divide => round(a / b, scalar),
            Remainder => {
                let Literal::Float(quotient) = round(a / b, scalar)? else { return None };
                let whole = round(b * quotient.trunc(), scalar)?;
                binary(Subtract, left, whole, scalar)
            }
            _ => compare(a.partial_cmp(&b)),
        },
        _ => None,
    }
}

/// The functions that work component by component.
pub fn math(function: MathFunction, args: &[Literal], scalar: Scalar) -> Option<Literal> {
    use MathFunction as F;
    let float = |arg: &Literal| if let Literal::Float(value) = *arg { Some(value) } else { None };
    let int = |arg: &Literal| {
        if let Literal::Int(value) = *arg { Some(exact(value, scalar)) } else { None }
    };
    if let Some(args) = args.iter().map(int).collect::<Option<Vec<_>>>() {
        let width = i128::from(8 * scalar.size());
        let low_bits = |count: i128| (1 << count) - 1;
        // A field that goes past the end is cut short.
        let field = |offset: i128, count: i128| {
            (offset >= 0 && count >= 0)
                .then(|| (offset.min(width), count.min(width - offset.min(width))))
        };
        let value = match (function, &args[..]) {
            (F::Abs, [x]) => x.abs(),
            (F::Sign, [x]) => x.signum(),
            (F::Min, &[x, y]) => x.min(y),
            (F::Max, &[x, y]) => x.max(y),
            (F::Clamp, &[x, low, high]) => x.max(low).min(high),
            (F::CountOneBits, [x]) => (x & low_bits(width)).count_ones().into(),
            (F::CountLeadingZeros, [x]) => {
                i128::from((x & low_bits(width)).leading_zeros()) + width - 128
            }
            (F::CountTrailingZeros, [x]) => width.min(x.trailing_zeros().into()),
            (F::FirstLeadingBit, &[x]) => x.max(!x).checked_ilog2().map_or(-1, i128::from),
            (F::FirstTrailingBit, [0]) => -1,
            (F::FirstTrailingBit, &[x]) => x.trailing_zeros().into(),
            (F::ReverseBits, [x]) => x.reverse_bits() >> (128 - width),
            (F::ExtractBits, &[x, offset, count]) => match field(offset, count)? {
                (_, 0) => 0,
                (offset, count) if scalar.is_signed_integer() => {
                    x << (128 - offset - count) >> (128 - count)
                }
                (offset, count) => x >> offset & low_bits(count),
            },
            (F::InsertBits, &[x, new, offset, count]) => {
                let (offset, count) = field(offset, count)?;
                x & !(low_bits(count) << offset) | (new & low_bits(count)) << offset
            }
            _ => return None,
        };
        return Some(Literal::Int(wrap(value as i64, scalar)));
    }
    if let (F::Ldexp, &[Literal::Float(x), Literal::Int(exponent)]) = (function, args) {
        return round(libm::ldexp(x, exponent.try_into().ok()?), scalar);
    }
    let value = match (function, &args.iter().map(float).collect::<Option<Vec<_>>>()?[..]) {
        (F::Abs, [x]) => x.abs(),
        (F::Sign, &[x]) if !x.is_nan() => f64::from(i8::from(x > 0.0) - i8::from(x < 0.0)),
        (F::Min, &[x, y]) => x.min(y),
        (F::Max, &[x, y]) => x.max(y),
        (F::Clamp, &[x, low, high]) => x.max(low).min(high),
        (F::Saturate, [x]) if !x.is_nan() => x.clamp(0.0, 1.0),
        (F::Floor, [x]) => x.floor(),
        (F::Ceil, [x]) => x.ceil(),
        (F::Trunc, [x]) => x.trunc(),
        (F::Round, [x]) => x.round_ties_even(),
        (F::Fract, [x]) => x - x.floor(),
        (F::Sqrt, [x]) => x.sqrt(),
        (F::InverseSqrt, [x]) => x.sqrt().recip(),
        (F::Radians, [x]) => x.to_radians(),
        (F::Degrees, [x]) => x.to_degrees(),
        (F::Sin, &[x]) => libm::sin(x),
        (F::Cos, &[x]) => libm::cos(x),
        (F::Tan, &[x]) => libm::tan(x),
        (F::Asin, &[x]) => libm::asin(x),
        (F::Acos, &[x]) => libm::acos(x),
        (F::Atan, &[x]) => libm::atan(x),
        (F::Atan2, &[y, x]) => libm::atan2(y, x),
        (F::Sinh, &[x]) => libm::sinh(x),
        (F::Cosh, &[x]) => libm::cosh(x),
        (F::Tanh, &[x]) => libm::tanh(x),
        (F::Asinh, &[x]) => libm::asinh(x),
        (F::Acosh, &[x]) if x >= 1.0 => libm::acosh(x),
        (F::Atanh, &[x]) => libm::atanh(x),
        (F::Exp, &[x]) => libm::exp(x),
        (F::Exp2, &[x]) => libm::exp2(x),
        (F::Log, &[x]) => libm::log(x),
        (F::Log2, &[x]) => libm::log2(x),
        (F::Pow, &[x, y]) if x > 0.0 || x == 0.0 && y > 0.0 => libm::pow(x, y),
        (F::Step, [edge, x]) => f64::from(u8::from(x >= edge)),
        (F::Fma, &[x, y, z]) if scalar == Scalar::F64 => libm::fma(x, y, z),
        (F::Fma, [x, y, z]) => x * y + z,
        (F::QuantizeToF16, &[x]) => half(x)?.into(),
        (F::SmoothStep, [low, high, x]) if low != high => {
            let t = ((x - low) / (high - low)).clamp(0.0, 1.0);
            t * t * (3.0 - 2.0 * t)
        }
        (F::Mix, [x, y, t]) => x * (1.0 - t) + y * t,
        _ => return None,
    };
    round(value, scalar)
}

/// `None` past the largest half, where targets differ.
pub(crate) fn half(value: f64) -> Option<half::f16> {
    (value.abs() <= half::f16::MAX.into()).then(|| half::f16::from_f64(value))
}

/// `Modf` or `Frexp`: the fraction, and the whole part or the exponent.
pub(crate) fn split(function: MathFunction, value: Literal) -> Option<(Literal, Literal)> {
    let Literal::Float(value) = value else { return None };
    let (fraction, exponent) = libm::frexp(value);
    Some(match function {
        MathFunction::Modf => (Literal::Float(value.fract()), Literal::Float(value.trunc())),
        _ => (Literal::Float(fraction), Literal::Int(exponent.into())),
    })
}

/// The same bits as another scalar of the same size.
pub fn bitcast(value: Literal, from: Scalar, to: Scalar) -> Option<Literal> {
    let bits = match (value, from) {
        _ if from.size() != to.size() => return None,
        (Literal::Int(bits), _) => bits,
        (Literal::Float(value), _) if value.is_nan() => return None,
        (Literal::Float(value), Scalar::F16) => half::f16::from_f64(value).to_bits().into(),
        (Literal::Float(value), Scalar::F32) => (value as f32).to_bits().into(),
        (Literal::Float(value), Scalar::F64) => value.to_bits() as i64,
        _ => return None,
    };
    let value = match to {
        _ if to.is_integer() => return Some(Literal::Int(wrap(bits, to))),
        Scalar::F16 => half::f16::from_bits(bits as u16).to_f64(),
        Scalar::F32 => f32::from_bits(bits as u32).into(),
        Scalar::F64 => f64::from_bits(bits as u64),
        _ => return None,
    };
    // A literal could not keep the payload of a NaN.
    (!value.is_nan()).then_some(Literal::Float(value))
}
