//! The operations on constants that WGSL refuses.

use crate::Consumer;
use naga::MathFunction as M;
use shaderlens_model::Scalar;
use shaderlens_tree::{
    BinaryOp, Constant, Expr, ExprKind, Length, Literal, Op, Type, Types, UnaryOp,
};
use std::rc::Rc;

pub fn numbers(value: &Constant) -> Rc<[Literal]> {
    match value {
        Constant::Numbers(numbers) => numbers.clone(),
        _ => [Literal::Int(0)].into(),
    }
}

pub fn is_finite_number(number: &Literal) -> bool {
    !matches!(number, Literal::Float(it) if !it.is_finite())
}

pub fn is_finite(value: &Constant) -> bool {
    numbers(value).iter().all(is_finite_number)
}

fn real(number: Literal) -> f64 {
    match number {
        Literal::Bool(truth) => u8::from(truth).into(),
        Literal::Int(whole) => whole as f64,
        Literal::Float(real) => real,
    }
}

/// Whether `test` holds of any two components. A scalar stands for all.
fn any_pair(left: &[Literal], right: &[Literal], test: &dyn Fn(f64, f64) -> bool) -> bool {
    let count = left.len().max(right.len());
    (0..count).any(|at| test(real(left[at % left.len()]), real(right[at % right.len()])))
}

/// Whether the result is not finite, or not what arithmetic without bounds would give.
pub fn is_refused(types: &Types, expr: &Expr, operands: &[Constant], result: &Constant) -> bool {
    let Some(scalar) = types.scalar_of(expr.ty) else { return false };
    let operand = |index: usize| numbers(operands.get(index).unwrap_or(&Constant::Zero));
    let (least, end) = match scalar.is_signed_integer() {
        true => (f64::from(i32::MIN), f64::from(i32::MAX) + 1.0),
        false => (0.0, f64::from(u32::MAX) + 1.0),
    };
    let overflows = |exact: &dyn Fn(f64, f64) -> f64| {
        any_pair(&operand(0), &operand(1), &|a, b| !(least..end).contains(&exact(a, b)))
    };
    match &expr.kind {
        ExprKind::Op(Op::Bitcast, _) if any_pair(&operand(0), &operand(0), &|it, _| it < 0.0) => {
            true
        }
        _ if !scalar.is_integer() => !is_finite(result),
        ExprKind::Binary(BinaryOp::Add, ..) => overflows(&|a, b| a + b),
        ExprKind::Binary(BinaryOp::Subtract, ..) => overflows(&|a, b| a - b),
        ExprKind::Binary(BinaryOp::Multiply, ..) => overflows(&|a, b| a * b),
        ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, ..) => overflows(&|a, b| a / b),
        ExprKind::Binary(BinaryOp::ShiftLeft, ..) => {
            overflows(&|a, b| a * f64::from(1u32 << (b as u32 % 32)))
        }
        ExprKind::Unary(UnaryOp::Negate, _) => overflows(&|a, _| -a),
        ExprKind::Op(Op::Math(M::Abs), _) => overflows(&|a, _| a.abs()),
        ExprKind::Convert(_) => overflows(&|a, _| a),
        ExprKind::Op(Op::Math(M::Dot), _) => true,
        _ => false,
    }
}

/// The operand that WGSL refuses whatever the others are. `numbers` gives those that it knows.
pub fn refused_operand(
    types: &Types,
    expr: &Expr,
    numbers: &dyn Fn(usize) -> Option<Rc<[Literal]>>,
    consumer: Consumer,
) -> Option<usize> {
    let pair = |left: usize, right: usize, test: &dyn Fn(f64, f64) -> bool| {
        any_pair(&numbers(left)?, &numbers(right)?, test).then_some(right)
    };
    let outside =
        |index: usize, end: u32| pair(index, index, &|it, _| it < 0.0 || it >= end.into());
    let scalar = types.scalar_of(expr.ty).unwrap_or(Scalar::U32);
    match &expr.kind {
        ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, ..) if scalar.is_integer() => {
            pair(1, 1, &|it, _| it == 0.0)
        }
        ExprKind::Binary(BinaryOp::ShiftLeft | BinaryOp::ShiftRight, ..) => {
            outside(1, 8 * scalar.size())
        }
        ExprKind::Index(base, _) => match types[base.ty] {
            Type::Vector(_, length) | Type::Matrix { outer: length, .. } => {
                outside(1, length.into())
            }
            Type::Array(_, Length::Fixed(length)) => outside(1, length),
            _ => outside(1, u32::MAX),
        },
        ExprKind::Op(Op::Math(M::Clamp), _) => pair(1, 2, &|low, high| low > high),
        ExprKind::Op(Op::Math(M::SmoothStep), _) => {
            pair(0, 1, &|low, high| low == high || low > high && consumer == Consumer::Naga)
        }
        ExprKind::Op(Op::Math(M::ExtractBits), _) => pair(1, 2, &|from, count| from + count > 32.0),
        ExprKind::Op(Op::Math(M::InsertBits), _) => pair(2, 3, &|from, count| from + count > 32.0),
        ExprKind::Op(Op::Math(M::Ldexp), _) => {
            pair(1, 1, &|it, _| it > if scalar == Scalar::F16 { 16.0 } else { 128.0 })
        }
        ExprKind::Op(Op::Shuffle | Op::ShuffleDown | Op::ShuffleUp | Op::ShuffleXor, _) => {
            outside(1, 128)
        }
        _ => None,
    }
}
