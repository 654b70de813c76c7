//! The functions that count and move bits: those of 32 bits from operators, and the rest from
//! those.

use crate::values::maker::{Maker, integer, unsigned};
use naga::MathFunction as M;
use shaderlens_tree::{Expr, TypeId};

pub(crate) fn is_bit_function(function: M) -> bool {
    use M::*;
    matches!(function, CountOneBits | CountLeadingZeros | CountTrailingZeros | ReverseBits)
        || matches!(function, FirstLeadingBit | FirstTrailingBit | ExtractBits | InsertBits)
}

pub(super) fn replace(
    maker: &mut Maker,
    function: M,
    name: &str,
    mut operands: Vec<Expr>,
    ty: TypeId,
) -> Expr {
    let scalar = maker.scalar(operands[0].ty);
    let (width, is_signed) = (8 * scalar.size(), scalar.is_signed_integer());
    let text = match function {
        M::ExtractBits | M::InsertBits => return field(maker, name, operands, ty),
        // The highest bit that differs from the sign.
        M::FirstLeadingBit if is_signed => {
            let text = format!("x: U(x ^ x >> {})", width - 1);
            let bits = maker.with_scalar(operands[0].ty, unsigned(scalar.size()));
            operands = vec![maker.formula("without_sign_", &text, operands, bits)];
            if width == 32 {
                "x: i32(first_leading_bit(x))".into()
            } else {
                of_other_width(function, width)
            }
        }
        _ if width == 32 => of_words(function).into(),
        _ => of_other_width(function, width),
    };
    maker.formula(name, &text, operands, ty)
}

fn of_words(function: M) -> &'static str {
    match function {
        M::CountOneBits => {
            "x: let bits = u32(x) - (u32(x) >> 1 & 0x55555555);
             bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
             (bits + (bits >> 4) & 0x0f0f0f0f) * 0x01010101 >> 24"
        }
        M::FirstLeadingBit => {
            "x: let bits = x | x >> 1; bits = bits | bits >> 2; bits = bits | bits >> 4;
             bits = bits | bits >> 8; count_one_bits(bits | bits >> 16) - 1"
        }
        M::FirstTrailingBit => "x: first_leading_bit(u32(x) & ~u32(x) + 1)",
        M::CountLeadingZeros => "x: 31 - i32(first_leading_bit(u32(x)))",
        M::CountTrailingZeros => "x: min(first_trailing_bit(u32(x)), 32)",
        _ => {
            "x: let bits = u32(x) >> 16 | u32(x) << 16;
             bits = bits >> 8 & 0x00ff00ff | (bits & 0x00ff00ff) << 8;
             bits = bits >> 4 & 0x0f0f0f0f | (bits & 0x0f0f0f0f) << 4;
             bits = bits >> 2 & 0x33333333 | (bits & 0x33333333) << 2;
             bits >> 1 & 0x55555555 | (bits & 0x55555555) << 1"
        }
    }
}

/// A position is an `int`, so that "none" is -1 in whatever type it is wanted.
fn of_other_width(function: M, width: u32) -> String {
    if width == 64 {
        let value = match function {
            M::CountOneBits => "count_one_bits(low) + count_one_bits(high)",
            M::ReverseBits => "u64(reverse_bits(low)) << 32 | u64(reverse_bits(high))",
            M::CountLeadingZeros => {
                "select(high == 0, count_leading_zeros(low) + 32, count_leading_zeros(high))"
            }
            M::CountTrailingZeros => {
                "select(low == 0, count_trailing_zeros(high) + 32, count_trailing_zeros(low))"
            }
            M::FirstLeadingBit => {
                "i32(select(high == 0, first_leading_bit(low), first_leading_bit(high) | 32))"
            }
            _ => "i32(select(low == 0, first_trailing_bit(high) | 32, first_trailing_bit(low)))",
        };
        return format!("x: let low = u32(x); let high = u32(x >> 32); {value}");
    }
    match function {
        M::CountOneBits => "x: count_one_bits(u32(U(x)))".into(),
        M::ReverseBits => format!("x: reverse_bits(u32(x)) >> {}", 32 - width),
        M::CountLeadingZeros => format!("x: count_leading_zeros(u32(U(x))) - {}", 32 - width),
        M::CountTrailingZeros => format!("x: min(count_trailing_zeros(u32(x)), {width})"),
        M::FirstLeadingBit => "x: i32(first_leading_bit(u32(x)))".into(),
        _ => "x: i32(first_trailing_bit(u32(x)))".into(),
    }
}

/// `ExtractBits` or `InsertBits`. A field that goes past the end is cut short.
fn field(maker: &mut Maker, name: &str, mut operands: Vec<Expr>, ty: TypeId) -> Expr {
    let (scalar, at) = (maker.scalar(operands[0].ty), operands.len() - 2);
    let (width, inserts) = (i64::from(8 * scalar.size()), at == 2);
    let fixed = integer(&operands[at]).zip(integer(&operands[at + 1]));
    if let Some((offset @ 0..32, count @ 1..32)) = fixed
        && offset + count <= width.min(32)
    {
        operands.truncate(at);
        let mask = (1i64 << count) - 1;
        let text = match inserts {
            true => {
                format!("x bits: x & ~T({0:#x}) | bits << {offset} & T({0:#x})", mask << offset)
            }
            _ if scalar.is_signed_integer() => {
                format!("x: x << {} >> {}", width - offset - count, width - count)
            }
            _ => format!("x: x >> {offset} & {mask:#x}"),
        };
        return maker.formula(&format!("{name}#{offset},{count}"), &text, operands, ty);
    }
    let size = format!(
        "let start = min(u32(offset), {width}); let size = min(u32(count), {width} - start);"
    );
    let text = match inserts {
        true => format!(
            "x bits offset count: {size} let mask = T(~U(0) >> {width} - size << start);
             select(size == 0, x, x & ~mask | bits << start & mask)"
        ),
        false => format!(
            "x offset count: {size}
             select(size == 0, 0, x << {width} - start - size >> {width} - size)"
        ),
    };
    maker.formula(name, &text, operands, ty)
}
