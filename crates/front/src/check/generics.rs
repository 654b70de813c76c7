//! Generic types, aliases and variables, and the arguments that every generic takes.

use super::Checker;
use super::agenda::Job;
use super::limits::GENERIC_DEPTH;
use super::meaning::{Meaning, Role};
use super::scope::{Entity, ScopeId, Want};
use crate::slang::{InterfaceId, dispatch, extensions, interfaces, tuples};
use rustc_hash::FxHashMap;
use shaderlens_model::Span;
use shaderlens_syntax::ast::{self, AggregateKind, GenericParamKind, Generics, Ident};
use shaderlens_tree::{Expr, Literal, TypeId};
use std::rc::Rc;

/// Names of instances are cut here, since nesting can double them at each level.
const NAME_LENGTH: usize = 160;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Arg {
    Type(TypeId),
    /// An integer, enum or `bool`.
    Value(i64, TypeId),
    Interface(InterfaceId),
    Pack(Vec<Arg>),
}

impl Arg {
    pub fn literal(value: i64, ty: TypeId) -> Expr {
        let literal =
            if ty == TypeId::BOOL { Literal::Bool(value != 0) } else { Literal::Int(value) };
        Expr::literal(literal, ty, Span::default())
    }

    pub fn ty(&self) -> Option<TypeId> {
        if let Self::Type(ty) = self { Some(*ty) } else { None }
    }

    /// Equal, but for the types of values.
    pub fn same(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Value(a, _), Self::Value(b, _)) if a == b) || self == other
    }

    pub fn flatten(args: &[Self]) -> Vec<Self> {
        let items = |arg: &Self| {
            if let Self::Pack(items) = arg { items.clone() } else { vec![arg.clone()] }
        };
        args.iter().flat_map(items).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct GenericId(pub usize);

pub(crate) struct Generic {
    pub name: Ident,
    pub params: Rc<Generics>,
    pub kind: GenericKind,
    pub scope: ScopeId,
    specializations: Vec<Rc<ast::Aggregate>>,
    instances: FxHashMap<Vec<Arg>, Entity>,
}

#[derive(Clone)]
pub(crate) enum GenericKind {
    Aggregate(Rc<ast::Aggregate>),
    Alias(Rc<ast::Alias>),
    Variable(ast::Decl),
}

impl Checker {
    pub(super) fn declare_generic(&mut self, name: &Ident, params: &Generics, kind: GenericKind) {
        self.define(name, Entity::Generic(GenericId(self.generics.len())));
        self.generics.push(Generic {
            name: name.clone(),
            params: Rc::new(params.clone()),
            kind,
            scope: self.scopes.current,
            specializations: Vec::new(),
            instances: FxHashMap::default(),
        });
    }

    pub(super) fn declare_specialization(&mut self, aggregate: &Rc<ast::Aggregate>) {
        match self.find(&aggregate.name.name, Want::Type) {
            Some((Entity::Generic(id), _)) => {
                self.generics[id.0].specializations.push(aggregate.clone())
            }
            _ => drop(self.error(
                format!("`{}` is not a template", aggregate.name.name),
                aggregate.name.span,
            )),
        }
    }

    pub(super) fn has_defaults(&self, id: GenericId) -> bool {
        self.generics[id.0].params.params.iter().all(|param| param.default.is_some())
    }

    /// `base<args>`
    pub(super) fn apply_generic(
        &mut self,
        base: &ast::Expr,
        args: &[ast::Expr],
        role: Role,
        span: Span,
    ) -> Meaning {
        let args = self.generic_args(args);
        if let Some(name) = base.as_name()
            && self
                .find(name, if role == Role::Callee { Want::Anything } else { Want::Type })
                .is_none()
        {
            let Some(args) = &args else { return Meaning::error() };
            if let Some(ty) = self.built_in_type(name, Some(args), span) {
                return Meaning::Type(ty);
            }
        }
        match (self.meaning_as(base, role), args) {
            (Meaning::Generic(id), Some(args)) => self.instantiate(id, args, span),
            (Meaning::Overloads(mut overloads), Some(args)) => {
                overloads.generics = args;
                Meaning::Overloads(overloads)
            }
            (other, Some(_)) if !other.is_error() => {
                let found = self.describe(&other);
                Meaning::Value(self.error(format!("{found} takes no generic arguments"), span))
            }
            _ => Meaning::error(),
        }
    }

    /// `None` if any is at fault.
    pub(crate) fn generic_args(&mut self, list: &[ast::Expr]) -> Option<Vec<Arg>> {
        let args: Vec<_> = self
            .meanings(list)
            .into_iter()
            .map(|(meaning, span)| self.as_arg(meaning, span))
            .collect();
        args.into_iter().collect()
    }

    pub(crate) fn as_arg(&mut self, meaning: Meaning, span: Span) -> Option<Arg> {
        match meaning {
            Meaning::Value(value) => Some(Arg::Value(self.required_int(&value)?, value.ty)),
            Meaning::Interface(interface) => Some(Arg::Interface(interface)),
            Meaning::Pack(items) => items
                .into_iter()
                .map(|item| self.as_arg(item, span))
                .collect::<Option<_>>()
                .map(Arg::Pack),
            meaning => {
                Some(self.as_type(meaning, span)).filter(|ty| *ty != TypeId::ERROR).map(Arg::Type)
            }
        }
    }

    /// A scope, one instantiation deeper than the current one, that names these arguments.
    pub(crate) fn bind(
        &mut self,
        parent: ScopeId,
        generics: &Generics,
        args: &[Arg],
        site: Span,
    ) -> ScopeId {
        let asker = self.scopes.setting();
        let scope = self.scopes.child(parent);
        let inner = &mut self.scopes[scope];
        inner.setting.depth = asker.depth.max(inner.setting.depth) + 1;
        inner.setting.site = if asker.prelude { asker.site } else { site };
        if super::dialect::of(inner.setting.language).rules().constrains_generics
            && !inner.setting.prelude
        {
            inner.constraints = Some(generics.constraints[..].into());
        }
        let named = generics.params.iter().zip(args);
        inner.names.extend(
            named.map(|(param, arg)| (param.name.name.clone(), (arg.into(), param.name.span))),
        );
        if inner.setting.depth > GENERIC_DEPTH {
            self.give_up(format!("generics are instantiated more than {GENERIC_DEPTH} deep"), site);
        }
        self.spend(4 + Arg::flatten(args).len(), site);
        scope
    }

    pub(crate) fn trial_scope(
        &mut self,
        parent: ScopeId,
        generics: &Generics,
        site: Span,
    ) -> ScopeId {
        let scope = self.bind(
            parent,
            generics,
            &vec![Arg::Type(TypeId::ERROR); generics.params.len()],
            site,
        );
        self.scopes[scope].setting.trial = true;
        self.observe(super::Event::Trial(scope, generics));
        scope
    }

    /// Places written arguments, of which a pack takes all that are left.
    pub(super) fn distribute(
        generics: &Generics,
        given: &[Arg],
    ) -> Result<Vec<Option<Arg>>, String> {
        let mut rest = given;
        let mut place = |param: &ast::GenericParam| {
            let count = if param.kind == GenericParamKind::Pack { rest.len() } else { 1 };
            let taken = rest.split_off(..count).filter(|taken| !taken.is_empty())?;
            Some(if param.kind == GenericParamKind::Pack {
                Arg::Pack(taken.to_vec())
            } else {
                taken[0].clone()
            })
        };
        let placed = generics.params.iter().map(&mut place).collect();
        if rest.is_empty() {
            return Ok(placed);
        }
        Err(format!(
            "it takes {}, not {}",
            count(generics.params.len(), "generic argument"),
            given.len()
        ))
    }

    /// Fills in defaults, and gives values the types of their parameters.
    pub(crate) fn complete_args(
        &mut self,
        generics: &Generics,
        parent: ScopeId,
        known: Vec<Option<Arg>>,
        site: Span,
    ) -> Result<Vec<Arg>, String> {
        let mut args: Vec<Arg> = Vec::with_capacity(known.len());
        for (param, known) in generics.params.iter().zip(known) {
            let name = &param.name.name;
            let resolve = |cx: &mut Self, syntax: &ast::Expr| {
                let scope = cx.bind(parent, generics, &args, site);
                cx.detached(scope, |cx| cx.generic_args(std::slice::from_ref(syntax)))?.pop()
            };
            let arg = match (known, &param.default) {
                (None, _) if param.kind == GenericParamKind::Pack => Some(Arg::Pack(Vec::new())),
                (None, Some(default)) => resolve(self, default),
                (known, _) => known,
            };
            let arg =
                match (arg.ok_or_else(|| format!("nothing says what `{name}` is"))?, &param.kind) {
                    (Arg::Value(value, _), GenericParamKind::Value(ty)) => {
                        let ty = ty
                            .as_ref()
                            .and_then(|ty| resolve(self, ty)?.ty())
                            .unwrap_or(TypeId::I32);
                        let scalar =
                            self.program.types.scalar_of(ty).filter(|scalar| !scalar.is_float());
                        let scalar = scalar.ok_or_else(|| {
                            format!("`{name}` must be an integer, enum or `bool`")
                        })?;
                        Arg::Value(shaderlens_tree::fold::wrap(value, scalar), ty)
                    }
                    (_, GenericParamKind::Value(_)) => {
                        return Err(format!("`{name}` must be a value"));
                    }
                    (Arg::Value(..), _) => return Err(format!("`{name}` must be a type")),
                    (Arg::Interface(id), _) => Arg::Type(dispatch::dynamic_type(self, id, site)),
                    (arg, _) => arg,
                };
            args.push(arg);
        }
        Ok(args)
    }

    pub(crate) fn instantiate(&mut self, id: GenericId, given: Vec<Arg>, span: Span) -> Meaning {
        let Generic { name, params, scope, .. } = &self.generics[id.0];
        let (name, params, parent) =
            (Ident { name: name.name.clone(), span }, params.clone(), *scope);
        let args = Self::distribute(&params, &given)
            .and_then(|known| self.complete_args(&params, parent, known, span));
        let args = match args {
            Ok(args) => args,
            Err(reason) => {
                return Meaning::Value(self.error(
                    format!("`{}` cannot take these arguments: {reason}", name.name),
                    span,
                ));
            }
        };
        let entity = self.generics[id.0].instances.get(&args).cloned().or_else(|| {
            let scope = self.bind(parent, &params, &args, span);
            if !params.constraints.is_empty() {
                self.agenda.check_later(Job::Constraints(id, scope, span));
            }
            self.nested_declaration(span, |cx| {
                cx.detached(scope, |cx| cx.new_instance(id, args, span))
            })
        });
        entity.map_or(Meaning::error(), |entity| self.refer(entity, &name, None))
    }

    fn new_instance(&mut self, id: GenericId, args: Vec<Arg>, span: Span) -> Entity {
        let publish = |cx: &mut Self, entity: Entity| {
            cx.generics[id.0].instances.insert(args.clone(), entity.clone());
            entity
        };
        match self.generics[id.0].kind.clone() {
            GenericKind::Aggregate(aggregate) if aggregate.kind == AggregateKind::Interface => {
                let interface =
                    interfaces::new_interface(self, &aggregate, Some((id, args.clone())));
                publish(self, Entity::Interface(interface))
            }
            GenericKind::Aggregate(general) => {
                let (aggregate, scope) =
                    self.specialization(id, &args, span).unwrap_or((general, self.scopes.current));
                self.within(scope, |cx| {
                    let ty = cx.new_struct(
                        cx.instance_name(&aggregate.name.name, &args),
                        aggregate.name.span,
                    );
                    cx.structs.update(ty, |info| info.origin = Some((id, args.clone())));
                    let entity = publish(cx, Entity::Type(ty));
                    cx.define_struct(ty, &aggregate);
                    tuples::add_pack_members(cx, ty, id, &args);
                    entity
                })
            }
            GenericKind::Alias(alias) => {
                let entity = match self.type_or_interface(&alias.ty) {
                    Meaning::Interface(interface) => Entity::Interface(interface),
                    meaning => Entity::Type(self.as_type(meaning, alias.ty.span)),
                };
                publish(self, entity)
            }
            GenericKind::Variable(decl) => {
                let ast::DeclKind::Variable(variable) = &decl.kind else {
                    return Entity::Type(TypeId::ERROR);
                };
                let entity = self.define_global(variable, &decl.modifiers);
                publish(self, entity)
            }
        }
    }

    /// The specialisation of an HLSL template that fits, with the fewest parameters of its own.
    fn specialization(
        &mut self,
        id: GenericId,
        args: &[Arg],
        span: Span,
    ) -> Option<(Rc<ast::Aggregate>, ScopeId)> {
        let (mut all, parent) =
            (self.generics[id.0].specializations.clone(), self.generics[id.0].scope);
        all.sort_by_cached_key(|special| special.generics.params.len());
        all.into_iter().find_map(|special| {
            let patterns = special.specialization.as_deref()?;
            let own = self.infer_from_args(&special.generics, parent, patterns, args, span).ok()?;
            let scope = self.bind(parent, &special.generics, &own, span);
            let written =
                self.detached(scope, |cx| cx.tentatively(|cx| cx.generic_args(patterns)))??;
            written.iter().zip(args).all(|(a, b)| a.same(b)).then_some((special, scope))
        })
    }

    pub(crate) fn instance_name(&self, name: &str, args: &[Arg]) -> String {
        let spell = |arg: &Arg| match *arg {
            Arg::Type(ty) => self.type_name(ty),
            Arg::Value(value, TypeId::BOOL) => (value != 0).to_string(),
            Arg::Value(value, _) => value.to_string(),
            Arg::Interface(interface) => interfaces::interface_name(self, interface),
            Arg::Pack(_) => "...".into(),
        };
        let args = Arg::flatten(args).iter().map(spell).collect::<Vec<_>>().join(", ");
        format!("{name}<{}>", if args.len() > NAME_LENGTH { "..." } else { &args })
    }

    pub(super) fn check_constraints(&mut self, id: GenericId, scope: ScopeId, span: Span) {
        let params = self.generics[id.0].params.clone();
        if let Err(reason) =
            self.detached(scope, |cx| interfaces::constraints_hold(cx, &params.constraints))
        {
            let message = format!(
                "`{}` cannot take these arguments: {reason}",
                self.generics[id.0].name.name
            );
            let site = self.scopes[scope].setting.site;
            self.error(message, if span == Span::default() { site } else { span });
        }
    }

    /// Declares the members of each generic struct that nothing has instantiated, for a trial.
    pub(super) fn try_unused_structs(&mut self) {
        for index in 0..self.generics.len() {
            let generic = &self.generics[index];
            let (setting, parent) = (self.scopes[generic.scope].setting, generic.scope);
            let GenericKind::Aggregate(aggregate) = generic.kind.clone() else { continue };
            // Names may come from a base or an extension, which a trial cannot see.
            let open = !aggregate.bases.is_empty()
                || aggregate.kind == AggregateKind::Interface
                || extensions::has_extensions(self);
            if generic.instances.is_empty() && !setting.prelude && setting.depth == 0 && !open {
                let scope = self.trial_scope(parent, &aggregate.generics, aggregate.name.span);
                self.detached(scope, |cx| {
                    let ty = cx.new_struct(aggregate.name.name.to_string(), aggregate.name.span);
                    cx.define_struct(ty, &aggregate);
                });
            }
        }
    }
}

/// `1 argument`, `2 arguments`.
pub(super) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
