//! Statements, and the ways in which control leaves each.

use super::filters::Rule;
use super::loops::Enclosing;
use super::{Checker, Operand, Phase};
use crate::behaviour::Behaviour;
use crate::syntax::ast::{self, StmtKind as Written};
use crate::types::Ty;
use rustc_hash::FxHashMap;
use shaderlens_model::{Diagnostic, Span, Stage};
use shaderlens_tree::{Block, Case, Expr, Stmt, StmtKind};

impl<'a> Checker<'_, 'a> {
    pub(super) fn block(&mut self, block: &ast::Block<'a>) -> (Block, Behaviour) {
        self.filtered(&block.attributes, |this| {
            this.scoped(|this| this.statements(&block.statements))
        })
    }

    pub(super) fn statements(&mut self, written: &[ast::Stmt<'a>]) -> (Block, Behaviour) {
        let (mut block, mut behaviour, mut is_noted) = (Vec::new(), Behaviour::NEXT, false);
        for statement in written {
            if self.report.is_exhausted() {
                break;
            }
            if !behaviour.has(Behaviour::NEXT)
                && !std::mem::replace(&mut is_noted, true)
                && let Some(severity) = self.filters.severity(Rule::Unreachable)
            {
                self.report.add(Diagnostic::new(severity, "this is never reached", statement.span));
            }
            let (kind, next) =
                self.filtered(&statement.attributes, |this| this.statement(statement));
            block.extend(kind.map(|kind| Stmt::new(kind, statement.span)));
            behaviour = behaviour.then(next);
        }
        (block, behaviour)
    }

    pub(super) fn statement(&mut self, statement: &ast::Stmt<'a>) -> (Option<StmtKind>, Behaviour) {
        let span = statement.span;
        let (kind, behaviour) = match &statement.kind {
            Written::Block(block) => {
                let (block, behaviour) = self.block(block);
                (StmtKind::Block(block), behaviour)
            }
            Written::If(branches, otherwise) => {
                self.if_statement(branches, otherwise.as_ref(), span)
            }
            Written::Switch(selector, attributes, clauses) => {
                let selector = self.value(selector);
                self.filtered(attributes, |this| this.switch(selector, clauses, span))
            }
            Written::Loop(body) => self.loop_statement(body, span),
            Written::For(head) => self.scoped(|this| this.for_loop(head, span)),
            Written::Break => self.break_statement(span),
            Written::Continue => self.continue_statement(span),
            Written::Return(value) => self.return_statement(value.as_ref(), span),
            _ => return (self.simple_statement(statement), Behaviour::NEXT),
        };
        (Some(kind), behaviour)
    }

    /// One that control passes through.
    fn simple_statement(&mut self, statement: &ast::Stmt<'a>) -> Option<StmtKind> {
        let span = statement.span;
        match &statement.kind {
            Written::Variable(variable) => return self.local(variable),
            Written::Discard => {
                self.only_in(&[Stage::Fragment], Span::new(span.start, span.start + 7), span);
                return Some(StmtKind::Discard);
            }
            Written::Assert(condition) => self.assertion(condition),
            Written::Continuing(_) => {
                self.error("`continuing` must be the last thing in a `loop`", span);
            }
            Written::BreakIf(_) => {
                self.error("`break if` must be the last thing in a `continuing` block", span);
            }
            Written::Broken(names) => self.body.unread.extend(names.iter().map(|name| name.text)),
            _ => return self.effect(statement).map(StmtKind::Expr),
        }
        None
    }

    pub(super) fn condition(&mut self, written: &ast::Expr<'a>) -> Operand {
        let value = self.value(written);
        if value.ty == Ty::BOOL || value.is_error() {
            return value;
        }
        let advice = if self.types[value.ty].holds.bool { "; use `all` or `any`" } else { "" };
        let found = self.types.name(value.ty);
        self.fail(format!("a condition must be a `bool`, not `{found}`{advice}"), written.span)
    }

    pub(super) fn spelled_condition(&mut self, written: &ast::Expr<'a>) -> Expr {
        let condition = self.condition(written);
        self.spell(condition)
    }

    pub(super) fn assertion(&mut self, written: &ast::Expr<'a>) {
        let condition = self.condition(written);
        if condition.phase != Phase::Const && !condition.is_error() {
            self.error("`const_assert` needs a constant expression", written.span);
        } else if self.truth(&condition) == Some(false) {
            self.error("this assertion fails", written.span);
        }
    }

    fn if_statement(
        &mut self,
        branches: &[ast::Branch<'a>],
        otherwise: Option<&ast::Block<'a>>,
        span: Span,
    ) -> (StmtKind, Behaviour) {
        let check =
            |it: &ast::Branch<'a>| (self.spelled_condition(&it.condition), self.block(&it.body));
        let checked: Vec<_> = branches.iter().map(check).collect();
        let (mut reject, mut behaviour) =
            otherwise.map_or((Vec::new(), Behaviour::NEXT), |block| self.block(block));
        for (branch, (condition, (accept, own))) in branches.iter().zip(checked).rev() {
            let kind = StmtKind::If { condition, accept, reject };
            reject = vec![Stmt::new(kind, Span::new(branch.keyword.start, span.end))];
            behaviour = behaviour | own;
        }
        (reject.swap_remove(0).kind, behaviour)
    }

    fn switch(
        &mut self,
        selector: Operand,
        clauses: &[ast::Clause<'a>],
        span: Span,
    ) -> (StmtKind, Behaviour) {
        let written = clauses.iter().flat_map(|clause| &clause.selectors);
        let labels: Vec<_> =
            written.map(|(it, span)| (it.as_ref().map(|it| self.value(it)), *span)).collect();
        let ty = self.selector_type(&selector, labels.iter().flat_map(|(label, _)| label));
        let selector = self.coerce(selector, ty);
        let (mut cases, mut taken) = (Vec::new(), FxHashMap::default());
        for (label, place) in labels {
            let label = label.map(|it| self.convert(it, ty, &|| "for this case".into(), None));
            let value = match label.as_ref().map(|label| self.case_label(label)) {
                Some(None) => {
                    cases.push(Case::new(None, Vec::new()));
                    continue;
                }
                value => value.flatten(),
            };
            if let Some(first) = taken.insert(value, place) {
                let what = value.map_or("`default`".into(), |value| format!("the case {value}"));
                let error = Diagnostic::error(format!("{what} is given twice"), place);
                self.report.add(error.with_note("it was first given here", first));
            }
            let written = label.and_then(|label| self.written(label));
            cases.push(Case { label: value, written, body: Vec::new() });
        }
        if !taken.contains_key(&None) {
            self.error("a `switch` needs a `default`", Span::new(span.start, selector.span().end));
        }
        self.body.enclosing.push(Enclosing::Switch);
        let (mut behaviour, mut count) = (Behaviour::default(), 0);
        for clause in clauses {
            // In the tree control falls from one case into the next.
            let (mut body, own) = self.block(&clause.body);
            body.extend(
                own.has(Behaviour::NEXT).then(|| Stmt::new(StmtKind::Break, Span::default())),
            );
            (behaviour, count) = (behaviour | own, count + clause.selectors.len());
            cases[count - 1].body = body;
        }
        self.body.enclosing.pop();
        let behaviour = if clauses.is_empty() { Behaviour::NEXT } else { behaviour.after_switch() };
        (StmtKind::Switch { selector: self.spell(selector), cases }, behaviour)
    }

    fn selector_type<'o>(
        &mut self,
        selector: &Operand,
        labels: impl Iterator<Item = &'o Operand>,
    ) -> Ty {
        if !self.types[selector.ty].is_integer() {
            if !selector.is_error() {
                let found = self.types.name(selector.ty);
                self.error(format!("a `switch` needs an integer, not `{found}`"), selector.span());
            }
            return Ty::ERROR;
        }
        let types = [selector.ty].into_iter().chain(labels.map(|label| label.ty));
        let mut concrete =
            types.filter(|&ty| self.types[ty].is_integer() && !self.types[ty].is_abstract());
        concrete.next().unwrap_or(Ty::I32)
    }

    fn case_label(&mut self, label: &Operand) -> Option<i64> {
        if label.phase != Phase::Const && !label.is_error() {
            self.error("a case must be a constant expression", label.span());
            return None;
        }
        self.integer(label).map(|value| value as i64)
    }

    fn return_statement(
        &mut self,
        value: Option<&ast::Expr<'a>>,
        span: Span,
    ) -> (StmtKind, Behaviour) {
        self.stay_in_continuing("return", span, |_| false);
        let value = match (value.map(|value| self.value(value)), self.body.result) {
            (None, Ty::VOID | Ty::ERROR) => None,
            (None, ty) => {
                self.error(format!("this function must return a `{}`", self.types.name(ty)), span);
                None
            }
            (Some(_), Ty::VOID) => {
                self.error("this function has no return type, so it cannot return a value", span);
                None
            }
            (Some(value), ty) => {
                Some(self.convert(value, ty, &|| "as the result".into(), Some(span)))
            }
        };
        (StmtKind::Return(value.map(|value| self.spell(value))), Behaviour::RETURN)
    }
}
