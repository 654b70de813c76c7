//! `RelaxedPrecision`, for `mediump`, `lowp` and the minimum-precision types.

use super::Emitter;
use crate::grammar::word;
use crate::module::Id;
use naga::MathFunction as M;
use shaderlens_model::{Language, Scalar};
use shaderlens_tree::{Expr, ExprKind, Op, Precision, Qualifiers, Type, TypeId};

fn is_reduced(qualifiers: Qualifiers) -> bool {
    matches!(qualifiers.precision, Some(Precision::Low | Precision::Medium))
}

impl Emitter<'_> {
    /// Decorates what is declared with these qualifiers.
    pub(super) fn relax(&mut self, target: &[u32], ty: TypeId, qualifiers: Qualifiers) {
        if is_reduced(qualifiers) && self.has_precision(self.innermost(ty).0) {
            self.decorate(target, &[word!(DECORATION, RelaxedPrecision)]);
        }
    }

    fn has_precision(&self, ty: TypeId) -> bool {
        matches!(self.types.scalar_of(ty), Some(Scalar::F32 | Scalar::I32 | Scalar::U32))
            || matches!(self.types[ty], Type::Texture(_))
    }

    /// In GLSL an operation has the highest precision of its operands, and literals have none. HLSL's
    /// casts from `min16float` to `float` leave no trace, so its operations keep their full precision.
    pub(super) fn settle_precision(
        &mut self,
        expr: &Expr,
        value: Id,
        first_new: Id,
        siblings: Option<bool>,
    ) {
        if !self.is_from(Language::Glsl) {
            return;
        }
        let is_reduced = match &expr.kind {
            _ if !self.has_precision(expr.ty) => None,
            ExprKind::Literal(_) | ExprKind::Zero => None,
            ExprKind::Unary(..) | ExprKind::Binary(..) | ExprKind::Op(Op::Multiply, _) => {
                self.precision
            }
            ExprKind::Construct(_) | ExprKind::Convert(_) => self.precision,
            // The functions of bits, exponents and packing have precisions of their own.
            ExprKind::Op(Op::Math(function), _)
                if (*function as u32) < M::QuantizeToF16 as u32
                    && !matches!(
                        function,
                        M::Frexp | M::Ldexp | M::Dot4I8Packed | M::Dot4U8Packed
                    ) =>
            {
                self.precision
            }
            ExprKind::Op(Op::Sample(_), arguments) => Some(self.is_declared_reduced(&arguments[0])),
            _ => Some(self.is_declared_reduced(expr)),
        };
        let is_computed = value >= first_new && self.module.globals.get(value).is_none();
        if is_reduced == Some(true) && is_computed && self.frame.last_relaxed != value {
            self.frame.last_relaxed = value;
            self.decorate(&[value], &[word!(DECORATION, RelaxedPrecision)]);
        }
        self.precision = siblings.into_iter().chain(is_reduced).min();
    }

    fn is_declared_reduced(&self, expr: &Expr) -> bool {
        is_reduced(match &expr.kind {
            ExprKind::Local(local) => match self.frame.source {
                Some(function) => self.program[function][*local].qualifiers,
                None => return false,
            },
            ExprKind::Global(global) => self.program[*global].qualifiers,
            ExprKind::Call(function, _) => self.program[*function].result_qualifiers,
            ExprKind::Member(base, index) => {
                self.types.members(base.ty)[*index as usize].qualifiers
            }
            _ => return expr.base().is_some_and(|base| self.is_declared_reduced(base)),
        })
    }
}
