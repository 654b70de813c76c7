//! `for` and `while`, and how far their variables reach.

use super::jumps::TargetKind;
use super::scope::{Entity, ScopeId};
use super::{Checker, Event};
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_model::{Diagnostic, Span};
use shaderlens_syntax::ast::{self, Condition, Ident, Name};
use shaderlens_tree::{Block, Expr, LocalId, Stmt, StmtKind, rewrite_blocks};

/// The variables of the loops that have ended, which HLSL before 2021 keeps in scope.
#[derive(Default)]
pub(super) struct EndedLoops {
    /// By the scope around the loop.
    variables: FxHashMap<(ScopeId, Name), LocalId>,
    used: FxHashSet<LocalId>,
}

impl EndedLoops {
    /// Takes away the block around each loop whose variable is used after it.
    pub fn open_blocks(&self, body: &mut Block) {
        if self.used.is_empty() {
            return;
        }
        let is_used = |it: &Stmt| matches!(it.kind, StmtKind::Declare(local, _) if self.used.contains(&local));
        rewrite_blocks(body, &mut |block| {
            for stmt in std::mem::take(block) {
                match stmt.kind {
                    StmtKind::Block(inner)
                        if inner.last().is_some_and(|last| last.span == stmt.span)
                            && inner.iter().any(is_used) =>
                    {
                        block.extend(inner)
                    }
                    _ => block.push(stmt),
                }
            }
        });
    }
}

impl Checker {
    pub(super) fn loop_statement(
        &mut self,
        init: Option<&ast::Stmt>,
        condition: Option<&Condition>,
        step: Option<&ast::Expr>,
        body: &ast::Stmt,
        span: Span,
        out: &mut Block,
    ) {
        let (mut whole, scope) = (Vec::new(), self.scopes.child(self.scopes.current));
        let outer = self.scopes.enter(scope);
        self.observe(Event::Scope(span));
        if let Some(init) = init {
            self.statement(init, &mut whole);
        }
        let (mut inside, mut then) = (Vec::new(), Vec::new());
        let mut condition =
            condition.map(|condition| self.condition(condition, &mut inside, &mut then));
        if !inside.is_empty()
            && let Some(condition) = condition.take()
        {
            let reject = vec![Stmt::new(StmtKind::Break, condition.span)];
            inside.push(Stmt::new(StmtKind::If { condition, accept: Vec::new(), reject }, span));
        }
        let step =
            step.map(|step| self.expression(step)).map(|step| match step.ty == self.list_type {
                true => self.error("an initialiser list needs a type to build", step.span),
                false => step,
            });
        inside.extend(then);
        inside.extend(self.target(TargetKind::Loop, |cx| cx.loop_body(body)));
        self.scopes.enter(outer);
        if self.rules().loop_variables_linger {
            for (name, (entity, _)) in &self.scopes[scope].names {
                if let Entity::Local { local, .. } = *entity {
                    self.body.ended_loops.variables.insert((outer, name.clone()), local);
                }
            }
        }
        let repeat =
            Stmt::new(StmtKind::Loop { condition, test_first: true, body: inside, step }, span);
        if whole.is_empty() {
            return out.push(repeat);
        }
        whole.push(repeat);
        out.push(Stmt::new(StmtKind::Block(whole), span));
    }

    fn loop_body(&mut self, body: &ast::Stmt) -> Block {
        if self.rules().locals_hide_loop_variables {
            return self.scoped(body);
        }
        self.unscoped(body)
    }

    /// For a name that means nothing else.
    pub(super) fn lingering_variable(&mut self, name: &Ident) -> Option<Expr> {
        let ended = &mut self.body.ended_loops;
        let mut scopes = self.scopes.outward(self.scopes.current);
        let local = scopes.find_map(|it| ended.variables.get(&(it, name.name.clone())).copied())?;
        drop(scopes);
        if ended.used.insert(local) {
            let message =
                format!("`{}` is used after its loop, which HLSL 2021 refuses", name.name);
            let declared = self.body.locals[local.index()].span;
            let warning = Diagnostic::warning(message, name.span);
            self.report(warning.with_note("declare it before this loop", declared));
        }
        Some(self.local_value(self.body.id, local, name.span))
    }
}
