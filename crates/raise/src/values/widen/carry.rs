//! Rewrites each operation while types still tell which values are narrow. A replacement is built
//! in wide types and then labelled with the narrow one, which becomes true when the types change.

use super::ranges::{clamp, unwrapped, wrap};
use crate::values::bits::{Halves, from_words, low_bits, words_of};
use crate::values::helpers::returning;
use crate::values::maker::{Maker, is_small_float, unsigned};
use crate::values::parts::is_gather;
use crate::values::retype::holds;
use crate::values::small_floats::FloatFormat;
use crate::values::walk::{Role, touches};
use naga::{CollectiveOperation, MathFunction as M, SubgroupOperation};
use shaderlens_model::Scalar;
use shaderlens_model::values::Value;
use shaderlens_tree::{
    BinaryOp, Expr, ExprKind, Literal, Op, Storage, Type, TypeId, UnaryOp, fold,
};

pub(super) struct Widen<'a> {
    pub lacked: &'a [Scalar],
}

impl Widen<'_> {
    pub fn carrier(&self, scalar: Scalar) -> Scalar {
        match scalar {
            _ if !self.lacked.contains(&scalar) => scalar,
            Scalar::I8 | Scalar::I16 => Scalar::I32,
            Scalar::F16 => Scalar::F32,
            _ => Scalar::U32,
        }
    }

    fn narrow_scalar(&self, maker: &Maker, ty: TypeId) -> Option<Scalar> {
        maker.program.types.scalar_of(ty).filter(|it| self.lacked.contains(it))
    }

    /// As what carries it.
    fn lift(&self, maker: &mut Maker, value: Expr) -> Expr {
        let Some(scalar) = self.narrow_scalar(maker, value.ty) else { return value };
        let ty = maker.with_scalar(value.ty, self.carrier(scalar));
        if let Type::Enum(id, _) = maker.kind(value.ty) {
            let carried = maker.program.types.intern(Type::Enum(id, self.carrier(scalar)));
            return Expr { ty: carried, ..value }.convert(ty);
        }
        Expr { ty, ..value }
    }

    /// As a wide number of the same value.
    fn number(&self, maker: &mut Maker, value: Expr) -> Expr {
        let (scalar, lifted) = (self.narrow_scalar(maker, value.ty), self.lift(maker, value));
        match scalar.filter(|&it| is_small_float(it)) {
            Some(scalar) => maker.decode(FloatFormat::of(scalar), lifted),
            None => lifted,
        }
    }

    /// What carries the `to` that a wide number converts to.
    fn narrow(&self, maker: &mut Maker, value: Expr, to: Scalar) -> Expr {
        let (from, carrier) = (maker.scalar(value.ty), self.carrier(to));
        let ty = maker.with_scalar(value.ty, carrier);
        if let ExprKind::Literal(literal) = value.kind {
            return Expr {
                written: value.written,
                ..Expr::literal(carried(literal, from, to), ty, value.span)
            };
        }
        match to {
            _ if is_small_float(to) => maker.encode(FloatFormat::of(to), value, false),
            _ if from == Scalar::Bool => maker.cast(value, carrier),
            Scalar::F16 if maker.is_matrix(ty) => {
                maker.each_part("round_to_half_", vec![value], ty, &|maker, mut vector, _| {
                    self.narrow(maker, vector.remove(0), to)
                })
            }
            Scalar::F16 => {
                // An integer that a `float` would round is infinite as a half.
                let value = if from == Scalar::F64 { value } else { maker.cast(value, carrier) };
                if maker.in_override {
                    let value = maker.cast(value, carrier);
                    return maker.math(M::QuantizeToF16, vec![value]);
                }
                maker.call("round_to_half_", "value", vec![value], ty, &|maker, value| {
                    let bits = maker.encode(FloatFormat::of(to), value[0].clone(), false);
                    vec![returning(maker.decode(FloatFormat::of(to), bits))]
                })
            }
            _ if from.is_float() && to.size() == 2 => {
                let whole = maker.cast(value, Scalar::I32);
                let clamped = clamp(maker, whole, to);
                maker.cast(clamped, carrier)
            }
            _ => {
                let value = maker.cast(unwrapped(value, to), carrier);
                wrap(maker, value, to)
            }
        }
    }

    /// Of a value from outside the shader, of any type.
    fn bring_into_range(&self, maker: &mut Maker, value: Expr) -> Expr {
        let ty = value.ty;
        match self.narrow_scalar(maker, ty) {
            Some(scalar) if !is_small_float(scalar) => {
                let lifted = self.lift(maker, value);
                Expr { ty, ..self.narrow(maker, lifted, scalar) }
            }
            _ if maker.is_aggregate(ty) && holds(maker.program, ty, self.lacked) => maker
                .each_part("narrow_", vec![value], ty, &|maker, mut part, _| {
                    self.bring_into_range(maker, part.remove(0))
                }),
            _ => value,
        }
    }

    /// `None` where only the types need to change.
    pub fn carry(&self, maker: &mut Maker, expr: &mut Expr, role: Role) -> Option<Expr> {
        let (ty, scalar) = (expr.ty, self.narrow_scalar(maker, expr.ty));
        let is_narrow = touches(expr, &|ty| self.narrow_scalar(maker, ty).is_some());
        Some(match &mut expr.kind {
            _ if role == Role::Place => return None,
            ExprKind::Global(id) => match maker.program[*id].storage {
                Storage::Input | Storage::Override { derived: false, .. } => {
                    self.bring_into_range(maker, expr.take())
                }
                _ => return None,
            },
            ExprKind::Convert(value) if value.ty == ty => {
                self.bring_into_range(maker, value.take())
            }
            _ if !is_narrow => return None,
            ExprKind::Texel { .. } => self.bring_into_range(maker, expr.take()),
            ExprKind::Literal(literal) => {
                *literal = carried(*literal, Scalar::I64, scalar?);
                return None;
            }
            ExprKind::Convert(value) if ty != TypeId::VOID => self.convert(maker, value.take(), ty),
            ExprKind::Op(Op::Bitcast, value) => self.bitcast(maker, value[0].take(), ty),
            ExprKind::Op(Op::SaturatingConvert, value) if scalar.is_some() => {
                let value = self.number(maker, value[0].take());
                maker.encode(FloatFormat::of(scalar?), value, true)
            }
            ExprKind::Unary(_, value) if scalar.is_some_and(is_small_float) => {
                let bits = self.lift(maker, value.take());
                maker.evaluate(&format!("x: x ^ {:#x}", low_bits(scalar?) / 2 + 1), &[bits])
            }
            ExprKind::Op(op, _) if is_gather(op) => return None,
            ExprKind::Op(
                Op::Select | Op::SelectReversed | Op::NonUniform | Op::UniformLoad | Op::Atomic(_),
                _,
            ) => {
                return None;
            }
            ExprKind::Unary(..) | ExprKind::Binary(..) | ExprKind::Op(..) => {
                self.compute(maker, expr.take())
            }
            _ => return None,
        })
    }

    fn convert(&self, maker: &mut Maker, mut value: Expr, ty: TypeId) -> Expr {
        let (from, to) = (maker.scalar(value.ty), maker.scalar(ty));
        let shape = maker.with_scalar(ty, from);
        if !maker.is_scalar(value.ty) && value.ty != shape {
            let (lifted, shape) =
                (self.lift(maker, value), maker.with_scalar(ty, self.carrier(from)));
            value = Expr { ty: maker.with_scalar(ty, from), ..lifted.convert(shape) };
        }
        let fits = from.is_integer()
            && from.size() < to.size()
            && (to == Scalar::F16
                || to.is_signed_integer()
                || to.is_integer() && from.is_unsigned_integer());
        let value = if from == to { self.lift(maker, value) } else { self.number(maker, value) };
        let value = match self.lacked.contains(&to) && from != to && !fits {
            true => self.narrow(maker, value, to),
            false => maker.cast(value, self.carrier(to)),
        };
        let wide = match maker.kind(ty) {
            Type::Enum(id, _) => maker.program.types.intern(Type::Enum(id, self.carrier(to))),
            _ => maker.with_scalar(ty, self.carrier(to)),
        };
        value.convert(wide)
    }

    /// Between scalars of one size, in one shape.
    fn bitcast(&self, maker: &mut Maker, value: Expr, ty: TypeId) -> Expr {
        let (from, to) = (maker.scalar(value.ty), maker.scalar(ty));
        let (value, words) = (self.lift(maker, value), maker.with_scalar(ty, Scalar::U32));
        let bits = match from {
            Scalar::F16 if self.lacked.contains(&from) => {
                maker.encode(FloatFormat::of(from), value, false)
            }
            Scalar::F16 => self.each_scalar(maker, "half_bits_", value, words, &|maker, half| {
                words_of(maker, &half, Halves::InPairs).remove(0)
            }),
            _ if !self.lacked.contains(&from) => maker.evaluate("x: u32(as_U(x))", &[value]),
            _ if from.is_signed_integer() => self.narrow(maker, value, unsigned(from.size())),
            _ => value,
        };
        match to {
            Scalar::F16 if self.lacked.contains(&to) => maker.decode(FloatFormat::of(to), bits),
            Scalar::F16 => self.each_scalar(maker, "half_value_", bits, ty, &|maker, word| {
                let half = maker.flat(to, 1);
                from_words(maker, &[unwrapped(word, Scalar::U16)], half, Halves::InPairs)
            }),
            _ if !self.lacked.contains(&to) => {
                let bits = maker.cast(bits, unsigned(to.size()));
                maker.bitcast(bits, to)
            }
            _ if to.is_signed_integer() => self.narrow(maker, bits, to),
            _ => bits,
        }
    }

    fn each_scalar(
        &self,
        maker: &mut Maker,
        name: &str,
        value: Expr,
        ty: TypeId,
        change: &dyn Fn(&mut Maker, Expr) -> Expr,
    ) -> Expr {
        if maker.is_scalar(ty) {
            return change(maker, value);
        }
        maker.each_part(name, vec![value], ty, &|maker, mut part, ty| {
            self.each_scalar(maker, name, part.remove(0), ty, change)
        })
    }

    /// The same operation on wide numbers, and then back into range.
    fn compute(&self, maker: &mut Maker, mut expr: Expr) -> Expr {
        use BinaryOp::*;
        let scalar = self.narrow_scalar(maker, expr.ty);
        expr.for_each_operand_mut(&mut |operand| *operand = self.number(maker, operand.take()));
        let Some(scalar) = scalar else { return expr };
        let wide = if scalar.is_float() { Scalar::F32 } else { self.carrier(scalar) };
        expr.ty = maker.with_scalar(expr.ty, wide);
        let is_exact = match &mut expr.kind {
            ExprKind::Unary(op, _) => {
                scalar.is_float() || *op == UnaryOp::BitNot && scalar.is_signed_integer()
            }
            ExprKind::Binary(..) if scalar.is_float() => false,
            ExprKind::Binary(op, left, right) => {
                if matches!(op, ShiftLeft | ShiftRight) {
                    **right = maker.binary_with(And, right.take(), 8 * scalar.size() - 1);
                }
                let wraps = matches!(op, Add | Subtract | Multiply | ShiftLeft);
                if wraps {
                    **left = unwrapped(left.take(), scalar);
                }
                if wraps && *op != ShiftLeft {
                    **right = unwrapped(right.take(), scalar);
                }
                !wraps && (*op != Divide || scalar.is_unsigned_integer())
            }
            ExprKind::Op(Op::Math(function), _) => {
                use M::*;
                matches!(function, Min | Max | Clamp | Saturate | Sign | Step | Transpose)
                    || matches!(function, Floor | Ceil | Round | Trunc)
                    || *function == Abs && !scalar.is_signed_integer()
            }
            // The first lane of a scan gets the wide type's least or largest value.
            ExprKind::Op(
                Op::Subgroup(SubgroupOperation::Min | SubgroupOperation::Max, scan),
                _,
            ) => {
                if *scan == CollectiveOperation::ExclusiveScan && scalar.is_integer() {
                    return clamp(maker, expr, scalar);
                }
                true
            }
            _ => false,
        };
        if is_exact && !is_small_float(scalar) { expr } else { self.narrow(maker, expr, scalar) }
    }
}

/// The literal that carries a `to`.
fn carried(literal: Literal, from: Scalar, to: Scalar) -> Literal {
    match fold::convert(literal, from, Scalar::F64) {
        Some(Literal::Float(number)) if is_small_float(to) => {
            Literal::Int(Value::from_f64(to, number).bits as i64)
        }
        _ => fold::convert(literal, from, to).unwrap_or(literal),
    }
}
