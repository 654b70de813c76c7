//! Initialiser lists and casts, which treat a value as a run of scalars. Inner braces mean nothing.

use crate::check::Checker;
use crate::check::body::{sequence, zero};
use crate::check::lists::is_zero;
use shaderlens_model::Span;
use shaderlens_tree::{Block, Expr, ExprKind, Length, Type, TypeId};
use std::collections::VecDeque;

/// The values that are yet to be placed.
struct Supply {
    values: VecDeque<Expr>,
    before: Block,
    span: Span,
}

impl Checker {
    pub(crate) fn flat_length(&self, element: TypeId, items: &[Expr]) -> u64 {
        let given: u64 = items.iter().map(|item| self.scalars_in(item)).sum();
        given.div_ceil(self.scalars_of(element).max(1))
    }

    pub(super) fn flat_list(&mut self, ty: TypeId, items: Vec<Expr>, span: Span) -> Expr {
        if items.is_empty() {
            return zero(ty, span);
        }
        let given: u64 = items.iter().map(|item| self.scalars_in(item)).sum();
        let wanted = self.scalars_of(ty);
        if given != wanted {
            let name = self.type_name(ty);
            return self
                .error(format!("`{name}` needs {wanted} values, but the list has {given}"), span);
        }
        let mut flat = Vec::new();
        self.unnest(items, &mut flat);
        self.fill_from(ty, flat, span)
    }

    fn unnest(&self, items: Vec<Expr>, flat: &mut Vec<Expr>) {
        for item in items {
            match item.kind {
                ExprKind::Construct(inner) if item.ty == self.list_type => self.unnest(inner, flat),
                _ => flat.push(item),
            }
        }
    }

    /// HLSL's `(S)0`, `(S)x` for a scalar, and `(T)s` for an aggregate with enough scalars.
    pub(super) fn flat_cast(&mut self, value: Expr, ty: TypeId, span: Span) -> Expr {
        let is_data = |cx: &Self, ty| {
            matches!(
                cx.program.types[ty],
                Type::Struct(_) | Type::Array(_, Length::Fixed(_) | Length::Override(_))
            ) || cx.program.types.scalar_of(ty).is_some()
        };
        let (have, want) = (self.scalars_of(value.ty), self.scalars_of(ty));
        let is_single = self.program.types.components(value.ty) == Some(1);
        let are_matrices =
            [value.ty, ty].iter().all(|ty| matches!(self.program.types[*ty], Type::Matrix { .. }));
        if !is_data(self, value.ty)
            || !is_data(self, ty)
            || have < want && !is_single
            || are_matrices
        {
            return self.report_bad_cast(value.ty, ty, span);
        }
        let is_cleared = is_single && self.literal(&value).is_some_and(is_zero);
        if self.holds_bit_fields(ty) && !is_cleared {
            return self.refuse_flattening(ty, span);
        }
        if !is_single {
            return self.fill_from(ty, vec![value], span);
        }
        if is_cleared {
            return zero(ty, span);
        }
        if !self.can_spell(ty, span) {
            return Expr::error(span);
        }
        let mut before = Vec::new();
        let value = self.temporary(value, &mut before);
        let filled = self.fill_from(ty, vec![value; want as usize], span);
        sequence(before, filled)
    }

    fn fill_from(&mut self, ty: TypeId, mut values: Vec<Expr>, span: Span) -> Expr {
        let mut before = Vec::new();
        // Taking a value apart evaluates it early, so effects must be put in order first.
        if values.iter().any(Expr::has_effects)
            && values.iter().any(|value| self.part_count(value.ty) > 0)
        {
            values = values
                .into_iter()
                .map(|value| {
                    self.constant(&value).unwrap_or_else(|| self.temporary(value, &mut before))
                })
                .collect();
        }
        let mut supply = Supply { values: values.into(), before, span };
        let filled = self.fill_flat(ty, &mut supply);
        sequence(supply.before, filled)
    }

    fn fill_flat(&mut self, ty: TypeId, supply: &mut Supply) -> Expr {
        let is_compound = |cx: &Self, ty| {
            matches!(
                cx.program.types[ty],
                Type::Struct(_) | Type::Array(..) | Type::Vector(..) | Type::Matrix { .. }
            )
        };
        while let Some(next) = supply.values.pop_front() {
            let is_alike =
                self.numeric(ty).zip(self.numeric(next.ty)).is_some_and(|(a, b)| a.1 == b.1);
            if next.ty == ty || is_alike || !is_compound(self, ty) && !is_compound(self, next.ty) {
                let are_numbers =
                    [ty, next.ty].iter().all(|ty| self.program.types.scalar_of(*ty).is_some());
                return if are_numbers {
                    self.convert_number(next, ty)
                } else {
                    self.coerce(next, ty)
                };
            }
            if is_compound(self, ty)
                && (!is_compound(self, next.ty) || self.scalars_of(next.ty) <= self.scalars_of(ty))
            {
                supply.values.push_front(next);
                break;
            }
            if !self.can_spell(next.ty, next.span) {
                return Expr::error(supply.span);
            }
            if self.structs.get(&next.ty).is_some_and(|info| !info.units.is_empty()) {
                return self.refuse_flattening(next.ty, next.span);
            }
            let mut parts = self.take_apart(next, &mut supply.before);
            while let Some(part) = parts.pop() {
                supply.values.push_front(part);
            }
        }
        self.assemble_parts(ty, supply.span, &mut |cx, part, _| {
            cx.spend(usize::from(supply.values.is_empty()), supply.span)
                .then(|| cx.fill_flat(part, supply))
        })
    }

    fn take_apart(&mut self, whole: Expr, before: &mut Block) -> Vec<Expr> {
        let whole = if matches!(whole.kind, ExprKind::Construct(_)) {
            whole
        } else {
            self.reusable(whole, before)
        };
        match whole.kind {
            ExprKind::Construct(parts) => parts,
            _ => (0..self.part_count(whole.ty))
                .map(|index| self.part(whole.clone(), index))
                .collect(),
        }
    }
}
