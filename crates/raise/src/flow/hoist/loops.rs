//! Loops whose condition or step needs statements.

use super::{Grammar, Hoist, discarded};
use crate::flow::control::{
    Locals, branch, breaks, continues, declares, jump_if, lift_declarations, not, note_local,
    search, statements,
};
use crate::flow::effects::Effects;
use shaderlens_model::Span;
use shaderlens_tree::{Block, Expr, ExprKind, Stmt, StmtKind, TypeId, visit_exprs};
use std::mem::take;

impl Hoist<'_> {
    pub(super) fn repeat(&mut self, mut stmt: Stmt, out: &mut Block) -> Effects {
        let StmtKind::Loop { condition, test_first, body, step } = &mut stmt.kind else {
            return Effects::default();
        };
        let (mut all, mut test, mut tail) = (self.block(body), Vec::new(), Vec::new());
        let span = step.as_ref().map_or(Span::default(), |step| step.span);
        let was_block = matches!(step, Some(Expr { kind: ExprKind::Sequence(..), .. }));
        all |= match step.take() {
            // The condition may name its locals, so they all stay.
            Some(Expr { kind: ExprKind::Sequence(mut block, last), .. }) if !*test_first => {
                block.extend(discarded(Some(*last)));
                self.statements(block, &mut tail)
            }
            Some(step) => self.effect(step, span, &mut tail),
            None => Effects::default(),
        };
        match condition {
            Some(condition) if *test_first => all |= self.operand(condition, &mut test).all(),
            Some(condition) => all |= self.operand(condition, &mut tail).all(),
            None => *test_first = true,
        }
        if !test.is_empty() {
            test.extend(self.break_unless(condition));
            body.splice(0..0, test);
        }

        let mut named = Locals::default();
        visit_exprs(&tail, &mut |expr| note_local(expr, &mut named));
        let mut tested = Locals::default();
        if let Some(condition) = condition.as_ref().filter(|_| !*test_first) {
            condition.visit(&mut |expr| note_local(expr, &mut tested));
        }
        named.extend(&tested);
        let returns = |kind: &StmtKind| {
            matches!(kind, StmtKind::Return(_) | StmtKind::Leave(_)).then_some(true)
        };
        let is_continuing =
            self.grammar == Grammar::Wgsl && !breaks(&tail) && !search(&tail, &returns);
        let is_plain =
            tail.iter().all(|stmt| *test_first && matches!(stmt.kind, StmtKind::Expr(_)));
        if is_continuing || is_plain && !declares(body, &named) {
            *step = as_step(tail, span, was_block && is_continuing);
        } else if !continues(body) {
            body.append(&mut tail);
            if declares(body, &tested) {
                body.extend(self.break_unless(condition));
                *test_first = true;
            }
        } else {
            lift_declarations(&mut self.builder, body, &named, out);
            *step = match is_plain {
                true => as_step(tail, span, false),
                // The step runs at the start of each turn but the first.
                false => {
                    let [no, yes] = [false, true].map(|value| Expr::bool(value, Span::default()));
                    let started = self.builder.declare(out, "started", TypeId::BOOL, Some(no));
                    let test = self.break_unless(condition);
                    let mut head = Vec::new();
                    if *test_first { &mut head } else { &mut tail }.extend(test);
                    head.insert(0, branch(started.clone(), take(&mut tail), Vec::new()));
                    body.splice(0..0, head);
                    *test_first = true;
                    Some(Expr::assign(started, yes, Span::default()))
                }
            };
        }
        out.push(stmt);
        all
    }

    fn break_unless(&self, condition: &mut Option<Expr>) -> Option<Stmt> {
        Some(jump_if(not(&self.builder.program.types, condition.take()?), StmtKind::Break))
    }
}

fn as_step(mut block: Block, span: Span, stays_block: bool) -> Option<Expr> {
    match &mut block[..] {
        [] => None,
        [Stmt { kind: StmtKind::Expr(only), .. }] if !stays_block => Some(only.take()),
        _ => Some(statements(block, span)),
    }
}
