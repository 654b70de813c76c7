//! The initial values that WGSL can work out while it compiles.

use super::constants::Folder;
use crate::Consumer;
use naga::MathFunction as M;
use shaderlens_model::Scalar;
use shaderlens_raise::Reach;
use shaderlens_raise::flow::run_initialisers;
use shaderlens_tree::{
    BinaryOp, Constants, Evaluator, Expr, ExprKind, Length, Op, Program, SPELLED_SCALARS, Storage,
    Type, TypeId, Types,
};

/// Keeps each initialiser that WGSL can say, folds those that it cannot, and has the entry points run
/// the rest. A constant that rests on overrides becomes one, or a private variable.
pub fn settle_initialisers(program: &mut Program, lacked: &[Scalar]) {
    let (reach, constants) = (Reach::of(program), Constants::of(program));
    let mut folder = Folder::new(Consumer::Browser);
    for &id in &reach.globals {
        let storage = program[id].storage;
        let Some(mut init) = program[id].init.clone().filter(|_| storage != Storage::Uniform)
        else {
            continue;
        };
        let is_foreign = |program: &Program, init: &Expr| {
            init.contains(&|expr| !is_plain(program, expr, lacked))
        };
        if is_foreign(program, &init)
            && scalars(&program.types, init.ty) <= SPELLED_SCALARS
            && let Some(value) = Evaluator::new(program, &constants).evaluate(&init)
        {
            init = value.to_expr(&mut program.types, init.ty, init.span);
        }
        let rests_on_overrides = init.contains(&|expr| {
            matches!(expr.kind, ExprKind::Global(id) if matches!(program[id].storage, Storage::Override { .. }))
        });
        let is_known = !is_foreign(program, &init) && folder.initialiser(program, id, &mut init);
        let is_scalar = matches!(program.types[init.ty], Type::Scalar(_) | Type::Enum(..));
        let global = &mut program[id];
        if storage == Storage::Constant && (rests_on_overrides || !is_known) {
            global.storage = match is_known && is_scalar {
                true => Storage::Override { id: None, derived: false },
                false => Storage::Private,
            };
        }
        if !is_known && matches!(global.storage, Storage::Private | Storage::Output) {
            let (ty, span) = (init.ty, init.span);
            init = Expr::new(ExprKind::Sequence(Vec::new(), init.into()), ty, span);
        }
        global.init = Some(init);
    }
    run_initialisers(program, &|_, init| !matches!(init.kind, ExprKind::Sequence(..)));
}

fn scalars(types: &Types, ty: TypeId) -> u64 {
    match types[ty] {
        Type::Array(element, Length::Fixed(length)) => {
            scalars(types, element).saturating_mul(length.into())
        }
        Type::Struct(id) => {
            let mut members = types[id].members.iter();
            let add = |sum: u64, member: &shaderlens_tree::Member| {
                Some(sum.saturating_add(scalars(types, member.ty)))
                    .filter(|it| *it <= SPELLED_SCALARS)
            };
            members.try_fold(1, add).unwrap_or(u64::MAX)
        }
        _ => types.components(ty).unwrap_or(1).into(),
    }
}

/// Whether no later pass needs a statement or a helper for this one operation.
pub fn is_plain(program: &Program, expr: &Expr, lacked: &[Scalar]) -> bool {
    let types = &program.types;
    let is_flat = |ty| match types[ty] {
        Type::Scalar(scalar) | Type::Vector(scalar, 2..) | Type::Enum(_, scalar) => {
            !lacked.contains(&scalar) && scalar.size() < 8
        }
        _ => false,
    };
    let (mut are_flat, mut are_alike, mut are_scalars) = (is_flat(expr.ty), true, true);
    expr.for_each_operand(&mut |operand| {
        are_flat &= is_flat(operand.ty);
        are_alike &= operand.ty == expr.ty;
        are_scalars &= types.components(operand.ty) == Some(1);
    });
    let is_float = types.scalar_of(expr.ty).is_some_and(Scalar::is_float);
    match &expr.kind {
        ExprKind::Literal(_) | ExprKind::Zero | ExprKind::Member(..) => true,
        ExprKind::Global(id) => {
            matches!(program[*id].storage, Storage::Constant | Storage::Override { .. })
        }
        ExprKind::Construct(parts) => match types[expr.ty] {
            Type::Matrix { outer: 2.., inner: inner @ 2.., .. } if is_float => {
                let is_column =
                    |it: &Expr| matches!(types[it.ty], Type::Vector(_, length) if length == inner);
                are_scalars || parts.iter().all(is_column)
            }
            Type::Matrix { .. } | Type::Vector(..) => are_flat || are_scalars,
            _ => true,
        },
        ExprKind::Index(base, _) => is_flat(base.ty) || matches!(types[base.ty], Type::Array(..)),
        ExprKind::Swizzle(base, _) => are_flat && matches!(types[base.ty], Type::Vector(..)),
        ExprKind::Binary(BinaryOp::Remainder, ..) if is_float => are_flat && are_alike,
        ExprKind::Convert(_)
        | ExprKind::Unary(..)
        | ExprKind::Binary(..)
        | ExprKind::And(..)
        | ExprKind::Or(..)
        | ExprKind::Conditional(..)
        | ExprKind::Op(Op::Select | Op::SelectReversed | Op::All | Op::Any, _) => are_flat,
        ExprKind::Op(Op::Math(function), _) => {
            let is_whole = matches!(function, M::Abs | M::Min | M::Max);
            let is_rewritten = matches!(function, M::Modf | M::Frexp | M::Clamp | M::SmoothStep);
            let is_vector = matches!(types[expr.ty], Type::Vector(..));
            let needs_vector = matches!(
                function,
                M::Normalize | M::Reflect | M::Refract | M::FaceForward | M::Dot
            );
            are_flat
                && are_alike
                && (is_whole || is_float && !is_rewritten)
                && (is_vector || !needs_vector)
        }
        _ => false,
    }
}
