//! Takes out the transposes that a matrix which is stored the other way round brings.

use naga::MathFunction;
use shaderlens_tree::{Expr, ExprKind, Literal, Op, Type, Types};

/// What it is the transpose of.
fn inside(matrix: &Expr) -> Option<&Expr> {
    let ExprKind::Op(Op::Math(MathFunction::Transpose), operands) = &matrix.kind else {
        return None;
    };
    operands.first()
}

/// Anything but a matrix is left as it is.
pub fn transposed(types: &mut Types, matrix: Expr) -> Expr {
    match (matrix.kind, types[matrix.ty]) {
        (ExprKind::Op(Op::Math(MathFunction::Transpose), mut inner), _) => inner.remove(0),
        (kind, Type::Matrix { scalar, outer, inner }) => {
            let (ty, span) = (types.matrix(scalar, inner, outer), matrix.span);
            Expr::op(Op::Math(MathFunction::Transpose), vec![Expr { kind, ..matrix }], ty, span)
        }
        (kind, _) => Expr { kind, ..matrix },
    }
}

/// Moves a transpose outwards, where it may meet another, or a product with a vector.
pub fn cancel(types: &mut Types, expr: &mut Expr) {
    let is_free = |it: &Expr| inside(it).is_some() || matches!(types[it.ty], Type::Vector(..));
    match &mut expr.kind {
        ExprKind::Op(Op::Math(MathFunction::Transpose), operands)
            if inside(&operands[0]).is_some() =>
        {
            *expr = transposed(types, operands[0].take());
        }
        ExprKind::Op(Op::Multiply, operands)
            if operands.iter().any(|it| inside(it).is_some())
                && operands.iter().all(|it| is_free(it) && !it.has_effects()) =>
        {
            operands.reverse();
            operands.iter_mut().for_each(|it| *it = transposed(types, it.take()));
            if let Type::Matrix { scalar, outer, inner } = types[expr.ty] {
                expr.ty = types.matrix(scalar, inner, outer);
                *expr = transposed(types, expr.take());
            }
        }
        ExprKind::Construct(parts) => {
            let Type::Matrix { scalar, outer, inner } = types[expr.ty] else { return };
            let Some(whole) = corner_of(parts).filter(|it| !it.has_effects()) else { return };
            let (Some(column), short) = (types.element(whole.ty), types.vector(scalar, outer))
            else {
                return;
            };
            let columns = (0..inner).map(|index| {
                let column = whole.clone().index(Expr::int(index.into(), whole.span), column);
                if column.ty == short {
                    column
                } else {
                    column.swizzle((0..outer).collect(), short)
                }
            });
            let corner = Expr::new(
                ExprKind::Construct(columns.collect()),
                types.matrix(scalar, inner, outer),
                expr.span,
            );
            *expr = transposed(types, corner);
        }
        _ => {}
    }
}

/// The matrix whose first rows these are the starts of.
fn corner_of(rows: &[Expr]) -> Option<Expr> {
    let matrix = |(position, row): (usize, &Expr)| {
        let row = match &row.kind {
            ExprKind::Swizzle(row, picks) if picks.iter().copied().eq(0..picks.len() as u8) => row,
            _ => row,
        };
        let ExprKind::Index(matrix, index) = &row.kind else { return None };
        inside(matrix)
            .filter(|_| index.kind == ExprKind::Literal(Literal::Int(position as i64)))
            .cloned()
    };
    let first = matrix((0, rows.first()?))?;
    let is_one = rows.iter().enumerate().all(|row| matrix(row).as_ref() == Some(&first));
    is_one.then_some(first)
}
