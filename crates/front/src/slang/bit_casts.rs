//! `bit_cast` and `reinterpret` see each field at its natural offset. `Op::Bitcast` aligns only the
//! scalars, so a type whose inner structs may be padded goes through a tuple with the padding in it.

use super::sizes::size_and_alignment;
use super::tuples::make_tuple;
use crate::check::Checker;
use crate::check::body::{sequence, zero};
use shaderlens_model::{Scalar, Span};
use shaderlens_tree::{Expr, ExprKind, Layout, Op, Stmt, Type, TypeId};

/// The most bytes that are taken apart.
const MAX_PADDED_SIZE: u32 = 4096;

/// Both types are data of one size.
pub(super) fn cast(cx: &mut Checker, mut value: Expr, ty: TypeId, span: Span) -> Expr {
    let [splits, joins] = [value.ty, ty].map(|ty| nests_mixed_struct(cx, ty));
    if (splits || joins) && measure(cx, ty).0 > MAX_PADDED_SIZE {
        let limit = format!("the limit of {MAX_PADDED_SIZE} bytes");
        return cx.error(format!("this cast of padded structs is past {limit}"), span);
    }
    let mut before = Vec::new();
    if splits {
        let whole = cx.body.variable(value, &mut before);
        let fields = fields(cx, whole).into_iter().map(|(field, ty)| match field {
            Some(field) => field.convert(ty),
            None => zero(ty, span),
        });
        value = make_tuple(cx, fields.collect(), span);
    }
    if !joins {
        return sequence(before, Expr::op(Op::Bitcast, vec![value], ty, span));
    }
    let result = cx.body.variable(zero(ty, span), &mut before);
    let fields = fields(cx, result.clone());
    let tuple = make_tuple(cx, fields.iter().map(|it| zero(it.1, span)).collect(), span).ty;
    if value.ty != tuple {
        value = Expr::op(Op::Bitcast, vec![value], tuple, span);
    }
    let tuple = cx.body.variable(value, &mut before);
    for (index, (field, ty)) in (0..).zip(fields) {
        let Some(field) = field else { continue };
        let value = tuple.clone().member(index, ty).convert(field.ty);
        before.push(Stmt::expr(Expr::assign(field, value, span)));
    }
    sequence(before, result)
}

fn measure(cx: &mut Checker, ty: TypeId) -> (u32, u32) {
    size_and_alignment(cx, ty, Layout::Scalar).unwrap_or((0, 1))
}

/// Whether a struct inside it has members of different alignments.
fn nests_mixed_struct(cx: &mut Checker, outer: TypeId) -> bool {
    let (mut pending, mut seen) = (vec![outer], Vec::new());
    while let Some(ty) = pending.pop() {
        if let Type::Array(element, _) = cx.program.types[ty] {
            pending.push(element);
        } else if !seen.contains(&ty) {
            seen.push(ty);
            for index in 0..cx.program.types.members(ty).len() {
                let member = cx.program.types.members(ty)[index].ty;
                if ty != outer && measure(cx, member).1 != measure(cx, ty).1 {
                    return true;
                }
                pending.push(member);
            }
        }
    }
    false
}

/// Each scalar, vector and matrix of a place, or `None` for padding, with a type of its size.
type Fields = Vec<(Option<Expr>, TypeId)>;

fn fields(cx: &mut Checker, place: Expr) -> Fields {
    let (mut fields, mut end, size) = (Vec::new(), 0, measure(cx, place.ty).0);
    add_fields(cx, place, 0, &mut end, &mut fields);
    pad(cx, size, &mut end, &mut fields);
    fields
}

fn add_fields(cx: &mut Checker, place: Expr, mut offset: u32, end: &mut u32, fields: &mut Fields) {
    let (mut ty, span) = (place.ty, place.span);
    let (size, alignment) = measure(cx, ty);
    if size == 0 {
        return;
    }
    if let Some(scalar) = cx.program.types.scalar_of(ty) {
        if scalar == Scalar::Bool && alignment == 1 {
            ty = cx.program.types.with_scalar(ty, Scalar::U8);
        }
        pad(cx, offset, end, fields);
        *end += size;
        return fields.push((Some(place), ty));
    }
    for index in 0..cx.part_count(ty) {
        let part = match cx.program.types[ty] {
            Type::Array(element, _) => {
                let index = Expr::int(index as i32, span);
                Expr::new(ExprKind::Index(place.clone().into(), index.into()), element, span)
            }
            _ => place.clone().member(index as u32, cx.program.types.members(ty)[index].ty),
        };
        let (size, alignment) = measure(cx, part.ty);
        offset = offset.next_multiple_of(alignment);
        add_fields(cx, part, offset, end, fields);
        offset += size;
    }
}

fn pad(cx: &mut Checker, offset: u32, end: &mut u32, fields: &mut Fields) {
    while *end < offset {
        let fits = |it: &Scalar| end.is_multiple_of(it.size()) && *end + it.size() <= offset;
        let scalar = [Scalar::U32, Scalar::U16].into_iter().find(fits).unwrap_or(Scalar::U8);
        fields.push((None, cx.program.types.scalar(scalar)));
        *end += scalar.size();
    }
}
