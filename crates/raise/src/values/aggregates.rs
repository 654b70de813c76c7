//! Takes operations on structs and arrays apart, and bit casts that change shape.

use super::bits::{Halves, split_cast};
use super::maker::{Maker, integer, op, zero};
use super::parts::{conditional, is_gather, part_by_part, reduce_parts};
use super::places::{Test, isolate};
use super::walk::{Role, rewrite, take_operands};
use shaderlens_model::Scalar;
use shaderlens_tree::{Expr, ExprKind, Length, Literal, Op, Program, Type, TypeId, Types};

/// A bit cast of more scalars is left for the target to refuse.
const MAX_CAST_SCALARS: u64 = 1 << 14;

/// Part by part, or by a helper: `Convert`, `Op::Equal`, `Op::Bitcast`, `Op::Select` and subgroup
/// operations on structs and arrays, and each `Op::Bitcast` that changes shape, unless `keeps`
/// names it. A bit cast is left between scalars of one size in one shape (between `double` and an
/// integer only if it is kept), between `double` and `uint2`, and if it is kept between `half2` and
/// `uint`.
pub fn split_aggregates(program: &mut Program, keeps: Test) {
    // Only a reference can be refused, and none is converted.
    let _ = isolate(program, &|program, place| {
        matches!(place.kind, ExprKind::Convert(_)) && program.types.scalar_of(place.ty).is_none()
    });
    let pair = program.types.vector(Scalar::F16, 2);
    let keeps_pairs = keeps(program, &op(Op::Bitcast, vec![zero(pair)], TypeId::U32));
    let halves = if keeps_pairs { Halves::InPairs } else { Halves::Singly };
    if !keeps_pairs {
        rewrite(program, &|maker, expr, _| single_half(maker, expr, pair));
    }
    rewrite(program, &|maker, expr, role| {
        let mut first = None;
        expr.for_each_operand(&mut |operand| first = first.or(Some(operand.ty)));
        let (Some(first), ty) = (first, expr.ty) else { return false };
        let applies = match &expr.kind {
            ExprKind::Op(Op::Bitcast, _) => !is_plain_cast(maker, first, ty),
            ExprKind::Op(Op::Equal, _) => maker.is_aggregate(first),
            ExprKind::Op(op, _) => {
                maker.is_aggregate(ty)
                    && (is_gather(op) || matches!(op, Op::Select | Op::SelectReversed))
            }
            ExprKind::Convert(_) => maker.is_aggregate(ty) && role != Role::Place,
            _ => false,
        };
        if !applies || keeps(maker.program, expr) {
            return false;
        }
        *expr = match &mut expr.kind {
            ExprKind::Op(Op::Bitcast, _)
                if count(&maker.program.types, first) > MAX_CAST_SCALARS =>
            {
                return false;
            }
            ExprKind::Op(Op::Bitcast, operands) => {
                *expr = split_cast(maker, operands[0].take(), ty, halves);
                return false;
            }
            ExprKind::Op(Op::Equal, _) => reduce_parts(maker, expr),
            ExprKind::Op(Op::Select, _) => conditional(maker, take_operands(expr), ty),
            ExprKind::Op(Op::SelectReversed, _) => {
                maker.apply("choose_", "a b condition", take_operands(expr), ty, &|_, it| {
                    op(Op::Select, it.iter().rev().cloned().collect(), ty)
                })
            }
            ExprKind::Convert(value) if maker.kind(first) == maker.kind(ty) => {
                Expr { ty, ..value.take() }
            }
            ExprKind::Convert(value) => {
                let name = format!("to_{}", maker.type_name(ty));
                maker.each_part(&name, vec![value.take()], ty, &|_, mut it, ty| {
                    it.remove(0).convert(ty)
                })
            }
            _ => part_by_part(maker, expr),
        };
        true
    });
}

/// Whether every target has it.
fn is_plain_cast(maker: &mut Maker, from: TypeId, to: TypeId) -> bool {
    let types = &maker.program.types;
    let (Some(a), Some(b)) = (types.scalar_of(from), types.scalar_of(to)) else { return false };
    match (types[from], types[to]) {
        (Type::Scalar(Scalar::F64), Type::Vector(Scalar::U32, 2))
        | (Type::Vector(Scalar::U32, 2), Type::Scalar(Scalar::F64)) => true,
        (Type::Enum(..), _) | (_, Type::Enum(..)) => false,
        _ if [a, b].iter().any(|it| matches!(it, Scalar::Bool | Scalar::F64)) => false,
        _ if a.is_float() && b.is_float() => false,
        _ => a.size() == b.size() && maker.with_scalar(from, b) == to,
    }
}

fn count(types: &Types, ty: TypeId) -> u64 {
    match types[ty] {
        Type::Array(element, Length::Fixed(length)) => {
            count(types, element).saturating_mul(length.into())
        }
        Type::Array(..) => u64::MAX,
        Type::Struct(id) => {
            let add = |sum: u64, ty| {
                if sum > MAX_CAST_SCALARS { sum } else { sum.saturating_add(count(types, ty)) }
            };
            types[id].members.iter().map(|it| it.ty).fold(1, add)
        }
        _ => types.components(ty).unwrap_or(1).into(),
    }
}

/// Casts one half without its neighbour: of `bitcast<half2>(word).x` and `bitcast<uint>(half2(x,
/// 0))`.
fn single_half(maker: &mut Maker, expr: &mut Expr, pair: TypeId) -> bool {
    let is_zero =
        |it: &Expr| it.kind == ExprKind::Literal(Literal::Float(0.0)) || integer(it) == Some(0);
    match &mut expr.kind {
        ExprKind::Swizzle(base, picks) if base.ty == pair && picks.len() == 1 => {
            if let ExprKind::Op(Op::Bitcast, word) = &mut base.kind
                && word[0].ty == TypeId::U32
            {
                let word = maker.binary_with(
                    shaderlens_tree::BinaryOp::ShiftRight,
                    word[0].take(),
                    16 * u32::from(picks[0]),
                );
                let bits = maker.cast(word, Scalar::U16);
                *expr = maker.bitcast(bits, Scalar::F16);
            }
        }
        ExprKind::Op(Op::Bitcast, value) if value[0].ty == pair && expr.ty == TypeId::U32 => {
            if let ExprKind::Construct(parts) = &mut value[0].kind
                && let [half, high] = &mut parts[..]
                && is_zero(high)
            {
                let bits = maker.bitcast(half.take(), Scalar::U16);
                *expr = maker.cast(bits, Scalar::U32);
            }
        }
        _ => {}
    }
    false
}
