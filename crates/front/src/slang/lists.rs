//! Initialiser lists. Inner braces may be left out, and whatever is missing at the end is defaulted.

use super::constructors;
use crate::check::Checker;
use crate::check::body::zero;
use crate::hlsl;
use shaderlens_model::Span;
use shaderlens_tree::{Expr, TypeId};
use std::collections::VecDeque;

/// The values that are yet to be placed.
struct Supply {
    values: VecDeque<Expr>,
    span: Span,
}

pub(super) fn length(cx: &Checker, element: TypeId, items: &[Expr]) -> u64 {
    let is_flat =
        |item: &Expr| item.ty != cx.list_type && cx.scalars_in(item) < cx.scalars_of(element);
    if items.iter().any(is_flat) && cx.structs.base_of(element).is_none() {
        hlsl::lists::length(cx, element, items)
    } else {
        items.len() as u64
    }
}

pub(super) fn initialise(cx: &mut Checker, ty: TypeId, mut items: Vec<Expr>, span: Span) -> Expr {
    match &items[..] {
        [] => return cx.default_value(ty, span),
        [only] if only.ty == ty || cx.part_count(ty) == 0 && !cx.structs.is_declared(ty) => {
            return cx.coerce(items.remove(0), ty);
        }
        _ => {}
    }
    if let Some(constructors) = constructors::declared(cx, ty, span) {
        return cx.call_overloads(constructors, items, span);
    }
    let components =
        items.iter().map(|item| cx.program.types.components(item.ty)).sum::<Option<u32>>();
    if components.is_some()
        && (components == cx.program.types.components(ty)
            || components == Some(1) && cx.numeric(ty).is_some())
    {
        return cx.construct(ty, items, span);
    }
    by_members(cx, ty, items, span)
}

/// Fills parts in order, and defaults those that are left.
pub(crate) fn by_members(cx: &mut Checker, ty: TypeId, items: Vec<Expr>, span: Span) -> Expr {
    let mut supply = Supply { values: items.into(), span };
    let filled = fill_parts(cx, ty, &mut supply);
    match supply.values.front() {
        Some(extra) if filled.ty != TypeId::ERROR => {
            cx.error(format!("too many values for `{}`", cx.type_name(ty)), extra.span)
        }
        _ => filled,
    }
}

fn fill_parts(cx: &mut Checker, ty: TypeId, supply: &mut Supply) -> Expr {
    let count = cx.part_count(ty);
    if count > supply.values.len()
        && cx.program.types.members(ty).is_empty()
        && !cx.can_spell(ty, supply.span)
    {
        return Expr::error(supply.span);
    }
    // A list with values to spare, as inside the struct, fills every member.
    let unlisted = cx.structs.get(ty).map(|info| info.unlisted.clone()).unwrap_or_default();
    let skips = supply.values.len() + unlisted.len() <= count;
    cx.assemble_parts(ty, supply.span, &mut |cx, part, index| {
        let is_skipped = skips && index.is_some_and(|it| unlisted.binary_search(&it).is_ok());
        let Some(next) = supply.values.pop_front_if(|_| !is_skipped) else {
            let default = index.map(|index| cx.default_part(ty, index, supply.span));
            return default.or_else(|| Some(zero(part, supply.span)));
        };
        let is_scalar = cx.program.types.components(next.ty) == Some(1);
        let spreads = is_scalar && cx.numeric(part).is_some() && !cx.structs.is_declared(ty);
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
        Some(fill_parts(cx, part, supply))
    })
}
