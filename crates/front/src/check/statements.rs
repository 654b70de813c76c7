//! Statements, but for those that leave a block.

use super::body::Returns;
use super::jumps::TargetKind;
use super::{Checker, Event, returns};
use crate::slang::{errors, optional};
use rustc_hash::FxHashMap;
use shaderlens_model::{Diagnostic, Scalar, Span};
use shaderlens_syntax::ast::{self, Condition, DeclKind, StmtKind as Syntax};
use shaderlens_tree::{Block, Case, Expr, Literal, Stmt, StmtKind, Type, TypeId};

impl Checker {
    /// Checks a function's statements in the scope of its parameters, and gives its result type.
    pub(super) fn function_body(
        &mut self,
        block: &ast::Block,
        name: &ast::Ident,
        out: &mut Block,
    ) -> TypeId {
        let scope = if self.rules().locals_hide_parameters {
            self.scopes.child(self.scopes.current)
        } else {
            self.scopes.current
        };
        self.within(scope, |cx| {
            cx.observe(Event::Scope(name.span.to(block.span)));
            cx.statements(&block.statements, out);
        });
        self.body.ended_loops.open_blocks(out);
        let result = match self.body.result {
            Some(Returns::Constructed(local)) => {
                let end = Span::new(block.span.end.saturating_sub(1), block.span.end);
                self.return_statement(None, end, out);
                return self.body.locals[local.index()].ty;
            }
            Some(Returns::Type(ty) | Returns::Inferred(Some(ty))) => ty,
            _ => TypeId::VOID,
        };
        if result == TypeId::VOID || result == TypeId::ERROR {
            return result;
        }
        if !self.body.has_returned {
            self.error(
                format!("`{}` must return a value of type `{}`", name.name, self.type_name(result)),
                name.span,
            );
        } else if !self.reports.has_errors() && returns::may_end(out, self.evaluator()) {
            let message =
                format!("a path through `{}` returns no value, and gives zero", name.name);
            self.warning(message, Span::new(block.span.end.saturating_sub(1), block.span.end));
        }
        result
    }

    /// A run of statements, and then what they deferred.
    fn statements(&mut self, list: &[ast::Stmt], out: &mut Block) {
        let deferred = self.body.deferred.len();
        list.iter().for_each(|statement| self.statement(statement, out));
        self.end_deferred(deferred, out);
    }

    /// The body of a statement, in a scope of its own.
    pub(crate) fn scoped(&mut self, statement: &ast::Stmt) -> Block {
        let scope = self.scopes.child(self.scopes.current);
        self.within(scope, |cx| cx.unscoped(statement))
    }

    pub(super) fn unscoped(&mut self, statement: &ast::Stmt) -> Block {
        let list = match &statement.kind {
            Syntax::Block(block) => &block.statements,
            _ => std::slice::from_ref(statement),
        };
        let mut out = Vec::new();
        self.observe(Event::Scope(statement.span));
        self.statements(list, &mut out);
        out
    }

    pub(super) fn statement(&mut self, statement: &ast::Stmt, out: &mut Block) {
        self.observe(Event::Scope(statement.span));
        let first = out.len();
        self.nested(statement.span, |cx| cx.check_statement(statement, out));
        if let Some(last) = out[first..].last_mut().filter(|_| !statement.attributes.is_empty()) {
            self.add_hints(&statement.attributes, last);
        }
    }

    fn check_statement(&mut self, statement: &ast::Stmt, out: &mut Block) {
        let span = statement.span;
        let kind = match &statement.kind {
            Syntax::Empty => return,
            Syntax::Error => return self.body.has_returned = true,
            Syntax::Block(_) => StmtKind::Block(self.scoped(statement)),
            Syntax::Declare(declarations) => {
                return declarations.iter().for_each(|decl| self.local_declaration(decl, out));
            }
            Syntax::Expr(expr) if let Some(kind) = self.dialect().statement(self, expr) => kind,
            Syntax::Expr(expr) => {
                for value in self.arguments(std::slice::from_ref(expr)) {
                    out.push(self.effect(value));
                }
                return;
            }
            Syntax::If { branches, otherwise } => {
                return out.extend(self.if_chain(branches, otherwise.as_deref(), span));
            }
            Syntax::Switch { selector, cases } => self.switch(selector, cases),
            Syntax::While { condition, body } => {
                return self.loop_statement(None, Some(condition), None, body, span, out);
            }
            Syntax::For { init, condition, step, body } => {
                return self.loop_statement(
                    init.as_deref(),
                    condition.as_ref(),
                    step.as_ref(),
                    body,
                    span,
                    out,
                );
            }
            Syntax::DoWhile { body, condition } => {
                let body = self.target(TargetKind::Loop, |cx| cx.scoped(body));
                let condition = self.expression(condition);
                StmtKind::Loop {
                    condition: Some(self.truth(condition)),
                    test_first: false,
                    body,
                    step: None,
                }
            }
            Syntax::Break(label) => return self.break_statement(label.as_ref(), span, out),
            Syntax::Continue => return self.continue_statement(span, out),
            Syntax::Return(value) => return self.return_statement(value.as_ref(), span, out),
            Syntax::Discard => {
                self.body.has_returned = true;
                StmtKind::Discard
            }
            Syntax::Labeled { label, body } => self.labelled(label, body),
            Syntax::Defer(body) => return self.defer(body),
            Syntax::Throw(value) => return errors::throw_statement(self, value, span, out),
            Syntax::DoCatch { body, catches } => {
                return errors::do_catch(self, body, catches, span, out);
            }
        };
        out.push(Stmt::new(kind, span));
    }

    fn local_declaration(&mut self, decl: &ast::Decl, out: &mut Block) {
        match &decl.kind {
            DeclKind::Variable(variable) => {
                if !self.dialect().declaration(self, decl) {
                    self.declare_local(variable, &decl.modifiers, out);
                }
            }
            // A prototype in a function names one of the file.
            DeclKind::Function(function) if function.body.is_none() => {
                self.within(self.scopes.file, |cx| cx.declare_now(decl))
            }
            _ => self.declare_now(decl),
        }
    }

    /// Gives the test, and statements for before it and for when it holds.
    pub(super) fn condition(
        &mut self,
        condition: &Condition,
        before: &mut Block,
        then: &mut Block,
    ) -> Expr {
        let value = match condition {
            Condition::Expr(expr) => self.expression(expr),
            Condition::Declare(decl) => {
                let DeclKind::Variable(variable) = &decl.kind else {
                    return Expr::error(decl.span);
                };
                if variable.ty.is_none() {
                    return optional::unwrap_optional(self, variable, before, then);
                }
                self.local_declaration(decl, before);
                self.expression(&ast::Expr::new(
                    ast::ExprKind::Name(variable.name.name.clone()),
                    variable.name.span,
                ))
            }
        };
        self.truth(value)
    }

    fn if_chain(
        &mut self,
        branches: &[ast::Branch],
        otherwise: Option<&ast::Stmt>,
        span: Span,
    ) -> Block {
        let mut checked = Vec::with_capacity(branches.len());
        let mut last = None;
        for branch in branches {
            let declares = matches!(branch.condition, Condition::Declare(_));
            let scope =
                if declares { self.scopes.child(self.scopes.current) } else { self.scopes.current };
            let (mut before, mut accept) = (Vec::new(), Vec::new());
            self.within(scope, |cx| {
                let condition = cx.condition(&branch.condition, &mut before, &mut accept);
                // In such a generic, a branch may be valid only for the arguments that take it.
                let decided = cx.literal(&condition).filter(|_| {
                    cx.rules().constrains_generics && cx.scopes.setting().depth > 0 && !declares
                });
                cx.body.has_returned |= decided.is_some();
                if decided != Some(Literal::Bool(false)) {
                    accept.extend(cx.scoped(&branch.body));
                }
                match decided {
                    Some(Literal::Bool(true)) => {
                        last = Some(vec![Stmt::new(StmtKind::Block(accept), branch.body.span)])
                    }
                    Some(_) => {}
                    None => checked.push((before, condition, accept)),
                }
            });
            if last.is_some() {
                break;
            }
        }
        let last =
            last.or_else(|| otherwise.map(|otherwise| self.scoped(otherwise))).unwrap_or_default();
        checked.into_iter().enumerate().rev().fold(
            last,
            |reject, (index, (mut before, condition, accept))| {
                let span = if index == 0 {
                    span
                } else {
                    Span::new(condition.span.start.min(span.end), span.end)
                };
                before.push(Stmt::new(StmtKind::If { condition, accept, reject }, span));
                before
            },
        )
    }

    fn switch(&mut self, selector: &ast::Expr, cases: &[ast::Case]) -> StmtKind {
        let selector = self.expression(selector);
        let selector = match self.program.types[selector.ty] {
            Type::Scalar(Scalar::Bool) | Type::Enum(_, Scalar::Bool)
                if self.rules().loose_scalars =>
            {
                self.convert_number(selector, TypeId::I32)
            }
            Type::Scalar(scalar) | Type::Enum(_, scalar) if scalar.is_integer() => {
                self.settled(selector)
            }
            Type::Vector(scalar, 1) if scalar.is_integer() => {
                selector.convert(self.program.types.scalar(scalar))
            }
            Type::Error => selector,
            _ => self.error(
                format!("a switch needs an integer, not `{}`", self.type_name(selector.ty)),
                selector.span,
            ),
        };
        let scalar = self.program.types.scalar_of(selector.ty).unwrap_or(Scalar::I64);
        let (mut checked, mut seen) = (Vec::new(), FxHashMap::default());
        let scope = self.scopes.child(self.scopes.current);
        let check = |cx: &mut Self| {
            for case in cases {
                for label in &case.labels {
                    let written = label.value.as_ref().map(|value| cx.expression(value));
                    let value = match &written {
                        Some(value) => match cx.required_int(value) {
                            Some(value) => Some(shaderlens_tree::fold::wrap(value, scalar)),
                            None => continue,
                        },
                        None => None,
                    };
                    if let Some(first) = seen.insert(value, label.span) {
                        let error =
                            Diagnostic::error("this label is already in the switch", label.span);
                        cx.report(error.with_note("it is first used here", first));
                    }
                    checked.push(Case { label: value, written, body: Vec::new() });
                }
                let mut body = Vec::new();
                cx.statements(&case.body, &mut body);
                if let Some(last) = checked.last_mut() {
                    last.body.extend(body);
                }
            }
        };
        self.within(scope, |cx| cx.target(TargetKind::Switch, check));
        StmtKind::Switch { selector, cases: checked }
    }
}
