//! The sizes of types, as expressions ask for them.
//!
//! These are not the sizes in a buffer, which lowering works out: in Slang, `sizeof` counts
//! a `bool` as one byte and leaves out the padding at the end.

use super::tuples;
use crate::check::Checker;
use crate::check::meaning::Meaning;
use shaderlens_model::{Scalar, Span};
use shaderlens_syntax::ast::{self, Query};
use shaderlens_tree::{Expr, Layout, Length, Type, TypeId};

/// `sizeof`, `alignof` and `countof`.
pub(crate) fn query(cx: &mut Checker, query: Query, operand: &ast::Expr, span: Span) -> Expr {
    let (operand, layout) = match &operand.kind {
        ast::ExprKind::Comma(list) if list.len() == 2 => (&list[0], layout_named(cx, &list[1])),
        _ => (operand, Layout::Scalar),
    };
    let ty = match cx.meaning(operand) {
        Meaning::Pack(items) if query == Query::CountOf => {
            return Expr::int(items.len() as i32, span);
        }
        Meaning::Value(value) => value.ty,
        meaning => cx.as_type(meaning, operand.span),
    };
    let answer = match query {
        _ if ty == TypeId::ERROR => return Expr::error(span),
        Query::CountOf if let Some(length) = cx.required_length(ty) => Some(length),
        Query::CountOf => (tuples::is_tuple(cx, ty) || cx.program.types.element(ty).is_some())
            .then(|| cx.part_count(ty) as u32),
        _ if ty == TypeId::VOID => Some(u32::from(query == Query::AlignOf)),
        Query::SizeOf => size_and_alignment(cx, ty, layout).map(|(size, _)| size),
        Query::AlignOf => size_and_alignment(cx, ty, layout).map(|(_, alignment)| alignment),
    };
    match answer {
        Some(answer) if cx.rules().signed_sizes => Expr::int(answer as i32, span),
        Some(answer) => Expr::uint(answer, span),
        None => cx.error(format!("`{}` has no known size", cx.type_name(ty)), span),
    }
}

fn layout_named(cx: &mut Checker, syntax: &ast::TypeExpr) -> Layout {
    let ty = cx.resolve_type(syntax);
    let name = cx.type_name(ty);
    let layout = crate::hlsl::layout_named(&name);
    if layout.is_none() && ty != TypeId::ERROR {
        cx.error(format!("`{name}` is not a data layout"), syntax.span);
    }
    layout.flatten().filter(|&it| it != Layout::Unpadded).unwrap_or(Layout::Scalar)
}

/// `None` for what holds resources or has no fixed length.
pub(super) fn size_and_alignment(
    cx: &mut Checker,
    ty: TypeId,
    layout: Layout,
) -> Option<(u32, u32)> {
    if let Some(known) = cx.slang.sizes.get(&(ty, layout)) {
        return Some(*known);
    }
    cx.measure(ty)?;
    let least = if layout == Layout::Std140 { 16 } else { 1 };

    let is_padded = cx.file_rules().padded_sizes;
    let bytes = |scalar: Scalar| {
        if scalar == Scalar::Bool && !is_padded && layout == Layout::Scalar {
            1
        } else {
            scalar.size()
        }
    };
    let (size, alignment) = match cx.program.types[ty] {
        Type::Scalar(scalar) | Type::Enum(_, scalar) => (bytes(scalar), bytes(scalar)),
        Type::Vector(scalar, length) => {
            let lanes = if layout == Layout::Scalar { 1 } else { length.next_power_of_two() };
            (bytes(scalar) * u32::from(length), bytes(scalar) * u32::from(lanes))
        }
        Type::Matrix { .. } | Type::Array(_, Length::Fixed(_) | Length::Override(_)) => {
            cx.required_length(ty);
            let element = cx.program.types.element(ty)?;
            let (size, alignment) = size_and_alignment(cx, element, layout)?;
            let alignment = alignment.max(least);
            let stride = size.checked_next_multiple_of(alignment)?;
            let whole = stride.checked_mul(cx.part_count(ty) as u32)?;
            (if is_padded { whole } else { whole.saturating_sub(stride - size) }, alignment)
        }
        Type::Struct(_) if !cx.program.types.is_tagged(ty) => {
            let (mut end, mut widest) = (0u32, least);
            for index in 0..cx.part_count(ty) {
                let member = cx.program.types.members(ty)[index].ty;
                let (size, alignment) = size_and_alignment(cx, member, layout)?;
                end = end.checked_next_multiple_of(alignment)?.checked_add(size)?;
                widest = widest.max(alignment);
            }
            (end.checked_next_multiple_of(if is_padded { widest } else { 1 })?, widest)
        }
        _ => return None,
    };
    cx.slang.sizes.insert((ty, layout), (size, alignment));
    Some((size, alignment))
}
