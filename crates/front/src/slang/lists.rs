//! Initialiser lists. Inner braces may be left out, and whatever is missing at the end is defaulted.

use crate::check::Checker;
use crate::check::body::zero;
use shaderlens_model::Span;
use shaderlens_tree::{Expr, TypeId};
use std::collections::VecDeque;

/// The values that are yet to be placed.
struct Supply {
    values: VecDeque<Expr>,
    span: Span,
}

impl Checker {
    pub(super) fn list_length(&self, element: TypeId, items: &[Expr]) -> u64 {
        let is_flat = |item: &Expr| {
            item.ty != self.list_type && self.scalars_in(item) < self.scalars_of(element)
        };
        if items.iter().any(is_flat) && self.base_of(element).is_none() {
            self.flat_length(element, items)
        } else {
            items.len() as u64
        }
    }

    pub(super) fn slang_list(&mut self, ty: TypeId, mut items: Vec<Expr>, span: Span) -> Expr {
        match &items[..] {
            [] => return self.default_value(ty, span),
            [only]
                if only.ty == ty || self.part_count(ty) == 0 && !self.structs.contains_key(&ty) =>
            {
                return self.coerce(items.remove(0), ty);
            }
            _ => {}
        }
        if let Some(constructors) = self.constructors(ty, span) {
            return self.call_overloads(constructors, items, span);
        }
        let components =
            items.iter().map(|item| self.program.types.components(item.ty)).sum::<Option<u32>>();
        if components.is_some()
            && (components == self.program.types.components(ty)
                || components == Some(1) && self.numeric(ty).is_some())
        {
            return self.construct(ty, items, span);
        }
        self.by_members(ty, items, span)
    }

    /// Fills parts in order, and defaults those that are left.
    pub(crate) fn by_members(&mut self, ty: TypeId, items: Vec<Expr>, span: Span) -> Expr {
        let mut supply = Supply { values: items.into(), span };
        let filled = self.fill_parts(ty, &mut supply);
        match supply.values.front() {
            Some(extra) if filled.ty != TypeId::ERROR => {
                self.error(format!("too many values for `{}`", self.type_name(ty)), extra.span)
            }
            _ => filled,
        }
    }

    fn fill_parts(&mut self, ty: TypeId, supply: &mut Supply) -> Expr {
        let count = self.part_count(ty);
        if count > supply.values.len()
            && self.program.types.members(ty).is_empty()
            && !self.can_spell(ty, supply.span)
        {
            return Expr::error(supply.span);
        }
        self.assemble_parts(ty, supply.span, &mut |cx, part, index| {
            let Some(next) = supply.values.pop_front() else {
                let default = index.map(|index| cx.default_part(ty, index, supply.span));
                return default.or_else(|| Some(zero(part, supply.span)));
            };
            let is_scalar = cx.program.types.components(next.ty) == Some(1);
            let spreads = is_scalar && cx.numeric(part).is_some() && !cx.structs.contains_key(&ty);
            let fills_rest = index.is_some_and(|index| supply.values.len() >= count - index);
            let is_whole = next.ty == cx.list_type
                || cx.part_count(part) == 0
                || cx.converts(&next, part)
                    && !spreads
                    && !(is_scalar && fills_rest && cx.numeric(part).is_some());
            if is_whole {
                return Some(cx.coerce(next, part));
            }
            supply.values.push_front(next);
            Some(cx.fill_parts(part, supply))
        })
    }
}
