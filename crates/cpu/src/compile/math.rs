//! Built-in functions that work on each component alone.

use super::arithmetic::{each, float, integer, lanes, signed, unsigned};
use super::{Builder, Num};
use crate::code::{LaneFn, Op};
use crate::{halves, quick_math};
use naga::{BinaryOperator as B, MathFunction as M, Scalar, ScalarKind, TypeInner};
use shaderlens_model::Language;
use std::rc::Rc;

impl Builder<'_> {
    /// `first` is the type of the first operand. In `f16`, a function of vectors rounds after each
    /// operation, as a GPU's does, and any other is computed in `f32` and rounded once.
    pub(super) fn math(
        &mut self,
        function: M,
        operands: &[Rc<[Num]>],
        first: &TypeInner,
    ) -> Vec<Num> {
        if let Some(result) = self.geometry(function, operands, first) {
            return result;
        }
        let halved = operands[0][0].scalar == Scalar::F16;
        let flushes = self.language() == Language::Hlsl
            && operands[0][0].scalar == Scalar::F32
            && flushes_subnormals(function);
        let operands: Vec<Rc<[Num]>> = operands
            .iter()
            .map(|operand| if flushes { self.flushed(operand) } else { widened(operand) })
            .collect();
        let result = (self.packing(function, &operands[0]))
            .or_else(|| self.split_float(function, &operands[0]))
            .unwrap_or_else(|| {
                self.zip(&operands, |builder, nums| builder.component(function, nums))
            });
        if halved { self.halved(result) } else { result }
    }

    fn flushed(&mut self, nums: &[Num]) -> Rc<[Num]> {
        let flush =
            || lanes!(|bits: u32| if bits & 0x7f80_0000 == 0 { bits & 1 << 31 } else { bits });
        nums.iter().map(|&num| self.apply(flush(), &[num])).collect()
    }

    fn halved(&mut self, nums: Vec<Num>) -> Vec<Num> {
        let halve = |num: Num| {
            if num.scalar == Scalar::F32 { self.narrow(num.as_type(Scalar::F16)) } else { num }
        };
        nums.into_iter().map(halve).collect()
    }

    /// `modf` and `frexp`, whose results are structs of two values.
    fn split_float(&mut self, function: M, value: &[Num]) -> Option<Vec<Num>> {
        let split = |&a: &Num| match function {
            M::Modf => {
                let fraction =
                    float!(a.scalar, |a| (if a.is_infinite() { 0.0 } else { a - a.trunc() })
                        .copysign(a));
                Some((self.apply(fraction, &[a]), self.component(M::Trunc, &[a])))
            }
            M::Frexp => {
                let wide = self.convert(a, Scalar::F64);
                let exponent =
                    self.compute_num(each!(|a: f64| libm::frexp(a).1), &[wide], Scalar::I32);
                Some((self.real(|a, _| libm::frexp(a).0, &[a]), exponent))
            }
            _ => None,
        };
        let (first, second): (Vec<Num>, Vec<Num>) =
            value.iter().map(split).collect::<Option<_>>()?;
        Some([first, second].concat())
    }

    fn real(&mut self, function: fn(f64, f64) -> f64, args: &[Num]) -> Num {
        self.apply(Op::Real { function, wide: args[0].is_wide(), quick: None }, args)
    }

    pub(super) fn component(&mut self, function: M, args: &[Num]) -> Num {
        if args[0].scalar.kind == ScalarKind::Float {
            self.float_component(function, args)
        } else {
            self.integer_component(function, args)
        }
    }

    fn clamp(&mut self, value: Num, low: Num, high: Num) -> Num {
        let raised = self.component(M::Max, &[value, low]);
        self.component(M::Min, &[raised, high])
    }

    fn float_component(&mut self, function: M, args: &[Num]) -> Num {
        let (a, scalar) = (args[0], args[0].scalar);
        let op = match function {
            M::Abs => float!(scalar, |a| a.abs()),
            M::Min => float!(scalar, |a, b| if b < a || a.is_nan() { b } else { a }),
            M::Max => float!(scalar, |a, b| if b > a || a.is_nan() { b } else { a }),
            M::Clamp => return self.clamp(a, args[1], args[2]),
            M::Saturate => float!(scalar, |a| if a > 1.0 {
                1.0
            } else if a > 0.0 {
                a
            } else {
                0.0
            }),
            M::Radians => float!(scalar, |a| a.to_radians()),
            M::Degrees => float!(scalar, |a| a.to_degrees()),
            M::Ceil => float!(scalar, |a| a.ceil()),
            M::Floor => float!(scalar, |a| a.floor()),
            M::Round => float!(scalar, |a| a.round_ties_even()),
            M::Trunc => float!(scalar, |a| a.trunc()),
            M::Fract => float!(scalar, |a| a - a.floor()),
            M::Sign => float!(scalar, |a| if a > 0.0 {
                1.0
            } else if a < 0.0 {
                -1.0
            } else {
                a.abs().min(0.0)
            }),
            M::Fma if a.is_wide() => each!(|a: f64, b: f64, c: f64| libm::fma(a, b, c)),
            M::Fma => lanes!(|a: f32, b: f32, c: f32| a * b + c),
            M::Mix => float!(scalar, |a, b, t| a * (1.0 - t) + b * t),
            M::Step => return self.step(a, args[1]),
            M::SmoothStep => {
                let position =
                    self.apply(float!(scalar, |low, high, x| (x - low) / (high - low)), args);
                let t = self.component(M::Saturate, &[position]);
                return self.apply(float!(scalar, |t| t * t * (3.0 - 2.0 * t)), &[t]);
            }
            M::Sqrt => float!(scalar, |a| a.sqrt()),
            M::InverseSqrt => float!(scalar, |a| 1.0 / a.sqrt()),
            M::QuantizeToF16 => lanes!(|a: f32| halves::round(a)),
            M::Ldexp => {
                let exponent = self.convert(args[1], scalar);
                return self.real(|a, exponent| libm::scalbn(a, exponent as i32), &[a, exponent]);
            }
            _ => {
                let quick = quick(function).filter(|_| !a.is_wide());
                Op::Real { function: transcendental(function), wide: a.is_wide(), quick }
            }
        };
        self.apply(op, args)
    }

    fn step(&mut self, edge: Num, value: Num) -> Num {
        let reached = self.binary(B::LessEqual, edge, value);
        self.convert(reached, value.scalar)
    }

    fn integer_component(&mut self, function: M, args: &[Num]) -> Num {
        let (a, scalar) = (args[0], args[0].scalar);
        let is_signed = scalar.kind == ScalarKind::Sint;
        // Bits are counted on the value's own bits, without those of its extension.
        let (bits, width) = (self.pack(a), self.unsigned(u32::from(scalar.width) * 8));
        let (op, args) = match function {
            M::Abs if is_signed => (signed!(scalar, |a| a.wrapping_abs()), args),
            M::Sign if is_signed => (signed!(scalar, |a| a.signum()), args),
            M::Sign => (unsigned!(scalar, |a| a.min(1)), args),
            M::Min => (integer!(scalar, |a, b| a.min(b)), args),
            M::Max => (integer!(scalar, |a, b| a.max(b)), args),
            M::Clamp => return self.clamp(a, args[1], args[2]),
            M::CountOneBits => (unsigned!(scalar, |a| a.count_ones()), &[bits][..]),
            M::CountTrailingZeros => {
                (each!(|a: u64, width: u32| a.trailing_zeros().min(width)), &[bits, width][..])
            }
            M::CountLeadingZeros => {
                (each!(|a: u64, width: u32| a.leading_zeros() + width - 64), &[bits, width][..])
            }
            M::ReverseBits => {
                (each!(|a: u64, width: u32| a.reverse_bits() >> (64 - width)), &[bits, width][..])
            }
            M::FirstTrailingBit => {
                (each!(|a: u64| if a == 0 { -1 } else { i64::from(a.trailing_zeros()) }), args)
            }
            M::FirstLeadingBit if is_signed => (
                signed!(scalar, |a| (if a < 0 { !a } else { a })
                    .checked_ilog2()
                    .map_or(-1, i64::from)),
                args,
            ),
            M::FirstLeadingBit => (each!(|a: u64| a.checked_ilog2().map_or(-1, i64::from)), args),
            M::ExtractBits => {
                let (offset, count) = self.bit_field(args[1], args[2], width);
                let op =
                    match is_signed {
                        true => each!(|a: u64, at: u32, count: u32| to_top(a, at, count) as i64
                            >> ((64 - count) % 64)),
                        false => each!(|a: u64, at: u32, count: u32| to_top(a, at, count)
                            >> ((64 - count) % 64)),
                    };
                return self.apply(op, &[bits, offset, count]);
            }
            M::InsertBits => {
                let (offset, count) = self.bit_field(args[2], args[3], width);
                let op = each!(|at: u32, count: u32| u64::MAX
                    .unbounded_shr(64 - count)
                    .unbounded_shl(at));
                let mask = self.compute_num(op, &[offset, count], scalar);
                let new = self.binary(B::ShiftLeft, args[1], offset);
                return self.apply(
                    unsigned!(scalar, |old, new, mask| old & !mask | new & mask),
                    &[a, new, mask],
                );
            }
            _ => return a,
        };
        self.apply(op, args)
    }

    /// Cuts a field down to the part that lies inside the value.
    fn bit_field(&mut self, offset: Num, count: Num, width: Num) -> (Num, Num) {
        let offset = self.component(M::Min, &[Num::new(offset.low, Scalar::U32), width]);
        let room = self.binary(B::Subtract, width, offset);
        (offset, self.component(M::Min, &[Num::new(count.low, Scalar::U32), room]))
    }
}

/// A bit field, moved to the top of the word. An empty one is zero.
fn to_top(value: u64, offset: u32, count: u32) -> u64 {
    value.unbounded_shr(offset).unbounded_shl(64 - count)
}

fn widened(nums: &[Num]) -> Rc<[Num]> {
    nums.iter()
        .map(|&num| if num.scalar == Scalar::F16 { num.as_type(Scalar::F32) } else { num })
        .collect()
}

/// Whether Direct3D takes a subnormal `f32` operand of this function for zero.
fn flushes_subnormals(function: M) -> bool {
    let scales = matches!(
        function,
        M::Sqrt | M::InverseSqrt | M::Degrees | M::Radians | M::Log | M::Log2 | M::Pow
    );
    scales || matches!(function, M::Sin | M::Sinh | M::Asin | M::Tan | M::Tanh | M::Atan | M::Atan2)
}

fn quick(function: M) -> Option<LaneFn> {
    let op = match function {
        M::Sin => lanes!(|a: f32| quick_math::sin(a)),
        M::Cos => lanes!(|a: f32| quick_math::cos(a)),
        M::Exp => lanes!(|a: f32| quick_math::exp(a)),
        M::Exp2 => lanes!(|a: f32| quick_math::exp2(a)),
        M::Log => lanes!(|a: f32| quick_math::log(a)),
        M::Log2 => lanes!(|a: f32| quick_math::log2(a)),
        M::Pow => lanes!(|a: f32, b: f32| quick_math::pow(a, b)),
        _ => return None,
    };
    if let Op::Lanes(function) = op { Some(function) } else { None }
}

/// From `libm`, so that every platform gives the same bits.
fn transcendental(function: M) -> fn(f64, f64) -> f64 {
    match function {
        M::Cos => |a, _| libm::cos(a),
        M::Cosh => |a, _| libm::cosh(a),
        M::Sin => |a, _| libm::sin(a),
        M::Sinh => |a, _| libm::sinh(a),
        M::Tan => |a, _| libm::tan(a),
        M::Tanh => |a, _| libm::tanh(a),
        M::Acos => |a, _| libm::acos(a),
        M::Asin => |a, _| libm::asin(a),
        M::Atan => |a, _| libm::atan(a),
        M::Atan2 => libm::atan2,
        M::Asinh => |a, _| libm::asinh(a),
        M::Acosh => |a, _| libm::acosh(a),
        M::Atanh => |a, _| libm::atanh(a),
        M::Exp => |a, _| libm::exp(a),
        M::Exp2 => |a, _| libm::pow(2.0, a),
        M::Log => |a, _| libm::log(a),
        M::Log2 => |a, _| libm::log2(a),
        _ => libm::pow,
    }
}
