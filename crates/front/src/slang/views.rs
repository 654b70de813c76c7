//! What a generic knows of a value whose type is one of its parameters.
//!
//! Slang resolves the calls in a generic once, from its constraints. Bodies are checked here on
//! concrete types, so overloads that the constraints could not reach are set aside.

use super::InterfaceId;
use super::extensions::rank;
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

impl Checker {
    /// How something declared with this type, or each element of it, is seen.
    pub(crate) fn view_of_type(&self, scope: ScopeId, ty: &ast::TypeExpr) -> Option<View> {
        match &ty.kind {
            _ if !self.rules().constrains_generics || self.scopes[scope.0].setting.depth == 0 => {
                None
            }
            ast::ExprKind::Array { element, .. } => self.view_of_type(scope, element),
            ast::ExprKind::Name(name) => {
                let home = self
                    .scopes_from(scope)
                    .find(|id| self.scopes[id.0].names.contains_key(name))?;
                self.scopes[home.0].constraints.is_some().then(|| View::Param(home, name.clone()))
            }
            _ => None,
        }
    }

    pub(crate) fn view_of(&self, value: &Expr) -> Option<View> {
        match &value.kind {
            ExprKind::Local(local) => self.body.facts[local.index()].view.clone(),
            ExprKind::Index(base, _) if self.numeric(base.ty).is_none() => self.view_of(base),
            ExprKind::Member(base, index) => {
                let info = self.structs.get(&base.ty)?;
                let field = info.fields.get(*index as usize)?.as_ref()?;
                let is_inside = self.scopes_from(self.scope).any(|scope| scope == info.scope);
                self.view_of_type(info.scope, field.ty.as_ref()?).filter(|_| is_inside)
            }
            ExprKind::Call(function, _) if !self.slang.generic_results.contains(function) => None,
            // What is computed from such values, and has their type, is seen as they are.
            ExprKind::Call(..)
            | ExprKind::Op(..)
            | ExprKind::Unary(..)
            | ExprKind::Binary(..)
            | ExprKind::Conditional(..) => {
                let mut found = None;
                value.for_each_operand(&mut |operand| {
                    if found.is_none() && operand.ty == value.ty {
                        found = self.view_of(operand);
                    }
                });
                found.filter(|view| matches!(view, View::Param(..)))
            }
            _ => None,
        }
    }

    /// Notes a function whose result has the type of one of its generic parameters.
    pub(crate) fn note_result(&mut self, function: FunctionId, decl: &ast::Function) {
        let result = decl.result.as_ref().and_then(ast::Expr::as_name);
        if decl.generics.params.iter().any(|param| result == Some(&param.name.name)) {
            self.slang.generic_results.insert(function);
        }
    }

    /// Every interface that a view promises, or `None` if it fixes the type.
    fn promised(&mut self, view: &View) -> Option<Vec<InterfaceId>> {
        let direct = match view {
            View::Interface(interface) => vec![*interface],
            View::Param(scope, name) => {
                let mut bounds = Vec::new();
                for constraint in self.scopes[scope.0].constraints.clone()?.iter() {
                    match constraint {
                        Constraint::Conforms { ty, interface, .. }
                            if ty.as_name() == Some(name) =>
                        {
                            let Meaning::Interface(id) =
                                self.detached(*scope, |cx| cx.type_or_interface(interface))
                            else {
                                return None;
                            };
                            bounds.push(id);
                        }
                        Constraint::Equals { left: ty, .. }
                        | Constraint::Converts { from: ty, .. }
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
        Some(self.with_ancestors(direct))
    }

    /// Keeps the overloads that the constraints reach, provided that one of them fits.
    pub(crate) fn narrow_by_views(&mut self, overloads: &mut Overloads, args: &[Expr], span: Span) {
        let has_rivals = overloads.candidates.len() + usize::from(overloads.built_in) > 1;
        if !has_rivals
            || !self.rules().constrains_generics
            || self.setting().depth == 0
            || self.in_prelude()
        {
            return;
        }
        let mut promised = |value: &Expr| self.view_of(value).and_then(|view| self.promised(&view));
        let (receiver, views) = (
            overloads.receiver.as_ref().and_then(|value| Some((value.ty, promised(value)?))),
            args.iter().map(promised).collect::<Vec<_>>(),
        );
        let all = overloads.candidates.clone();
        match receiver {
            Some((ty, interfaces)) => match self.requirements(&interfaces, &overloads.name.name) {
                required if required.is_empty() => {
                    overloads.candidates.retain(|ranked| rank::OF_ANY_TYPE.contains(&ranked.rank))
                }
                required => self.keep_witnesses(overloads, ty, &required),
            },
            None => overloads.candidates.retain(|ranked| self.is_reached(*ranked, &views, args)),
        }
        let falls_to_built_in = overloads.built_in && overloads.receiver.is_none();
        if overloads.candidates.len() < all.len()
            && !falls_to_built_in
            && self.best_cost(overloads, args, span).is_none()
        {
            overloads.candidates = all;
        }
    }

    /// The methods of this name in these interfaces, each with its interface's scope.
    fn requirements(
        &self,
        interfaces: &[InterfaceId],
        name: &str,
    ) -> Vec<(Rc<ast::Function>, ScopeId)> {
        let mut found = Vec::new();
        for interface in interfaces.iter().map(|id| self.interface(*id)) {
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
        &mut self,
        overloads: &mut Overloads,
        ty: TypeId,
        required: &[(Rc<ast::Function>, ScopeId)],
    ) {
        let mut signatures = Vec::new();
        for (function, scope) in required {
            let resolve = |cx: &mut Self| {
                let concrete = |param: &ast::Param| match cx.type_or_interface(&param.ty) {
                    Meaning::Type(ty) => Some(ty),
                    _ => None,
                };
                function.params.iter().map(concrete).collect::<Option<Vec<_>>>()
            };
            let scope = self.new_member_scope(*scope, ty);
            match self.detached(scope, |cx| cx.tentatively(resolve)).flatten() {
                Some(types) if function.generics.params.is_empty() => signatures.push(types),
                _ => return,
            }
        }
        overloads.candidates.retain(|ranked| {
            let is_plain = self.callables[ranked.callable.0].decl.generics.params.is_empty();
            let instance =
                is_plain.then(|| self.instance(ranked.callable, Vec::new(), overloads.name.span));
            instance.flatten().is_some_and(|id| {
                let types = self.instances[id.0].params.iter().map(|param| param.ty);
                signatures.contains(&types.collect())
            })
        });
    }

    /// Whether each parameter that takes such a value is generic too, and asks no more of it.
    fn is_reached(
        &mut self,
        candidate: Ranked,
        views: &[Option<Vec<InterfaceId>>],
        args: &[Expr],
    ) -> bool {
        let callable = &self.callables[candidate.callable.0];
        let (decl, scope) = (callable.decl.clone(), callable.scope);
        decl.params.iter().zip(views).zip(args).all(|((param, view), arg)| {
            let Some(promised) = view.as_ref().filter(|_| {
                !matches!(self.program.types[arg.ty], shaderlens_tree::Type::Array(..))
            }) else {
                return true;
            };
            let own = decl
                .generics
                .params
                .iter()
                .find(|generic| param.ty.as_name() == Some(&generic.name.name));
            let mut is_promised = |bound: &ast::TypeExpr| {
                let meaning =
                    self.detached(scope, |cx| cx.tentatively(|cx| cx.type_or_interface(bound)));
                match meaning {
                    Some(Meaning::Interface(id)) => {
                        Some(promised.contains(&id) || self.interface(id).decl.is_none())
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
                    self.scopes[scope.0].setting.depth > 0
                        && self.view_of_type(scope, &param.ty).is_some()
                }),
            }
        })
    }
}
