//! Gives operators and built-in functions the operands that WGSL demands.

use super::rewrite_all;
use crate::Consumer;
use naga::MathFunction;
use shaderlens_model::{Scalar, Span};
use shaderlens_tree::{
    BinaryOp, Expr, ExprKind, Length, Literal, Op, Program, Type, TypeId, Types, UnaryOp, fold,
};

/// The most operations in an arm of `?:` that is evaluated even when it is not chosen.
const CHEAP: usize = 24;

pub fn adapt_operators(program: &mut Program, consumer: Consumer) {
    let global_types: Vec<_> = program.globals.iter().map(|global| global.ty).collect();
    rewrite_all(program, &mut |types, expr, is_in_function| {
        let (ty, span) = (expr.ty, expr.span);
        let adapted = match &mut expr.kind {
            ExprKind::Binary(..) => return binary(types, expr, consumer),
            ExprKind::Unary(op, value) => unary(types, op, value),
            ExprKind::Index(_, index) if !matches!(index.ty, TypeId::I32 | TypeId::U32) => {
                **index = cast(types, index.take(), Scalar::U32);
                None
            }
            ExprKind::Convert(value) if value.ty == ty || ty == TypeId::VOID => Some(value.take()),
            ExprKind::Convert(value) if types.is_resource(ty) => Some(value.take()),
            ExprKind::Convert(value) => return extend_first(types, value, ty),
            ExprKind::Conditional(condition, accept, reject) => {
                let is_flat = matches!(types[ty], Type::Scalar(_) | Type::Vector(..));
                let is_cheap = |arm: &Expr| is_cheap(arm, reject.kind == ExprKind::Zero);
                let selects = !is_in_function
                    || !condition.has_effects() && is_cheap(accept) && is_cheap(reject);
                (is_flat && selects).then(|| {
                    let operands = [condition, accept, reject].map(|it| it.take());
                    Expr::op(Op::Select, operands.into(), ty, span)
                })
            }
            ExprKind::Op(Op::ArrayLength, operands) => {
                let length = match types[operands[0].ty] {
                    Type::Array(_, Length::Fixed(length)) => Expr::uint(length, span),
                    Type::Array(_, Length::Override(id)) => {
                        Expr::new(ExprKind::Global(id), global_types[id.index()], span)
                    }
                    _ => Expr { ty: TypeId::U32, ..expr.take() },
                };
                Some(length.convert(ty))
            }
            ExprKind::Op(op, operands) => operation(types, op, operands, ty, span),
            _ => None,
        };
        if let Some(adapted) = adapted {
            *expr = Expr { span, ..adapted };
        }
    });
}

/// The same shape over another scalar. A literal stays one.
pub fn cast(types: &mut Types, value: Expr, scalar: Scalar) -> Expr {
    let ty = types.with_scalar(value.ty, scalar);
    match (&value.kind, types.scalar_of(value.ty)) {
        (&ExprKind::Literal(literal), Some(from))
            if let Some(literal) = fold::convert(literal, from, scalar) =>
        {
            Expr { kind: ExprKind::Literal(literal), ty, ..value }
        }
        _ => value.convert(ty),
    }
}

fn spread(types: &mut Types, value: &mut Expr, shape: TypeId) {
    if let (Type::Scalar(scalar), Type::Vector(_, length)) = (types[value.ty], types[shape]) {
        *value = value.take().convert(types.vector(scalar, length));
    }
}

/// Whether it is harmless and quick to evaluate for nothing. A guard is expected to hold, so what it
/// guards may read any memory, and be of any length.
fn is_cheap(arm: &Expr, is_guarded: bool) -> bool {
    let (mut count, mut is_cheap) = (0, true);
    arm.visit(&mut |expr| {
        count += 1;
        is_cheap &= match &expr.kind {
            ExprKind::Index(_, index) => is_guarded || matches!(index.kind, ExprKind::Literal(_)),
            ExprKind::Op(Op::TextureLoad | Op::TextureSize | Op::TextureLevels, _)
            | ExprKind::Texel { .. } => is_guarded,
            ExprKind::Op(op, _) => matches!(
                op,
                Op::Math(_)
                    | Op::Multiply
                    | Op::Select
                    | Op::Bitcast
                    | Op::All
                    | Op::Any
                    | Op::ArrayLength
            ),
            kind => !matches!(kind, ExprKind::Conditional(..)),
        };
    });
    is_cheap && (is_guarded || count <= CHEAP) && !arm.has_effects()
}

/// naga extends an integer by the sign of the result, and not by its own.
fn extend_first(types: &mut Types, value: &mut Expr, ty: TypeId) {
    let wide = match (types.scalar_of(value.ty), types.scalar_of(ty)) {
        (Some(Scalar::I32), Some(Scalar::U64)) => Scalar::I64,
        (Some(Scalar::U32), Some(Scalar::I64)) => Scalar::U64,
        _ => return,
    };
    *value = cast(types, value.take(), wide);
}

fn unary(types: &mut Types, op: &mut UnaryOp, value: &mut Expr) -> Option<Expr> {
    let (scalar, ty) = (types.scalar_of(value.ty)?, value.ty);
    if scalar == Scalar::Bool && *op == UnaryOp::BitNot {
        *op = UnaryOp::Not;
    }
    (*op == UnaryOp::Negate && scalar.is_unsigned_integer()).then(|| {
        let zero = Expr::literal(Literal::Int(0), types.scalar(scalar), value.span);
        Expr::binary(BinaryOp::Subtract, zero, value.take(), ty)
    })
}

fn binary(types: &mut Types, expr: &mut Expr, consumer: Consumer) {
    use BinaryOp::*;
    let (ty, span) = (expr.ty, expr.span);
    let ExprKind::Binary(op, left, right) = &mut expr.kind else { return };
    let Some(scalar) = types.scalar_of(left.ty) else { return };
    if matches!(op, ShiftLeft | ShiftRight) {
        **right = cast(types, right.take(), Scalar::U32);
    }
    if !matches!(op, Add | Subtract | Multiply | Divide | Remainder) {
        spread(types, left, ty);
        spread(types, right, ty);
    }
    match (scalar, *op) {
        (Scalar::Bool, Xor) => *op = NotEqual,
        (Scalar::Bool, And | Or | Equal | NotEqual) => {}
        (Scalar::Bool, _) => {
            **left = cast(types, left.take(), Scalar::I32);
            if types.scalar_of(right.ty) == Some(Scalar::Bool) {
                **right = cast(types, right.take(), Scalar::I32);
            }
            if !op.is_comparison() {
                *expr = Expr { ty: types.with_scalar(ty, Scalar::I32), ..expr.take() }.convert(ty);
            }
        }
        // naga's `!=` is false for NaN.
        (_, NotEqual) if scalar.is_float() && consumer == Consumer::Naga => {
            *op = Equal;
            *expr = Expr::new(ExprKind::Unary(UnaryOp::Not, expr.take().into()), ty, span);
        }
        _ => {}
    }
}

fn operation(
    types: &mut Types,
    op: &Op,
    operands: &mut [Expr],
    ty: TypeId,
    span: Span,
) -> Option<Expr> {
    let is_scalar = |types: &Types, value: &Expr| matches!(types[value.ty], Type::Scalar(_));
    match (op, operands) {
        (Op::NonUniform, [value]) => Some(value.take()),
        (Op::Bitcast, [value]) if value.ty == ty => Some(value.take()),
        (Op::All | Op::Any, [value]) => {
            *value = cast(types, value.take(), Scalar::Bool);
            is_scalar(types, value).then(|| value.take())
        }
        (Op::Equal, [left, right]) => {
            let each = types.with_scalar(left.ty, Scalar::Bool);
            let each = Expr::binary(BinaryOp::Equal, left.take(), right.take(), each);
            Some(if is_scalar(types, &each) {
                each
            } else {
                Expr::op(Op::All, vec![each], ty, span)
            })
        }
        (Op::Select, [_, one, other]) | (Op::SelectReversed, [one, other, _]) => {
            spread(types, one, ty);
            spread(types, other, ty);
            None
        }
        (Op::Multiply, [left, right]) => {
            if let (Type::Vector(..), Type::Vector(..)) = (types[left.ty], types[right.ty]) {
                let operands = vec![left.take(), right.take()];
                return Some(Expr::op(Op::Math(MathFunction::Dot), operands, ty, span));
            }
            None
        }
        (Op::Derivative(..), [value]) if types.scalar_of(value.ty) != Some(Scalar::F32) => {
            let value = cast(types, value.take(), Scalar::F32);
            let wide = value.ty;
            Some(Expr::op(op.clone(), vec![value], wide, span).convert(ty))
        }
        (Op::ShuffleDown | Op::ShuffleUp | Op::ShuffleXor, [_, lane])
        | (Op::Broadcast | Op::QuadBroadcast | Op::Shuffle, [_, lane]) => {
            *lane = cast(types, lane.take(), Scalar::U32);
            None
        }
        _ => None,
    }
}
