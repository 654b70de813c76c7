//! `throw`, `try` and `catch`. A function that throws has two more `out` parameters: whether it
//! did, and the error.

use crate::check::Checker;
use crate::check::body::{Returns, zero};
use crate::check::functions::InstanceId;
use crate::check::jumps::TargetKind;
use crate::check::meaning::Meaning;
use shaderlens_model::Span;
use shaderlens_syntax::ast;
use shaderlens_tree::{Block, Expr, ExprKind, FunctionId, Local, Mode, Stmt, StmtKind, TypeId};

impl Checker {
    fn thrown_type(&mut self, id: InstanceId) -> Option<TypeId> {
        let instance = &self.instances[id.0];
        let (scope, syntax) =
            (instance.scope, self.callables[instance.callable.0].decl.throws.clone()?);
        Some(self.detached(scope, |cx| cx.resolve_type(&syntax)))
    }

    pub(crate) fn add_error_parameters(&mut self, id: InstanceId, function: FunctionId) {
        if let Some(ty) = self.thrown_type(id) {
            let function = &mut self.program[function];
            function.add_parameter(Local::new("threw", TypeId::BOOL, function.span), Mode::Out);
            function.add_parameter(Local::new("thrown", ty, function.span), Mode::Out);
        }
    }

    pub(crate) fn begin_throwing(&mut self, id: InstanceId, span: Span, out: &mut Block) {
        if let Some(ty) = self.thrown_type(id) {
            let (threw, thrown) = (
                self.new_local("threw", TypeId::BOOL, span).1,
                self.new_local("thrown", ty, span).1,
            );
            out.push(Stmt::expr(Expr::assign(threw.clone(), Expr::bool(false, span), span)));
            self.body.throws = Some((threw, thrown));
        }
    }

    pub(super) fn try_call(&mut self, call: &ast::Expr) -> Meaning {
        let outer = std::mem::replace(&mut self.body.trying, true);
        let result = self.meaning(call);
        self.body.trying = outer;
        result
    }

    /// The call, and the statement that must follow it if it may throw.
    pub(crate) fn call_that_may_throw(
        &mut self,
        id: InstanceId,
        function: FunctionId,
        mut args: Vec<Expr>,
        result: TypeId,
        span: Span,
        before: &mut Block,
    ) -> (Expr, Option<Stmt>) {
        let failure = self.thrown_type(id).map(|ty| {
            if !self.body.trying {
                self.error("this function may throw, so the call needs `try`", span);
            }
            let [threw, thrown] =
                [TypeId::BOOL, ty].map(|ty| self.variable(zero(ty, span), before));
            args.extend([threw.clone(), thrown.clone()]);
            let mut accept = Vec::new();
            self.throw(thrown, span, &mut accept);
            Stmt::new(StmtKind::If { condition: threw, accept, reject: Vec::new() }, span)
        });
        (Expr::new(ExprKind::Call(function, args), result, span), failure)
    }

    pub(crate) fn throw_statement(&mut self, value: &ast::Expr, span: Span, out: &mut Block) {
        self.body.has_returned = true;
        let error = self.expression(value);
        self.throw(error, span, out);
    }

    fn throw(&mut self, error: Expr, span: Span, out: &mut Block) {
        if error.ty == TypeId::ERROR {
            return;
        }
        let mut inside =
            self.body.targets.iter().rev().take_while(|target| target.kind != TargetKind::Deferred);
        let handler = inside.find_map(|target| match &target.kind {
            TargetKind::Catch(label, place)
                if place.as_ref().is_none_or(|place| place.ty == error.ty) =>
            {
                Some((*label, place.clone(), target.deferred))
            }
            _ => None,
        });
        let (place, deferred, leave) = match (handler, self.body.throws.clone(), self.body.result) {
            (Some((label, place, deferred)), ..) => (place, deferred, StmtKind::Leave(label)),
            (None, Some((threw, thrown)), Some(Returns::Type(result)))
                if thrown.ty == error.ty && !self.in_deferred() =>
            {
                out.push(Stmt::expr(Expr::assign(threw, Expr::bool(true, span), span)));
                (
                    Some(thrown),
                    0,
                    StmtKind::Return((result != TypeId::VOID).then(|| zero(result, span))),
                )
            }
            _ => {
                return drop(self.error(
                    format!(
                        "nothing catches this `{}`, and the function does not throw it",
                        self.type_name(error.ty)
                    ),
                    span,
                ));
            }
        };
        out.push(Stmt::expr(match place {
            Some(place) => Expr::assign(place, error, span),
            None => error,
        }));
        self.run_deferred(deferred, span, out);
        out.push(Stmt::new(leave, span));
    }

    /// Each handler follows a labelled block that holds the body and the handlers before it.
    pub(crate) fn do_catch(
        &mut self,
        body: &ast::Stmt,
        catches: &[ast::Catch],
        span: Span,
        out: &mut Block,
    ) {
        let done = self.new_label();
        let mut handlers = Vec::new();
        for catch in catches {
            let caught = catch.error.as_ref().map(|param| {
                let ty = self.resolve_type(&param.ty);
                let (local, place) = self.new_local(
                    param.name.as_ref().map_or("", |name| &name.name),
                    ty,
                    param.span,
                );
                out.push(Stmt::new(StmtKind::Declare(local, None), param.span));
                (local, place)
            });
            handlers.push((self.new_label(), caught));
        }
        let depth = self.body.targets.len();
        for (label, caught) in handlers.iter().rev() {
            let kind = TargetKind::Catch(*label, caught.clone().map(|(_, place)| place));
            self.push_target(kind);
        }
        let mut block = self.scoped(body);
        self.body.targets.truncate(depth);
        for (catch, (label, caught)) in catches.iter().zip(handlers) {
            block.push(Stmt::new(StmtKind::Leave(done), span));
            block = vec![Stmt::new(StmtKind::Labelled(label, block), span)];
            let scope = self.new_scope(self.scope);
            self.within(scope, |cx| {
                if let Some(((local, _), name)) =
                    caught.zip(catch.error.as_ref().and_then(|param| param.name.as_ref()))
                {
                    cx.define_local(name, local);
                }
                block.extend(cx.scoped(&catch.body));
            });
        }
        out.push(Stmt::new(StmtKind::Labelled(done, block), span));
    }
}
