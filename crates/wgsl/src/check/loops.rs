//! Loops, and the statements that leave them.

use super::Checker;
use crate::behaviour::Behaviour;
use crate::syntax::ast::{self, Name, StmtKind as Written};
use shaderlens_model::{Diagnostic, Span};
use shaderlens_tree::{Expr, ExprKind, Stmt, StmtKind, TypeId, UnaryOp};

#[derive(Clone, Copy)]
pub(super) enum Enclosing {
    Switch,
    /// With its first `continue`.
    Loop(Option<Span>),
    /// With its loop's first `continue`, and its own start.
    Continuing(Option<Span>, u32),
}

/// What follows a loop's body: statements, and the condition for going round again.
#[derive(Default)]
struct Continuing {
    step: Option<Expr>,
    condition: Option<Expr>,
    behaviour: Behaviour,
}

impl<'a> Checker<'_, 'a> {
    pub(super) fn loop_statement(
        &mut self,
        block: &ast::Block<'a>,
        span: Span,
    ) -> (StmtKind, Behaviour) {
        let (written, continuing) = match &block.statements[..] {
            [rest @ .., ast::Stmt { kind: Written::Continuing(last), .. }] => (rest, Some(last)),
            all => (all, None),
        };
        let errors = self.report.errors;
        let ((body, behaviour), continuing) = self.filtered(&block.attributes, |this| {
            this.scoped(|this| {
                this.body.enclosing.push(Enclosing::Loop(None));
                let body = this.statements(written);
                let first_continue = match this.body.enclosing.pop() {
                    Some(Enclosing::Loop(first)) => first,
                    _ => None,
                };
                (body, continuing.map(|it| this.continuing(it, first_continue)).unwrap_or_default())
            })
        });
        let Continuing { step, condition, behaviour: last } = continuing;
        let kind = StmtKind::Loop { test_first: condition.is_none(), condition, body, step };
        (kind, self.must_end(behaviour.after_loop(last), errors, span))
    }

    fn continuing(&mut self, block: &ast::Block<'a>, first_continue: Option<Span>) -> Continuing {
        let (written, break_if) = match &block.statements[..] {
            [rest @ .., ast::Stmt { kind: Written::BreakIf(last), .. }] => (rest, Some(last)),
            all => (all, None),
        };
        self.body.enclosing.push(Enclosing::Continuing(first_continue, block.span.start));
        let ((statements, behaviour), stops) = self.filtered(&block.attributes, |this| {
            this.scoped(|this| {
                (this.statements(written), break_if.map(|it| this.spelled_condition(it)))
            })
        });
        self.body.enclosing.pop();
        let step = (!statements.is_empty()).then(|| {
            let nothing = Expr::new(ExprKind::Zero, TypeId::VOID, Span::default());
            Expr::new(ExprKind::Sequence(statements, nothing.into()), TypeId::VOID, block.span)
        });
        let behaviour = if stops.is_some() { behaviour.then(Behaviour::BREAK) } else { behaviour };
        let condition = stops.map(|stops| {
            let span = stops.span;
            Expr::new(ExprKind::Unary(UnaryOp::Not, stops.into()), TypeId::BOOL, span)
        });
        Continuing { step, condition, behaviour }
    }

    pub(super) fn for_loop(&mut self, head: &ast::For<'a>, span: Span) -> (StmtKind, Behaviour) {
        let errors = self.report.errors;
        let init =
            head.init.as_ref().and_then(|it| Some(Stmt::new(self.statement(it).0?, it.span)));
        let condition = head.condition.as_ref().map(|it| self.spelled_condition(it));
        let step = head.update.as_ref().and_then(|it| self.effect(it));
        self.body.enclosing.push(Enclosing::Loop(None));
        let (body, behaviour) = self.block(&head.body);
        self.body.enclosing.pop();
        let behaviour = if condition.is_some() { behaviour | Behaviour::BREAK } else { behaviour };
        let mut kind = StmtKind::Loop { condition, test_first: true, body, step };
        if let Some(init) = init {
            kind = StmtKind::Block(vec![init, Stmt::new(kind, span)]);
        }
        (kind, self.must_end(behaviour.after_loop(Behaviour::NEXT), errors, span))
    }

    /// `errors` is the count before the loop. A faulty statement may have been the way out.
    fn must_end(&mut self, behaviour: Behaviour, errors: usize, span: Span) -> Behaviour {
        if behaviour != Behaviour::default() {
            return behaviour;
        }
        if self.report.errors == errors && self.body.unread.is_empty() {
            let length = self.text[span.range()].find(|c: char| !c.is_alphabetic()).unwrap_or(0);
            let keyword = Span::new(span.start, span.start + length as u32);
            self.error(
                "this loop never ends: no `break` or `return` in it can be reached",
                keyword,
            );
        }
        Behaviour::NEXT
    }

    /// Reports a statement that would jump out of a `continuing` block. `stops` picks its target.
    pub(super) fn stay_in_continuing(
        &mut self,
        what: &str,
        span: Span,
        stops: fn(&Enclosing) -> bool,
    ) -> bool {
        let mut crossed = self.body.enclosing.iter().rev().take_while(|it| !stops(it));
        let leaves = crossed.any(|it| matches!(it, Enclosing::Continuing(..)));
        if leaves {
            let advice = if what == "break" { "; end the block with `break if`" } else { "" };
            self.error(format!("`{what}` cannot leave a `continuing` block{advice}"), span);
        }
        !leaves
    }

    pub(super) fn break_statement(&mut self, span: Span) -> (StmtKind, Behaviour) {
        if self.body.enclosing.is_empty() {
            self.error("`break` must be in a loop or a `switch`", span);
        } else if self
            .stay_in_continuing("break", span, |it| !matches!(it, Enclosing::Continuing(..)))
        {
            return (StmtKind::Break, Behaviour::BREAK);
        }
        (StmtKind::Break, Behaviour::NEXT)
    }

    pub(super) fn continue_statement(&mut self, span: Span) -> (StmtKind, Behaviour) {
        if self.stay_in_continuing("continue", span, |it| matches!(it, Enclosing::Loop(_))) {
            match self.body.enclosing.iter_mut().rfind(|it| !matches!(it, Enclosing::Switch)) {
                Some(Enclosing::Loop(first)) => {
                    first.get_or_insert(span);
                    return (StmtKind::Continue, Behaviour::CONTINUE);
                }
                _ => self.error("`continue` must be in a loop", span),
            }
        }
        (StmtKind::Continue, Behaviour::NEXT)
    }

    /// Reports a name in a `continuing` block whose declaration a `continue` can skip.
    pub(super) fn check_not_skipped(&mut self, name: Name, declared: Span) {
        for enclosing in &self.body.enclosing {
            if let Enclosing::Continuing(Some(jump), start) = *enclosing
                && (jump.start..start).contains(&declared.start)
            {
                let message = format!("this `continue` skips the declaration of `{}`", name.text);
                let error =
                    Diagnostic::error(message, jump).with_note("it is declared here", declared);
                self.report.add(error.with_note("and used in `continuing` here", name.span));
            }
        }
    }
}
