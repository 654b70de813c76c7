//! Conversions: those that abstract numbers make by themselves, and those that are asked for.

use super::{Checker, Operand, Phase};
use crate::types::{Element, Kind, Ty};
use shaderlens_model::{Diagnostic, Scalar, Span};
use shaderlens_tree::{Constant, Expr, ExprKind, Literal, fold};

impl Checker<'_, '_> {
    /// Gives a value the type that is wanted, or reports that it has another. `purpose` ends the
    /// message, and `user` is the place that wants the type.
    pub(super) fn convert(
        &mut self,
        value: Operand,
        ty: Ty,
        purpose: &dyn Fn() -> String,
        user: Option<Span>,
    ) -> Operand {
        if value.is_error() || ty == Ty::ERROR || self.types.converts(value.ty, ty) {
            return self.coerce(value, ty);
        }
        let (wanted, found) = (self.types.name(ty), self.types.name(value.ty));
        let same_shape =
            self.types[ty].element.is_some_and(|it| self.types.with_element(value.ty, it) == ty);
        let advice = match (self.types[ty].kind, self.types[value.ty].kind) {
            (Kind::Scalar(_) | Kind::Vector(..) | Kind::Matrix(..), _) if same_shape => {
                format!("; convert it with `{wanted}(…)`")
            }
            (Kind::Pointer(_, store, _), _) if store == value.ty => "; write `&` before it".into(),
            (_, Kind::Pointer(_, store, _)) if store == ty => "; write `*` before it".into(),
            _ => String::new(),
        };
        let message = format!("expected `{wanted}` {}, found `{found}`{advice}", purpose());
        let mut error = Diagnostic::error(message, value.span());
        let is_apart = |user: &Span| {
            let between = self.text.get(user.start as usize..value.span().start as usize);
            between.is_some_and(|text| text.contains('\n'))
        };
        if let Some(user) = user.filter(is_apart) {
            error = error.with_note("the value is for this", user);
        }
        self.report.add(error);
        Operand::error(value.span())
    }

    pub(super) fn concretize(&mut self, value: Operand) -> Operand {
        let ty = self.types.concrete(value.ty);
        self.coerce(value, ty)
    }

    /// To a type that it converts to by itself.
    pub(super) fn coerce(&mut self, operand: Operand, ty: Ty) -> Operand {
        let span = operand.span();
        let value = match &operand.value {
            _ if operand.ty == ty => return operand,
            Some(value) if ty != Ty::ERROR => value,
            _ => return Operand::error(span),
        };
        let key = operand.name.map(|name| (name, ty));
        let converted = match key.and_then(|key| self.constants.converted.get(&key)) {
            Some(known) => Ok(known.clone()),
            None if !self
                .report
                .spend(self.types[ty].holds.scalars.saturating_sub(16) * 8, span) =>
            {
                return Operand::error(span);
            }
            None => self.convert_constant(value, operand.ty, ty),
        };
        let value = match converted {
            Ok(value) => {
                self.constants.converted.extend(key.map(|key| (key, value.clone())));
                value
            }
            Err(_) if self.is_skipped => Constant::Zero,
            Err(fault) => return self.fail(fault, span),
        };
        Operand { ty, value: Some(value), ..operand }
    }

    /// `T(value)`, between types of one shape.
    pub(super) fn cast(&mut self, operand: Operand, ty: Ty, span: Span) -> Operand {
        let phase = operand.phase;
        let value = operand.value.as_ref().map(|it| self.convert_constant(it, operand.ty, ty));
        let value = value.transpose().unwrap_or_else(|fault| {
            self.refuse(phase, &fault, span);
            None
        });
        match (phase, value) {
            (Phase::Const, Some(value)) => {
                let kind = ExprKind::Convert(Expr::error(span).into());
                self.made_by(Operand::constant(ty, value, span), kind, vec![operand])
            }
            (Phase::Const, None) if self.is_skipped => Operand::constant(ty, Constant::Zero, span),
            (Phase::Const, None) => Operand::error(span),
            (_, value) => {
                let mut expr = operand.expr.convert(self.types[ty].tree);
                if matches!(expr.kind, ExprKind::Convert(_)) {
                    expr.span = span;
                }
                Operand { phase, value, ..Operand::runtime(ty, expr) }
            }
        }
    }

    pub(super) fn convert_constant(
        &mut self,
        value: &Constant,
        from: Ty,
        to: Ty,
    ) -> Result<Constant, String> {
        Ok(match (value, self.types[from].element.zip(self.types[to].element)) {
            (Constant::Numbers(numbers), Some((from, to))) => {
                let converted = numbers.iter().map(|&number| convert_number(number, from, to));
                Constant::Numbers(converted.collect::<Result<_, _>>()?)
            }
            (Constant::Parts(parts), _) => {
                let converted = parts.iter().enumerate().map(|(index, part)| {
                    let (from, to) = (self.types.part(from, index), self.types.part(to, index));
                    self.convert_constant(part, from, to)
                });
                Constant::Parts(converted.collect::<Result<_, _>>()?)
            }
            _ => Constant::Zero,
        })
    }
}

fn convert_number(number: Literal, from: Element, to: Element) -> Result<Literal, String> {
    let (source, target) = (from.scalar(), to.scalar());
    let unfit = |shown: String| format!("{shown} cannot be represented as `{}`", to.name());
    let number = match number {
        Literal::Int(bits) => {
            let value = fold::exact(bits, source);
            let wraps =
                from.is_abstract() && target.is_integer() && !to.integers().contains(&value);
            if wraps || (value as f64).abs() > to.largest() {
                return Err(unfit(value.to_string()));
            }
            number
        }
        Literal::Float(value) if value.abs() > to.largest() => {
            return Err(unfit(format!("{value:?}")));
        }
        // It saturates at the last integer that the float can hold too.
        Literal::Float(value) if target.is_integer() && source == Scalar::F32 => {
            let end = (to.integers().end() + 1) as f32;
            Literal::Float(value.min(end.next_down().into()))
        }
        _ => number,
    };
    fold::convert(number, source, target).ok_or_else(|| unfit("this".into()))
}
