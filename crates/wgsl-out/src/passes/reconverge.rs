//! Rewrites that let WGSL's analysis see invocations meet again. They change the shape of the code, so
//! they are tried only when it would otherwise be refused.

use super::variables::needs_memory;
use rustc_hash::FxHashMap;
use shaderlens_model::Span;
use shaderlens_raise::Reach;
use shaderlens_tree::{
    Block, Expr, ExprKind, Function, FunctionId, Literal, Local, LocalId, Mode, Op, Program, Stmt,
    StmtKind, TypeId, UnaryOp, rewrite_blocks, rewrite_exprs, visit_exprs,
};
use std::mem::take;

/// The most copies of functions.
const MAX_COPIES: usize = 32;

/// In the functions that reach a barrier: a call with `true` or `false` goes to a copy that has only
/// the branches for it, `continue` becomes an `if` around the rest of the loop, and each member of a
/// struct of inputs becomes a parameter.
pub fn reconverge(program: &mut Program) {
    let mut waits = vec![false; program.functions.len()];
    for id in Reach::of(program).functions {
        visit_exprs(program[id].body.as_deref().unwrap_or_default(), &mut |expr| {
            waits[id.index()] |= match expr.kind {
                ExprKind::Call(callee, _) => waits[callee.index()],
                ExprKind::Op(Op::ControlBarrier(_) | Op::MemoryBarrier(_), _) => true,
                _ => false,
            };
        });
    }
    let mut pending: Vec<_> = program.entry_points.iter().map(|entry| entry.function).collect();
    pending.retain(|id| waits[id.index()]);
    pending.iter().for_each(|&entry| split_inputs(program, entry));
    let (mut instances, mut copies) = (FxHashMap::default(), 0);
    while let Some(id) = pending.pop() {
        let Some(mut body) = program[id].body.take() else { continue };
        rewrite_blocks(&mut body, &mut |block| {
            choose_branches(block);
            for stmt in block {
                if let StmtKind::Loop { body, .. } = &mut stmt.kind {
                    nest_rest(body);
                }
            }
        });
        rewrite_exprs(&mut body, &mut |expr| {
            let ExprKind::Call(callee, arguments) = &mut expr.kind else { return };
            if !waits.get(callee.index()).is_some_and(|it| *it) {
                return;
            }
            let mut flags: Vec<_> = arguments.iter().map(truth).collect();
            if copies >= MAX_COPIES {
                flags.fill(None);
            }
            *callee = *instances.entry((*callee, flags.clone())).or_insert_with(|| {
                let mut instance = *callee;
                if flags.iter().any(Option::is_some) {
                    instance = program.add_function(with_flags(program, &program[*callee], &flags));
                    copies += 1;
                }
                pending.push(instance);
                instance
            });
            let mut flags = flags.iter();
            arguments.retain(|_| flags.next().is_some_and(Option::is_none));
        });
        program[id].body = Some(body);
    }
}

fn truth(expr: &Expr) -> Option<bool> {
    match &expr.kind {
        ExprKind::Literal(Literal::Bool(truth)) => Some(*truth),
        ExprKind::Unary(UnaryOp::Not, inner) => truth(inner).map(|it| !it),
        _ => None,
    }
}

/// A copy without the parameters that have these values.
fn with_flags(program: &Program, function: &Function, flags: &[Option<bool>]) -> Function {
    let (mut copy, is_changed) = (function.clone(), needs_memory(program, function));
    let (mut body, mut known) = (copy.body.take().unwrap_or_default(), FxHashMap::default());
    copy.parameters.clear();
    for (parameter, &flag) in function.parameters.iter().zip(flags) {
        match flag.map(|flag| Expr::bool(flag, Span::default())) {
            None => copy.parameters.push(parameter.clone()),
            value if is_changed[parameter.local.index()] => {
                body.insert(
                    0,
                    Stmt::new(StmtKind::Declare(parameter.local, value), Span::default()),
                );
            }
            Some(value) => _ = known.insert(parameter.local, value.kind),
        }
    }
    rewrite_exprs(&mut body, &mut |expr| {
        if let ExprKind::Local(id) = expr.kind {
            expr.kind = known.get(&id).cloned().unwrap_or(ExprKind::Local(id));
        }
    });
    Function { body: Some(body), ..copy }
}

fn choose_branches(block: &mut Block) {
    for mut stmt in take(block) {
        match &mut stmt.kind {
            StmtKind::If { condition, accept, reject } if let Some(truth) = truth(condition) => {
                block.append(if truth { accept } else { reject });
            }
            _ => block.push(stmt),
        }
    }
}

/// `if c { continue; } rest` is `if !c { rest }`.
fn nest_rest(body: &mut Block) {
    for index in (0..body.len()).rev() {
        let skips = matches!(&body[index].kind, StmtKind::If { accept, reject, .. }
            if reject.is_empty() && accept.last().is_some_and(|it| it.kind == StmtKind::Continue));
        let rest = if skips { body.split_off(index + 1) } else { continue };
        let StmtKind::If { condition, accept, reject } = &mut body[index].kind else { continue };
        accept.pop();
        if accept.is_empty() {
            let span = condition.span;
            *condition = Expr::new(
                ExprKind::Unary(UnaryOp::Not, condition.take().into()),
                TypeId::BOOL,
                span,
            );
            *accept = rest;
        } else {
            *reject = rest;
        }
    }
}

/// Makes each member of a struct of inputs a parameter. The analysis takes a struct to differ between
/// invocations if any member does.
pub fn split_inputs(program: &mut Program, entry: FunctionId) {
    let is_changed = needs_memory(program, &program[entry]);
    let (function, types) = (&mut program.functions[entry.index()], &program.types);
    let (mut wholes, mut parts) = (Vec::new(), FxHashMap::<(LocalId, u32), LocalId>::default());
    for parameter in take(&mut function.parameters) {
        let (whole, Local { ty, span, .. }) = (parameter.local, function[parameter.local].clone());
        if types.members(ty).is_empty() {
            function.parameters.push(parameter);
            continue;
        }
        let mut members = Vec::new();
        for (index, member) in (0..).zip(types.members(ty)) {
            let part =
                function.add_parameter(Local::new(&member.name, member.ty, member.span), Mode::In);
            function.parameters.last_mut().into_iter().for_each(|last| last.io = member.io.clone());
            members.push(Expr::new(ExprKind::Local(part), member.ty, span));
            parts.extend((!is_changed[whole.index()]).then_some(((whole, index), part)));
        }
        let value = Expr::new(ExprKind::Construct(members), ty, span);
        wholes.push(Stmt::new(StmtKind::Declare(whole, Some(value)), span));
    }
    let body = function.body.get_or_insert_default();
    rewrite_exprs(body, &mut |expr| {
        if let ExprKind::Member(base, index) = &expr.kind
            && let ExprKind::Local(whole) = base.kind
            && let Some(&part) = parts.get(&(whole, *index))
        {
            expr.kind = ExprKind::Local(part);
        }
    });
    body.splice(..0, wholes);
}
