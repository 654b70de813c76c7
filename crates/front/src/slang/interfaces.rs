//! Interfaces, and the constraints that generics put on their arguments.
//!
//! A parameter, variable or result that is declared with an interface takes the type of the value
//! given to it. What needs a choice at run time is in [`super::dispatch`].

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

pub(super) struct Interface {
    name: String,
    /// `None` for `A & B`.
    pub decl: Option<Rc<ast::Aggregate>>,
    /// Binds its generic parameters.
    pub scope: ScopeId,
    origin: Option<(GenericId, Vec<Arg>)>,
    bases: Option<Vec<InterfaceId>>,
}

impl Checker {
    pub(crate) fn new_interface(
        &mut self,
        decl: &Rc<ast::Aggregate>,
        origin: Option<(GenericId, Vec<Arg>)>,
    ) -> InterfaceId {
        let name = match &origin {
            Some((_, args)) => self.instance_name(&decl.name.name, args),
            None => decl.name.name.to_string(),
        };
        self.add_interface(Interface {
            name,
            decl: Some(decl.clone()),
            scope: self.scope,
            origin,
            bases: None,
        })
    }

    pub(crate) fn conjunction(&mut self, a: InterfaceId, b: InterfaceId) -> InterfaceId {
        let name = self.instance_name("", &[Arg::Interface(a), Arg::Interface(b)]);
        let name = name.trim_matches(['<', '>']).replace(", ", " & ");
        self.add_interface(Interface {
            name,
            decl: None,
            scope: self.scope,
            origin: None,
            bases: Some(vec![a, b]),
        })
    }

    fn add_interface(&mut self, interface: Interface) -> InterfaceId {
        self.slang.interfaces.push(interface);
        InterfaceId(self.slang.interfaces.len() - 1)
    }

    pub(super) fn interface(&self, id: InterfaceId) -> &Interface {
        &self.slang.interfaces[id.0]
    }

    pub(super) fn is_built_in_interface(&self, id: InterfaceId) -> bool {
        self.scopes[self.interface(id).scope.0].setting.prelude
    }

    pub(crate) fn interface_name(&self, id: InterfaceId) -> String {
        self.interface(id).name.clone()
    }

    pub(crate) fn interface_bases(&mut self, id: InterfaceId) -> Vec<InterfaceId> {
        let interface = &mut self.slang.interfaces[id.0];
        let (None, Some(decl), scope) = (&interface.bases, interface.decl.clone(), interface.scope)
        else {
            return interface.bases.clone().unwrap_or_default();
        };
        interface.bases = Some(Vec::new());
        let bases = self.detached(scope, |cx| cx.interfaces_in(&decl.bases));
        self.slang.interfaces[id.0].bases.insert(bases).clone()
    }

    pub(super) fn interfaces_in(&mut self, list: &[ast::TypeExpr]) -> Vec<InterfaceId> {
        let resolve = |syntax: &ast::TypeExpr| match self.type_or_interface(syntax) {
            Meaning::Interface(interface) => Some(interface),
            other if other.is_error() => None,
            other => {
                self.error(
                    format!("expected an interface, found {}", self.describe(&other)),
                    syntax.span,
                );
                None
            }
        };
        list.iter().filter_map(resolve).collect()
    }

    /// These interfaces and all that they inherit, nearest first.
    pub(super) fn with_ancestors(&mut self, mut all: Vec<InterfaceId>) -> Vec<InterfaceId> {
        let mut next = 0;
        while let Some(&interface) = all.get(next) {
            next += 1;
            for base in self.interface_bases(interface) {
                if !all.contains(&base) {
                    all.push(base);
                }
            }
        }
        all
    }

    pub(crate) fn conforms(&mut self, ty: TypeId, interface: InterfaceId) -> bool {
        let have = self.interfaces_of(ty);
        let needed = if self.interface(interface).decl.is_some() {
            vec![interface]
        } else {
            self.with_ancestors(vec![interface])
        };
        ty == TypeId::ERROR
            || needed.iter().all(|one| self.interface(*one).decl.is_none() || have.contains(one))
    }

    pub(crate) fn require_conformance(
        &mut self,
        ty: TypeId,
        interface: InterfaceId,
    ) -> Result<(), String> {
        if self.conforms(ty, interface) {
            return Ok(());
        }
        Err(format!(
            "`{}` does not conform to `{}`",
            self.type_name(ty),
            self.interface_name(interface)
        ))
    }

    /// The arguments with which a type conforms to a generic interface.
    pub(crate) fn interface_args(&mut self, ty: TypeId, generic: GenericId) -> Option<Vec<Arg>> {
        self.interfaces_of(ty).into_iter().find_map(|interface| {
            let (origin, args) = self.interface(interface).origin.as_ref()?;
            (*origin == generic).then(|| args.clone())
        })
    }

    /// Checks constraints in a scope that binds the generic's parameters.
    pub(crate) fn constraints_hold(&mut self, constraints: &[Constraint]) -> Result<(), String> {
        for constraint in constraints {
            match constraint {
                Constraint::Conforms { optional: true, .. } => {}
                Constraint::Conforms { ty, interface, .. } => {
                    let (types, bound) = (self.types_in(ty), self.type_or_interface(interface));
                    for ty in types {
                        match bound {
                            Meaning::Interface(interface) => {
                                self.require_conformance(ty, interface)?
                            }
                            Meaning::Type(base)
                                if base != TypeId::ERROR && !self.derives(ty, base) =>
                            {
                                return Err(format!(
                                    "`{}` is not a `{}`",
                                    self.type_name(ty),
                                    self.type_name(base)
                                ));
                            }
                            _ => {}
                        }
                    }
                }
                Constraint::Equals { left, right } => {
                    let right = self.resolve_type(right);
                    if let Some(other) = self.types_in(left).into_iter().find(|left| *left != right)
                    {
                        return Err(format!(
                            "`{}` is not `{}`",
                            self.type_name(other),
                            self.type_name(right)
                        ));
                    }
                }
                Constraint::Converts { to, from } => {
                    let (to, span) = (self.resolve_type(to), from.span);
                    for from in self.types_in(from) {
                        if self.tentatively(|cx| cx.cast(zero(from, span), to, span)).is_none() {
                            return Err(format!(
                                "`{}` does not convert to `{}`",
                                self.type_name(from),
                                self.type_name(to)
                            ));
                        }
                    }
                }
                Constraint::NonEmpty(pack) if self.types_in(pack).is_empty() => {
                    return Err("the pack is empty".into());
                }
                Constraint::NonEmpty(_) => {}
            }
        }
        Ok(())
    }

    /// A type, or each in a pack.
    fn types_in(&mut self, syntax: &ast::TypeExpr) -> Vec<TypeId> {
        let meanings = self.meanings(std::slice::from_ref(syntax));
        meanings.into_iter().map(|(meaning, span)| self.as_type(meaning, span)).collect()
    }

    /// How many interfaces constraints ask for, counting those inherited.
    pub(crate) fn strictness(&mut self, constraints: &[Constraint]) -> usize {
        let weigh = |constraint: &Constraint| match constraint {
            Constraint::Conforms { interface, .. }
                if let Meaning::Interface(id) = self.type_or_interface(interface) =>
            {
                self.with_ancestors(vec![id]).len()
            }
            _ => 1,
        };
        constraints.iter().map(weigh).sum()
    }

    /// Reports each requirement of a type's interfaces that it has no member for.
    pub(crate) fn check_requirements(&mut self, ty: TypeId, span: Span) {
        for id in self.interfaces_of(ty) {
            // A built-in type meets the built-in interfaces without members to show for it.
            let is_given = !self.structs.contains_key(&ty) && self.is_built_in_interface(id);
            let Some(decl) = self.interface(id).decl.clone().filter(|_| !is_given) else {
                continue;
            };
            for member in decl.members.iter().flatten() {
                let (name, count) = match &member.kind {
                    DeclKind::Function(function) if function.kind == ast::FunctionKind::Plain => {
                        (&function.name, Some(function.params.len()))
                    }
                    DeclKind::Property(property) if property.params.is_none() => {
                        (&property.name, None)
                    }
                    DeclKind::Variable(variable) => (&variable.name, None),
                    DeclKind::AssociatedType { name, .. } => (name, None),
                    _ => continue,
                };
                let is_met = match self.find_member(ty, &name.name, Want::Anything) {
                    Some(Entity::Callables(all)) => all
                        .iter()
                        .any(|one| Some(self.callables[one.callable.0].decl.params.len()) >= count),
                    Some(Entity::Type(associated)) => {
                        self.check_associated(id, member, associated, span);
                        true
                    }
                    found => found.is_some(),
                };
                if !is_met {
                    let (ty, interface) = (self.type_name(ty), self.interface_name(id));
                    let error = Diagnostic::error(
                        format!("`{ty}` lacks `{}`, which `{interface}` requires", name.name),
                        span,
                    );
                    self.report(error.with_note("the requirement is here", name.span));
                }
            }
        }
    }

    fn check_associated(
        &mut self,
        interface: InterfaceId,
        requirement: &ast::Decl,
        ty: TypeId,
        span: Span,
    ) {
        let DeclKind::AssociatedType { name, bounds, .. } = &requirement.kind else { return };
        // A bound that names other members cannot be resolved from outside the interface.
        let bounds = self.detached(self.interface(interface).scope, |cx| {
            cx.tentatively(|cx| cx.interfaces_in(bounds))
        });
        for bound in bounds.unwrap_or_default() {
            if let Err(reason) = self.require_conformance(ty, bound) {
                self.error(
                    format!("the associated type `{}` does not fit: {reason}", name.name),
                    span,
                );
            }
        }
    }

    /// The type of a value that is given to something declared with an interface.
    pub(crate) fn implementing(&mut self, value: &Expr, interface: InterfaceId) -> TypeId {
        match self.require_conformance(value.ty, interface) {
            Ok(()) => value.ty,
            Err(reason) => self.error(reason, value.span).ty,
        }
    }

    /// An interface that two structs both conform to.
    pub(crate) fn shared_interface(&mut self, a: TypeId, b: TypeId) -> Option<InterfaceId> {
        let mut shared = self.structs.get(&a)?.interfaces.clone();
        shared.retain(|interface| self.conforms(b, *interface));
        shared.pop()
    }

    pub(crate) fn refuse_dispatch(&mut self, interface: InterfaceId, span: Span) -> TypeId {
        let name = self.interface_name(interface);
        self.error(format!("{DISPATCH}: `{name}` needs a concrete type here"), span).ty
    }

    pub(crate) fn refuse_existential_change(
        &mut self,
        target: &Expr,
        value: &Expr,
    ) -> Option<Expr> {
        let ExprKind::Local(local) = target.kind else { return None };
        let changes =
            matches!(self.body.facts[local.index()].view, Some(super::View::Interface(_)))
                && target.ty != value.ty
                && !self.program.types.is_tagged(target.ty);
        self.slang.dispatch.needed |= changes;
        changes.then(|| {
            self.error(
                format!(
                    "{DISPATCH}: this variable already holds a `{}`",
                    self.type_name(target.ty)
                ),
                value.span,
            )
        })
    }

    /// The result type of a function that takes it from its `return` statements.
    pub(crate) fn same_result(&mut self, earlier: TypeId, given: TypeId, span: Span) -> TypeId {
        if earlier == given
            || earlier == TypeId::ERROR
            || self.numeric(earlier).is_some() && self.body.closure.is_some()
        {
            return earlier;
        }
        if given == TypeId::ERROR {
            return given;
        }
        let both = format!(
            "this function returns both `{}` and `{}`",
            self.type_name(earlier),
            self.type_name(given)
        );
        let is_interface = self.rules().has_interfaces && self.body.closure.is_none();
        self.slang.dispatch.needed |= is_interface;
        self.error(if is_interface { format!("{DISPATCH}: {both}") } else { both }, span).ty
    }
}
