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

pub(crate) fn length(cx: &Checker, element: TypeId, items: &[Expr]) -> u64 {
    let given: u64 = items.iter().map(|item| cx.scalars_in(item)).sum();
    given.div_ceil(cx.scalars_of(element).max(1))
}

pub(super) fn initialise(cx: &mut Checker, ty: TypeId, items: Vec<Expr>, span: Span) -> Expr {
    if items.is_empty() {
        return zero(ty, span);
    }
    let given: u64 = items.iter().map(|item| cx.scalars_in(item)).sum();
    let wanted = cx.scalars_of(ty);
    if given != wanted {
        let name = cx.type_name(ty);
        return cx.error(format!("`{name}` needs {wanted} values, but the list has {given}"), span);
    }
    let mut flat = Vec::new();
    unnest(cx, items, &mut flat);
    fill_from(cx, ty, flat, span)
}

fn unnest(cx: &Checker, items: Vec<Expr>, flat: &mut Vec<Expr>) {
    for item in items {
        match item.kind {
            ExprKind::Construct(inner) if item.ty == cx.list_type => unnest(cx, inner, flat),
            _ => flat.push(item),
        }
    }
}

/// HLSL's `(S)0`, `(S)x` for a scalar, and `(T)s` for an aggregate with enough scalars.
pub(super) fn cast(cx: &mut Checker, value: Expr, ty: TypeId, span: Span) -> Expr {
    let is_data = |cx: &Checker, ty| {
        matches!(
            cx.program.types[ty],
            Type::Struct(_) | Type::Array(_, Length::Fixed(_) | Length::Override(_))
        ) || cx.program.types.scalar_of(ty).is_some()
    };
    let (have, want) = (cx.scalars_of(value.ty), cx.scalars_of(ty));
    let is_single = cx.program.types.components(value.ty) == Some(1);
    let are_matrices =
        [value.ty, ty].iter().all(|ty| matches!(cx.program.types[*ty], Type::Matrix { .. }));
    if !is_data(cx, value.ty) || !is_data(cx, ty) || have < want && !is_single || are_matrices {
        return cx.report_bad_cast(value.ty, ty, span);
    }
    let is_cleared = is_single && cx.literal(&value).is_some_and(is_zero);
    if cx.structs.holds_bit_fields(&cx.program.types, ty) && !is_cleared {
        return cx.refuse_flattening(ty, span);
    }
    if !is_single {
        return fill_from(cx, ty, vec![value], span);
    }
    if is_cleared {
        return zero(ty, span);
    }
    if !cx.can_spell(ty, span) {
        return Expr::error(span);
    }
    let mut before = Vec::new();
    let value = cx.body.temporary(value, &mut before);
    let filled = fill_from(cx, ty, vec![value; want as usize], span);
    sequence(before, filled)
}

fn fill_from(cx: &mut Checker, ty: TypeId, mut values: Vec<Expr>, span: Span) -> Expr {
    let mut before = Vec::new();
    // Taking a value apart evaluates it early, so effects must be put in order first.
    if values.iter().any(Expr::has_effects)
        && values.iter().any(|value| cx.part_count(value.ty) > 0)
    {
        values = values
            .into_iter()
            .map(|value| {
                cx.constant(&value).unwrap_or_else(|| cx.body.temporary(value, &mut before))
            })
            .collect();
    }
    let mut supply = Supply { values: values.into(), before, span };
    let filled = fill_flat(cx, ty, &mut supply);
    sequence(supply.before, filled)
}

fn fill_flat(cx: &mut Checker, ty: TypeId, supply: &mut Supply) -> Expr {
    let is_compound = |cx: &Checker, ty| {
        matches!(
            cx.program.types[ty],
            Type::Struct(_) | Type::Array(..) | Type::Vector(..) | Type::Matrix { .. }
        )
    };
    while let Some(next) = supply.values.pop_front() {
        let is_alike = cx.numeric(ty).zip(cx.numeric(next.ty)).is_some_and(|(a, b)| a.1 == b.1);
        if next.ty == ty || is_alike || !is_compound(cx, ty) && !is_compound(cx, next.ty) {
            let are_numbers =
                [ty, next.ty].iter().all(|ty| cx.program.types.scalar_of(*ty).is_some());
            return if are_numbers { cx.convert_number(next, ty) } else { cx.coerce(next, ty) };
        }
        if is_compound(cx, ty)
            && (!is_compound(cx, next.ty) || cx.scalars_of(next.ty) <= cx.scalars_of(ty))
        {
            supply.values.push_front(next);
            break;
        }
        if !cx.can_spell(next.ty, next.span) {
            return Expr::error(supply.span);
        }
        if cx.structs.get(next.ty).is_some_and(|info| !info.units.is_empty()) {
            return cx.refuse_flattening(next.ty, next.span);
        }
        let mut parts = take_apart(cx, next, &mut supply.before);
        while let Some(part) = parts.pop() {
            supply.values.push_front(part);
        }
    }
    cx.assemble_parts(ty, supply.span, &mut |cx, part, _| {
        cx.spend(usize::from(supply.values.is_empty()), supply.span)
            .then(|| fill_flat(cx, part, supply))
    })
}

fn take_apart(cx: &mut Checker, whole: Expr, before: &mut Block) -> Vec<Expr> {
    let whole = if matches!(whole.kind, ExprKind::Construct(_)) {
        whole
    } else {
        cx.reusable(whole, before)
    };
    match whole.kind {
        ExprKind::Construct(parts) => parts,
        _ => (0..cx.part_count(whole.ty)).map(|index| cx.part(whole.clone(), index)).collect(),
    }
}
