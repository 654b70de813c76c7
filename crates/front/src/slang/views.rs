//! What a generic knows of a value whose type is one of its parameters.
//!
//! Slang resolves the calls in a generic once, from its constraints. Bodies are checked here on
//! concrete types, so overloads that the constraints could not reach are set aside.

use super::extensions::rank;
use super::{InterfaceId, interfaces};
use crate::check::Checker;
use crate::check::meaning::{Meaning, Overloads};
use crate::check::scope::{Ranked, ScopeId};
use shaderlens_model::Span;
use shaderlens_syntax::ast::{self, Constraint, DeclKind, Name};
use shaderlens_tree::{Expr, ExprKind, FunctionId, TypeId};
use std::rc::Rc;

#[derive(Clone)]
pub(crate) enum View {
    /// A type parameter, and the scope that binds it.
    Param(ScopeId, Name),
    Interface(InterfaceId),
}

/// How something declared with this type, or each element of it, is seen.
pub(crate) fn view_of_type(cx: &Checker, scope: ScopeId, ty: &ast::TypeExpr) -> Option<View> {
    match &ty.kind {
        _ if !cx.rules().constrains_generics || cx.scopes[scope].setting.depth == 0 => None,
        ast::ExprKind::Array { element, .. } => view_of_type(cx, scope, element),
        ast::ExprKind::Name(name) => {
            let home =
                cx.scopes.outward(scope).find(|&id| cx.scopes[id].names.contains_key(name))?;
            cx.scopes[home].constraints.is_some().then(|| View::Param(home, name.clone()))
        }
        _ => None,
    }
}

pub(crate) fn view_of(cx: &Checker, value: &Expr) -> Option<View> {
    match &value.kind {
        _ if let Some((view, _)) = cx.body.conversions.get(&value.span) => view.clone(),
        ExprKind::Local(local) => cx.body.facts[local.index()].view.clone(),
        ExprKind::Index(base, _) if cx.numeric(base.ty).is_none() => view_of(cx, base),
        ExprKind::Member(base, index) => {
            let info = cx.structs.get(base.ty)?;
            let field = info.fields.get(*index as usize)?.as_ref()?;
            let is_inside = cx.scopes.outward(cx.scopes.current).any(|scope| scope == info.scope);
            view_of_type(cx, info.scope, field.ty.as_ref()?).filter(|_| is_inside)
        }
        ExprKind::Call(function, _) if !cx.slang.generic_results.contains(function) => None,
        // What is computed from such values, and has their type, is seen as they are.
        ExprKind::Call(..)
        | ExprKind::Op(..)
        | ExprKind::Unary(..)
        | ExprKind::Binary(..)
        | ExprKind::Conditional(..) => {
            let mut found = None;
            value.for_each_operand(&mut |operand| {
                if found.is_none() && operand.ty == value.ty {
                    found = view_of(cx, operand);
                }
            });
            found.filter(|view| matches!(view, View::Param(..)))
        }
        _ => None,
    }
}

/// Notes a function whose result has the type of one of its generic parameters.
pub(crate) fn note_result(cx: &mut Checker, function: FunctionId, decl: &ast::Function) {
    let result = decl.result.as_ref().and_then(ast::Expr::as_name);
    if decl.generics.params.iter().any(|param| result == Some(&param.name.name)) {
        cx.slang.generic_results.insert(function);
    }
}

/// Every interface that a view promises, or `None` if it fixes the type.
fn promised(cx: &mut Checker, view: &View) -> Option<Vec<InterfaceId>> {
    let direct = match view {
        View::Interface(interface) => vec![*interface],
        View::Param(scope, name) => {
            let mut bounds = Vec::new();
            for constraint in cx.scopes[*scope].constraints.clone()?.iter() {
                match constraint {
                    Constraint::Conforms { ty, interface, .. } if ty.as_name() == Some(name) => {
                        let Meaning::Interface(id) =
                            cx.detached(*scope, |cx| cx.type_or_interface(interface))
                        else {
                            return None;
                        };
                        bounds.push(id);
                    }
                    Constraint::Equals { left: ty, .. } | Constraint::Converts { from: ty, .. }
                        if ty.as_name() == Some(name) =>
                    {
                        return None;
                    }
                    _ => {}
                }
            }
            bounds
        }
    };
    Some(interfaces::with_ancestors(cx, direct))
}

/// Keeps the overloads that the constraints reach, provided that one of them fits.
pub(crate) fn narrow_by_views(
    cx: &mut Checker,
    overloads: &mut Overloads,
    args: &[Expr],
    span: Span,
) {
    let has_rivals = overloads.candidates.len() + usize::from(overloads.built_in) > 1;
    if !has_rivals
        || !cx.rules().constrains_generics
        || cx.scopes.setting().depth == 0
        || cx.in_prelude()
    {
        return;
    }
    let mut promised = |value: &Expr| view_of(cx, value).and_then(|view| promised(cx, &view));
    let (receiver, views) = (
        overloads.receiver.as_ref().and_then(|value| Some((value.ty, promised(value)?))),
        args.iter().map(promised).collect::<Vec<_>>(),
    );
    let all = overloads.candidates.clone();
    match receiver {
        Some((ty, interfaces)) => match requirements(cx, &interfaces, &overloads.name.name) {
            required if required.is_empty() => {
                overloads.candidates.retain(|ranked| rank::OF_ANY_TYPE.contains(&ranked.rank))
            }
            required => keep_witnesses(cx, overloads, ty, &required),
        },
        None => overloads.candidates.retain(|ranked| is_reached(cx, *ranked, &views, args)),
    }
    let falls_to_built_in = overloads.built_in && overloads.receiver.is_none();
    if overloads.candidates.len() < all.len()
        && !falls_to_built_in
        && cx.best_cost(overloads, args, span).is_none()
    {
        overloads.candidates = all;
    }
}

/// The methods of this name in these interfaces, each with its interface's scope.
fn requirements(
    cx: &Checker,
    interfaces: &[InterfaceId],
    name: &str,
) -> Vec<(Rc<ast::Function>, ScopeId)> {
    let mut found = Vec::new();
    for interface in interfaces.iter().map(|id| interfaces::declared(cx, *id)) {
        for member in interface.decl.iter().flat_map(|decl| decl.members.iter().flatten()) {
            match &member.kind {
                DeclKind::Function(function) if &*function.name.name == name => {
                    found.push((function.clone(), interface.scope))
                }
                _ => {}
            }
        }
    }
    found
}

/// Keeps the methods that have the parameters of a requirement, unless one is generic.
fn keep_witnesses(
    cx: &mut Checker,
    overloads: &mut Overloads,
    ty: TypeId,
    required: &[(Rc<ast::Function>, ScopeId)],
) {
    let mut signatures = Vec::new();
    for (function, scope) in required {
        let resolve = |cx: &mut Checker| {
            let concrete = |param: &ast::Param| match cx.type_or_interface(&param.ty) {
                Meaning::Type(ty) => Some(ty),
                _ => None,
            };
            function.params.iter().map(concrete).collect::<Option<Vec<_>>>()
        };
        let scope = cx.scopes.for_members(*scope, ty);
        match cx.detached(scope, |cx| cx.tentatively(resolve)).flatten() {
            Some(types) if function.generics.params.is_empty() => signatures.push(types),
            _ => return,
        }
    }
    overloads.candidates.retain(|ranked| {
        let is_plain = cx.functions[ranked.callable].decl.generics.params.is_empty();
        let instance =
            is_plain.then(|| cx.instance(ranked.callable, Vec::new(), overloads.name.span));
        instance.flatten().is_some_and(|id| {
            let types = cx.functions[id].params.iter().map(|param| param.ty);
            signatures.contains(&types.collect())
        })
    });
}

/// Whether each parameter that takes such a value is generic too, and asks no more of it.
fn is_reached(
    cx: &mut Checker,
    candidate: Ranked,
    views: &[Option<Vec<InterfaceId>>],
    args: &[Expr],
) -> bool {
    let callable = &cx.functions[candidate.callable];
    let (decl, scope) = (callable.decl.clone(), callable.scope);
    decl.params.iter().zip(views).zip(args).all(|((param, view), arg)| {
        let Some(promised) = view
            .as_ref()
            .filter(|_| !matches!(cx.program.types[arg.ty], shaderlens_tree::Type::Array(..)))
        else {
            return true;
        };
        let own = decl
            .generics
            .params
            .iter()
            .find(|generic| param.ty.as_name() == Some(&generic.name.name));
        let mut is_promised = |bound: &ast::TypeExpr| {
            let meaning = cx.detached(scope, |cx| cx.tentatively(|cx| cx.type_or_interface(bound)));
            match meaning {
                Some(Meaning::Interface(id)) => {
                    Some(promised.contains(&id) || interfaces::declared(cx, id).decl.is_none())
                }
                Some(_) => None,
                // It names the candidate's other parameters.
                None => Some(true),
            }
        };
        match own {
            Some(own) => decl.generics.constraints.iter().all(|constraint| match constraint {
                Constraint::Conforms { ty, interface, optional: false }
                    if ty.as_name() == Some(&own.name.name) =>
                {
                    is_promised(interface) != Some(false)
                }
                _ => true,
            }),
            None => is_promised(&param.ty).unwrap_or_else(|| {
                cx.scopes[scope].setting.depth > 0 && view_of_type(cx, scope, &param.ty).is_some()
            }),
        }
    })
}
