//! `throw`, `try` and `catch`. A function that throws has two more `out` parameters: whether it
//! did, and the error.

use crate::check::Checker;
use crate::check::body::{Returns, zero};
use crate::check::callables::InstanceId;
use crate::check::jumps::TargetKind;
use crate::check::meaning::Meaning;
use shaderlens_model::Span;
use shaderlens_syntax::ast;
use shaderlens_tree::{Block, Expr, ExprKind, FunctionId, Local, Mode, Stmt, StmtKind, TypeId};

fn thrown_type(cx: &mut Checker, id: InstanceId) -> Option<TypeId> {
    let instance = &cx.functions[id];
    let (scope, syntax) = (instance.scope, cx.functions[instance.callable].decl.throws.clone()?);
    Some(cx.detached(scope, |cx| cx.resolve_type(&syntax)))
}

pub(crate) fn add_error_parameters(cx: &mut Checker, id: InstanceId, function: FunctionId) {
    if let Some(ty) = thrown_type(cx, id) {
        let function = &mut cx.program[function];
        function.add_parameter(Local::new("threw", TypeId::BOOL, function.span), Mode::Out);
        function.add_parameter(Local::new("thrown", ty, function.span), Mode::Out);
    }
}

pub(crate) fn begin_throwing(cx: &mut Checker, id: InstanceId, span: Span, out: &mut Block) {
    if let Some(ty) = thrown_type(cx, id) {
        let (threw, thrown) = (
            cx.body.new_local("threw", TypeId::BOOL, span).1,
            cx.body.new_local("thrown", ty, span).1,
        );
        out.push(Stmt::expr(Expr::assign(threw.clone(), Expr::bool(false, span), span)));
        cx.body.throws = Some((threw, thrown));
    }
}

pub(super) fn try_call(cx: &mut Checker, call: &ast::Expr) -> Meaning {
    let outer = std::mem::replace(&mut cx.body.trying, true);
    let result = cx.meaning(call);
    cx.body.trying = outer;
    result
}

/// The call, and the statement that must follow it if it may throw.
pub(crate) fn call_that_may_throw(
    cx: &mut Checker,
    id: InstanceId,
    function: FunctionId,
    mut args: Vec<Expr>,
    result: TypeId,
    span: Span,
    before: &mut Block,
) -> (Expr, Option<Stmt>) {
    let failure = thrown_type(cx, id).map(|ty| {
        if !cx.body.trying {
            cx.error("this function may throw, so the call needs `try`", span);
        }
        let [threw, thrown] = [TypeId::BOOL, ty].map(|ty| cx.body.variable(zero(ty, span), before));
        args.extend([threw.clone(), thrown.clone()]);
        let mut accept = Vec::new();
        throw(cx, thrown, span, &mut accept);
        Stmt::new(StmtKind::If { condition: threw, accept, reject: Vec::new() }, span)
    });
    (Expr::new(ExprKind::Call(function, args), result, span), failure)
}

pub(crate) fn throw_statement(cx: &mut Checker, value: &ast::Expr, span: Span, out: &mut Block) {
    cx.body.has_returned = true;
    let error = cx.expression(value);
    throw(cx, error, span, out);
}

fn throw(cx: &mut Checker, error: Expr, span: Span, out: &mut Block) {
    if error.ty == TypeId::ERROR {
        return;
    }
    let mut inside =
        cx.body.targets.iter().rev().take_while(|target| target.kind != TargetKind::Deferred);
    let handler = inside.find_map(|target| match &target.kind {
        TargetKind::Catch(label, place)
            if place.as_ref().is_none_or(|place| place.ty == error.ty) =>
        {
            Some((*label, place.clone(), target.deferred))
        }
        _ => None,
    });
    let (place, deferred, leave) = match (handler, cx.body.throws.clone(), cx.body.result) {
        (Some((label, place, deferred)), ..) => (place, deferred, StmtKind::Leave(label)),
        (None, Some((threw, thrown)), Some(Returns::Type(result)))
            if thrown.ty == error.ty && !cx.body.in_deferred() =>
        {
            out.push(Stmt::expr(Expr::assign(threw, Expr::bool(true, span), span)));
            (
                Some(thrown),
                0,
                StmtKind::Return((result != TypeId::VOID).then(|| zero(result, span))),
            )
        }
        _ => {
            return drop(cx.error(
                format!(
                    "nothing catches this `{}`, and the function does not throw it",
                    cx.type_name(error.ty)
                ),
                span,
            ));
        }
    };
    out.push(Stmt::expr(match place {
        Some(place) => Expr::assign(place, error, span),
        None => error,
    }));
    cx.run_deferred(deferred, span, out);
    out.push(Stmt::new(leave, span));
}

/// Each handler follows a labelled block that holds the body and the handlers before it.
pub(crate) fn do_catch(
    cx: &mut Checker,
    body: &ast::Stmt,
    catches: &[ast::Catch],
    span: Span,
    out: &mut Block,
) {
    let done = cx.body.new_label();
    let mut handlers = Vec::new();
    for catch in catches {
        let caught = catch.error.as_ref().map(|param| {
            let ty = cx.resolve_type(&param.ty);
            let (local, place) = cx.body.new_local(
                param.name.as_ref().map_or("", |name| &name.name),
                ty,
                param.span,
            );
            out.push(Stmt::new(StmtKind::Declare(local, None), param.span));
            (local, place)
        });
        handlers.push((cx.body.new_label(), caught));
    }
    let depth = cx.body.targets.len();
    for (label, caught) in handlers.iter().rev() {
        let kind = TargetKind::Catch(*label, caught.clone().map(|(_, place)| place));
        cx.body.push_target(kind);
    }
    let mut block = cx.scoped(body);
    cx.body.targets.truncate(depth);
    for (catch, (label, caught)) in catches.iter().zip(handlers) {
        block.push(Stmt::new(StmtKind::Leave(done), span));
        block = vec![Stmt::new(StmtKind::Labelled(label, block), span)];
        let scope = cx.scopes.child(cx.scopes.current);
        cx.within(scope, |cx| {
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
