//! Takes each bit cast that has no function of its own through unsigned integers.

use super::rewrite_all;
use crate::print::bitcast_name;
use shaderlens_model::Scalar;
use shaderlens_raise::Builder;
use shaderlens_tree::{Expr, ExprKind, Op, Program, Type, TypeId};

/// Whether it is between a scalar and a scalar or a vector, which [`run`] can take.
pub fn is_direct(program: &Program, expr: &Expr) -> bool {
    let ExprKind::Op(Op::Bitcast, list) = &expr.kind else { return false };
    match (program.types[list[0].ty], program.types[expr.ty]) {
        (Type::Scalar(whole), Type::Vector(part, 2 | 4) | Type::Scalar(part))
        | (Type::Vector(part, 2 | 4), Type::Scalar(whole)) => {
            ![whole, part].contains(&Scalar::Bool)
        }
        (Type::Vector(from, count), Type::Vector(to, wanted)) => {
            count == wanted && ![from, to].contains(&Scalar::Bool)
        }
        _ => false,
    }
}

pub fn run(program: &mut Program) {
    rewrite_all(program, &mut |builder, expr| {
        if let ExprKind::Op(Op::Bitcast, list) = &mut expr.kind {
            *expr = Expr { span: expr.span, ..cast(builder, list[0].take(), expr.ty) };
        }
    });
}

fn cast(builder: &mut Builder, value: Expr, to: TypeId) -> Expr {
    let (types, span) = (&mut builder.program.types, value.span);
    let is_float = |ty| types.scalar_of(ty).is_some_and(Scalar::is_float);
    let keeps_shape = types.components(value.ty) == types.components(to);
    if value.ty == to || keeps_shape && !is_float(value.ty) && !is_float(to) {
        return value.convert(to);
    }
    let is_named = bitcast_name(types, value.ty, to).is_some();
    let [from_bits, to_bits] = [value.ty, to].map(|ty| {
        let unsigned = match types.scalar_of(ty).map(Scalar::size) {
            Some(1) => Scalar::U8,
            Some(2) => Scalar::U16,
            Some(8) => Scalar::U64,
            _ => Scalar::U32,
        };
        types.with_scalar(ty, unsigned)
    });
    // `packFloat2x16` and `packDouble2x32` spare an extension.
    let middle = match () {
        () if is_named || (from_bits, to_bits) == (value.ty, to) => {
            return Expr::op(Op::Bitcast, vec![value], to, span);
        }
        () if to_bits != to && bitcast_name(types, value.ty, to_bits).is_some() => to_bits,
        () if from_bits != value.ty => from_bits,
        () => to_bits,
    };
    let bits = cast(builder, value, middle);
    cast(builder, bits, to)
}
