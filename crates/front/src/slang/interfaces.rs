//! Interfaces, and the constraints that generics put on their arguments.
//!
//! A parameter, variable or result that is declared with an interface takes the type of the value
//! given to it. What needs a choice at run time is in [`super::dispatch`].

use super::extensions;
use crate::check::Checker;
use crate::check::body::zero;
use crate::check::generics::{Arg, GenericId};
use crate::check::meaning::Meaning;
use crate::check::scope::{Entity, ScopeId, Want};
use shaderlens_model::{Diagnostic, Span};
use shaderlens_syntax::ast::{self, Constraint, DeclKind};
use shaderlens_tree::{Expr, ExprKind, TypeId};
use std::rc::Rc;

const DISPATCH: &str = "run-time dispatch is not supported here";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct InterfaceId(usize);

pub(crate) struct Interface {
    name: String,
    /// `None` for `A & B`.
    pub decl: Option<Rc<ast::Aggregate>>,
    /// Binds its generic parameters.
    pub scope: ScopeId,
    origin: Option<(GenericId, Vec<Arg>)>,
    bases: Option<Vec<InterfaceId>>,
}

pub(crate) fn new_interface(
    cx: &mut Checker,
    decl: &Rc<ast::Aggregate>,
    origin: Option<(GenericId, Vec<Arg>)>,
) -> InterfaceId {
    let name = match &origin {
        Some((_, args)) => cx.instance_name(&decl.name.name, args),
        None => decl.name.name.to_string(),
    };
    add_interface(
        cx,
        Interface { name, decl: Some(decl.clone()), scope: cx.scopes.current, origin, bases: None },
    )
}

pub(crate) fn conjunction(cx: &mut Checker, a: InterfaceId, b: InterfaceId) -> InterfaceId {
    let name = cx.instance_name("", &[Arg::Interface(a), Arg::Interface(b)]);
    let name = name.trim_matches(['<', '>']).replace(", ", " & ");
    add_interface(
        cx,
        Interface {
            name,
            decl: None,
            scope: cx.scopes.current,
            origin: None,
            bases: Some(vec![a, b]),
        },
    )
}

fn add_interface(cx: &mut Checker, interface: Interface) -> InterfaceId {
    cx.slang.interfaces.push(interface);
    InterfaceId(cx.slang.interfaces.len() - 1)
}

pub(crate) fn declared(cx: &Checker, id: InterfaceId) -> &Interface {
    &cx.slang.interfaces[id.0]
}

pub(super) fn is_built_in_interface(cx: &Checker, id: InterfaceId) -> bool {
    cx.scopes[declared(cx, id).scope].setting.prelude
}

pub(crate) fn interface_name(cx: &Checker, id: InterfaceId) -> String {
    declared(cx, id).name.clone()
}

pub(crate) fn interface_bases(cx: &mut Checker, id: InterfaceId) -> Vec<InterfaceId> {
    let interface = &mut cx.slang.interfaces[id.0];
    let (None, Some(decl), scope) = (&interface.bases, interface.decl.clone(), interface.scope)
    else {
        return interface.bases.clone().unwrap_or_default();
    };
    interface.bases = Some(Vec::new());
    let bases = cx.detached(scope, |cx| interfaces_in(cx, &decl.bases));
    cx.slang.interfaces[id.0].bases.insert(bases).clone()
}

pub(super) fn interfaces_in(cx: &mut Checker, list: &[ast::TypeExpr]) -> Vec<InterfaceId> {
    let resolve = |syntax: &ast::TypeExpr| match cx.type_or_interface(syntax) {
        Meaning::Interface(interface) => Some(interface),
        other if other.is_error() => None,
        other => {
            cx.error(format!("expected an interface, found {}", cx.describe(&other)), syntax.span);
            None
        }
    };
    list.iter().filter_map(resolve).collect()
}

/// These interfaces and all that they inherit, nearest first.
pub(crate) fn with_ancestors(cx: &mut Checker, mut all: Vec<InterfaceId>) -> Vec<InterfaceId> {
    let mut next = 0;
    while let Some(&interface) = all.get(next) {
        next += 1;
        for base in interface_bases(cx, interface) {
            if !all.contains(&base) {
                all.push(base);
            }
        }
    }
    all
}

pub(crate) fn conforms(cx: &mut Checker, ty: TypeId, interface: InterfaceId) -> bool {
    let have = extensions::interfaces_of(cx, ty);
    let needed = if declared(cx, interface).decl.is_some() {
        vec![interface]
    } else {
        with_ancestors(cx, vec![interface])
    };
    ty == TypeId::ERROR
        || needed.iter().all(|one| declared(cx, *one).decl.is_none() || have.contains(one))
}

pub(crate) fn require_conformance(
    cx: &mut Checker,
    ty: TypeId,
    interface: InterfaceId,
) -> Result<(), String> {
    if conforms(cx, ty, interface) {
        return Ok(());
    }
    Err(format!("`{}` does not conform to `{}`", cx.type_name(ty), interface_name(cx, interface)))
}

/// The arguments with which a type conforms to a generic interface.
pub(crate) fn interface_args(cx: &mut Checker, ty: TypeId, generic: GenericId) -> Option<Vec<Arg>> {
    extensions::interfaces_of(cx, ty).into_iter().find_map(|interface| {
        let (origin, args) = declared(cx, interface).origin.as_ref()?;
        (*origin == generic).then(|| args.clone())
    })
}

/// Checks constraints in a scope that binds the generic's parameters.
pub(crate) fn constraints_hold(cx: &mut Checker, constraints: &[Constraint]) -> Result<(), String> {
    for constraint in constraints {
        match constraint {
            Constraint::Conforms { optional: true, .. } => {}
            Constraint::Conforms { ty, interface, .. } => {
                let (types, bound) = (types_in(cx, ty), cx.type_or_interface(interface));
                for ty in types {
                    match bound {
                        Meaning::Interface(interface) => require_conformance(cx, ty, interface)?,
                        Meaning::Type(base)
                            if base != TypeId::ERROR && !cx.structs.derives(ty, base) =>
                        {
                            return Err(format!(
                                "`{}` is not a `{}`",
                                cx.type_name(ty),
                                cx.type_name(base)
                            ));
                        }
                        _ => {}
                    }
                }
            }
            Constraint::Equals { left, right } => {
                let right = cx.resolve_type(right);
                if let Some(other) = types_in(cx, left).into_iter().find(|left| *left != right) {
                    return Err(format!(
                        "`{}` is not `{}`",
                        cx.type_name(other),
                        cx.type_name(right)
                    ));
                }
            }
            Constraint::Converts { to, from } => {
                let (to, span) = (cx.resolve_type(to), from.span);
                for from in types_in(cx, from) {
                    if cx.tentatively(|cx| cx.cast(zero(from, span), to, span)).is_none() {
                        return Err(format!(
                            "`{}` does not convert to `{}`",
                            cx.type_name(from),
                            cx.type_name(to)
                        ));
                    }
                }
            }
            Constraint::NonEmpty(pack) if types_in(cx, pack).is_empty() => {
                return Err("the pack is empty".into());
            }
            Constraint::NonEmpty(_) => {}
        }
    }
    Ok(())
}

/// A type, or each in a pack.
fn types_in(cx: &mut Checker, syntax: &ast::TypeExpr) -> Vec<TypeId> {
    let meanings = cx.meanings(std::slice::from_ref(syntax));
    meanings.into_iter().map(|(meaning, span)| cx.as_type(meaning, span)).collect()
}

/// How many interfaces constraints ask for, counting those inherited.
pub(crate) fn strictness(cx: &mut Checker, constraints: &[Constraint]) -> usize {
    let weigh = |constraint: &Constraint| match constraint {
        Constraint::Conforms { interface, .. }
            if let Meaning::Interface(id) = cx.type_or_interface(interface) =>
        {
            with_ancestors(cx, vec![id]).len()
        }
        _ => 1,
    };
    constraints.iter().map(weigh).sum()
}

/// Reports each requirement of a type's interfaces that it has no member for.
pub(crate) fn check_requirements(cx: &mut Checker, ty: TypeId, span: Span) {
    for id in extensions::interfaces_of(cx, ty) {
        // A built-in type meets the built-in interfaces without members to show for it.
        let is_given = !cx.structs.is_declared(ty) && is_built_in_interface(cx, id);
        let Some(decl) = declared(cx, id).decl.clone().filter(|_| !is_given) else {
            continue;
        };
        for member in decl.members.iter().flatten() {
            let (name, count) = match &member.kind {
                DeclKind::Function(function) if function.kind == ast::FunctionKind::Plain => {
                    (&function.name, Some(function.params.len()))
                }
                DeclKind::Property(property) if property.params.is_none() => (&property.name, None),
                DeclKind::Variable(variable) => (&variable.name, None),
                DeclKind::AssociatedType { name, .. } => (name, None),
                _ => continue,
            };
            let is_met = match cx.find_member(ty, &name.name, Want::Anything) {
                Some(Entity::Callables(all)) => all
                    .iter()
                    .any(|one| Some(cx.functions[one.callable].decl.params.len()) >= count),
                Some(Entity::Type(associated)) => {
                    check_associated(cx, id, member, associated, span);
                    true
                }
                found => found.is_some(),
            };
            if !is_met {
                let (ty, interface) = (cx.type_name(ty), interface_name(cx, id));
                let error = Diagnostic::error(
                    format!("`{ty}` lacks `{}`, which `{interface}` requires", name.name),
                    span,
                );
                cx.report(error.with_note("the requirement is here", name.span));
            }
        }
    }
}

fn check_associated(
    cx: &mut Checker,
    interface: InterfaceId,
    requirement: &ast::Decl,
    ty: TypeId,
    span: Span,
) {
    let DeclKind::AssociatedType { name, bounds, .. } = &requirement.kind else { return };
    // A bound that names other members cannot be resolved from outside the interface.
    let bounds = cx.detached(declared(cx, interface).scope, |cx| {
        cx.tentatively(|cx| interfaces_in(cx, bounds))
    });
    for bound in bounds.unwrap_or_default() {
        if let Err(reason) = require_conformance(cx, ty, bound) {
            cx.error(format!("the associated type `{}` does not fit: {reason}", name.name), span);
        }
    }
}

/// The type of a value that is given to something declared with an interface.
pub(crate) fn implementing(cx: &mut Checker, value: &Expr, interface: InterfaceId) -> TypeId {
    match require_conformance(cx, value.ty, interface) {
        Ok(()) => value.ty,
        Err(reason) => cx.error(reason, value.span).ty,
    }
}

/// An interface that two structs both conform to.
pub(crate) fn shared_interface(cx: &mut Checker, a: TypeId, b: TypeId) -> Option<InterfaceId> {
    let mut shared = cx.structs.get(a)?.interfaces.clone();
    shared.retain(|interface| conforms(cx, b, *interface));
    shared.pop()
}

pub(crate) fn refuse_dispatch(cx: &mut Checker, interface: InterfaceId, span: Span) -> TypeId {
    let name = interface_name(cx, interface);
    cx.error(format!("{DISPATCH}: `{name}` needs a concrete type here"), span).ty
}

pub(crate) fn refuse_existential_change(
    cx: &mut Checker,
    target: &Expr,
    value: &Expr,
) -> Option<Expr> {
    let ExprKind::Local(local) = target.kind else { return None };
    let changes = matches!(cx.body.facts[local.index()].view, Some(super::View::Interface(_)))
        && target.ty != value.ty
        && !cx.program.types.is_tagged(target.ty);
    cx.slang.dispatch.needed |= changes;
    changes.then(|| {
        cx.error(
            format!("{DISPATCH}: this variable already holds a `{}`", cx.type_name(target.ty)),
            value.span,
        )
    })
}

/// The result type of a function that takes it from its `return` statements.
pub(crate) fn same_result(cx: &mut Checker, earlier: TypeId, given: TypeId, span: Span) -> TypeId {
    if earlier == given
        || earlier == TypeId::ERROR
        || cx.numeric(earlier).is_some() && cx.body.closure.is_some()
    {
        return earlier;
    }
    if given == TypeId::ERROR {
        return given;
    }
    let both = format!(
        "this function returns both `{}` and `{}`",
        cx.type_name(earlier),
        cx.type_name(given)
    );
    let is_interface = cx.rules().has_interfaces && cx.body.closure.is_none();
    cx.slang.dispatch.needed |= is_interface;
    cx.error(if is_interface { format!("{DISPATCH}: {both}") } else { both }, span).ty
}
