//! Formulas for `Op::Math`.

use super::bit_functions::{self, is_bit_function};
use super::through;
use crate::values::maker::{Maker, is_small_float};
use crate::values::names::math_name;
use naga::MathFunction as M;
use shaderlens_model::Scalar;
use shaderlens_tree::{Expr, ExprKind, Op};

/// Gives a function the operands and the result that naga gives it. Whether that changed a type.
pub(crate) fn fit_math(maker: &mut Maker, expr: &mut Expr) -> bool {
    let ExprKind::Op(Op::Math(function), operands) = &mut expr.kind else { return false };
    let types: Vec<_> = operands.iter().map(|it| it.ty).collect();
    // "No bit" is all ones in the result's width, which a conversion would lose.
    if operands.len() == 1 && is_bit_function(*function) && maker.scalar(types[0]).size() != 4 {
        return false;
    }
    let fitted = Expr { span: expr.span, ..maker.math(*function, std::mem::take(operands)) };
    let is_same =
        matches!(&fitted.kind, ExprKind::Op(_, new) if new.iter().map(|it| it.ty).eq(types));
    let changes = !is_same || fitted.ty != expr.ty;
    *expr = maker.to(fitted, expr.ty);
    changes
}

/// Whether there is a formula.
pub(crate) fn replace_math(maker: &mut Maker, expr: &mut Expr) -> bool {
    let ExprKind::Op(Op::Math(function), operands) = &mut expr.kind else { return false };
    let (function, ty, first) = (*function, expr.ty, operands[0].ty);
    let (scalar, mut name) = (maker.scalar(first), math_name(function).to_owned());
    if !name.contains("pack") {
        name.push('_');
    }
    let text = match scalar {
        Scalar::F64 => of_doubles(function),
        _ => None,
    };
    *expr = if is_bit_function(function) {
        bit_functions::replace(maker, function, &name, std::mem::take(operands), ty)
    } else if scalar == Scalar::Bool {
        through(maker, expr, Scalar::I32)
    } else if is_small_float(scalar) || scalar == Scalar::F64 && is_transcendental(function) {
        through(maker, expr, Scalar::F32)
    } else if let Some(text) = text {
        maker.by_components(&name, text, std::mem::take(operands), ty)
    } else if let Some(text) =
        formula(function, scalar, maker.width(first)).or_else(|| packing(function))
    {
        maker.formula(&name, text, std::mem::take(operands), ty)
    } else if scalar == Scalar::F16 {
        through(maker, expr, Scalar::F32)
    } else {
        return false;
    };
    true
}

/// No target has these for doubles.
fn is_transcendental(function: M) -> bool {
    use M::*;
    matches!(
        function,
        Sin | Cos | Tan | Asin | Acos | Atan | Atan2 | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh
    ) || matches!(function, Radians | Degrees | Exp | Exp2 | Log | Log2 | Pow | QuantizeToF16)
}

fn formula(function: M, scalar: Scalar, width: u32) -> Option<&'static str> {
    Some(match function {
        M::Floor | M::Ceil | M::Round | M::Trunc if scalar.is_integer() => "x: x",
        M::Abs if scalar.is_unsigned_integer() => "x: x",
        M::Abs => "x: select(x <= 0, 0 - x, x)",
        M::Sign if scalar.is_unsigned_integer() => "x: T(x != 0)",
        M::Sign => "x: T(x > 0) - T(x < 0)",
        // Of a number and NaN, the number.
        M::Min if scalar.is_float() => "a b: select((b < a) | (a != a), b, a)",
        M::Max if scalar.is_float() => "a b: select((b > a) | (a != a), b, a)",
        M::Min => "a b: select(b < a, b, a)",
        M::Max => "a b: select(b > a, b, a)",
        M::Clamp => "x low high: min(max(x, low), high)",
        M::Saturate => "x: clamp(x, 0, 1)",
        M::Fract => "x: x - floor(x)",
        M::Round => {
            "x: let whole = trunc(x); let rest = abs(x - whole);
             let is_odd = trunc(whole * 0.5) != whole * 0.5;
             select((rest > 0.5) | (rest == 0.5) & is_odd, whole + sign(x), whole)"
        }
        M::Fma => "a b c: a * b + c",
        M::Mix => "a b t: a * (1 - t) + b * t",
        M::Step => "edge x: T(edge <= x)",
        M::SmoothStep => {
            "low high x: let t = saturate((x - low) / (high - low)); t * t * (3 - 2 * t)"
        }
        M::InverseSqrt => "x: 1 / sqrt(x)",
        M::Radians => "x: x * 0.017453292519943295",
        M::Degrees => "x: x * 57.29577951308232",
        M::Sinh => "x: (exp(x) - exp(-x)) / 2",
        M::Cosh => "x: (exp(x) + exp(-x)) / 2",
        M::Tanh => "x: let t = exp(-2 * abs(x)); sign(x) * (1 - t) / (1 + t)",
        M::Asinh => "x: sign(x) * log(abs(x) + sqrt(x * x + 1))",
        M::Acosh => "x: log(x + sqrt(x * x - 1))",
        M::Atanh => "x: 0.5 * log((1 + x) / (1 - x))",
        M::QuantizeToF16 => "x: half_value(half_bits(x))",
        // In three steps, since one power of two may not be a number although the product is.
        M::Ldexp => {
            "x exponent: let total = clamp(exponent, -375, 375);
             let step = as_f32(total / 3 + 127 << 23);
             f32(x) * step * step * as_f32(total - total / 3 * 2 + 127 << 23)"
        }
        M::Dot => match width {
            1 => "a b: a.x * b.x",
            2 => "a b: a.x * b.x + a.y * b.y",
            3 => "a b: a.x * b.x + a.y * b.y + a.z * b.z",
            _ => "a b: a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w",
        },
        M::Cross => "a b: a.yzx * b.zxy - a.zxy * b.yzx",
        M::Length if width == 1 => "x: abs(x.x)",
        M::Length => "v: sqrt(dot(v, v))",
        M::Distance => "a b: length(a - b)",
        M::Normalize => "v: v / length(v)",
        M::Reflect => "incident normal: incident - 2 * dot(normal, incident) * normal",
        M::FaceForward => {
            "normal incident reference: select(dot(reference, incident) < 0, normal, -normal)"
        }
        M::Refract => {
            "incident normal ratio: let cosine = dot(normal, incident);
             let k = 1 - ratio * ratio * (1 - cosine * cosine);
             select(k < 0, 0, ratio * incident - (ratio * cosine + sqrt(k)) * normal)"
        }
        _ => return None,
    })
}

/// For one `double`, with nothing but arithmetic and its two words.
fn of_doubles(function: M) -> Option<&'static str> {
    Some(match function {
        M::Trunc => {
            "x: let words = as_u32(x); let dropped = 1075 - min(words.y >> 20 & 0x7ff, 1075);
             if dropped > 52 { return as_f64(vec(0, words.y & 0x80000000)); }
             if dropped >= 32 { return as_f64(vec(0, words.y >> dropped - 32 << dropped - 32)); }
             as_f64(vec(words.x >> dropped << dropped, words.y))"
        }
        M::Floor => "x: let whole = trunc(x); select(whole > x, whole - 1, whole)",
        M::Ceil => "x: let whole = trunc(x); select(whole < x, whole + 1, whole)",
        // Halving the exponent is right to four bits, and each of Newton's steps doubles that.
        M::Sqrt => {
            "x: if x < 0 { return as_f64(vec(0, 0x7ff80000)); }
             if (x == 0) | (as_u32(x).y >= 0x7ff00000) { return x; }
             let scale = select(as_u32(x).y < 0x200000, f64(134217728), 1);
             let square = x * scale * scale;
             let root = as_f64(vec(0, (as_u32(square).y >> 1) + 0x1ff80000));
             for i < 5 { root = root + (square / root - root) * 0.5; }
             root / scale"
        }
        M::Ldexp => {
            "x exponent: let total = clamp(exponent, -3060, 3060);
             let step = as_f64(vec(0, u32(total / 3 + 1023) << 20));
             x * step * step * as_f64(vec(0, u32(total - total / 3 * 2 + 1023) << 20))"
        }
        _ => return None,
    })
}

fn packing(function: M) -> Option<&'static str> {
    Some(match function {
        M::Pack4xU8 => "v: v.x & 0xff | (v.y & 0xff) << 8 | (v.z & 0xff) << 16 | v.w << 24",
        M::Pack4xI8 => "v: pack4xu8(u32(v))",
        M::Pack4xU8Clamp => "v: pack4xu8(min(v, 255))",
        M::Pack4xI8Clamp => "v: pack4xi8(clamp(v, -128, 127))",
        M::Pack4x8unorm => "v: pack4xu8(u32(0.5 + 255 * saturate(v)))",
        M::Pack4x8snorm => "v: pack4xi8(i32(floor(0.5 + 127 * clamp(v, -1, 1))))",
        M::Pack2x16unorm => "v: let bits = u32(0.5 + 65535 * saturate(v)); bits.x | bits.y << 16",
        M::Pack2x16snorm => {
            "v: let bits = u32(i32(floor(0.5 + 32767 * clamp(v, -1, 1))));
             bits.x & 0xffff | bits.y << 16"
        }
        M::Pack2x16float => "v: half_bits(v.x) | half_bits(v.y) << 16",
        M::Unpack4xU8 => "bits: vec(bits, bits >> 8, bits >> 16, bits >> 24) & 0xff",
        M::Unpack4xI8 => "bits: i32(vec(bits << 24, bits << 16, bits << 8, bits)) >> 24",
        M::Unpack4x8unorm => "bits: f32(unpack4xu8(bits)) / 255",
        M::Unpack4x8snorm => "bits: max(f32(unpack4xi8(bits)) / 127, -1)",
        M::Unpack2x16unorm => "bits: f32(vec(bits & 0xffff, bits >> 16)) / 65535",
        M::Unpack2x16snorm => "bits: max(f32(i32(vec(bits << 16, bits)) >> 16) / 32767, -1)",
        M::Unpack2x16float => "bits: half_value(vec(bits, bits >> 16))",
        M::Dot4U8Packed => "a b: dot(unpack4xu8(a), unpack4xu8(b))",
        M::Dot4I8Packed => "a b: dot(unpack4xi8(a), unpack4xi8(b))",
        _ => return None,
    })
}
