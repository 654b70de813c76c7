//! `break`, `continue` and `return`, and the deferred statements that run on the way out.

use super::Checker;
use super::body::Returns;
use crate::slang::interfaces;
use shaderlens_model::Span;
use shaderlens_syntax::ast::{self, Ident, Name};
use shaderlens_tree::{Block, Expr, ExprKind, Stmt, StmtKind, TypeId};

/// Something that control can leave.
pub(crate) struct Target {
    pub kind: TargetKind,
    /// How many deferred statements were pending outside it.
    pub deferred: usize,
}

#[derive(Clone, PartialEq)]
pub(crate) enum TargetKind {
    Loop,
    Switch,
    Label(Name, u32),
    /// The body of a `defer`, which nothing may leave.
    Deferred,
    /// The body of a `do` with a `catch`: its label, and the local that takes the error.
    Catch(u32, Option<Expr>),
}

pub(crate) struct Deferred {
    body: Stmt,
    size: usize,
}

impl Checker {
    pub(crate) fn target<T>(&mut self, kind: TargetKind, run: impl FnOnce(&mut Self) -> T) -> T {
        self.body.push_target(kind);
        let result = run(self);
        self.body.targets.pop();
        result
    }

    pub(super) fn labelled(&mut self, label: &Ident, body: &ast::Stmt) -> StmtKind {
        let number = self.body.new_label();
        StmtKind::Labelled(
            number,
            self.target(TargetKind::Label(label.name.clone(), number), |cx| cx.scoped(body)),
        )
    }

    pub(super) fn defer(&mut self, statement: &ast::Stmt) {
        let before = self.budget.steps;
        let block = self.target(TargetKind::Deferred, |cx| cx.scoped(statement));
        let body = Stmt::new(StmtKind::Block(block), statement.span);
        self.body.deferred.push(Deferred { body, size: self.budget.steps - before });
    }

    /// Runs what a block deferred, at its end.
    pub(super) fn end_deferred(&mut self, from: usize, out: &mut Block) {
        let pending = self.body.deferred.drain(from..).rev();
        if !out.last().is_some_and(|last| {
            matches!(
                last.kind,
                StmtKind::Break | StmtKind::Continue | StmtKind::Return(_) | StmtKind::Leave(_)
            )
        }) {
            out.extend(pending.map(|deferred| deferred.body));
        }
    }

    /// Runs what was deferred since `from`, for a jump out of its blocks.
    pub(crate) fn run_deferred(&mut self, from: usize, span: Span, out: &mut Block) {
        let size = self.body.deferred[from..].iter().map(|deferred| deferred.size).sum();
        if size > 0 && self.spend(size, span) {
            out.extend(
                self.body.deferred[from..].iter().rev().map(|deferred| deferred.body.clone()),
            );
        }
    }

    /// The innermost target that `jump` makes a statement for.
    fn jump(
        &mut self,
        missing: &str,
        span: Span,
        out: &mut Block,
        jump: impl Fn(&TargetKind) -> Option<StmtKind>,
    ) {
        let mut inside =
            self.body.targets.iter().rev().take_while(|target| target.kind != TargetKind::Deferred);
        match inside.find_map(|target| Some((jump(&target.kind)?, target.deferred))) {
            Some((kind, deferred)) => {
                self.run_deferred(deferred, span, out);
                out.push(Stmt::new(kind, span));
            }
            None if self.body.in_deferred() => {
                drop(self.error("control cannot leave a `defer`", span))
            }
            None => drop(self.error(missing, span)),
        }
    }

    pub(super) fn break_statement(&mut self, label: Option<&Ident>, span: Span, out: &mut Block) {
        let missing = if label.is_some() {
            "no enclosing statement has this label"
        } else {
            "`break` must be in a loop or a switch"
        };
        self.jump(missing, span, out, |kind| match (kind, label) {
            (TargetKind::Loop | TargetKind::Switch, None) => Some(StmtKind::Break),
            (TargetKind::Label(name, number), Some(label)) if *name == label.name => {
                Some(StmtKind::Leave(*number))
            }
            _ => None,
        });
    }

    pub(super) fn continue_statement(&mut self, span: Span, out: &mut Block) {
        self.jump("`continue` must be in a loop", span, out, |kind| {
            (*kind == TargetKind::Loop).then_some(StmtKind::Continue)
        });
    }

    pub(super) fn return_statement(
        &mut self,
        value: Option<&ast::Expr>,
        span: Span,
        out: &mut Block,
    ) {
        self.body.has_returned = true;
        if self.body.in_deferred() {
            self.error("control cannot leave a `defer`", span);
        }
        let value = value.map(|value| self.expression(value));
        let given = value.as_ref().map_or(TypeId::VOID, |value| value.ty);
        let (wanted, constructed) = match self.body.result {
            Some(Returns::Type(ty)) => (ty, None),
            Some(Returns::Constructed(local)) if value.is_some() => {
                (self.body.locals[local.index()].ty, None)
            }
            Some(Returns::Constructed(local)) => (TypeId::VOID, Some(local)),
            Some(Returns::Inferred(Some(ty))) => {
                (interfaces::same_result(self, ty, given, span), None)
            }
            _ => {
                let ty = if given == TypeId::VOID { given } else { self.storable(given, span) };
                self.body.result = Some(Returns::Inferred(Some(ty)));
                (ty, None)
            }
        };
        let mut value = match value {
            Some(value) if wanted == TypeId::VOID && given == TypeId::VOID => {
                out.push(Stmt::expr(value));
                None
            }
            Some(value) if wanted == TypeId::VOID && given != TypeId::ERROR => {
                Some(self.error("this function returns nothing", value.span))
            }
            Some(value) => Some(self.coerce(value, wanted)),
            None if wanted == TypeId::VOID || wanted == TypeId::ERROR => None,
            None => Some(self.error(
                format!("this function must return a value of type `{}`", self.type_name(wanted)),
                span,
            )),
        };
        if !self.body.deferred.is_empty() {
            value = value.map(|value| self.body.temporary(value, out));
            self.run_deferred(0, span, out);
        }
        let constructed = constructed.map(|local| {
            Expr::new(ExprKind::Local(local), self.body.locals[local.index()].ty, span)
        });
        out.push(Stmt::new(StmtKind::Return(value.or(constructed)), span));
    }
}
