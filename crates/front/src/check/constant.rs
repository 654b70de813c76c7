//! Evaluates expressions while checking, for lengths, labels, attributes and initialisers.

use super::Checker;
use shaderlens_model::Span;
use shaderlens_syntax::ast;
use shaderlens_tree::{
    Constant, Evaluator, Expr, ExprKind, Global, GlobalId, Literal, SPELLED_SCALARS, Storage,
    TypeId,
};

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
            Literal::Bool(value) if !self.is_glsl() => Some(value.into()),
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

    /// A specialisation constant for an integer that is computed from some, if it is.
    pub fn as_override(&mut self, value: &Expr) -> Option<GlobalId> {
        let (_, overrides) = self.evaluator().default_literal(value)?;
        if overrides.is_empty() || !self.program.types.scalar_of(value.ty)?.is_integer() {
            return None;
        }
        let init = self.in_terms_of_overrides(value, &mut 1024)?;
        if let ExprKind::Global(id) = init.kind {
            return Some(id);
        }
        let storage = Storage::Override { id: None, derived: true };
        Some(self.program.add_global(Global {
            init: Some(init),
            ..Global::new("length", value.ty, storage, value.span)
        }))
    }

    fn in_terms_of_overrides(&self, value: &Expr, budget: &mut usize) -> Option<Expr> {
        *budget = budget.checked_sub(1)?;
        if let Some(literal) = self.literal(value) {
            return Some(Expr::literal(literal, value.ty, value.span));
        }
        let mut inner = |operand: &Expr| self.in_terms_of_overrides(operand, budget).map(Box::new);
        let kind = match &value.kind {
            ExprKind::Global(id) if self.program[*id].storage == Storage::Constant => {
                return inner(self.program[*id].init.as_ref()?).map(|init| *init);
            }
            ExprKind::Global(_) => return Some(value.clone()),
            ExprKind::Swizzle(base, picks) if picks.len() == 1 => {
                let base = if let ExprKind::Global(id) = base.kind {
                    self.program[id].init.as_ref()?
                } else {
                    base
                };
                let ExprKind::Construct(parts) = &base.kind else { return None };
                return inner(
                    parts
                        .get(usize::from(picks[0]))
                        .filter(|_| parts.len() == self.part_count(base.ty))?,
                )
                .map(|part| *part);
            }
            ExprKind::Convert(a) => ExprKind::Convert(inner(a)?),
            ExprKind::Unary(op, a) => ExprKind::Unary(*op, inner(a)?),
            ExprKind::Binary(op, a, b) => ExprKind::Binary(*op, inner(a)?, inner(b)?),
            _ => return None,
        };
        Some(Expr::new(kind, value.ty, value.span))
    }
}
