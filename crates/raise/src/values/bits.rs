//! Values as 32-bit words: each scalar aligned to its size, and the first in the lowest bits.

use super::maker::{Maker, is_small_float, uint, unsigned, zero};
use shaderlens_model::Scalar;
use shaderlens_tree::{BinaryOp, Expr, TypeId};

/// How a `half` gets to and from its bits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Halves {
    /// A `half2` is cast to a `uint`.
    InPairs,
    /// A `half` is cast to a `uint16_t`.
    Singly,
}

/// Copies `value` for each scalar. Padding is zero.
pub(crate) fn words_of(maker: &mut Maker, value: &Expr, halves: Halves) -> Vec<Expr> {
    let (mut words, mut end) = (Vec::<Expr>::new(), 0u32);
    let mut scalars = maker.scalars(value).into_iter().peekable();
    while let Some(value) = scalars.next() {
        let scalar = maker.scalar(value.ty);
        let at = end.next_multiple_of(scalar.size());
        end = at + scalar.size();
        words.resize(at.div_ceil(4) as usize, uint(0));
        let bits = match scalar {
            Scalar::F64 => {
                let pair = maker.bitcast(value, Scalar::U32);
                words.extend(maker.parts(&pair));
                continue;
            }
            Scalar::I64 | Scalar::U64 => {
                let texts = ["x: u32(x)", "x: u32(x >> 32)"];
                words.extend(texts.map(|text| maker.evaluate(text, std::slice::from_ref(&value))));
                continue;
            }
            Scalar::F16 if halves == Halves::InPairs => {
                let next = scalars.next_if(|next| at % 4 == 0 && next.ty == value.ty);
                end += if next.is_some() { 2 } else { 0 };
                let next = next.unwrap_or_else(|| maker.builder().number(0, value.ty));
                maker.evaluate("a b: as_u32(vec(a, b))", &[value, next])
            }
            Scalar::Bool => maker.cast(value, Scalar::U32),
            _ if scalar.size() == 4 => maker.bitcast(value, Scalar::U32),
            // Once it is widened, a value that was never set may have higher bits too.
            _ => {
                let bits = if scalar.is_float() { "as_U(x)" } else { "x" };
                maker.evaluate(&format!("x: u32({bits}) & {:#x}", low_bits(scalar)), &[value])
            }
        };
        let bits = maker.binary_with(BinaryOp::ShiftLeft, bits, at % 4 * 8);
        let low = words.pop_if(|_| at % 4 != 0).unwrap_or_else(|| uint(0));
        words.push(maker.binary(BinaryOp::Or, low, bits));
    }
    words
}

/// Copies a word for each scalar in it.
pub(crate) fn from_words(maker: &mut Maker, words: &[Expr], ty: TypeId, halves: Halves) -> Expr {
    let mut end = 0u32;
    maker.fill(ty, &mut |maker, ty| {
        let (scalar, width) = (maker.scalar(ty), maker.width(ty));
        let (size, start) = (scalar.size(), end.next_multiple_of(scalar.size()));
        end = start + size * width;
        let word =
            |at: u32| words.get(at as usize / 4).cloned().unwrap_or_else(|| zero(TypeId::U32));
        let in_pairs = scalar == Scalar::F16 && halves == Halves::InPairs;
        let parts = (start..end).step_by(size as usize).map(|at| match scalar {
            Scalar::F64 => {
                maker.evaluate("low high: as_f64(vec(low, high))", &[word(at), word(at + 4)])
            }
            Scalar::I64 | Scalar::U64 => {
                maker.evaluate("low high: u64(low) | u64(high) << 32", &[word(at), word(at + 4)])
            }
            _ if in_pairs => {
                let pair = maker.bitcast(word(at), scalar);
                maker.part(pair, at % 4 / 2)
            }
            _ => maker.binary_with(BinaryOp::ShiftRight, word(at), at % 4 * 8),
        });
        let parts = parts.collect();
        let mut bits = maker.vector(parts);
        if is_small_float(scalar) || scalar == Scalar::F16 && !in_pairs {
            bits = maker.cast(bits, unsigned(size));
        }
        if scalar.is_float() {
            bits = maker.bitcast(bits, scalar);
        }
        maker.to(bits, ty)
    })
}

/// The same bits as another type, by operators and the bit casts that every target has.
pub(crate) fn split_cast(maker: &mut Maker, value: Expr, ty: TypeId, halves: Halves) -> Expr {
    if value.ty == ty {
        return value;
    }
    let name = format!("as_{}", maker.type_name(ty));
    maker.apply(&name, "value", vec![value], ty, &|maker, value| {
        let words = words_of(maker, &value[0], halves);
        from_words(maker, &words, ty, halves)
    })
}

/// A word with as many ones as a narrow scalar has bits.
pub(crate) fn low_bits(scalar: Scalar) -> u32 {
    u32::MAX >> (32 - 8 * scalar.size())
}
