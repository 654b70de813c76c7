//! Cuts long chains into short ones. Passes and printers recurse, a browser gives a worker a small
//! stack, and the compilers that read our output limit nesting too.

use super::control::{branch, store};
use crate::{Builder, rewrite_functions};
use shaderlens_model::Span;
use shaderlens_tree::{
    Block, Constants, Evaluator, Expr, ExprKind, Mode, Op, Program, Stmt, StmtKind, TypeId, Written,
};

const LONGEST: usize = 48;

/// Chains of operators, of `?:` and of `else if` become runs of statements. It comes before every
/// other pass, and does not itself recurse along a chain.
pub fn shorten_chains(program: &mut Program) {
    for index in 0..program.globals.len() {
        let Some(mut init) = program.globals[index].init.take() else { continue };
        if is_long_operation(&mut init)
            && let Some(value) = Evaluator::new(program, &Constants::of(program)).evaluate(&init)
        {
            init = value.to_expr(&mut program.types, init.ty, init.span);
        }
        forget_long_spelling(&mut init);
        program.globals[index].init = Some(init);
    }
    rewrite_functions(program, &mut statements);
}

fn statements(builder: &mut Builder, block: &mut Block) {
    for stmt in block {
        if else_ifs(stmt).nth(LONGEST).is_some() {
            shorten_branches(builder, stmt);
        }
        stmt.for_each_expr_mut(&mut |expr| expression(builder, expr));
        stmt.for_each_block_mut(&mut |inner| statements(builder, inner));
    }
}

fn expression(builder: &mut Builder, expr: &mut Expr) {
    if is_long_operation(expr) {
        shorten_operation(builder, expr);
    } else if conditionals(expr).nth(LONGEST).is_some()
        && !builder.program.types.is_resource(expr.ty)
    {
        shorten_conditionals(builder, expr);
    }
    forget_long_spelling(expr);
    if let ExprKind::Sequence(block, _) = &mut expr.kind {
        statements(builder, block);
    }
    expr.for_each_operand_mut(&mut |operand| expression(builder, operand));
}

/// The operand that an operator evaluates first, as a value.
fn first_operand(expr: &mut Expr) -> Option<&mut Expr> {
    match &mut expr.kind {
        ExprKind::Binary(_, left, _)
        | ExprKind::And(left, _)
        | ExprKind::Or(left, _)
        | ExprKind::Convert(left) => Some(left),
        ExprKind::Op(Op::Multiply, operands) => operands.first_mut(),
        ExprKind::Op(Op::Defined(definition), operands)
            if definition.parameters == [Mode::In; 2] =>
        {
            operands.first_mut()
        }
        _ => None,
    }
}

fn is_long_operation(expr: &mut Expr) -> bool {
    (0..=LONGEST).try_fold(expr, |expr, _| first_operand(expr)).is_some()
}

#[inline(never)]
fn shorten_operation(builder: &mut Builder, expr: &mut Expr) {
    let (mut links, mut value) = (Vec::new(), expr.take());
    while let Some(first) = first_operand(&mut value).map(Expr::take) {
        links.push(std::mem::replace(&mut value, first));
    }
    let mut block = Vec::new();
    for (count, mut link) in (1..).zip(links.into_iter().rev()) {
        if count % (LONGEST - 1) == 0 {
            value = builder.declare(&mut block, "partial", value.ty, Some(value));
        }
        if let Some(first) = first_operand(&mut link) {
            *first = value;
        }
        value = link;
    }
    *expr = builder.after(block, value);
}

/// A literal that many operators gave is written as its value.
fn forget_long_spelling(expr: &mut Expr) {
    let inner = |expr: &'_ Expr| -> Option<Expr> {
        let Some(Written::Folded(spelling)) = expr.written.as_deref() else { return None };
        let mut first = None;
        spelling.for_each_operand(&mut |operand| _ = first.get_or_insert(operand));
        first.filter(|it| matches!(it.kind, ExprKind::Literal(_))).cloned()
    };
    if std::iter::successors(inner(expr), inner).nth(LONGEST).is_some() {
        expr.written = None;
    }
}

fn else_ifs(stmt: &Stmt) -> impl Iterator<Item = &Stmt> {
    std::iter::successors(Some(stmt), |stmt| match &stmt.kind {
        StmtKind::If { reject, .. }
            if let [next @ Stmt { kind: StmtKind::If { .. }, .. }] = &reject[..] =>
        {
            Some(next)
        }
        _ => None,
    })
}

fn conditionals(expr: &Expr) -> impl Iterator<Item = &Expr> {
    std::iter::successors(Some(expr), |expr| match &expr.kind {
        ExprKind::Conditional(_, _, reject) => Some(reject),
        _ => None,
    })
}

#[inline(never)]
fn shorten_branches(builder: &mut Builder, stmt: &mut Stmt) {
    let mut links = Vec::new();
    let mut rest = vec![std::mem::replace(stmt, Stmt::new(StmtKind::Break, stmt.span))];
    while let [Stmt { kind: StmtKind::If { reject, .. }, .. }] = &mut rest[..] {
        let reject = std::mem::take(reject);
        links.append(&mut std::mem::replace(&mut rest, reject));
    }
    stmt.kind = StmtKind::Block(in_runs(builder, links, rest));
}

#[inline(never)]
fn shorten_conditionals(builder: &mut Builder, expr: &mut Expr) {
    let (mut block, mut links, mut rest) = (Vec::new(), Vec::new(), expr.take());
    let result =
        (rest.ty != TypeId::VOID).then(|| builder.declare(&mut block, "chosen", rest.ty, None));
    let give = |value: Expr| match &result {
        Some(result) => vec![store(result.clone(), value)],
        None => vec![Stmt::expr(value)],
    };
    while let ExprKind::Conditional(condition, accept, reject) = rest.kind {
        links.push(branch(*condition, give(*accept), Vec::new()));
        rest = *reject;
    }
    block.append(&mut in_runs(builder, links, give(rest)));
    *expr =
        builder.after(block, result.unwrap_or(Expr::new(ExprKind::Zero, TypeId::VOID, expr.span)));
}

/// `links` are `if`s without an `else`. A flag says whether each run must be tried.
fn in_runs(builder: &mut Builder, mut links: Block, otherwise: Block) -> Block {
    let (mut block, truth) = (Vec::new(), |value| Expr::bool(value, Span::default()));
    let is_open = builder.declare(&mut block, "undecided", TypeId::BOOL, Some(truth(true)));
    let (mut last, mut runs) = (otherwise, Vec::new());
    while !links.is_empty() {
        let run = links.split_off((links.len() - 1) / (LONGEST - 1) * (LONGEST - 1));
        let mut chain = run.into_iter().rfold(last, |rest, mut link| {
            if let StmtKind::If { reject, .. } = &mut link.kind {
                *reject = rest;
            }
            vec![link]
        });
        chain.insert(0, store(is_open.clone(), truth(false)));
        runs.push(branch(is_open.clone(), chain, Vec::new()));
        last = vec![store(is_open.clone(), truth(true))];
    }
    block.extend(runs.into_iter().rev());
    block
}
