//! What extensions and interfaces add to a type, worked out once for each type that is asked about.

use super::{InterfaceId, dispatch, interfaces};
use crate::check::Checker;
use crate::check::agenda::Job;
use crate::check::generics::Arg;
use crate::check::meaning::Meaning;
use crate::check::scope::{Entity, ScopeId};
use shaderlens_syntax::ast::{self, AggregateKind, DeclKind};
use shaderlens_tree::{Type, TypeId};
use std::rc::Rc;

/// How the overloads that are added to a type rank: the more particular their source, the better.
pub(super) mod rank {
    pub const DISPATCHED: u32 = 0;
    pub const EXACT: u32 = 1;
    pub const GENERIC: u32 = 30;
    pub const ANY_TYPE: u32 = 60;
    pub const DEFAULT: u32 = 61;
    pub const OF_ANY_TYPE: std::ops::RangeInclusive<u32> = GENERIC + 1..=ANY_TYPE;
}

pub(super) struct Extension {
    decl: Rc<ast::Aggregate>,
    scope: ScopeId,
    /// Of one that is not generic, once it is resolved.
    target: Option<TypeId>,
}

#[derive(Clone, Default)]
pub(super) struct Facets {
    scopes: Vec<(ScopeId, u32)>,
    interfaces: Vec<InterfaceId>,
}

pub(crate) fn declare_extension(cx: &mut Checker, decl: &Rc<ast::Aggregate>) {
    let AggregateKind::Extension(target) = &decl.kind else { return };
    if !cx.allow_width(cx.slang.extensions.len() + 1, "extensions", target.span) {
        return;
    }
    cx.slang.extensions.push(Extension {
        decl: decl.clone(),
        scope: cx.scopes.current,
        target: None,
    });
}

pub(crate) fn has_extensions(cx: &Checker) -> bool {
    cx.slang.extensions.iter().any(|extension| !cx.scopes[extension.scope].setting.prelude)
}

/// Checks the members of an extension of one type, whether or not they are used.
pub(crate) fn settle_extension(cx: &mut Checker, decl: &ast::Aggregate) {
    let AggregateKind::Extension(target) = &decl.kind else { return };
    if decl.generics.params.is_empty()
        && let Meaning::Type(ty) = cx.type_or_interface(target)
        && ty != TypeId::ERROR
    {
        facets(cx, ty);
        cx.agenda.check_later(Job::Struct(ty, target.span));
    }
}

pub(crate) fn added_scopes(cx: &mut Checker, ty: TypeId) -> Vec<(ScopeId, u32)> {
    facets(cx, ty).scopes.clone()
}

pub(super) fn interfaces_of(cx: &mut Checker, ty: TypeId) -> Vec<InterfaceId> {
    facets(cx, ty).interfaces.clone()
}

/// While they are being worked out, those found so far.
fn facets(cx: &mut Checker, ty: TypeId) -> &Facets {
    if !cx.slang.facets.contains_key(&ty) && ty != TypeId::ERROR && cx.file_rules().has_interfaces {
        cx.slang.facets.insert(ty, Facets::default());
        cx.nested_declaration(cx.scopes.setting().site, |cx| find_facets(cx, ty));
    }
    cx.slang.facets.entry(ty).or_default()
}

fn find_facets(cx: &mut Checker, ty: TypeId) {
    let mut declared = cx.structs.get(ty).map(|info| info.interfaces.clone()).unwrap_or_default();
    declared.extend(cx.slang.lambda_interfaces.get(&ty));
    if let Type::Enum(..) = cx.program.types[ty]
        && let Some(Entity::Interface(id)) = super::prelude_entity(cx, "__EnumType")
    {
        declared.push(id);
    }
    if let Some(base) = cx.structs.base_of(ty) {
        declared.extend(interfaces_of(cx, base));
    }
    conform(cx, ty, declared);
    // One extension may bring the conformance that another asks for.
    let mut left: Vec<usize> = (0..cx.slang.extensions.len()).collect();
    loop {
        let before = facets(cx, ty).interfaces.len();
        left.retain(|index| !try_extension(cx, *index, ty));
        if facets(cx, ty).interfaces.len() == before || cx.budget.exhausted {
            break;
        }
    }
}

fn conform(cx: &mut Checker, ty: TypeId, interfaces: Vec<InterfaceId>) {
    for id in interfaces::with_ancestors(cx, interfaces) {
        let facets = cx.slang.facets.entry(ty).or_default();
        if facets.interfaces.contains(&id) {
            continue;
        }
        facets.interfaces.push(id);
        let rank = rank::DEFAULT + facets.interfaces.len().min(30) as u32;
        let (Some(decl), outer) =
            (interfaces::declared(cx, id).decl.clone(), interfaces::declared(cx, id).scope)
        else {
            continue;
        };
        let is_dynamic = cx.program.types.is_tagged(ty);
        let members = decl.members.iter().flatten();
        let defaults: Vec<_> = members.filter(|one| is_dynamic || has_definition(one)).collect();
        if !defaults.is_empty() {
            let outer = cx.bind(outer, &ast::Generics::default(), &[], decl.name.span);
            add_members(cx, ty, outer, defaults, if is_dynamic { rank::DISPATCHED } else { rank });
        }
    }
}

fn add_members(cx: &mut Checker, ty: TypeId, outer: ScopeId, members: Vec<&ast::Decl>, rank: u32) {
    let scope = cx.scopes.for_members(outer, ty);
    cx.detached(scope, |cx| {
        for member in members {
            match &member.kind {
                _ if rank == rank::DISPATCHED => dispatch::declare_requirement(cx, ty, member),
                DeclKind::Variable(field) if !member.modifiers.has("static") => {
                    cx.error("only a struct's own definition can add a field", field.name.span);
                }
                _ => cx.declare(member),
            }
        }
    });
    let scopes = &mut cx.slang.facets.entry(ty).or_default().scopes;
    scopes.insert(scopes.partition_point(|(_, other)| *other <= rank), (scope, rank));
}

/// Whether the extension is done with: it is applied, or it never can be.
fn try_extension(cx: &mut Checker, index: usize, ty: TypeId) -> bool {
    let Extension { decl, scope: outer, target: known } = &cx.slang.extensions[index];
    let (decl, outer, known) = (decl.clone(), *outer, *known);
    let AggregateKind::Extension(target) = &decl.kind else { return true };
    let generics = &decl.generics;
    let (scope, rank) = if generics.params.is_empty() {
        match known
            .map(Meaning::Type)
            .unwrap_or_else(|| cx.detached(outer, |cx| cx.type_or_interface(target)))
        {
            Meaning::Interface(interface) if interfaces::conforms(cx, ty, interface) => {
                (cx.bind(outer, generics, &[], target.span), rank::ANY_TYPE)
            }
            Meaning::Interface(_) => return false,
            Meaning::Type(extended)
                if *cx.slang.extensions[index].target.insert(extended) == ty =>
            {
                (outer, rank::EXACT)
            }
            _ => return true,
        }
    } else {
        let is_bare =
            generics.params.iter().any(|param| Some(&*param.name.name) == target.as_name());
        let Ok(args) = cx.infer_from_args(
            generics,
            outer,
            std::slice::from_ref(target),
            &[Arg::Type(ty)],
            target.span,
        ) else {
            return !is_bare && generics.constraints.is_empty();
        };
        let scope = cx.bind(outer, generics, &args, target.span);
        let strictness = cx.detached(scope, |cx| {
            interfaces::constraints_hold(cx, &generics.constraints).ok()?;
            let applies = match cx.tentatively(|cx| cx.type_or_interface(target))? {
                Meaning::Interface(interface) => interfaces::conforms(cx, ty, interface),
                extended => matches!(extended, Meaning::Type(extended) if extended == ty),
            };
            applies.then(|| interfaces::strictness(cx, &generics.constraints).min(25) as u32)
        });
        let Some(strictness) = strictness else { return false };
        (scope, if is_bare { rank::ANY_TYPE } else { rank::GENERIC } - strictness)
    };
    let members: Vec<_> = decl.members.iter().flatten().collect();
    if !members.is_empty() {
        add_members(cx, ty, scope, members, rank);
    }
    let interfaces = cx.detached(scope, |cx| interfaces::interfaces_in(cx, &decl.bases));
    conform(cx, ty, interfaces);
    true
}

/// Whether a member of an interface is more than a requirement.
fn has_definition(member: &ast::Decl) -> bool {
    match &member.kind {
        DeclKind::Function(function) => function.body.is_some(),
        DeclKind::Property(property) => {
            property.accessors.iter().any(|accessor| accessor.body.is_some())
        }
        DeclKind::Variable(variable) => variable.init.is_some(),
        DeclKind::AssociatedType { .. } => false,
        _ => true,
    }
}
