//! Gives declarations their names, and later their meaning.
//!
//! Both steps happen at once in HLSL and GLSL, where a name must be declared before it is used. In
//! Slang, and among the members of a type, everything is named first and resolved on demand.

use super::Checker;
use super::functions::CallableId;
use super::generics::GenericKind;
use super::meaning::Meaning;
use super::scope::{Entity, ScopeId};
use shaderlens_syntax::ast::{self, AggregateKind, DeclKind, Ident};
use shaderlens_tree::{Literal, TypeId};

pub(super) struct Pending {
    name: Ident,
    decl: ast::Decl,
    scope: ScopeId,
    state: Resolution,
}

enum Resolution {
    NotStarted,
    Started,
    Done(Entity),
}

impl Pending {
    pub(super) fn is_variable(&self) -> bool {
        matches!(self.decl.kind, DeclKind::Variable(_))
    }
}

pub(super) enum Waiting {
    Name(usize),
    Function(CallableId),
    Other(ast::Decl, ScopeId),
}

impl Checker {
    pub(crate) fn declare_all(&mut self, declarations: &[ast::Decl]) {
        for decl in declarations {
            self.declare(decl);
            if !self.rules().declares_in_any_order && !self.in_prelude() {
                self.settle_waiting();
                self.check_queued();
            }
        }
    }

    /// Declares something in a function, where it takes effect at once.
    pub(super) fn declare_now(&mut self, decl: &ast::Decl) {
        let earlier = std::mem::take(&mut self.waiting);
        self.declare(decl);
        self.settle_waiting();
        self.waiting = earlier;
    }

    pub(crate) fn declare(&mut self, decl: &ast::Decl) {
        let in_type = self.scopes[self.scope.0].owner.is_some();
        // Slang's blocks may use types that are declared further down.
        if self.rules().declares_in_any_order && matches!(decl.kind, DeclKind::Block(_)) {
            return self.wait(Waiting::Other(decl.clone(), self.scope));
        }
        if !in_type && self.dialect().declaration(self, decl) {
            return;
        }
        match &decl.kind {
            DeclKind::Variable(variable) if variable.owner.is_some() => {
                self.wait(Waiting::Other(decl.clone(), self.scope));
            }
            DeclKind::Variable(variable) if !variable.generics.params.is_empty() => {
                let kind = GenericKind::Variable(decl.clone());
                self.declare_generic(&variable.name, &variable.generics, kind);
            }
            DeclKind::Variable(variable) => self.declare_pending(&variable.name, decl),
            DeclKind::Function(function) if function.owner.is_some() => {
                self.wait(Waiting::Other(decl.clone(), self.scope));
            }
            DeclKind::Function(function) => self.declare_function(function, &decl.modifiers),
            DeclKind::Aggregate(aggregate) => match aggregate.kind {
                AggregateKind::Extension(_) => {
                    self.declare_extension(aggregate);
                    self.wait(Waiting::Other(decl.clone(), self.scope));
                }
                _ if aggregate.specialization.is_some() => self.declare_specialization(aggregate),
                // A forward declaration allows nothing that a shader can use.
                _ if aggregate.members.is_none() => {}
                _ if aggregate.generics.params.is_empty() => {
                    self.declare_pending(&aggregate.name, decl);
                }
                _ => {
                    let kind = GenericKind::Aggregate(aggregate.clone());
                    self.declare_generic(&aggregate.name, &aggregate.generics, kind);
                }
            },
            DeclKind::Enum(enumeration) => {
                self.declare_pending(&enumeration.name, decl);
                if self.is_unscoped(enumeration, &decl.modifiers) {
                    enumeration.cases.iter().for_each(|case| self.declare_case(case, enumeration));
                }
            }
            DeclKind::Alias(alias) if !alias.generics.params.is_empty() => {
                self.declare_generic(
                    &alias.name,
                    &alias.generics,
                    GenericKind::Alias(alias.clone()),
                );
            }
            DeclKind::Alias(alias) => {
                // `typedef struct S { } S;` names the type twice.
                let known = self.scopes[self.scope.0].names.contains_key(&alias.name.name);
                if !known || alias.ty.as_name() != Some(&alias.name.name) {
                    self.declare_pending(&alias.name, decl);
                }
            }
            DeclKind::Namespace { name, declarations } => {
                self.declare_namespace(name, declarations)
            }
            DeclKind::Using { .. } | DeclKind::StaticAssert { .. } => {
                self.wait(Waiting::Other(decl.clone(), self.scope));
            }
            DeclKind::Import(name) => self.import(name),
            DeclKind::Property(property) => self.declare_property(property, &decl.modifiers),
            DeclKind::AssociatedType { name, .. } => {
                self.error("only an interface can have an associated type", name.span);
            }
            DeclKind::Block(_) | DeclKind::Precision(_) | DeclKind::Qualifiers(_) => {
                self.error("this declaration is not allowed here", decl.span);
            }
        }
    }

    fn declare_pending(&mut self, name: &Ident, decl: &ast::Decl) {
        let index = self.pending.len();
        let (decl, scope, state) = (decl.clone(), self.scope, Resolution::NotStarted);
        self.pending.push(Pending { name: name.clone(), decl, scope, state });
        self.define(name, Entity::Pending(index));
        self.wait(Waiting::Name(index));
    }

    /// Names a case of an unscoped enum outside it, as a `using` would.
    fn declare_case(&mut self, case: &ast::EnumCase, enumeration: &ast::Enum) {
        let (name, span) = (case.name.clone(), case.name.span);
        let base = ast::Expr::new(ast::ExprKind::Name(enumeration.name.name.clone()), span);
        let path = ast::ExprKind::Scope { base: base.into(), member: name.clone() };
        let kind = DeclKind::Using { path: ast::Expr::new(path, span), namespace: false };
        self.declare_pending(&name, &ast::Decl { kind, modifiers: Default::default(), span });
    }

    /// Preludes and instances of generics are checked only as far as they are used.
    pub(super) fn wait(&mut self, waiting: Waiting) {
        let setting = self.setting();
        let in_type = self.scopes[self.scope.0].owner.is_some();
        let on_demand = in_type && setting.depth > 0 && !setting.trial
            || setting.prelude && self.body.is_detached();
        if !on_demand || matches!(waiting, Waiting::Other(..)) && !setting.prelude {
            self.waiting.push_back(waiting);
        }
    }

    pub(super) fn settle_waiting(&mut self) {
        // Anything may depend on a `using`.
        let is_using = |waiting: &Waiting| {
            matches!(waiting, Waiting::Other(ast::Decl { kind: DeclKind::Using { .. }, .. }, _))
        };
        self.waiting.make_contiguous().sort_by_cached_key(|waiting| !is_using(waiting));
        while let Some(waiting) = self.waiting.pop_front() {
            match waiting {
                Waiting::Name(index) => drop(self.resolve_pending(index)),
                Waiting::Function(callable) => self.settle_function(callable),
                Waiting::Other(decl, scope) => self.detached(scope, |cx| cx.settle_other(&decl)),
            }
        }
    }

    fn settle_other(&mut self, decl: &ast::Decl) {
        match &decl.kind {
            DeclKind::Using { path, .. } => self.declare_using(path),
            DeclKind::Aggregate(extension) => self.settle_extension(extension),
            DeclKind::Function(function) => self.define_outside_type(function, &decl.modifiers),
            DeclKind::Variable(variable) => self.define_static_member(variable, &decl.modifiers),
            DeclKind::StaticAssert { condition, message } => {
                self.static_assert(condition, message.as_deref());
            }
            _ => drop(self.dialect().declaration(self, decl)),
        }
    }

    pub(crate) fn static_assert(&mut self, condition: &ast::Expr, message: Option<&str>) {
        let value = self.expression(condition);
        let value = self.cast(value, TypeId::BOOL, condition.span);
        if self.required_literal(&value) == Some(Literal::Bool(false)) {
            let reason = message.map(|text| format!(": {text}")).unwrap_or_default();
            self.error(format!("static assertion failed{reason}"), condition.span);
        }
    }

    pub(super) fn resolve_pending(&mut self, index: usize) -> Entity {
        let pending = &mut self.pending[index];
        let (name, scope) = (pending.name.clone(), pending.scope);
        match &pending.state {
            Resolution::Done(entity) => return entity.clone(),
            Resolution::Started => {
                self.error(format!("`{}` is defined in terms of itself", name.name), name.span);
                return Entity::Type(TypeId::ERROR);
            }
            Resolution::NotStarted => pending.state = Resolution::Started,
        }
        let decl = pending.decl.clone();
        let resolve = |cx: &mut Self| cx.detached(scope, |cx| cx.resolve_declaration(&decl, index));
        let entity = self.nested_declaration(name.span, resolve);
        let entity = entity.unwrap_or(Entity::Type(TypeId::ERROR));
        self.pending[index].state = Resolution::Done(entity.clone());
        entity
    }

    fn resolve_declaration(&mut self, decl: &ast::Decl, index: usize) -> Entity {
        // A type's own members may name it.
        let publish = |cx: &mut Self, entity: Entity| {
            cx.pending[index].state = Resolution::Done(entity.clone());
            entity
        };
        match &decl.kind {
            DeclKind::Variable(variable) => {
                // Other variables may have been declared since the dialect saw this one.
                if self.rules().declares_in_any_order {
                    self.dialect().declaration(self, decl);
                }
                self.define_global(variable, &decl.modifiers)
            }
            DeclKind::Aggregate(aggregate) if aggregate.kind == AggregateKind::Interface => {
                let interface = self.new_interface(aggregate, None);
                publish(self, Entity::Interface(interface));
                self.interface_bases(interface);
                Entity::Interface(interface)
            }
            DeclKind::Aggregate(aggregate) => {
                let ty = self.new_struct(aggregate.name.name.to_string(), aggregate.name.span);
                publish(self, Entity::Type(ty));
                self.define_struct(ty, aggregate);
                Entity::Type(ty)
            }
            DeclKind::Enum(enumeration) => {
                let ty = self.new_enum(enumeration);
                publish(self, Entity::Type(ty));
                self.define_enum(ty, enumeration, &decl.modifiers);
                Entity::Type(ty)
            }
            DeclKind::Alias(alias) => match self.type_or_interface(&alias.ty) {
                Meaning::Interface(interface) => Entity::Interface(interface),
                Meaning::Type(ty) => Entity::Type(self.qualify(&decl.modifiers, ty)),
                _ => Entity::Type(TypeId::ERROR),
            },
            DeclKind::Using { path, .. } => Entity::Value(self.expression(path)),
            _ => Entity::Type(TypeId::ERROR),
        }
    }

    pub(super) fn qualify(&mut self, modifiers: &ast::Modifiers, ty: TypeId) -> TypeId {
        if ty == TypeId::ERROR { ty } else { self.dialect().qualify(self, modifiers, ty) }
    }
}
