//! Signed arithmetic, which wraps in WGSL and GLSL, and which DXC assumes never overflows.

use super::ranges::{Range, rewrite_with_ranges};
use crate::Builder;
use shaderlens_model::{Language, Scalar};
use shaderlens_tree::{BinaryOp, Expr, ExprKind, Literal, Program, Type, UnaryOp, Written, fold};

/// Does in unsigned numbers whatever may overflow. `a += b` stays one operation, whose `b` is then a
/// conversion from unsigned: HLSL adds that without a sign once the conversion is left to it.
pub fn wrap_signed_arithmetic(program: &mut Program) {
    if !matches!(program.language, Language::Wgsl | Language::Glsl) {
        return;
    }
    let applies = |program: &Program, expr: &Expr| scalars(program, expr).is_some();
    rewrite_with_ranges(program, &applies, &mut |builder, ranges, expr, _| {
        let Some((signed, unsigned)) = scalars(builder.program, expr) else { return };
        let range = |operand: &Expr| ranges.of(builder.program, operand);
        let ends = match &expr.kind {
            ExprKind::Binary(op, left, right) => {
                let (a, b) = (range(left), range(right));
                let pairs =
                    [(a.least, b.least), (a.least, b.most), (a.most, b.least), (a.most, b.most)];
                pairs.map(|(a, b)| match op {
                    BinaryOp::Add => a + b,
                    BinaryOp::Subtract => a - b,
                    _ => a * b,
                })
            }
            ExprKind::Unary(_, operand) => [-range(operand).least; 4],
            _ => return,
        };
        // The largest 64-bit integer is not exact here, so a range must stay short of it.
        if ends.iter().all(|&end| Range::of(signed).holds(end) && end.abs() < i64::MAX as f64) {
            return;
        }
        if let ExprKind::Binary(_, left, right) = &mut expr.kind
            && left.kind == ExprKind::Current
        {
            let ty = right.ty;
            return **right = without_sign(builder, right.take(), unsigned).convert(ty);
        }
        expr.for_each_operand_mut(&mut |it| *it = without_sign(builder, it.take(), unsigned));
        let ty = expr.ty;
        expr.ty = builder.program.types.with_scalar(ty, unsigned);
        *expr = expr.take().convert(ty);
    });
}

/// The scalar of an operation that can overflow, and its unsigned like.
fn scalars(program: &Program, expr: &Expr) -> Option<(Scalar, Scalar)> {
    use BinaryOp::{Add, Multiply, Subtract};
    let (ExprKind::Binary(Add | Subtract | Multiply, ..) | ExprKind::Unary(UnaryOp::Negate, _)) =
        expr.kind
    else {
        return None;
    };
    let signed = program.types.scalar_of(expr.ty)?;
    let unsigned = match signed {
        Scalar::I16 => Scalar::U16,
        Scalar::I32 => Scalar::U32,
        Scalar::I64 => Scalar::U64,
        _ => return None,
    };
    Some((signed, unsigned))
}

fn without_sign(builder: &mut Builder, mut value: Expr, unsigned: Scalar) -> Expr {
    let types = &mut builder.program.types;
    let ty = types.with_scalar(value.ty, unsigned);
    match &mut value.kind {
        ExprKind::Convert(inner) if inner.ty == ty => inner.take(),
        ExprKind::Convert(inner)
            if matches!(types[inner.ty], Type::Scalar(_))
                && types.scalar_of(inner.ty) == types.scalar_of(value.ty) =>
        {
            without_sign(builder, inner.take(), unsigned).convert(ty)
        }
        &mut ExprKind::Literal(Literal::Int(number @ 0..))
            if number == fold::wrap(number, unsigned) =>
        {
            // With a spelling, adding 1 is not written as `++`.
            let written = value.written.take().filter(|it| matches!(**it, Written::Number(_)));
            Expr {
                ty,
                written: written.or(Some(Written::Number(number.to_string()).into())),
                ..value
            }
        }
        _ => value.convert(ty),
    }
}
