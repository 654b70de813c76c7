//! Brings places that a target cannot name into plain reads and plain assignments.

use super::cost::is_cheap;
use super::maker::{Maker, after, assign, integer, uint};
use super::walk::{Role, rewrite, takes_place};
use crate::flow;
use naga::MathFunction as M;
use shaderlens_model::Diagnostic;
use shaderlens_tree::{
    Block, Expr, ExprKind, Mode, Op, Program, Stmt, StmtKind, visit_exprs, visit_stmts,
};

pub(crate) type Test<'t> = &'t dyn Fn(&Program, &Expr) -> bool;

/// Makes each assignment to several components of a vector one assignment for each.
pub fn split_swizzle_stores(program: &mut Program) {
    rewrite(program, &|maker, expr, role| {
        if let ExprKind::Assign { place, .. } = &mut expr.kind {
            flatten(maker, place);
            if is_scattered(last(place)) {
                plain_store(maker, expr, role);
            }
        }
        false
    });
}

/// What a `Sequence` gives.
pub(crate) fn last(expr: &Expr) -> &Expr {
    if let ExprKind::Sequence(_, inner) = &expr.kind { last(inner) } else { expr }
}

/// The root of a place, through sequences and conversions too.
pub(crate) fn origin(place: &Expr) -> &Expr {
    match &place.root().kind {
        ExprKind::Sequence(_, inner) | ExprKind::Convert(inner) => origin(inner),
        _ => place.root(),
    }
}

/// A swizzle of several components.
pub(crate) fn is_scattered(place: &Expr) -> bool {
    match &place.kind {
        ExprKind::Swizzle(_, picks) => picks.len() > 1,
        ExprKind::MatrixSwizzle(_, picks) => picks.len() > 1,
        _ => false,
    }
}

/// Afterwards no place that `is_awkward` names has an alias or is an argument that is written.
pub(crate) fn isolate(program: &mut Program, is_awkward: Test) -> Result<(), Diagnostic> {
    let passes = |program: &Program, expr: &Expr| match &expr.kind {
        ExprKind::Call(_, list) | ExprKind::Op(Op::Defined(_) | Op::Math(_), list) => (0..)
            .zip(list)
            .any(|(at, it)| takes_place(program, &expr.kind, at) && is_awkward(program, it)),
        _ => false,
    };
    let (mut is_aliased, mut is_passed, mut is_shared) = (false, false, false);
    for body in program.functions.iter().filter_map(|it| it.body.as_ref()) {
        visit_stmts(body, &mut |stmt| {
            is_aliased |= matches!(&stmt.kind, StmtKind::Alias(_, it) if is_awkward(program, it));
        });
        visit_exprs(body, &mut |expr| {
            if passes(program, expr) {
                is_passed = true;
                is_shared |= matches!(expr.kind, ExprKind::Call(id, _)
                    if program[id].parameters.iter().any(|it| it.mode == Mode::Ref));
            }
        });
    }
    if is_aliased {
        flow::remove_aliases(program);
    }
    if is_aliased || is_shared {
        flow::remove_references(program, flow::Pointers::WholeVariables)?;
    }
    if is_aliased || is_passed {
        flow::expand_definitions(program, &|program, expr| !passes(program, expr));
        let allows = |program: &Program, _, place: &Expr| !is_awkward(program, place);
        flow::copy_arguments(program, flow::Outputs::Copied, &allows);
        rewrite(program, &|maker, expr, _| {
            if matches!(expr.kind, ExprKind::Op(Op::Math(_), _)) && passes(maker.program, expr) {
                split_through_local(maker, expr);
            }
            false
        });
    }
    Ok(())
}

/// Gives `Modf` or `Frexp` a local to write, and then assigns that.
fn split_through_local(maker: &mut Maker, expr: &mut Expr) {
    let ExprKind::Op(op, arguments) = &mut expr.kind else { return };
    let (mut block, mut place) = (Vec::new(), arguments[1].take());
    let name = if *op == Op::Math(M::Modf) { "whole" } else { "exponent" };
    let other = maker.builder().declare(&mut block, name, place.ty, None);
    arguments[1] = other.clone();
    while let ExprKind::Convert(inner) = &mut place.kind {
        place = inner.take();
    }
    let (fraction, other) =
        (maker.declare(&mut block, "fraction", expr.take()), other.convert(place.ty));
    block.push(Stmt::expr(assign(place, other)));
    *expr = after(block, fraction);
}

/// Leaves a swizzle of several components only at the end of a chain, no swizzle of a scalar inside
/// one, and a `Sequence` only around it.
pub(crate) fn flatten(maker: &mut Maker, place: &mut Expr) {
    let (ty, span) = (place.ty, place.span);
    let (ExprKind::Member(base, _)
    | ExprKind::Index(base, _)
    | ExprKind::Swizzle(base, _)
    | ExprKind::MatrixSwizzle(base, _)
    | ExprKind::Contents(base)
    | ExprKind::At { buffer: base, .. }
    | ExprKind::Sequence(_, base)) = &mut place.kind
    else {
        return;
    };
    flatten(maker, base);
    if let ExprKind::Sequence(inner, last) = &mut base.kind {
        let mut inner = std::mem::take(inner);
        **base = last.take();
        if let ExprKind::Sequence(outer, _) = &mut place.kind {
            return outer.append(&mut inner);
        }
        flatten(maker, place);
        *place = after(inner, place.take());
        return;
    }
    let flat = match &mut place.kind {
        ExprKind::Swizzle(base, picks) => match &mut base.kind {
            ExprKind::MatrixSwizzle(matrix, earlier) => {
                let picks: Vec<_> = picks.iter().map(|&it| earlier[usize::from(it)]).collect();
                place.kind = ExprKind::MatrixSwizzle(matrix.take().into(), picks);
                return flatten(maker, place);
            }
            ExprKind::Swizzle(..) => maker.swizzle(base.take(), picks),
            _ if maker.is_scalar(base.ty) && picks.len() == 1 => base.take(),
            _ => return,
        },
        ExprKind::MatrixSwizzle(matrix, picks) if picks.iter().all(|it| it.0 == picks[0].0) => {
            let vector = maker.part(matrix.take(), picks[0].0.into());
            maker.swizzle(vector, &picks.iter().map(|it| it.1).collect::<Vec<_>>())
        }
        ExprKind::Index(base, index) if is_scattered(base) => {
            let look_up = |maker: &mut Maker, table: Vec<u8>, index: Expr| {
                let fixed = integer(&index).and_then(|at| table.get(at as usize).copied());
                let table = maker.vector(table.into_iter().map(|it| uint(it.into())).collect());
                fixed.map_or_else(|| maker.builder().index(table, index), |it| uint(it.into()))
            };
            match &mut base.kind {
                ExprKind::Swizzle(vector, picks) if !maker.is_scalar(vector.ty) => {
                    let index = look_up(maker, picks.clone(), index.take());
                    vector.take().index(index, ty)
                }
                ExprKind::MatrixSwizzle(matrix, picks) if !matrix.has_effects() => {
                    let mut block = Vec::new();
                    let index = maker.builder().save(&mut block, "index", index.take());
                    let outer =
                        look_up(maker, picks.iter().map(|it| it.0).collect(), index.clone());
                    let inner = look_up(maker, picks.iter().map(|it| it.1).collect(), index);
                    after(block, maker.builder().index(matrix.take(), outer).index(inner, ty))
                }
                _ => return,
            }
        }
        _ => return,
    };
    *place = Expr { span, ..flat };
}

/// Evaluates the indices of a place into `block`, so that it can be named again. Those that are
/// cheap stay, unless what comes between `may_change` them.
pub(crate) fn pin(maker: &mut Maker, place: &mut Expr, block: &mut Block, may_change: bool) {
    let (may_change, root) = (may_change || place.has_effects(), origin(place));
    let root =
        matches!(root.kind, ExprKind::Local(_) | ExprKind::Global(_)).then(|| root.kind.clone());
    maker.builder().pin_unless(block, place, &|program, index| {
        !may_change
            && is_cheap(program, index)
            && !index.contains(&|it| Some(&it.kind) == root.as_ref())
    });
}

/// Visits each `Current` that stands for the place to which this value is assigned.
fn each_current(value: &mut Expr, visit: &mut dyn FnMut(&mut Expr)) {
    fn inside(stmt: &mut Stmt, visit: &mut dyn FnMut(&mut Expr)) {
        stmt.for_each_expr_mut(&mut |expr| each_current(expr, visit));
        stmt.for_each_block_mut(&mut |block| block.iter_mut().for_each(|it| inside(it, visit)));
    }
    match &mut value.kind {
        ExprKind::Current => return visit(value),
        ExprKind::Assign { place, .. } => return each_current(place, visit),
        ExprKind::Sequence(block, _) => block.iter_mut().for_each(|it| inside(it, visit)),
        _ => {}
    }
    value.for_each_operand_mut(&mut |operand| each_current(operand, visit));
}

/// Makes an assignment into ones that are statements, have no `Current`, and write no swizzle of
/// several components.
pub(crate) fn plain_store(maker: &mut Maker, expr: &mut Expr, role: Role) {
    let ExprKind::Assign { place, value, gives_old } = &mut expr.kind else { return };
    flatten(maker, place);
    let (is_used, mut reads, mut block) = (role != Role::Unused, false, Vec::new());
    each_current(value, &mut |_| reads = true);
    if let ExprKind::Sequence(first, last) = &mut place.kind {
        block.append(first);
        **place = last.take();
    }
    let is_split = is_scattered(place);
    if reads || is_used || is_split {
        pin(maker, place, &mut block, value.has_effects());
    }
    let (place, mut value) = (place.take(), value.take());
    let old = (is_used && *gives_old).then(|| maker.declare(&mut block, "old", place.clone()));
    each_current(&mut value, &mut |it| *it = old.clone().unwrap_or_else(|| place.clone()));
    if is_split || is_used && old.is_none() {
        value = maker.builder().save(&mut block, "value", value);
    }
    let result = old.or_else(|| is_used.then(|| value.clone()));
    let mut stores = Vec::new();
    if is_split {
        for (mut part, value) in maker.parts(&place).into_iter().zip(maker.parts(&value)) {
            flatten(maker, &mut part);
            stores.push(Expr::assign(part, value, expr.span));
        }
    } else {
        stores.push(Expr::assign(place, value, expr.span));
    }
    let result = result.or_else(|| stores.pop()).unwrap_or_else(|| uint(0));
    block.extend(stores.into_iter().map(Stmt::expr));
    *expr = after(block, result);
}
