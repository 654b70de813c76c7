//! Subgroup and quad operations, for more types and scans than a target has.

use super::through;
use crate::values::maker::{Maker, NOWHERE, integer, is_small_float, op, uint, unsigned, zero};
use crate::values::names::name_of;
use crate::values::parts::part_by_part;
use crate::values::places::Test;
use crate::values::walk::{take_operands, with_operands};
use naga::{BuiltIn, CollectiveOperation as Scan, SubgroupOperation as S};
use shaderlens_model::Scalar;
use shaderlens_tree::{BinaryOp, Block, Expr, ExprKind, Literal, Op, TypeId};

pub(super) fn replace(maker: &mut Maker, expr: &mut Expr, lacks: Test) -> bool {
    let (ty, name) = (expr.ty, name_of(&expr.kind));
    let scalar = maker.scalar(ty);
    let ExprKind::Op(operation, operands) = &mut expr.kind else { return false };
    let is_fixed = operands.get(1).and_then(integer).is_some_and(|lane| (0..4).contains(&lane));
    *expr = match *operation {
        Op::Elect => maker.binary_with(BinaryOp::Equal, count(Scan::ExclusiveScan), 0),
        _ if !maker.is_flat(ty) => part_by_part(maker, expr),
        Op::Subgroup(vote @ (S::All | S::Any), scan) => {
            *operation = Op::Subgroup(if vote == S::All { S::And } else { S::Or }, scan);
            return true;
        }
        _ if scalar == Scalar::Bool => through(maker, expr, Scalar::U32),
        Op::Subgroup(combine @ (S::Add | S::Mul), Scan::InclusiveScan) if scalar.size() >= 4 => {
            let last = if combine == S::Add { BinaryOp::Add } else { BinaryOp::Multiply };
            maker.apply(&name, "x", take_operands(expr), ty, &|maker, x| {
                let before = op(Op::Subgroup(combine, Scan::ExclusiveScan), x.to_vec(), ty);
                maker.binary(last, before, x[0].clone())
            })
        }
        Op::Subgroup(combine, scan @ (Scan::InclusiveScan | Scan::ExclusiveScan))
            if !matches!(combine, S::Add | S::Mul) && !is_small_float(scalar) =>
        {
            let body =
                |maker: &mut Maker, x: &[Expr]| scan_by_shuffles(maker, combine, scan, &x[0]);
            maker.call(&name, "x", take_operands(expr), ty, &body)
        }
        _ if scalar.size() < 4 && scalar.is_float() => through(maker, expr, Scalar::F32),
        _ if scalar.size() < 4 && scalar.is_signed_integer() => through(maker, expr, Scalar::I32),
        _ if scalar.size() < 4 => through(maker, expr, Scalar::U32),
        Op::Subgroup(S::And | S::Or | S::Xor, _) if scalar.is_signed_integer() => {
            through(maker, expr, unsigned(scalar.size()))
        }
        Op::Broadcast => op(Op::Shuffle, take_operands(expr), ty),
        Op::QuadBroadcast if !is_fixed => {
            let text = "x lane of: let a = of(x, 0); let b = of(x, 1); let c = of(x, 2);
                let d = of(x, 3); let is_even = lane & 1 == 0;
                select(lane & 2 == 0, select(is_even, a, b), select(is_even, c, d))";
            let of = [op(Op::QuadBroadcast, Vec::new(), ty)];
            let body = |maker: &mut Maker, it: &[Expr]| maker.body(text, &[it, &of].concat());
            maker.call(&name, "x lane", take_operands(expr), ty, &body)
        }
        Op::ShuffleXor | Op::ShuffleUp | Op::ShuffleDown => {
            let step = match operation {
                Op::ShuffleXor => BinaryOp::Xor,
                Op::ShuffleUp => BinaryOp::Subtract,
                _ => BinaryOp::Add,
            };
            let own = op(Op::Input(BuiltIn::SubgroupInvocationId), Vec::new(), TypeId::U32);
            let distance = maker.cast(operands[1].take(), Scalar::U32);
            op(Op::Shuffle, vec![operands[0].take(), maker.binary(step, own, distance)], ty)
        }
        _ if maker.is_scalar(ty) => return false,
        _ => {
            // Component by component, if the target has that.
            let (single, mut parts) = (maker.flat(scalar, 1), operands.clone());
            parts[0] = zero(single);
            if lacks(maker.program, &with_operands(expr, parts, single)) {
                return false;
            }
            part_by_part(maker, expr)
        }
    };
    true
}

/// How many active lanes there are, or come before this one.
fn count(scan: Scan) -> Expr {
    op(Op::Subgroup(S::Add, scan), vec![uint(1)], TypeId::U32)
}

/// Every active lane visits each active lane in turn, and takes in those before it.
fn scan_by_shuffles(maker: &mut Maker, combine: S, scan: Scan, x: &Expr) -> Block {
    let next = match combine {
        S::Min => "min(total, other)",
        S::Max => "max(total, other)",
        S::And => "total & other",
        S::Or => "total | other",
        _ => "total ^ other",
    };
    let order = if scan == Scan::InclusiveScan { "<=" } else { "<" };
    let text = format!(
        "x identity ballot earlier everyone shuffle:
         let total = identity; let active = ballot; let rank = earlier; let count = everyone;
         let visited = 0; let lane = 0;
         while visited < count {{
             let other = shuffle(x, lane);
             let is_active = active[lane / 32] >> lane % 32 & 1;
             total = select((is_active != 0) & (visited {order} rank), {next}, total);
             visited = visited + is_active; lane = lane + 1;
         }}
         total"
    );
    let operands = [
        x.clone(),
        identity(maker, combine, x.ty),
        op(Op::Ballot, vec![Expr::bool(true, NOWHERE)], maker.flat(Scalar::U32, 4)),
        count(Scan::ExclusiveScan),
        count(Scan::Reduce),
        op(Op::Shuffle, Vec::new(), x.ty),
    ];
    maker.body(&text, &operands)
}

/// What a scan gives where there is nothing to combine.
fn identity(maker: &mut Maker, combine: S, ty: TypeId) -> Expr {
    let scalar = maker.scalar(ty);
    let largest =
        (u64::MAX >> (64 - 8 * scalar.size() + u32::from(scalar.is_signed_integer()))) as i64;
    let literal = match combine {
        S::Min if scalar.is_float() => Literal::Float(f64::INFINITY),
        S::Max if scalar.is_float() => Literal::Float(f64::NEG_INFINITY),
        S::Max if scalar.is_signed_integer() => Literal::Int(!largest),
        S::And if scalar.is_signed_integer() => Literal::Int(-1),
        S::Min | S::And => Literal::Int(largest),
        _ => Literal::Int(0),
    };
    Expr::literal(literal, maker.flat(scalar, 1), NOWHERE).convert(ty)
}
