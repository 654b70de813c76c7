//! Holds indices within their array, vector or matrix. A negative one becomes the last.

use super::ranges::rewrite_with_ranges;
use crate::Builder;
use crate::flow::effects::Analysis;
use crate::flow::saving::Pin;
use naga::MathFunction;
use shaderlens_model::{Language, Scalar};
use shaderlens_tree::{BinaryOp, Expr, ExprKind, Length, Literal, Op, Program, Type, TypeId};

/// `is_chosen` is asked about what is indexed.
pub fn clamp_indices_of(program: &mut Program, is_chosen: &dyn Fn(&Expr) -> bool) {
    let applies = |program: &Program, expr: &Expr| match &expr.kind {
        // The other languages drop what is past the end of a buffer.
        ExprKind::Index(base, _) if is_chosen(base) => length(program, base.ty)
            .is_some_and(|it| it != Length::Runtime || program.language == Language::Wgsl),
        _ => false,
    };
    rewrite_with_ranges(program, &applies, &mut |builder, ranges, expr, _| {
        let ExprKind::Index(base, index) = &mut expr.kind else { return };
        let (program, span) = (&*builder.program, index.span);
        let range = ranges.of(program, index);
        let count = match length(program, base.ty) {
            Some(Length::Fixed(count)) if !range.is_within(0.0, f64::from(count) - 1.0) => {
                return clamp(builder, index, Expr::uint(count.saturating_sub(1), span));
            }
            Some(Length::Override(id)) if !range.is_within(0.0, 0.0) => {
                Expr::new(ExprKind::Global(id), program[id].ty, span).convert(TypeId::U32)
            }
            Some(Length::Runtime) if !ranges.is_inside(program, base, index) => {
                measure(builder, &ranges.analysis, base, index)
            }
            _ => return,
        };
        let last = builder.binary(BinaryOp::Subtract, count, Expr::uint(1, span));
        clamp(builder, index, last);
    });
}

/// `None` for resources, each of which may be bound or not, so that no index is a safe one.
pub(super) fn length(program: &Program, ty: TypeId) -> Option<Length> {
    match program.types[ty] {
        Type::Vector(_, count) | Type::Matrix { outer: count, .. } => {
            Some(Length::Fixed(count.into()))
        }
        Type::Array(element, length) => (!holds_resources(program, element)).then_some(length),
        _ => None,
    }
}

pub(super) fn holds_resources(program: &Program, ty: TypeId) -> bool {
    let (mut pending, mut seen) = (vec![ty], Vec::new());
    while let Some(ty) = pending.pop() {
        match program.types[ty] {
            _ if program.types.is_resource(ty) => return true,
            Type::Array(element, _) => pending.push(element),
            // A WGSL struct holds none.
            Type::Struct(id) if program.language != Language::Wgsl && !seen.contains(&id) => {
                seen.push(id);
                pending.extend(program.types[id].members.iter().map(|member| member.ty));
            }
            _ => {}
        }
    }
    false
}

/// The length of an array, whose place is then evaluated only once.
fn measure(builder: &mut Builder, analysis: &Analysis, array: &mut Expr, index: &Expr) -> Expr {
    let (mut before, span) = (Vec::new(), index.span);
    if array.contains(&|part| matches!(part.kind, ExprKind::Index(..) | ExprKind::Op(..))) {
        let later = analysis.value(builder.program, index);
        Pin::new(analysis, later, true).place(builder, &mut before, array);
    }
    let length = Expr::op(Op::ArrayLength, vec![array.clone()], TypeId::U32, span);
    *array = builder.after(before, array.take());
    length
}

fn clamp(builder: &mut Builder, index: &mut Expr, last: Expr) {
    let unsigned = unsigned(builder, index.take());
    let last = last.convert(unsigned.ty);
    *index = builder.math(MathFunction::Min, vec![unsigned, last]);
}

/// An index as a number that is large where it was negative.
pub(super) fn unsigned(builder: &mut Builder, index: Expr) -> Expr {
    let is_wide = builder.program.types.scalar_of(index.ty).is_some_and(|it| it.size() == 8);
    match index.kind {
        ExprKind::Literal(Literal::Int(value)) if !is_wide => Expr::uint(value as u32, index.span),
        _ => builder.convert(index, if is_wide { Scalar::U64 } else { Scalar::U32 }),
    }
}
