//! Chrome and naga limit how deep expressions and statements go, and count each `else if`.

use super::lacks;
use shaderlens_model::{Diagnostic, Span};
use shaderlens_raise::{Builder, rewrite_functions};
use shaderlens_tree::{
    Block, Constants, Evaluator, Expr, ExprKind, GlobalId, Program, Stmt, StmtKind, TypeId,
    rewrite_blocks,
};
use std::mem::take;

/// Chrome takes a chain of 512 operators, and 128 brackets and blocks inside one another.
const DEEPEST_EXPRESSION: u32 = 320;
const BRACKET: u32 = 8;
/// In Chrome's count, where the body of a function is at 2.
const DEEPEST_STATEMENT: usize = 127;
/// A chain of branches that would go deeper than this is cut.
const DEEPEST_BRANCH: usize = 100;

/// Gives parts of a deep expression a `let`, or outside functions their values. It follows `hoist`.
pub fn limit_expressions(program: &mut Program) {
    let mut constants = None;
    for id in (0..program.globals.len() as u32).map(GlobalId) {
        let Some(mut init) = program[id].init.take() else { continue };
        cut(&mut init, &mut |deep| {
            let constants = constants.get_or_insert_with(|| Constants::of(program));
            if let Some(value) = Evaluator::new(program, constants).evaluate(deep) {
                *deep = value.to_expr(&mut program.types, deep.ty, deep.span);
            }
        });
        program[id].init = Some(init);
    }
    rewrite_functions(program, &mut |builder, body| {
        let mut save = |deep: &mut Expr| {
            let mut block = Vec::new();
            let part = builder.declare(&mut block, "partial", deep.ty, Some(deep.take()));
            *deep = builder.after(block, part);
        };
        rewrite_blocks(body, &mut |block| {
            for stmt in block {
                stmt.for_each_expr_mut(&mut |expr| _ = cut(expr, &mut save));
            }
        });
    });
}

/// Gives the depth that is left.
fn cut(expr: &mut Expr, save: &mut dyn FnMut(&mut Expr)) -> u32 {
    use ExprKind::*;
    let (kind, mut depth) = (std::mem::discriminant(&expr.kind), 0);
    let mut chains = matches!(expr.kind, Binary(..) | And(..) | Or(..));
    expr.for_each_operand_mut(&mut |operand| {
        let is_link = take(&mut chains) && std::mem::discriminant(&operand.kind) == kind;
        let mut own = cut(operand, save);
        let is_value = match &operand.kind {
            Binary(_, left, _) => left.kind != Current,
            kind => matches!(
                kind,
                Unary(..) | And(..) | Or(..) | Call(..) | Op(..) | Convert(_) | Construct(_)
            ),
        };
        if own > DEEPEST_EXPRESSION && is_value {
            save(operand);
            own = 0;
        }
        depth = depth.max(own + if is_link { 1 } else { BRACKET });
    });
    depth
}

/// Cuts long chains of `else if` into several, and refuses what is too deep even so.
pub fn limit_statements(program: &mut Program, refuses: bool) -> Result<(), Diagnostic> {
    let mut too_deep = None;
    rewrite_functions(program, &mut |builder, body| limit(builder, body, 2, &mut too_deep));
    match too_deep.filter(|_| refuses) {
        Some(span) => Err(lacks("a statement that is nested this deeply", span)),
        None => Ok(()),
    }
}

/// The branch that follows this one in a chain.
fn next(stmt: &mut Stmt) -> Option<&mut Stmt> {
    let StmtKind::If { reject, .. } = &mut stmt.kind else { return None };
    let [next @ Stmt { kind: StmtKind::If { .. }, .. }] = &mut reject[..] else { return None };
    Some(next)
}

fn limit(builder: &mut Builder, block: &mut Block, depth: usize, too_deep: &mut Option<Span>) {
    let longest = DEEPEST_BRANCH.saturating_sub(depth).max(4);
    for mut stmt in take(block) {
        let mut length = 1;
        let mut last = &mut stmt;
        while let Some(branch) = next(last) {
            (length, last) = (length + 1, branch);
        }
        if length > longest {
            cut_chain(builder, stmt, longest / 2, block)
        } else {
            block.push(stmt)
        }
    }
    for stmt in block {
        if depth >= DEEPEST_STATEMENT {
            too_deep.get_or_insert(stmt.span);
            return;
        }
        let (mut branch, mut depth) = (stmt, depth);
        while next(branch).is_some() {
            if let StmtKind::If { accept, .. } = &mut branch.kind {
                limit(builder, accept, depth + 2, too_deep);
            }
            let Some(following) = next(branch) else { return };
            (branch, depth) = (following, depth + 1);
        }
        depth += match branch.kind {
            StmtKind::Block(_) => 1,
            StmtKind::Switch { .. } => 3,
            _ => 2,
        };
        branch.for_each_block_mut(&mut |inner| limit(builder, inner, depth, too_deep));
    }
}

/// Each part but the last says in its `else` that the next must go on.
fn cut_chain(builder: &mut Builder, chain: Stmt, length: usize, out: &mut Block) {
    let (nowhere, span) = (Span::default(), chain.span);
    let undecided = builder.declare(out, "undecided", TypeId::BOOL, Some(Expr::bool(true, span)));
    let set =
        |value| Stmt::expr(Expr::assign(undecided.clone(), Expr::bool(value, nowhere), nowhere));
    let mut rest = Some(chain);
    while let Some(mut part) = rest.take() {
        let last = (1..length).try_fold(&mut part, |branch, _| next(branch));
        rest = last.and_then(next).map(|following| std::mem::replace(following, set(true)));
        let (condition, accept) = (undecided.clone(), vec![set(false), part]);
        out.push(Stmt::new(StmtKind::If { condition, accept, reject: Vec::new() }, nowhere));
    }
}
