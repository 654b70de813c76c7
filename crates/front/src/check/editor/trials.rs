//! Checks the code that no instantiation reaches, with a stand-in for each generic parameter.

use super::{Event, written};
use crate::check::Checker;
use crate::check::generics::Arg;
use crate::check::meaning::Meaning;
use crate::check::scope::{Entity, ScopeId};
use crate::slang::{InterfaceId, View, interfaces};
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_model::Span;
use shaderlens_syntax::ast::{self, AggregateKind, Constraint, DeclKind, GenericParamKind};
use shaderlens_tree::{LocalId, TypeId};
use std::rc::Rc;

/// For a parameter that is a number. It can be the length of any array or vector.
pub const STAND_IN: i64 = 4;

pub fn stand_in(cx: &mut Checker, scope: ScopeId, generics: &ast::Generics) {
    for param in &generics.params {
        let name = &param.name;
        let arg = match param.kind {
            GenericParamKind::Pack => continue,
            GenericParamKind::Value(_) => {
                cx.record.guesses.push(scope);
                Arg::Value(STAND_IN, TypeId::I32)
            }
            GenericParamKind::Type => cx.detached(scope, |cx| {
                let bound = |constraint: &Constraint| match constraint {
                    Constraint::Conforms { ty, interface, .. }
                        if ty.as_name() == Some(&name.name) =>
                    {
                        match cx.type_or_interface(interface) {
                            Meaning::Interface(id) => Some(id),
                            _ => None,
                        }
                    }
                    _ => None,
                };
                let bounds = generics.constraints.iter().filter_map(bound).collect();
                Arg::Type(conforming(cx, &name.name, bounds))
            }),
        };
        cx.scopes[scope].names.insert(name.name.clone(), (Entity::from(&arg), name.span));
    }
}

/// In a trial, a parameter that is declared with an interface gets a type here.
pub fn local_type(cx: &mut Checker, local: LocalId) -> TypeId {
    if let Some(View::Interface(id)) = cx.body.facts[local.index()].view
        && cx.body.locals[local.index()].ty == TypeId::ERROR
    {
        let name = interfaces::interface_name(cx, id);
        let ty = cx.detached(cx.scopes.current, |cx| conforming(cx, &name, vec![id]));
        cx.body.locals[local.index()].ty = ty;
    }
    cx.body.locals[local.index()].ty
}

/// A type that has what these interfaces promise, and nothing else.
fn conforming(cx: &mut Checker, name: &str, bounds: Vec<InterfaceId>) -> TypeId {
    let ty = cx.new_struct(name.into(), Span::default());
    let mut members = Vec::new();
    for id in interfaces::with_ancestors(cx, bounds.clone()) {
        let decl = interfaces::declared(cx, id).decl.clone();
        members.extend(decl.iter().flat_map(|it| it.members.iter().flatten()).map(without_body));
    }
    let aggregate = ast::Aggregate {
        kind: AggregateKind::Struct,
        name: ast::Ident { name: name.into(), span: Span::default() },
        generics: Default::default(),
        specialization: None,
        bases: Vec::new(),
        members: Some(members),
    };
    cx.define_struct(ty, &aggregate);
    cx.structs.update(ty, |info| info.interfaces = bounds);
    ty
}

/// The body of a generic method would ask for stand-ins without end.
fn without_body(member: &ast::Decl) -> ast::Decl {
    let DeclKind::Function(function) = &member.kind else { return member.clone() };
    let function = ast::Function { body: None, ..ast::Function::clone(function) };
    ast::Decl { kind: DeclKind::Function(Rc::new(function)), ..member.clone() }
}

/// Tries the types, interfaces and extensions that have a member which has not been checked, and
/// notes the scope of each one's text.
pub fn try_the_rest(cx: &mut Checker, declarations: &[ast::Decl]) {
    let mut groups = Vec::new();
    for decl in declarations {
        decl.walk(&mut |node| match node {
            ast::Node::Declaration(decl) | ast::Node::Local(decl) => match &decl.kind {
                DeclKind::Aggregate(_) | DeclKind::Namespace { .. } => groups.push(decl.clone()),
                _ => {}
            },
            ast::Node::Expression(_) => {}
        });
    }
    let ends: FxHashSet<_> = cx.record.regions.iter().map(|(span, _)| span.end).collect();
    let known = homes(cx);
    for group in &groups {
        let DeclKind::Aggregate(aggregate) = &group.kind else { continue };
        let is_unchecked = |member: &ast::Decl| match &member.kind {
            DeclKind::Function(it) if let Some(body) = &it.body => !ends.contains(&body.span.end),
            _ => name_of(member).is_some_and(|name| !known.contains_key(&name)),
        };
        if aggregate.members.iter().flatten().any(is_unchecked) {
            let parent = known.get(&aggregate.name.span).copied().unwrap_or(cx.scopes.file);
            try_aggregate(cx, parent, aggregate);
        }
    }
    cx.settle_waiting();
    cx.agenda.queue.clear();
    cx.try_unused_generics();

    let known = homes(cx);
    for group in &groups {
        let members = match &group.kind {
            DeclKind::Aggregate(aggregate) => aggregate.members.as_deref().unwrap_or_default(),
            DeclKind::Namespace { declarations, .. } => declarations,
            _ => &[],
        };
        if let Some(&scope) = members.iter().find_map(|member| known.get(&name_of(member)?)) {
            cx.within(scope, |cx| cx.observe(Event::Scope(group.span)));
        }
    }
}

fn try_aggregate(cx: &mut Checker, parent: ScopeId, aggregate: &ast::Aggregate) {
    let mut aggregate = aggregate.clone();
    if let AggregateKind::Extension(target) = &aggregate.kind {
        aggregate.bases.insert(0, target.clone());
    }
    let scope = cx.trial_scope(parent, &aggregate.generics, aggregate.name.span);
    cx.detached(scope, |cx| {
        let ty = cx.new_struct("This".into(), aggregate.name.span);
        cx.define_struct(ty, &aggregate);
    });
}

/// The first scope that holds each declared name.
fn homes(cx: &Checker) -> FxHashMap<Span, ScopeId> {
    let mut homes = FxHashMap::default();
    for scope in cx.scopes.all() {
        for (_, span) in cx.scopes[scope].names.values() {
            written(*span).map(|span| homes.entry(span).or_insert(scope));
        }
    }
    homes
}

fn name_of(decl: &ast::Decl) -> Option<Span> {
    match &decl.kind {
        DeclKind::Variable(variable) => Some(variable.name.span),
        DeclKind::Function(function) => Some(function.name.span),
        DeclKind::Aggregate(aggregate) => Some(aggregate.name.span),
        _ => None,
    }
}
