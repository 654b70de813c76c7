//! Enums are written as `enum class`, which converts only to and from its scalar.

use super::initialisers::{MOST_ZEROED, is_short};
use super::intrinsics::{NOWHERE, construct, innermost, is_aggregate, rewrite};
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_model::Language;
use shaderlens_raise::{Builder, Reach};
use shaderlens_tree::{
    BinaryOp, Expr, ExprKind, Global, Length, Program, Storage, Type, TypeId, Written,
};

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

/// `0` cannot be cast to a struct or an array that holds an enum, so such a zero is a global. A long
/// one has no initialiser, since a `static` starts as zero.
pub fn name_zeros(program: &mut Program) {
    if program.enums.is_empty() {
        return;
    }
    let mut holders = FxHashSet::default();
    let holds = |program: &Program, holders: &FxHashSet<u32>, ty| match program.types
        [innermost(program, ty)]
    {
        Type::Struct(id) => holders.contains(&id.0),
        held => matches!(held, Type::Enum(..)),
    };
    for id in Reach::of(program).structs {
        if program.types[id].members.iter().any(|it| holds(program, &holders, it.ty)) {
            holders.insert(id.0);
        }
    }
    let mut zeros = FxHashMap::default();
    rewrite(program, &mut |Builder { program, .. }, expr| {
        let ty = expr.ty;
        if expr.kind == ExprKind::Zero && is_aggregate(program, ty) && holds(program, &holders, ty)
        {
            expr.kind = ExprKind::Global(*zeros.entry(ty).or_insert_with(|| {
                let init = is_short(program, ty, &mut { MOST_ZEROED }).then(|| zero(program, ty));
                let storage = if init.is_some() { Storage::Constant } else { Storage::Private };
                let name = program.types.name(innermost(program, ty), Language::Hlsl);
                let global = Global::new(format!("zero_{name}"), ty, storage, NOWHERE);
                program.add_global(Global { init, ..global })
            }));
        }
    });
}

fn zero(program: &Program, ty: TypeId) -> Expr {
    let parts = match program.types[ty] {
        Type::Array(element, Length::Fixed(length)) => {
            vec![zero(program, element); length as usize]
        }
        Type::Struct(id) => {
            program.types[id].members.iter().map(|it| zero(program, it.ty)).collect()
        }
        _ => return Expr::new(ExprKind::Zero, ty, NOWHERE),
    };
    construct(parts, ty, NOWHERE)
}
