//! Enums are written as `enum class`, which converts only to and from its scalar.

use super::intrinsics::rewrite;
use shaderlens_raise::Builder;
use shaderlens_tree::{BinaryOp, Expr, ExprKind, Program, Type, Written};

pub fn compute_as_numbers(program: &mut Program) {
    if program.enums.is_empty() {
        return;
    }
    rewrite(program, &mut |builder, expr| {
        name_case(builder, expr);
        let ty = expr.ty;
        match &mut expr.kind {
            ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, a, b) if a.ty == b.ty => {
                if let (ExprKind::Convert(x), ExprKind::Convert(y)) = (&mut a.kind, &mut b.kind)
                    && x.ty == y.ty
                    && matches!(builder.program.types[x.ty], Type::Enum(_, it) if builder.program.types[a.ty] == Type::Scalar(it))
                {
                    (**a, **b) = (x.take(), y.take());
                }
                return;
            }
            ExprKind::Index(_, index) => return as_number(builder, index),
            ExprKind::Convert(operand) if operand.ty == ty => return,
            ExprKind::Convert(operand) if matches!((builder.program.types[operand.ty], builder.program.types[ty]), (Type::Enum(_, own), Type::Scalar(wanted)) if own == wanted) =>
            {
                return;
            }
            ExprKind::Convert(_) | ExprKind::Unary(..) | ExprKind::Binary(..) => {}
            _ => return,
        }
        expr.for_each_operand_mut(&mut |operand| as_number(builder, operand));
        if let Type::Enum(_, scalar) = builder.program.types[ty] {
            expr.ty = builder.program.types.scalar(scalar);
            *expr = expr.take().convert(ty);
        }
    });
}

/// A case that is used as a number keeps its name.
fn name_case(builder: &Builder, expr: &mut Expr) {
    if let Some(Written::Folded(cast)) = expr.written.as_deref()
        && let ExprKind::Convert(case) = &cast.kind
        && matches!(builder.program.types[case.ty], Type::Enum(..))
        && matches!(case.kind, ExprKind::Literal(_))
    {
        *expr = Expr::new(cast.kind.clone(), expr.ty, expr.span);
    }
}

fn as_number(builder: &mut Builder, value: &mut Expr) {
    if let Type::Enum(_, scalar) = builder.program.types[value.ty] {
        *value = value.take().convert(builder.program.types.scalar(scalar));
    }
}
