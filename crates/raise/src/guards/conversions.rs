//! Makes a float that is out of an integer's range the nearest float that is inside it.

use super::ranges::{Range, rewrite_with_ranges};
use crate::Helpers;
use naga::MathFunction;
use shaderlens_model::{Scalar, Span};
use shaderlens_tree::{Expr, ExprKind, Literal, Mode, Program, Stmt, StmtKind};

pub(super) fn saturate_conversions(program: &mut Program) {
    let mut helpers = Helpers::default();
    let applies = |program: &Program, expr: &Expr| scalars(program, expr).is_some();
    rewrite_with_ranges(program, &applies, &mut |builder, ranges, expr, _| {
        let Some((from, to)) = scalars(builder.program, expr) else { return };
        let (ExprKind::Convert(value), Range { least, most }) = (&mut expr.kind, bounds(from, to))
        else {
            return;
        };
        if ranges.of(builder.program, value).is_within(least, most) {
            return;
        }
        let sign = if to.is_signed_integer() { 'i' } else { 'u' };
        let (name, nowhere) = (format!("to_{sign}{}", 8 * to.size()), Span::default());
        let helper = helpers.get((value.ty, expr.ty), |_| {
            builder.helper(
                &name,
                &[("x", value.ty, Mode::In)],
                expr.ty,
                &mut |builder, mut operands| {
                    let scalar = builder.program.types.scalar(from);
                    let bound =
                        |it| Expr::literal(Literal::Float(it), scalar, nowhere).convert(value.ty);
                    operands.extend([least, most].map(bound));
                    let result = builder.math(MathFunction::Clamp, operands).convert(expr.ty);
                    vec![Stmt::new(StmtKind::Return(Some(result)), nowhere)]
                },
            )
        });
        expr.kind = ExprKind::Call(helper, vec![value.take()]);
    });
}

/// The float and the integer of such a conversion.
fn scalars(program: &Program, expr: &Expr) -> Option<(Scalar, Scalar)> {
    let ExprKind::Convert(value) = &expr.kind else { return None };
    let (from, to) = program.types.scalar_of(value.ty).zip(program.types.scalar_of(expr.ty))?;
    (from.is_float() && to.is_integer()).then_some((from, to))
}

/// The least and the greatest number that both can hold.
fn bounds(from: Scalar, to: Scalar) -> Range {
    let (digits, largest) = match from {
        Scalar::F16 => (11, 65504.0),
        Scalar::F64 => (53, f64::MAX),
        _ => (24, f64::MAX),
    };
    let bits = 8 * to.size() - u32::from(to.is_signed_integer());
    let most = (1u128 << bits) - (1 << bits.saturating_sub(digits));
    Range::new(Range::of(to).least, most as f64).both(Range::new(-largest, largest))
}
