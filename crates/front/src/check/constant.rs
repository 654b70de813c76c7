//! Evaluates expressions while checking, for lengths, labels, attributes and initialisers.

use super::Checker;
use shaderlens_model::Span;
use shaderlens_syntax::ast;
use shaderlens_tree::{Constant, Evaluator, Expr, Literal, SPELLED_SCALARS, Storage, TypeId};

impl Checker {
    pub(super) fn evaluator(&self) -> Evaluator<'_> {
        Evaluator::new(&self.program, &self.constants).with_locals(&self.body.constants)
    }

    /// The value of a constant scalar. Reports nothing.
    pub fn literal(&self, value: &Expr) -> Option<Literal> {
        self.evaluator().literal(value)
    }

    /// A constant as `Literal`, `Zero` and `Construct` alone. Reports nothing.
    pub fn constant(&mut self, value: &Expr) -> Option<Expr> {
        let constant = self.evaluator().evaluate(value)?;
        let is_small = matches!(constant, Constant::Zero)
            || self.measure(value.ty)?.scalars <= SPELLED_SCALARS;
        is_small.then(|| self.constant_expr(&constant, value.ty, value.span))
    }

    /// The value as written if it is constant, and folded if it names a constant local.
    pub fn written_constant(&mut self, value: &Expr) -> Option<Expr> {
        if value.needs_locals() {
            return self.constant(value);
        }
        self.evaluator().evaluate(value).map(|_| value.clone())
    }

    pub(super) fn constant_expr(&mut self, constant: &Constant, ty: TypeId, span: Span) -> Expr {
        let scalars = self.measure(ty).map_or(0, |measure| measure.scalars);
        if matches!(constant, Constant::Parts(_)) && !self.spend(scalars as usize, span) {
            return Expr::error(span);
        }
        constant.to_expr(&mut self.program.types, ty, span)
    }

    /// Checks an expression that must be a constant integer from 0 to `u32::MAX`.
    pub fn constant_u32(&mut self, expr: &ast::Expr) -> Option<u32> {
        let value = u32::try_from(self.constant_int(expr)?).ok();
        if value.is_none() {
            self.error("this must not be negative, and must fit in 32 bits", expr.span);
        }
        value
    }

    pub(crate) fn constant_int(&mut self, expr: &ast::Expr) -> Option<i64> {
        let value = self.expression(expr);
        self.required_int(&value)
    }

    pub(crate) fn required_int(&mut self, value: &Expr) -> Option<i64> {
        match self.required_literal(value)? {
            Literal::Int(value) => Some(value),
            Literal::Bool(value) if self.rules().loose_scalars => Some(value.into()),
            _ => {
                self.error(
                    format!("expected an integer, found `{}`", self.type_name(value.ty)),
                    value.span,
                );
                None
            }
        }
    }

    /// A specialisation constant that the value depends on is fixed at its default, with a warning.
    pub(crate) fn required_literal(&mut self, value: &Expr) -> Option<Literal> {
        let Some((literal, overrides)) = self.evaluator().default_literal(value) else {
            if value.ty != TypeId::ERROR {
                self.error("expected a constant scalar", value.span);
            }
            return None;
        };
        for id in overrides {
            let fixed = Storage::Override { id: None, derived: true };
            if std::mem::replace(&mut self.program[id].storage, fixed) != fixed {
                let name = &self.program[id].name;
                let message = format!(
                    "`{name}` must be known here, so it keeps its default and cannot be specialised"
                );
                self.warning(message, value.span);
            }
        }
        Some(literal)
    }
}
