//! Gives declarations their names, and later their meaning.
//!
//! Both steps happen at once in HLSL and GLSL, where a name must be declared before it is used. In
//! Slang, and among the members of a type, everything is named first and resolved on demand.

use super::Checker;
use super::agenda::{Pending, Resolving, Waiting};
use super::generics::GenericKind;
use super::meaning::Meaning;
use super::scope::Entity;
use crate::slang;
use crate::slang::{extensions, interfaces, properties};
use shaderlens_syntax::ast::{self, AggregateKind, DeclKind, Ident};
use shaderlens_tree::{Literal, TypeId};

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
        let earlier = std::mem::take(&mut self.agenda.waiting);
        self.declare(decl);
        self.settle_waiting();
        self.agenda.waiting = earlier;
    }

    pub(crate) fn declare(&mut self, decl: &ast::Decl) {
        let in_type = self.scopes.owner().is_some();
        // Slang's blocks may use types that are declared further down.
        if self.rules().declares_in_any_order && matches!(decl.kind, DeclKind::Block(_)) {
            return self.wait(Waiting::Other(decl.clone(), self.scopes.current));
        }
        if !in_type && self.dialect().declaration(self, decl) {
            return;
        }
        match &decl.kind {
            DeclKind::Variable(variable) if variable.owner.is_some() => {
                self.wait(Waiting::Other(decl.clone(), self.scopes.current));
            }
            DeclKind::Variable(variable) if !variable.generics.params.is_empty() => {
                let kind = GenericKind::Variable(decl.clone());
                self.declare_generic(&variable.name, &variable.generics, kind);
            }
            DeclKind::Variable(variable) => self.declare_pending(&variable.name, decl),
            DeclKind::Function(function) if function.owner.is_some() => {
                self.wait(Waiting::Other(decl.clone(), self.scopes.current));
            }
            DeclKind::Function(function) => self.declare_function(function, &decl.modifiers),
            DeclKind::Aggregate(aggregate) => match aggregate.kind {
                AggregateKind::Extension(_) => {
                    extensions::declare_extension(self, aggregate);
                    self.wait(Waiting::Other(decl.clone(), self.scopes.current));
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
                let known = self.scopes[self.scopes.current].names.contains_key(&alias.name.name);
                if !known || alias.ty.as_name() != Some(&alias.name.name) {
                    self.declare_pending(&alias.name, decl);
                }
            }
            DeclKind::Namespace { name, declarations } => {
                self.declare_namespace(name, declarations)
            }
            DeclKind::Using { .. } | DeclKind::StaticAssert { .. } => {
                self.wait(Waiting::Other(decl.clone(), self.scopes.current));
            }
            DeclKind::Import(name) => slang::import(self, name),
            DeclKind::Property(property) => {
                properties::declare_property(self, property, &decl.modifiers)
            }
            DeclKind::AssociatedType { name, .. } => {
                self.error("only an interface can have an associated type", name.span);
            }
            DeclKind::Block(_) | DeclKind::Precision(_) | DeclKind::Qualifiers(_) => {
                self.error("this declaration is not allowed here", decl.span);
            }
        }
    }

    fn declare_pending(&mut self, name: &Ident, decl: &ast::Decl) {
        let index = self.agenda.add_pending(name, decl, self.scopes.current);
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
        let setting = self.scopes.setting();
        let in_type = self.scopes.owner().is_some();
        let on_demand = in_type && setting.depth > 0 && !setting.trial
            || setting.prelude && self.body.is_detached();
        if !on_demand || matches!(waiting, Waiting::Other(..)) && !setting.prelude {
            self.agenda.waiting.push_back(waiting);
        }
    }

    pub(super) fn settle_waiting(&mut self) {
        self.agenda.put_usings_first();
        while let Some(waiting) = self.agenda.waiting.pop_front() {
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
            DeclKind::Aggregate(extension) => extensions::settle_extension(self, extension),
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
        let Pending { name, decl, scope } = match self.agenda.begin(index) {
            Resolving::Begun(pending) => pending,
            Resolving::Done(entity) => return entity,
            Resolving::Circular(name) => {
                self.error(format!("`{}` is defined in terms of itself", name.name), name.span);
                return Entity::Type(TypeId::ERROR);
            }
        };
        let resolve = |cx: &mut Self| cx.detached(scope, |cx| cx.resolve_declaration(&decl, index));
        let entity = self.nested_declaration(name.span, resolve);
        let entity = entity.unwrap_or(Entity::Type(TypeId::ERROR));
        self.agenda.resolve(index, entity)
    }

    fn resolve_declaration(&mut self, decl: &ast::Decl, index: usize) -> Entity {
        // A type's own members may name it.
        let publish = |cx: &mut Self, entity: Entity| cx.agenda.resolve(index, entity);
        match &decl.kind {
            DeclKind::Variable(variable) => {
                // Other variables may have been declared since the dialect saw this one.
                if self.rules().declares_in_any_order {
                    self.dialect().declaration(self, decl);
                }
                self.define_global(variable, &decl.modifiers)
            }
            DeclKind::Aggregate(aggregate) if aggregate.kind == AggregateKind::Interface => {
                let interface = interfaces::new_interface(self, aggregate, None);
                publish(self, Entity::Interface(interface));
                interfaces::interface_bases(self, interface);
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
