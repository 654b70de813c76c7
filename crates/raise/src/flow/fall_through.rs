//! Makes each case of a switch stand alone.

use super::control::{Locals, branch, ends, lift_declarations, note_local, search, store};
use super::saving::block_fits;
use crate::{Builder, rewrite_functions};
use shaderlens_model::Span;
use shaderlens_tree::{
    BinaryOp, Block, Case, Expr, ExprKind, Literal, Op, Program, Stmt, StmtKind, TypeId,
    rewrite_blocks, visit_exprs,
};
use std::mem::take;

/// The most nodes that are copied so that a run of cases need not fall through.
const COPIED_NODES: u32 = 64;

/// Makes every case of a switch empty (a further label of the next), or end in a jump. No case uses
/// what another declares.
pub fn remove_fall_through(program: &mut Program) {
    rewrite_functions(program, &mut |builder, body| {
        rewrite_blocks(body, &mut |block| {
            for mut stmt in take(block) {
                if let StmtKind::Switch { selector, cases } = &mut stmt.kind {
                    separate(builder, selector, cases, block);
                }
                block.push(stmt);
            }
        })
    });
}

fn separate(builder: &mut Builder, selector: &mut Expr, cases: &mut [Case], out: &mut Block) {
    if cases.iter().any(|case| case.body.iter().any(|it| matches!(it.kind, StmtKind::Declare(..))))
    {
        let mut later = Locals::default();
        for case in cases.iter_mut().rev() {
            lift_declarations(builder, &mut case.body, &later, out);
            visit_exprs(&case.body, &mut |expr| note_local(expr, &mut later));
        }
    }
    if let Some(last) = cases.last_mut().filter(|last| !ends(&last.body)) {
        last.body.push(Stmt::new(StmtKind::Break, Span::default()));
    }
    let mut is_saved = false;
    for run in cases.split_inclusive_mut(|case| ends(&case.body)) {
        if run.iter().filter(|case| !case.body.is_empty()).count() < 2 {
            continue;
        }
        if can_copy(run) {
            let mut rest = Vec::new();
            for case in run.iter_mut().rev().filter(|case| !case.body.is_empty()) {
                case.body.append(&mut rest);
                rest = case.body.clone();
            }
            continue;
        }
        if !std::mem::replace(&mut is_saved, true) {
            *selector = builder.save(out, "selector", selector.take());
        }
        merge(builder, selector, run);
    }
}

fn can_copy(run: &[Case]) -> bool {
    let mut budget = COPIED_NODES;
    let bodies = run.iter().map(|case| &case.body).filter(|body| !body.is_empty());
    bodies.enumerate().skip(1).all(|(copies, body)| {
        (0..copies).all(|_| block_fits(body, &mut budget)) && {
            // Invocations that meet in one case would no longer meet.
            let mut meets = false;
            visit_exprs(body, &mut |expr| {
                meets |= matches!(expr.kind, ExprKind::Op(Op::ControlBarrier(_), _))
            });
            !meets && !search(body, &|kind| matches!(kind, StmtKind::Declare(..)).then_some(true))
        }
    })
}

/// Gives all the labels one body, in which each part runs once an earlier label has matched.
fn merge(builder: &mut Builder, selector: &Expr, run: &mut [Case]) {
    let test = |builder: &mut Builder, op, case: &Case| {
        let label = Expr::literal(Literal::Int(case.label?), selector.ty, Span::default());
        Some(builder.binary(
            op,
            selector.clone(),
            case.written.clone().filter(|it| it.ty == selector.ty).unwrap_or(label),
        ))
    };
    let join =
        |kind: fn(Box<Expr>, Box<Expr>) -> ExprKind, left: Option<Expr>, right: Expr| match left {
            Some(left) => Expr::new(kind(left.into(), right.into()), TypeId::BOOL, Span::default()),
            None => right,
        };
    let (mut body, mut entered, mut matched) = (Vec::new(), None::<Expr>, None);
    for index in 0..run.len() - 1 {
        let matches = test(builder, BinaryOp::Equal, &run[index]).unwrap_or_else(|| {
            let others =
                run[index + 1..].iter().filter_map(|it| test(builder, BinaryOp::NotEqual, it));
            let none = others.fold(None, |all, next| Some(join(ExprKind::And, all, next)));
            none.unwrap_or(Expr::bool(true, Span::default()))
        });
        let condition = join(ExprKind::Or, matched.take(), matches);
        if run[index].body.is_empty() {
            matched = Some(condition);
            continue;
        }
        let is_last = run[index + 1..run.len() - 1].iter().all(|case| case.body.is_empty());
        let condition = match &entered {
            _ if is_last => condition,
            Some(entered) => {
                body.push(store(entered.clone(), condition));
                entered.clone()
            }
            None => builder.declare(&mut body, "entered", TypeId::BOOL, Some(condition)),
        };
        (entered, matched) = (Some(condition.clone()), Some(condition.clone()));
        body.push(branch(condition, take(&mut run[index].body), Vec::new()));
    }
    if let Some(last) = run.last_mut() {
        last.body.splice(0..0, body);
    }
}
