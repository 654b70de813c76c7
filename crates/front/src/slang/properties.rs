//! Properties and subscripts. Each is a getter, and perhaps a setter that a write is turned into.

use super::tuples;
use crate::check::Checker;
use crate::check::assign::WriteBack;
use crate::check::callables::{CallableId, Receiver};
use crate::check::scope::Entity;
use shaderlens_syntax::ast::{self, AccessorKind, Ident, StmtKind};
use shaderlens_tree::{Expr, ExprKind};
use std::rc::Rc;

/// Marks the last parameter of a setter, which is not compiled for each type that it is given.
pub(crate) const NEW_VALUE: &str = "__new_value";

pub(crate) fn declare_property(
    cx: &mut Checker,
    property: &ast::Property,
    modifiers: &ast::Modifiers,
) {
    let find = |kind| property.accessors.iter().find(|accessor| accessor.kind == kind);
    let reference = find(AccessorKind::Ref);
    let get = find(AccessorKind::Get).or(reference);
    let getter = accessor(cx, property, modifiers, get, get.and_then(|get| get.body.clone()), None);
    if let Some(set) = find(AccessorKind::Set).or(reference) {
        let value = set.value.clone().unwrap_or(Ident { name: "newValue".into(), span: set.span });
        let body = if set.kind == AccessorKind::Ref {
            store_through(cx, set, &value)
        } else {
            set.body.clone()
        };
        let setter = accessor(cx, property, modifiers, Some(set), body, Some(value));
        let receiver = &mut cx.functions[setter].receiver;
        if *receiver == Receiver::Read && set.modifiers.attribute("nonmutating").is_none() {
            *receiver = Receiver::Written;
        }
        cx.functions[getter].setter = Some(setter);
    }
    match property.params {
        Some(_) => cx.add_overload(&property.name, getter),
        None => cx.define(&property.name, Entity::Property(getter)),
    }
}

fn accessor(
    cx: &mut Checker,
    property: &ast::Property,
    outer: &ast::Modifiers,
    accessor: Option<&ast::Accessor>,
    body: Option<ast::Block>,
    value: Option<Ident>,
) -> CallableId {
    let mut modifiers = outer.clone();
    modifiers
        .attributes
        .extend(accessor.iter().flat_map(|accessor| accessor.modifiers.attributes.clone()));
    let verb = if value.is_some() { "set" } else { "get" };
    let name = Ident {
        name: format!("{verb}_{}", property.name.name.trim_start_matches('_')).into(),
        span: property.name.span,
    };
    let result = value.is_none().then(|| property.ty.clone());
    let mut params = property.params.clone().unwrap_or_default();
    params.extend(value.map(|name| ast::Param {
        modifiers: ast::Modifiers {
            keywords: vec![Ident { name: NEW_VALUE.into(), span: name.span }],
            ..Default::default()
        },
        span: name.span,
        name: Some(name),
        ty: property.ty.clone(),
        default: None,
    }));
    let function = ast::Function {
        generics: property.generics.clone(),
        ..plain_function(name, params, result, body)
    };
    let callable = cx.new_callable(Rc::new(function), &modifiers);
    cx.settle_later(callable);
    callable
}

/// Turns `ref { ...; return place; }` into a body that assigns to the place.
fn store_through(cx: &mut Checker, reference: &ast::Accessor, value: &Ident) -> Option<ast::Block> {
    let mut body = reference.body.clone()?;
    let Some(ast::Stmt { kind: last @ StmtKind::Return(Some(_)), span, .. }) =
        body.statements.last_mut()
    else {
        cx.error(
            "a `ref` accessor is supported only where it ends by returning a place",
            reference.span,
        );
        return None;
    };
    if let StmtKind::Return(Some(place)) = last.clone() {
        let value = ast::Expr::new(ast::ExprKind::Name(value.name.clone()), *span);
        let assign = ast::ExprKind::Assign {
            op: None,
            op_span: *span,
            target: place.into(),
            value: value.into(),
        };
        *last = StmtKind::Expr(ast::Expr::new(assign, *span));
    }
    Some(body)
}

/// If a place lies in what a getter gives, makes it lie in a copy that a setter takes afterwards.
/// Without `reads`, a whole value is replaced and the getter is not called.
pub(crate) fn open_place(cx: &mut Checker, place: &mut Expr, back: &mut WriteBack, reads: bool) {
    let (ty, span) = (place.ty, place.span);
    match &mut place.kind {
        ExprKind::Member(base, _)
        | ExprKind::Index(base, _)
        | ExprKind::Swizzle(base, _)
        | ExprKind::MatrixSwizzle(base, _) => {
            open_place(cx, base, back, true);
        }
        ExprKind::Construct(parts) if tuples::is_tuple(cx, ty) && !reads => {
            let parts = std::mem::take(parts);
            *place = tuples::scatter_tuple(cx, parts, ty, span, back);
        }
        ExprKind::Call(function, args) => {
            let Some(getter) = cx.slang.getters.get(function).map(|&id| cx.functions[id].clone())
            else {
                return;
            };
            let Some(setter) = cx.functions[getter.callable].setter else { return };
            let receiver = cx.functions[setter].receiver;
            let Some(setter) = cx.instance(setter, getter.args, span) else { return };
            let mut args = std::mem::take(args).into_iter();
            let this =
                (receiver != Receiver::None).then(|| args.next()).flatten().map(|mut this| {
                    if receiver != Receiver::Written {
                        return cx.reusable(this, &mut back.before);
                    }
                    open_place(cx, &mut this, back, true);
                    if cx.writable(&this) {
                        cx.body.alias(this, &mut back.before)
                    } else {
                        Expr::error(span)
                    }
                });
            let mut args: Vec<_> =
                args.map(|arg| cx.body.temporary(arg, &mut back.before)).collect();
            let old = if reads {
                ExprKind::Call(*function, this.iter().chain(&args).cloned().collect())
            } else {
                ExprKind::Zero
            };
            *place = cx.body.variable(Expr::new(old, ty, span), &mut back.before);
            args.push(place.clone());
            let store = cx.invoke(setter, this, args, &Ident { name: "set".into(), span }, span);
            back.after.insert(0, cx.effect(store));
        }
        _ => cx.open_bit_field(place, back),
    }
}

pub(super) fn plain_function(
    name: Ident,
    params: Vec<ast::Param>,
    result: Option<ast::TypeExpr>,
    body: Option<ast::Block>,
) -> ast::Function {
    ast::Function {
        name,
        kind: ast::FunctionKind::Plain,
        owner: None,
        generics: ast::Generics::default(),
        specialization: None,
        params,
        result,
        throws: None,
        is_const: false,
        body,
    }
}
