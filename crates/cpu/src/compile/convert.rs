//! Conversions of values, and of bits.

use super::arithmetic::{each, float, lanes, unsigned};
use super::{Builder, Num};
use crate::halves;
use crate::lanes::Reg;
use naga::{MathFunction, Scalar, ScalarKind};

impl Builder<'_> {
    pub(super) fn convert(&mut self, a: Num, to: Scalar) -> Num {
        use ScalarKind::{Bool, Float, Sint};
        let from = a.scalar;
        let op = match (from.kind, to.kind) {
            _ if from == to => return a,
            (Float, Bool) => float!(from, |a| a != 0.0),
            (_, Bool) => unsigned!(from, |a| a != 0),
            (Bool, _) => {
                let one = if to.kind == Float { self.float(1.0, to) } else { self.number(1, to) };
                return self.select(a, one, Num::new(Reg::ZERO, to));
            }
            (Float, Float) => match (from.width, to.width) {
                (8, 2) => each!(|a: f64| halves::round_f64(a)),
                (8, _) => each!(|a: f64| a as f32),
                (_, 8) => each!(|a: f32| f64::from(a)),
                _ => return self.narrow(a.as_type(to)),
            },
            (Float, _) => return self.float_to_integer(a, to),
            (_, Float) => {
                // An integer that an f32 cannot hold exactly is infinite as an f16 either way.
                let op = match (from.kind == Sint, a.is_wide(), to.width == 8) {
                    (true, false, false) => lanes!(|a: i32| a as f32),
                    (false, false, false) => lanes!(|a: u32| a as f32),
                    (true, false, true) => each!(|a: i32| f64::from(a)),
                    (true, true, false) => each!(|a: i64| a as f32),
                    (false, true, false) => each!(|a: u64| a as f32),
                    (true, true, true) => each!(|a: i64| a as f64),
                    (false, _, true) => each!(|a: u64| a as f64),
                };
                let result = self.compute_num(op, &[a], to);
                return self.narrow(result);
            }
            _ if to.width < 8 => return self.narrow(Num::new(a.low, to)),
            (Sint, _) if !a.is_wide() => {
                let high = self.compute(lanes!(|a: i32| a >> 31), &[a.low]);
                return Num { low: a.low, high, scalar: to };
            }
            _ => return a.as_type(to),
        };
        self.compute_num(op, &[a], to)
    }

    /// As in WGSL, a float out of range gives the nearest integer that both types can hold.
    fn float_to_integer(&mut self, a: Num, to: Scalar) -> Num {
        let signed = to.kind == ScalarKind::Sint;
        let (precision, largest) = match a.scalar.width {
            2 => (11, 65504.0),
            4 => (24, f64::MAX),
            _ => (53, f64::MAX),
        };
        let bits = i32::from(to.width) * 8 - i32::from(signed);
        let greatest = (2f64.powi(bits) - 2f64.powi((bits - precision).max(0))).min(largest);
        let least = if signed { -2f64.powi(bits).min(largest) } else { 0.0 };
        let args = [a, self.float(least, a.scalar), self.float(greatest, a.scalar)];
        macro_rules! clamped {
            ($how:ident, $from:ty, $to:ty) => {
                $how!(|a: $from, least: $from, greatest: $from| {
                    (if a < least {
                        least
                    } else if a > greatest {
                        greatest
                    } else {
                        a
                    }) as $to
                })
            };
        }
        let op = match (a.is_wide(), to.width == 8, signed) {
            (false, false, true) => clamped!(lanes, f32, i32),
            (false, false, false) => clamped!(lanes, f32, u32),
            (false, true, true) => clamped!(each, f32, i64),
            (false, true, false) => clamped!(each, f32, u64),
            (true, _, true) => clamped!(each, f64, i64),
            (true, _, false) => clamped!(each, f64, u64),
        };
        self.compute_num(op, &args, to)
    }

    /// A scalar as memory holds it, in the low bits.
    pub(super) fn pack(&mut self, a: Num) -> Num {
        let op = match a.scalar {
            Scalar::F16 => lanes!(|a: f32| halves::to_bits(a)),
            Scalar::I16 => lanes!(|a: u32| a & 0xffff),
            Scalar::BOOL => lanes!(|a: u32| a & 1),
            _ => return a,
        };
        self.compute_num(op, &[a], a.scalar)
    }

    /// The reverse of `pack`.
    pub(super) fn unpack(&mut self, stored: Num) -> Num {
        let op = match stored.scalar {
            Scalar::F16 => lanes!(|bits: u32| halves::from_bits(bits)),
            Scalar::I16 => return self.narrow(stored),
            Scalar::BOOL => lanes!(|bits: u32| bits != 0),
            _ => return stored,
        };
        self.compute_num(op, &[stored], stored.scalar)
    }

    pub(super) fn bitcast(&mut self, value: &[Num], to: Scalar) -> Vec<Num> {
        let mut pieces: Vec<Reg> = value.iter().flat_map(|&num| self.pack(num).words()).collect();
        match (value[0].scalar.width == 2, to.width == 2) {
            (true, false) => {
                pieces = pieces.chunks(2).map(|pair| self.join_bits(pair, 16)).collect()
            }
            (false, true) => {
                pieces = pieces.iter().flat_map(|&word| self.split_bits(word, 16, false)).collect()
            }
            _ => {}
        }
        let stored = |words: &[Reg]| Num {
            low: words[0],
            high: words.get(1).copied().unwrap_or(Reg::ZERO),
            scalar: to,
        };
        pieces
            .chunks(if to.width == 8 { 2 } else { 1 })
            .map(|words| self.unpack(stored(words)))
            .collect()
    }

    /// Puts the low `bits` of each piece into one word, the first piece lowest.
    fn join_bits(&mut self, pieces: &[Reg], bits: u32) -> Reg {
        pieces.iter().rev().fold(Reg::ZERO, |word, &piece| {
            let op = match bits {
                8 => lanes!(|word: u32, piece: u32| word << 8 | piece & 0xff),
                _ => lanes!(|word: u32, piece: u32| word << 16 | piece & 0xffff),
            };
            self.compute(op, &[word, piece])
        })
    }

    pub(super) fn split_bits(&mut self, word: Reg, bits: u32, signed: bool) -> Vec<Reg> {
        let word = Num::new(word, if signed { Scalar::I32 } else { Scalar::U32 });
        let piece = |index: u32| {
            let (up, down) = (self.unsigned(32 - bits * (index + 1)), self.unsigned(32 - bits));
            let top = self.binary(naga::BinaryOperator::ShiftLeft, word, up);
            self.binary(naga::BinaryOperator::ShiftRight, top, down).low
        };
        (0..32 / bits).map(piece).collect()
    }

    /// The `pack` and `unpack` functions. `None` for any other.
    pub(super) fn packing(&mut self, function: MathFunction, value: &[Num]) -> Option<Vec<Num>> {
        use MathFunction as M;
        type Make = fn() -> crate::code::Op;
        let same: Make = || lanes!(|a: u32| a);
        let pack: Option<Make> = match function {
            M::Pack4x8snorm => {
                Some(|| lanes!(|a: f32| (0.5 + 127.0 * a.clamp(-1.0, 1.0)).floor() as i32))
            }
            M::Pack4x8unorm => Some(|| lanes!(|a: f32| (0.5 + 255.0 * a.clamp(0.0, 1.0)) as i32)),
            M::Pack2x16snorm => {
                Some(|| lanes!(|a: f32| (0.5 + 32767.0 * a.clamp(-1.0, 1.0)).floor() as i32))
            }
            M::Pack2x16unorm => {
                Some(|| lanes!(|a: f32| (0.5 + 65535.0 * a.clamp(0.0, 1.0)) as i32))
            }
            M::Pack2x16float => Some(|| lanes!(|a: f32| halves::to_bits(halves::round(a)))),
            M::Pack4xI8 | M::Pack4xU8 => Some(same),
            M::Pack4xI8Clamp => Some(|| lanes!(|a: i32| a.clamp(-128, 127))),
            M::Pack4xU8Clamp => Some(|| lanes!(|a: u32| a.min(255))),
            _ => None,
        };
        if let Some(op) = pack {
            let pieces: Vec<Reg> = value.iter().map(|num| self.compute(op(), &[num.low])).collect();
            return Some(vec![Num::new(
                self.join_bits(&pieces, 32 / value.len() as u32),
                Scalar::U32,
            )]);
        }
        let (bits, signed, scalar, op): (u32, bool, Scalar, Make) = match function {
            M::Unpack4x8snorm => {
                (8, true, Scalar::F32, || lanes!(|a: i32| a.max(-127) as f32 / 127.0))
            }
            M::Unpack4x8unorm => (8, false, Scalar::F32, || lanes!(|a: i32| a as f32 / 255.0)),
            M::Unpack2x16snorm => {
                (16, true, Scalar::F32, || lanes!(|a: i32| a.max(-32767) as f32 / 32767.0))
            }
            M::Unpack2x16unorm => (16, false, Scalar::F32, || lanes!(|a: i32| a as f32 / 65535.0)),
            M::Unpack2x16float => {
                (16, false, Scalar::F32, || lanes!(|a: u32| halves::from_bits(a)))
            }
            M::Unpack4xI8 => (8, true, Scalar::I32, same),
            M::Unpack4xU8 => (8, false, Scalar::U32, same),
            _ => return None,
        };
        let pieces = self.split_bits(value[0].low, bits, signed);
        Some(
            pieces
                .into_iter()
                .map(|piece| Num::new(self.compute(op(), &[piece]), scalar))
                .collect(),
        )
    }
}
