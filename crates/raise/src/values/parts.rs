//! Operations on whole matrices, structs and arrays, done part by part.

use super::helpers::returning;
use super::maker::{Maker, NOWHERE, integer, op};
use super::names::name_of;
use super::walk::{take_operands, with_operands};
use shaderlens_tree::{BinaryOp, Expr, ExprKind, Op, Type, TypeId};

/// Whether it gives the value that another invocation has.
pub(super) fn is_gather(op: &Op) -> bool {
    use Op::*;
    matches!(
        op,
        BroadcastFirst
            | Broadcast
            | Shuffle
            | ShuffleDown
            | ShuffleUp
            | ShuffleXor
            | QuadBroadcast
            | QuadSwap(_)
    )
}

/// The same operation on each part.
pub(super) fn part_by_part(maker: &mut Maker, expr: &mut Expr) -> Expr {
    let (mut operands, mut name) = (take_operands(expr), name_of(&expr.kind));
    // Some targets need the lane of a broadcast to be a constant.
    let names_lane = matches!(expr.kind, ExprKind::Op(Op::Broadcast | Op::QuadBroadcast, _));
    let lane = operands.pop_if(|it| names_lane && integer(it).is_some());
    if let Some(lane) = lane.as_ref().and_then(integer) {
        name += &format!("{lane}_");
    }
    maker.each_part(&name, operands, expr.ty, &|_, mut parts, ty| {
        parts.extend(lane.iter().map(|lane| Expr { span: NOWHERE, ..lane.clone() }));
        with_operands(expr, parts, ty)
    })
}

/// `Op::All`, `Op::Any` or `Op::Equal`, from its value for each part.
pub(super) fn reduce_parts(maker: &mut Maker, expr: &mut Expr) -> Expr {
    let (operands, name) = (take_operands(expr), name_of(&expr.kind));
    let whole = operands[0].ty;
    if matches!(maker.kind(whole), Type::Array(..)) {
        return maker.call(&name, "a b", operands, TypeId::BOOL, &|maker, arrays| {
            let same = op(Op::Equal, Vec::new(), TypeId::BOOL);
            let (length, no) = (maker.length(whole), Expr::bool(false, NOWHERE));
            let text = "a b length same no: for i < length { if !same(a[i], b[i]) { return no; } }";
            let mut body = maker.body(text, &[arrays, &[length, same, no]].concat());
            body.push(returning(Expr::bool(true, NOWHERE)));
            body
        });
    }
    let is_any = matches!(expr.kind, ExprKind::Op(Op::Any, _));
    maker.apply(&name, "a b", operands, TypeId::BOOL, &|maker, wholes| {
        let terms = (0..maker.part_count(whole).unwrap_or(0)).map(|index| {
            let parts: Vec<_> = wholes.iter().map(|it| maker.part(it.clone(), index)).collect();
            match &parts[..] {
                [a, b] if maker.is_scalar(a.ty) => {
                    maker.binary(BinaryOp::Equal, a.clone(), b.clone())
                }
                _ => with_operands(expr, parts, TypeId::BOOL),
            }
        });
        let join = if is_any { ExprKind::Or } else { ExprKind::And };
        let joined =
            terms.reduce(|a, b| Expr::new(join(a.into(), b.into()), TypeId::BOOL, NOWHERE));
        joined.unwrap_or_else(|| Expr::bool(true, NOWHERE))
    })
}

/// `Op::Select` on a scalar condition, as `?:`.
pub(super) fn conditional(maker: &mut Maker, operands: Vec<Expr>, ty: TypeId) -> Expr {
    let name = format!("select_{}", maker.type_name(ty));
    maker.apply(&name, "condition a b", operands, ty, &|_, operands| {
        let [condition, accept, reject] = [0, 1, 2].map(|at| Box::new(operands[at].clone()));
        Expr::new(ExprKind::Conditional(condition, accept, reject), ty, NOWHERE)
    })
}
