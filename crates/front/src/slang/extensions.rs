//! What extensions and interfaces add to a type, worked out once for each type that is asked about.

use super::InterfaceId;
use crate::check::Checker;
use crate::check::generics::Arg;
use crate::check::jobs::Job;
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

impl Checker {
    pub(crate) fn declare_extension(&mut self, decl: &Rc<ast::Aggregate>) {
        let AggregateKind::Extension(target) = &decl.kind else { return };
        if !self.allow_width(self.slang.extensions.len() + 1, "extensions", target.span) {
            return;
        }
        self.slang.extensions.push(Extension {
            decl: decl.clone(),
            scope: self.scope,
            target: None,
        });
    }

    pub(crate) fn has_extensions(&self) -> bool {
        self.slang
            .extensions
            .iter()
            .any(|extension| !self.scopes[extension.scope.0].setting.prelude)
    }

    /// Checks the members of an extension of one type, whether or not they are used.
    pub(crate) fn settle_extension(&mut self, decl: &ast::Aggregate) {
        let AggregateKind::Extension(target) = &decl.kind else { return };
        if decl.generics.params.is_empty()
            && let Meaning::Type(ty) = self.type_or_interface(target)
            && ty != TypeId::ERROR
        {
            self.facets(ty);
            self.check_later(Job::Struct(ty, target.span));
        }
    }

    pub(crate) fn added_scopes(&mut self, ty: TypeId) -> Vec<(ScopeId, u32)> {
        self.facets(ty).scopes.clone()
    }

    pub(super) fn interfaces_of(&mut self, ty: TypeId) -> Vec<InterfaceId> {
        self.facets(ty).interfaces.clone()
    }

    /// While they are being worked out, those found so far.
    fn facets(&mut self, ty: TypeId) -> &Facets {
        if !self.slang.facets.contains_key(&ty)
            && ty != TypeId::ERROR
            && self.file_rules().has_interfaces
        {
            self.slang.facets.insert(ty, Facets::default());
            self.nested_declaration(self.setting().site, |cx| cx.find_facets(ty));
        }
        self.slang.facets.entry(ty).or_default()
    }

    fn find_facets(&mut self, ty: TypeId) {
        let mut declared =
            self.structs.get(&ty).map(|info| info.interfaces.clone()).unwrap_or_default();
        declared.extend(self.slang.lambda_interfaces.get(&ty));
        if let Type::Enum(..) = self.program.types[ty]
            && let Some(Entity::Interface(id)) = self.prelude_entity("__EnumType")
        {
            declared.push(id);
        }
        if let Some(base) = self.base_of(ty) {
            declared.extend(self.interfaces_of(base));
        }
        self.conform(ty, declared);
        // One extension may bring the conformance that another asks for.
        let mut left: Vec<usize> = (0..self.slang.extensions.len()).collect();
        loop {
            let before = self.facets(ty).interfaces.len();
            left.retain(|index| !self.try_extension(*index, ty));
            if self.facets(ty).interfaces.len() == before || self.budget.exhausted {
                break;
            }
        }
    }

    fn conform(&mut self, ty: TypeId, interfaces: Vec<InterfaceId>) {
        for id in self.with_ancestors(interfaces) {
            let facets = self.slang.facets.entry(ty).or_default();
            if facets.interfaces.contains(&id) {
                continue;
            }
            facets.interfaces.push(id);
            let rank = rank::DEFAULT + facets.interfaces.len().min(30) as u32;
            let (Some(decl), outer) = (self.interface(id).decl.clone(), self.interface(id).scope)
            else {
                continue;
            };
            let is_dynamic = self.program.types.is_tagged(ty);
            let members = decl.members.iter().flatten();
            let defaults: Vec<_> =
                members.filter(|one| is_dynamic || has_definition(one)).collect();
            if !defaults.is_empty() {
                let outer = self.bind(outer, &ast::Generics::default(), &[], decl.name.span);
                self.add_members(
                    ty,
                    outer,
                    defaults,
                    if is_dynamic { rank::DISPATCHED } else { rank },
                );
            }
        }
    }

    fn add_members(&mut self, ty: TypeId, outer: ScopeId, members: Vec<&ast::Decl>, rank: u32) {
        let scope = self.new_member_scope(outer, ty);
        self.detached(scope, |cx| {
            for member in members {
                match &member.kind {
                    _ if rank == rank::DISPATCHED => cx.declare_requirement(ty, member),
                    DeclKind::Variable(field) if !member.modifiers.has("static") => {
                        cx.error("only a struct's own definition can add a field", field.name.span);
                    }
                    _ => cx.declare(member),
                }
            }
        });
        let scopes = &mut self.slang.facets.entry(ty).or_default().scopes;
        scopes.insert(scopes.partition_point(|(_, other)| *other <= rank), (scope, rank));
    }

    /// Whether the extension is done with: it is applied, or it never can be.
    fn try_extension(&mut self, index: usize, ty: TypeId) -> bool {
        let Extension { decl, scope: outer, target: known } = &self.slang.extensions[index];
        let (decl, outer, known) = (decl.clone(), *outer, *known);
        let AggregateKind::Extension(target) = &decl.kind else { return true };
        let generics = &decl.generics;
        let (scope, rank) = if generics.params.is_empty() {
            match known
                .map(Meaning::Type)
                .unwrap_or_else(|| self.detached(outer, |cx| cx.type_or_interface(target)))
            {
                Meaning::Interface(interface) if self.conforms(ty, interface) => {
                    (self.bind(outer, generics, &[], target.span), rank::ANY_TYPE)
                }
                Meaning::Interface(_) => return false,
                Meaning::Type(extended)
                    if *self.slang.extensions[index].target.insert(extended) == ty =>
                {
                    (outer, rank::EXACT)
                }
                _ => return true,
            }
        } else {
            let is_bare =
                generics.params.iter().any(|param| Some(&*param.name.name) == target.as_name());
            let Ok(args) = self.infer_from_args(
                generics,
                outer,
                std::slice::from_ref(target),
                &[Arg::Type(ty)],
                target.span,
            ) else {
                return !is_bare && generics.constraints.is_empty();
            };
            let scope = self.bind(outer, generics, &args, target.span);
            let strictness = self.detached(scope, |cx| {
                cx.constraints_hold(&generics.constraints).ok()?;
                let applies = match cx.tentatively(|cx| cx.type_or_interface(target))? {
                    Meaning::Interface(interface) => cx.conforms(ty, interface),
                    extended => matches!(extended, Meaning::Type(extended) if extended == ty),
                };
                applies.then(|| cx.strictness(&generics.constraints).min(25) as u32)
            });
            let Some(strictness) = strictness else { return false };
            (scope, if is_bare { rank::ANY_TYPE } else { rank::GENERIC } - strictness)
        };
        let members: Vec<_> = decl.members.iter().flatten().collect();
        if !members.is_empty() {
            self.add_members(ty, scope, members, rank);
        }
        let interfaces = self.detached(scope, |cx| cx.interfaces_in(&decl.bases));
        self.conform(ty, interfaces);
        true
    }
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
