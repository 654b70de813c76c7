//! A lambda is a struct of the locals that it uses, copied when it is made, with an `operator()`.

use super::properties::plain_function;
use crate::check::Checker;
use crate::check::callables::CallableId;
use crate::check::construct::assemble;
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

pub(crate) fn value(cx: &mut Checker, params: &[ast::Param], body: &ast::Stmt, span: Span) -> Expr {
    let ty = cx.new_struct("lambda".into(), span);
    let name = Ident { name: "operator()".into(), span };
    let result = ast::Expr::new(ast::ExprKind::Name("auto".into()), span);
    let body = ast::Block { statements: vec![body.clone()], span };
    let function = Rc::new(plain_function(name.clone(), params.to_vec(), Some(result), Some(body)));
    let callable = cx.within(cx.structs[ty].scope, |cx| {
        let callable = cx.new_callable(function, &ast::Modifiers::default());
        cx.add_overload(&name, callable);
        callable
    });
    // Names in the body, `this` among them, mean what they do around the lambda.
    cx.functions[callable].scope = cx.scopes.current;
    cx.slang.closures.insert(callable, Closure { ty, captured: Vec::new() });
    let Some(instance) = cx.instance(callable, Vec::new(), span) else {
        return Expr::error(span);
    };
    cx.check_body(instance);
    cx.complete_struct(ty, span);
    let instance = &cx.functions[instance];
    let types = instance.result.into_iter().chain(instance.params.iter().map(|param| param.ty));
    let types: Vec<_> = types.map(Arg::Type).collect();
    if types.contains(&Arg::Type(TypeId::ERROR)) {
        return error_unless_reported(cx, "a lambda's parameters must have concrete types", span);
    }
    if let Meaning::Interface(interface) = super::prelude_instance(cx, "IFunc", types, span) {
        cx.slang.lambda_interfaces.insert(ty, interface);
    }
    let captured = cx.slang.closures.remove(&callable).map(|closure| closure.captured);
    let values =
        captured.into_iter().flatten().map(|(body, local)| cx.local_value(body, local, span));
    assemble(values.collect(), ty, span)
}

fn error_unless_reported(cx: &mut Checker, message: &str, span: Span) -> Expr {
    if cx.reports.has_errors() { Expr::error(span) } else { cx.error(message, span) }
}

/// Whether the body about to be checked is a lambda's.
pub(crate) fn enter_closure(cx: &mut Checker, callable: CallableId) -> bool {
    cx.body.closure = cx.slang.closures.remove(&callable);
    cx.body.closure.is_some()
}

pub(crate) fn leave_closure(cx: &mut Checker, callable: CallableId) {
    cx.slang.closures.extend(cx.body.closure.take().map(|closure| (callable, closure)));
}

/// A local of an enclosing function, as a member of the lambda being checked.
pub(crate) fn capture(
    cx: &mut Checker,
    body: usize,
    local: LocalId,
    name: &str,
    ty: TypeId,
    span: Span,
) -> Option<Expr> {
    let (this, closure) = (cx.body.this?, cx.body.closure.as_mut()?);
    let owner = closure.ty;
    if ty == TypeId::ERROR {
        return Some(Expr::error(span));
    }
    let index = match closure.captured.iter().position(|known| *known == (body, local)) {
        Some(index) => index as u32,
        None => {
            closure.captured.push((body, local));
            cx.add_member(owner, Member::new(name, ty, span), None)
        }
    };
    Some(Expr::new(ExprKind::Local(this), owner, span).member(index, ty))
}
