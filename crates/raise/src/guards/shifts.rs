//! Takes the count of a shift modulo the width, where a target leaves a larger one undefined.

use super::ranges::rewrite_with_ranges;
use shaderlens_model::Scalar;
use shaderlens_tree::{BinaryOp, Expr, ExprKind, Literal, Program};

pub(super) fn mask_shifts(program: &mut Program) {
    let applies = |_: &Program, expr: &Expr| {
        matches!(expr.kind, ExprKind::Binary(BinaryOp::ShiftLeft | BinaryOp::ShiftRight, ..))
    };
    rewrite_with_ranges(program, &applies, &mut |builder, ranges, expr, _| {
        let ExprKind::Binary(_, value, count) = &mut expr.kind else { return };
        let types = &mut builder.program.types;
        let [shifted, counted] =
            [value.ty, count.ty].map(|ty| types.scalar_of(ty).unwrap_or(Scalar::U32));
        let (most, ty) = (8 * shifted.size() - 1, types.scalar(counted));
        if ranges.of(builder.program, count).is_within(0.0, most.into()) {
            return;
        }
        if let ExprKind::Literal(Literal::Int(known)) = count.kind {
            **count = builder.number(known & i64::from(most), ty);
            return;
        }
        let mask = builder.number(most.into(), ty);
        **count = builder.binary(BinaryOp::And, count.take(), mask);
    });
}
