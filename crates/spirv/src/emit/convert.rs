//! Conversions between scalars and vectors.

use super::{Emitter, Number, Shape};
use crate::grammar::Op;
use shaderlens_model::Scalar;
use shaderlens_tree::{BinaryOp, fold};

/// bfloat16 and the 8-bit floats, which SPIR-V converts and moves but does not compute with.
pub(super) fn is_small_float(scalar: Scalar) -> bool {
    matches!(scalar, Scalar::BF16 | Scalar::E4M3 | Scalar::E5M2)
}

fn unsigned(scalar: Scalar) -> Scalar {
    [Scalar::U8, Scalar::U16, Scalar::U32, Scalar::U64][scalar.size().ilog2() as usize]
}

impl Emitter<'_> {
    /// Changes the scalar, and spreads one component or cuts a vector down.
    pub(super) fn fit(&mut self, value: Number, shape: Shape) -> Number {
        let kept = self.swizzle(value, &[0, 1, 2, 3][..value.count.min(shape.count).into()]);
        let kept = self.cast(kept, shape.scalar);
        self.splat(kept, shape.count)
    }

    pub(super) fn cast(&mut self, value: Number, to: Scalar) -> Number {
        let (from, shape) = (value.scalar, value.shape().of(to));
        if from == to {
            return value;
        }
        if let Some(numbers) = self.known_numbers(value) {
            let folded = numbers.into_iter().map(|number| fold::convert(number, from, to));
            if let Some(folded) = folded.collect::<Option<Vec<_>>>() {
                return self.spell(&folded, to);
            }
        }
        let op = match (from, to) {
            _ if is_small_float(from) && to != Scalar::F32 => {
                let wide = self.cast(value, Scalar::F32);
                return self.cast(wide, to);
            }
            (Scalar::F16, Scalar::BF16) => {
                let wide = self.cast(value, Scalar::F32);
                return self.cast(wide, to);
            }
            (Scalar::Bool, _) => {
                let (one, zero) = (self.whole(1, shape), self.whole(0, shape));
                return self.select(value, one, zero);
            }
            (_, Scalar::Bool) => {
                let zero = self.whole(0, value.shape());
                return self.binary(BinaryOp::NotEqual, value, zero);
            }
            _ if from.is_float() && to.is_float() => Op::FConvert,
            _ if from.is_float() && to.is_signed_integer() => Op::ConvertFToS,
            _ if from.is_float() => Op::ConvertFToU,
            _ if to.is_float() && from.is_signed_integer() => Op::ConvertSToF,
            _ if to.is_float() => Op::ConvertUToF,
            _ => return self.resize(value, to),
        };
        self.compute(op, shape, &[value.id])
    }

    /// Between integers. A value is extended by its own sign.
    fn resize(&mut self, value: Number, to: Scalar) -> Number {
        let (from, shape) = (value.scalar, value.shape().of(to));
        if from.size() == to.size() {
            return self.bitcast(value, shape);
        }
        let is_signed = if to.size() < from.size() { to } else { from }.is_signed_integer();
        if is_signed {
            return self.compute(Op::SConvert, shape, &[value.id]);
        }
        // Before 1.4, a formula cannot extend with zeros.
        if self.frame.is_constant && !self.has_version(4) {
            let extended = self.compute(Op::SConvert, shape, &[value.id]);
            let mask = self.whole(fold::wrap(-1, from), shape);
            return self.binary(BinaryOp::And, extended, mask);
        }
        let resized = self.compute(Op::UConvert, shape.of(unsigned(to)), &[value.id]);
        self.bitcast(resized, shape)
    }

    /// To a shape of the same total size.
    pub(super) fn bitcast(&mut self, mut value: Number, shape: Shape) -> Number {
        if value.scalar == Scalar::Bool {
            value = self.cast(value, Scalar::U32);
        }
        if shape.scalar == Scalar::Bool {
            let words = self.bitcast(value, shape.of(Scalar::U32));
            return self.cast(words, Scalar::Bool);
        }
        if value.shape() == shape {
            return value;
        }
        // A formula has no bit cast, but its sum may be of either sign.
        if self.frame.is_constant {
            let zero = self.whole(0, shape);
            return self.compute(Op::IAdd, shape, &[value.id, zero.id]);
        }
        self.compute(Op::Bitcast, shape, &[value.id])
    }
}
