//! A lambda is a struct of the locals that it uses, copied when it is made, with an `operator()`.

use super::properties::plain_function;
use crate::check::Checker;
use crate::check::construct::assemble;
use crate::check::functions::CallableId;
use crate::check::generics::Arg;
use crate::check::meaning::Meaning;
use shaderlens_model::Span;
use shaderlens_syntax::ast::{self, Ident};
use shaderlens_tree::{Expr, ExprKind, LocalId, Member, TypeId};
use std::rc::Rc;

pub(crate) struct Closure {
    ty: TypeId,
    /// For each member, the function's body that it comes from, and the local there.
    captured: Vec<(usize, LocalId)>,
}

impl Checker {
    pub(crate) fn lambda(&mut self, params: &[ast::Param], body: &ast::Stmt, span: Span) -> Expr {
        let ty = self.new_struct("lambda".into(), span);
        let name = Ident { name: "operator()".into(), span };
        let result = ast::Expr::new(ast::ExprKind::Name("auto".into()), span);
        let body = ast::Block { statements: vec![body.clone()], span };
        let function =
            Rc::new(plain_function(name.clone(), params.to_vec(), Some(result), Some(body)));
        let callable = self.within(self.structs[&ty].scope, |cx| {
            let callable = cx.new_callable(function, &ast::Modifiers::default());
            cx.add_overload(&name, callable);
            callable
        });
        // Names in the body, `this` among them, mean what they do around the lambda.
        self.callables[callable.0].scope = self.scope;
        self.slang.closures.insert(callable, Closure { ty, captured: Vec::new() });
        let Some(instance) = self.instance(callable, Vec::new(), span) else {
            return Expr::error(span);
        };
        self.check_body(instance);
        self.complete_struct(ty, span);
        let instance = &self.instances[instance.0];
        let types = instance.result.into_iter().chain(instance.params.iter().map(|param| param.ty));
        let types: Vec<_> = types.map(Arg::Type).collect();
        if types.contains(&Arg::Type(TypeId::ERROR)) {
            return self
                .error_unless_reported("a lambda's parameters must have concrete types", span);
        }
        if let Meaning::Interface(interface) = self.prelude_instance("IFunc", types, span) {
            self.slang.lambda_interfaces.insert(ty, interface);
        }
        let captured = self.slang.closures.remove(&callable).map(|closure| closure.captured);
        let values =
            captured.into_iter().flatten().map(|(body, local)| self.local_value(body, local, span));
        assemble(values.collect(), ty, span)
    }

    fn error_unless_reported(&mut self, message: &str, span: Span) -> Expr {
        if self.has_errors() { Expr::error(span) } else { self.error(message, span) }
    }

    /// Whether the body about to be checked is a lambda's.
    pub(crate) fn enter_closure(&mut self, callable: CallableId) -> bool {
        self.body.closure = self.slang.closures.remove(&callable);
        self.body.closure.is_some()
    }

    pub(crate) fn leave_closure(&mut self, callable: CallableId) {
        self.slang.closures.extend(self.body.closure.take().map(|closure| (callable, closure)));
    }

    /// A local of an enclosing function, as a member of the lambda being checked.
    pub(crate) fn capture(
        &mut self,
        body: usize,
        local: LocalId,
        name: &str,
        ty: TypeId,
        span: Span,
    ) -> Option<Expr> {
        let (this, closure) = (self.body.this?, self.body.closure.as_mut()?);
        let owner = closure.ty;
        if ty == TypeId::ERROR {
            return Some(Expr::error(span));
        }
        let index = match closure.captured.iter().position(|known| *known == (body, local)) {
            Some(index) => index as u32,
            None => {
                closure.captured.push((body, local));
                self.add_member(owner, Member::new(name, ty, span), None)
            }
        };
        Some(Expr::new(ExprKind::Local(this), owner, span).member(index, ty))
    }
}
