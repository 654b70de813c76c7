//! Gives operators the operands that GLSL defines them for.

use super::rewrite_all;
use shaderlens_model::options::GlslFlavour;
use shaderlens_model::{Language, Scalar};
use shaderlens_raise::Builder;
use shaderlens_tree::{BinaryOp, Expr, ExprKind, Op, Program, Type, TypeId};

/// Whether it makes no difference if it is not evaluated, or not by every invocation.
pub fn is_inert(expr: &Expr) -> bool {
    let is_collective = |expr: &Expr| match &expr.kind {
        ExprKind::Op(Op::Defined(definition), _) => {
            definition.name.contains("roup") && !definition.name.starts_with("gl_")
                || definition.name.contains("Invocation") && !definition.parameters.is_empty()
                || definition.name.starts_with("texture")
        }
        ExprKind::Op(op, _) => matches!(
            op,
            Op::Derivative(..)
                | Op::Sample(_)
                | Op::Subgroup(..)
                | Op::Ballot
                | Op::Elect
                | Op::BroadcastFirst
                | Op::Broadcast
                | Op::Shuffle
                | Op::ShuffleDown
                | Op::ShuffleUp
                | Op::ShuffleXor
                | Op::QuadBroadcast
                | Op::QuadSwap(_)
        ),
        _ => false,
    };
    !expr.has_effects() && !expr.contains(&is_collective)
}

/// What `values::simplify_shapes` may leave as it is.
pub fn has_shape(program: &Program, expr: &Expr, flavour: GlslFlavour) -> bool {
    let (types, is_glsl) = (&program.types, program.language == Language::Glsl);
    match &expr.kind {
        ExprKind::Construct(parts) => {
            // A matrix among the arguments of a matrix's constructor must be the only one.
            parts.iter().all(|part| !matches!(types[part.ty], Type::Matrix { .. }))
                || matches!(types[expr.ty], Type::Vector(..))
        }
        ExprKind::Convert(inner) => match (types[inner.ty], types[expr.ty]) {
            (Type::Scalar(_), to) => matches!(to, Type::Vector(..)),
            (Type::Matrix { .. }, Type::Matrix { .. }) => true,
            _ => is_glsl,
        },
        ExprKind::Swizzle(..) => is_glsl && flavour != GlslFlavour::Es,
        ExprKind::Unary(..) => true,
        ExprKind::Binary(op, ..) => !op.is_comparison() && *op != BinaryOp::Remainder,
        ExprKind::Op(Op::Math(function), arguments) => {
            super::functions::has_signature(program, *function, arguments, expr.ty)
        }
        ExprKind::Op(op, _) => matches!(op, Op::Equal | Op::Defined(_)),
        _ => false,
    }
}

pub fn run(program: &mut Program) {
    rewrite_all(program, &mut |builder, expr| match &expr.kind {
        ExprKind::Binary(..) => binary(builder, expr),
        ExprKind::Op(Op::Select, _) => select(builder, expr),
        ExprKind::Op(Op::All | Op::Any, list) if list[0].ty == TypeId::BOOL => {
            if let ExprKind::Op(_, mut list) = expr.take().kind {
                *expr = list.remove(0);
            }
        }
        _ => {}
    });
}

fn binary(builder: &mut Builder, expr: &mut Expr) {
    let ExprKind::Binary(op, left, right) = &mut expr.kind else { return };
    let types = &mut builder.program.types;
    let is_bool = types.scalar_of(left.ty) == Some(Scalar::Bool);
    if is_bool && *op == BinaryOp::Xor {
        *op = BinaryOp::NotEqual;
    }
    let is_shift = matches!(op, BinaryOp::ShiftLeft | BinaryOp::ShiftRight);
    if let Type::Vector(_, length) = types[expr.ty] {
        let mut spread = |operand: &mut Expr| {
            let ty = types.vector(types.scalar_of(operand.ty).unwrap_or(Scalar::U32), length);
            *operand = operand.take().convert(ty);
        };
        if op.is_comparison() || is_shift {
            spread(left);
        }
        if op.is_comparison() {
            spread(right);
        }
    }
    match op {
        _ if !is_bool => {}
        BinaryOp::Equal | BinaryOp::NotEqual => {}
        BinaryOp::And | BinaryOp::Or if expr.ty == TypeId::BOOL && is_inert(right) => {
            let join = if *op == BinaryOp::And { ExprKind::And } else { ExprKind::Or };
            expr.kind = join(left.take().into(), right.take().into());
        }
        _ => {
            let [left, right] = [left, right].map(|it| builder.convert(it.take(), Scalar::U32));
            *expr = Expr { span: expr.span, ..builder.binary(*op, left, right) }.convert(expr.ty);
        }
    }
}

/// `mix` chooses by a vector, and `?:` by a scalar, but without evaluating both sides.
fn select(builder: &mut Builder, expr: &mut Expr) {
    let ExprKind::Op(_, list) = &mut expr.kind else { return };
    if list[0].ty != TypeId::BOOL {
        return;
    }
    let mut before = Vec::new();
    if !list[1..].iter().all(is_inert) {
        for (operand, name) in list.iter_mut().zip(["condition", "accepted", "rejected"]) {
            *operand = builder.save(&mut before, name, operand.take());
        }
    }
    let [condition, accept, reject] = [0, 1, 2].map(|at| Box::new(list[at].take()));
    expr.kind = ExprKind::Conditional(condition, accept, reject);
    *expr = builder.after(before, expr.take());
}
