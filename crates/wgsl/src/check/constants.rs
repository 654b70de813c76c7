//! Values that are known while checking. The tree's evaluator works them out.

use super::names::Declared;
use super::{Checker, Operand, Phase};
use crate::syntax::ast::{Keyword, Variable};
use crate::types::{Kind, Ty};
use shaderlens_model::{Diagnostic, Scalar, Span};
use shaderlens_tree::{Constant, Expr, ExprKind, Literal, Written, fold};
use std::rc::Rc;

impl<'a> Checker<'_, 'a> {
    pub(super) fn constant_declaration(&mut self, variable: &Variable<'a>) -> Declared {
        let (_, value) = self.type_and_value(variable);
        match value.filter(|it| self.is_known_by(Phase::Const, it, variable)) {
            Some(value) => Declared::Value(self.named(variable.name, value), Some(Keyword::Const)),
            None => Declared::Error,
        }
    }

    /// An operation on scalars, vectors and matrices that can be done while checking.
    pub(super) fn compute(
        &mut self,
        ty: Ty,
        operands: Vec<Operand>,
        span: Span,
        build: &dyn Fn(Vec<Expr>) -> ExprKind,
    ) -> Operand {
        if operands.iter().any(Operand::is_error) {
            return Operand::error(span);
        }
        let phase = operands.iter().map(|operand| operand.phase).max().unwrap_or(Phase::Const);
        let (tree, mut value) = (self.types[ty].tree, None);
        if operands.iter().all(|operand| operand.value.is_some()) {
            let literals = operands.iter().map(|operand| self.spell_value(operand)).collect();
            let expr = Expr::new(build(literals), tree, span);
            value = match self.evaluate(&expr, &operands, ty) {
                Ok(value) => Some(value),
                Err(fault) => {
                    self.refuse(phase, &fault, span);
                    self.is_skipped.then_some(Constant::Zero)
                }
            };
            if phase == Phase::Const {
                let Some(value) = value else { return Operand::error(span) };
                let mut result = Operand::constant(ty, value, span);
                let is_bare = |it: &Operand| it.name.is_none() && it.expr.written.is_some();
                if operands.iter().all(is_bare)
                    && matches!(expr.kind, ExprKind::Unary(..) | ExprKind::Binary(..))
                {
                    result.expr = result.expr.written_as(Written::Folded(expr));
                    return result;
                }
                return self.made_by(result, expr.kind, operands);
            }
        }
        let parts = operands.into_iter().map(|operand| self.spell_for(phase, operand)).collect();
        Operand { phase, value, ..Operand::runtime(ty, Expr::new(build(parts), tree, span)) }
    }

    /// Reports a fault in values that are known by this phase.
    pub(super) fn refuse(&mut self, phase: Phase, fault: &str, span: Span) {
        match phase {
            _ if self.is_skipped => {}
            Phase::Const => self.error(fault, span),
            // Whoever makes the pipeline may give other values.
            _ => {
                let message = format!("with the overrides at their defaults, {fault}");
                self.report.add(Diagnostic::warning(message, span));
            }
        }
    }

    /// The components of a scalar, vector or matrix whose value is known.
    pub(super) fn numbers(&self, operand: &Operand) -> Option<Rc<[Literal]>> {
        let described = &self.types[operand.ty];
        match (operand.value.as_ref()?, described.kind) {
            (Constant::Numbers(numbers), _) => Some(numbers.clone()),
            (Constant::Zero, Kind::Scalar(of) | Kind::Vector(of, _) | Kind::Matrix(of, ..)) => {
                let zero = fold::convert(Literal::Int(0), Scalar::I32, of.scalar())?;
                Some(vec![zero; described.holds.scalars as usize].into())
            }
            _ => None,
        }
    }

    pub(super) fn integers(&self, operand: &Operand) -> Option<Vec<i128>> {
        let scalar = self.types[operand.ty].element?.scalar();
        let exact = |number: &Literal| match *number {
            Literal::Int(bits) => Some(fold::exact(bits, scalar)),
            _ => None,
        };
        self.numbers(operand)?.iter().map(exact).collect()
    }

    pub(super) fn integer(&self, operand: &Operand) -> Option<i128> {
        self.integers(operand)?.first().copied()
    }

    pub(super) fn truth(&self, operand: &Operand) -> Option<bool> {
        let numbers = self.numbers(operand).filter(|_| operand.ty == Ty::BOOL)?;
        Some(numbers[0] == Literal::Bool(true))
    }

    /// A member, element, column or component, whose type is `ty`.
    pub(super) fn part(&self, whole: &Constant, ty: Ty, index: usize) -> Constant {
        let width = self.types[ty].holds.scalars as usize;
        let part = match whole {
            Constant::Zero => None,
            Constant::Parts(parts) => parts.get(index).cloned(),
            Constant::Numbers(all) => {
                all.chunks(width).nth(index).map(|it| Constant::Numbers(it.into()))
            }
        };
        part.unwrap_or(Constant::Zero)
    }
}
