//! Linear algebra for every shape and scalar of matrix, from operations on vectors. `m[i]` is a
//! column here. Operands are copied freely.

use super::maker::{Maker, NOWHERE, op};
use naga::MathFunction as M;
use shaderlens_tree::{BinaryOp, Expr, ExprKind, Op, TypeId, UnaryOp};

/// `Op::Multiply`, `Transpose`, `Determinant`, `Inverse` or `Outer`.
pub(super) fn expand(maker: &mut Maker, operation: &Op, operands: Vec<Expr>, ty: TypeId) -> Expr {
    let name = match operation {
        Op::Math(M::Outer) => format!("outer_{}", maker.type_name(ty)),
        _ => super::names::name_of(&ExprKind::Op(operation.clone(), Vec::new())),
    };
    let names = if operands.len() == 1 { "m" } else { "a b" };
    if *operation == Op::Math(M::Inverse) {
        return maker.call(&name, names, operands, ty, &|maker, it| inverse(maker, &it[0]));
    }
    maker.apply(&name, names, operands, ty, &|maker, operands| match (operation, operands) {
        (Op::Multiply, [left, right]) => product(maker, left, right, ty),
        (_, [column, row]) => {
            let factors = maker.scalars(row).into_iter();
            let columns =
                factors.map(|it| maker.binary(BinaryOp::Multiply, column.clone(), it)).collect();
            maker.construct(ty, columns)
        }
        (Op::Math(M::Transpose), _) => transpose(maker, &operands[0], ty),
        _ => {
            let all = [0, 1, 2, 3];
            let all = &all[..maker.part_count(operands[0].ty).unwrap_or(1) as usize];
            minor(maker, &operands[0], all, all)
        }
    })
}

fn product(maker: &mut Maker, left: &Expr, right: &Expr, ty: TypeId) -> Expr {
    if maker.is_scalar(left.ty) || maker.is_scalar(right.ty) {
        return maker.binary(BinaryOp::Multiply, left.clone(), right.clone());
    }
    if maker.is_matrix(right.ty) {
        let part = maker.part_type(ty, 0);
        let columns = maker.parts(right).into_iter();
        let parts = columns.map(|it| op(Op::Multiply, vec![left.clone(), it], part)).collect();
        return maker.construct(ty, parts);
    }
    let pairs = maker.parts(left).into_iter().zip(maker.parts(right));
    let terms = pairs.map(|(column, it)| maker.binary(BinaryOp::Multiply, column, it)).collect();
    maker.fold(BinaryOp::Add, terms)
}

fn transpose(maker: &mut Maker, matrix: &Expr, ty: TypeId) -> Expr {
    let (columns, mut row) = (maker.parts(matrix), 0);
    maker.fill(ty, &mut |maker, ty| {
        let parts = columns.iter().map(|column| maker.part(column.clone(), row)).collect();
        row += 1;
        maker.construct(ty, parts)
    })
}

fn without(list: &[u32], at: usize) -> Vec<u32> {
    [&list[..at], &list[at + 1..]].concat()
}

/// The determinant of some columns and rows, expanded along the first of the columns.
fn minor(maker: &mut Maker, matrix: &Expr, columns: &[u32], rows: &[u32]) -> Expr {
    let column = maker.part(matrix.clone(), columns[0]);
    let mut total = None;
    for (at, &row) in rows.iter().enumerate() {
        let mut term = maker.part(column.clone(), row);
        if rows.len() > 1 {
            let rest = minor(maker, matrix, &columns[1..], &without(rows, at));
            term = maker.binary(BinaryOp::Multiply, term, rest);
        }
        let op = if at % 2 == 0 { BinaryOp::Add } else { BinaryOp::Subtract };
        total = Some(match total {
            Some(total) => maker.binary(op, total, term),
            None => term,
        });
    }
    total.unwrap_or(column)
}

/// The adjugate over the determinant.
fn inverse(maker: &mut Maker, matrix: &Expr) -> shaderlens_tree::Block {
    let all: Vec<_> = (0..maker.part_count(matrix.ty).unwrap_or(2).max(2)).collect();
    let mut column = 0;
    let adjugate = maker.fill(matrix.ty, &mut |maker, ty| {
        let cofactors = (0..all.len()).map(|row| {
            let minor = minor(maker, matrix, &without(&all, row), &without(&all, column));
            let ty = minor.ty;
            if (row + column) % 2 == 0 {
                return minor;
            }
            Expr::new(ExprKind::Unary(UnaryOp::Negate, minor.into()), ty, NOWHERE)
        });
        let cofactors = cofactors.collect();
        column += 1;
        maker.construct(ty, cofactors)
    });
    let scale = op(Op::Multiply, Vec::new(), matrix.ty);
    let text = "m cofactors scale: let adjugate = cofactors; scale(adjugate, 1 / determinant(m))";
    maker.body(text, &[matrix.clone(), adjugate, scale])
}
