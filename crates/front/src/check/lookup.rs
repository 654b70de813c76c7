//! Finds what a name stands for, and what that means where it is used.

use super::Checker;
use super::meaning::{Meaning, Overloads};
use super::scope::{Entity, Ranked, ScopeId, Want, merge};
use crate::builtins;
use shaderlens_model::{Diagnostic, Span, suggest};
use shaderlens_syntax::ast::{self, Ident};
use shaderlens_tree::{Expr, TypeId};

impl Checker {
    pub(crate) fn within<T>(&mut self, scope: ScopeId, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scopes.enter(scope);
        let result = run(self);
        self.scopes.enter(outer);
        result
    }

    /// Makes a name in the current scope stand for an expression, such as a member of a block.
    pub fn define_value(&mut self, name: &Ident, value: Expr) {
        self.define(name, Entity::Value(value));
    }

    pub(crate) fn define(&mut self, name: &Ident, entity: Entity) {
        if let Err(first) = self.scopes.define(name, entity) {
            self.report_redefinition(name, first);
        }
    }

    pub(crate) fn report_redefinition(&mut self, name: &Ident, first: Span) {
        let error = Diagnostic::error(format!("redefinition of `{}`", name.name), name.span);
        self.report(error.with_note("the first definition is here", first));
    }

    /// A name declared in this very scope.
    pub(crate) fn find_own(&mut self, scope: ScopeId, name: &str, want: Want) -> Option<Entity> {
        let (entity, _) = self.scopes[scope].names.get(name)?;
        let is_value = match entity {
            Entity::Pending(index) => self.agenda.is_variable(*index),
            Entity::Type(_) | Entity::Interface(_) | Entity::Generic(_) => false,
            Entity::Namespace(_) | Entity::Pack(_) => false,
            _ => true,
        };
        match entity.clone() {
            _ if is_value && want == Want::Type => None,
            Entity::Pending(index) => Some(self.resolve_pending(index)),
            entity => Some(entity),
        }
    }

    /// A name declared in this scope, in a namespace that it uses, or among its type's members.
    pub(crate) fn find_in(&mut self, scope: ScopeId, name: &str, want: Want) -> Option<Entity> {
        let mut found = self.find_own(scope, name, want);
        if let Some(owner) = self.scopes[scope].owner {
            return match found {
                None | Some(Entity::Callables(_) | Entity::Property(_)) => {
                    self.find_member(owner, name, want).or(found)
                }
                found => found,
            };
        }
        let mut used = self.scopes[scope].usings.clone();
        let mut next = 0;
        while let Some(&namespace) = used.get(next) {
            next += 1;
            let more = self.find_own(namespace, name, want);
            merge(&mut found, more, 0);
            for further in &self.scopes[namespace].usings {
                if !used.contains(further) {
                    used.push(*further);
                }
            }
        }
        found
    }

    /// The nearest declaration of a name, and whether it is a member of an enclosing type.
    pub(crate) fn find(&mut self, name: &str, want: Want) -> Option<(Entity, bool)> {
        let mut overloads: Option<(Vec<Ranked>, bool)> = None;
        let (mut next, mut distance) = (Some(self.scopes.current), 0);
        while let Some(scope) = next {
            next = self.scopes[scope].parent;
            distance += 1;
            let is_member = self.scopes[scope].owner.is_some();
            let want = if overloads.is_some() && is_member { Want::Type } else { want };
            match self.find_in(scope, name, want) {
                Some(Entity::Callables(found)) => {
                    let (all, _) = overloads.get_or_insert((Vec::new(), is_member));
                    all.extend(found.into_iter().map(|ranked| Ranked { distance, ..ranked }));
                    if !self.rules().overloads_across_scopes {
                        break;
                    }
                }
                Some(entity) if overloads.is_none() => return Some((entity, is_member)),
                _ => {}
            }
        }
        overloads.map(|(all, is_member)| (Entity::Callables(all), is_member))
    }

    /// What an entity means where `name` uses it. Members belong to `receiver`, or else to `this`.
    pub(crate) fn refer(
        &mut self,
        entity: Entity,
        name: &Ident,
        receiver: Option<Expr>,
    ) -> Meaning {
        let span = name.span;
        match entity {
            Entity::Pending(index) => {
                let entity = self.resolve_pending(index);
                self.refer(entity, name, receiver)
            }
            Entity::Value(mut value) => {
                respan(&mut value, span);
                Meaning::Value(value)
            }
            Entity::Local { body, local } => Meaning::Value(self.local_value(body, local, span)),
            Entity::Field { owner, index } => {
                let ty = self.program.types.members(owner)[index as usize].ty;
                Meaning::Value(match self.receiver_for(owner, receiver, name) {
                    Some(base) => base.member(index, ty),
                    None => Expr::error(span),
                })
            }
            Entity::BitField { owner, bits } => {
                Meaning::Value(match self.receiver_for(owner, receiver, name) {
                    Some(base) => self.read_bit_field(bits, base.member(bits.unit, bits.unit_type)),
                    None => Expr::error(span),
                })
            }
            Entity::Type(ty) => Meaning::Type(ty),
            Entity::Interface(interface) => Meaning::Interface(interface),
            Entity::Generic(generic) => Meaning::Generic(generic),
            Entity::Namespace(scope) => Meaning::Namespace(scope),
            Entity::Callables(candidates) => {
                Meaning::Overloads(Overloads::new(name.clone(), candidates, receiver))
            }
            Entity::Property(callable) => {
                let getter = vec![Ranked { callable, rank: 0, distance: 0 }];
                let getter = Overloads::new(name.clone(), getter, receiver);
                Meaning::Value(self.call_overloads(getter, Vec::new(), span))
            }
            Entity::Pack(items) => {
                Meaning::Pack(items.into_iter().map(|item| self.refer(item, name, None)).collect())
            }
        }
    }

    /// The object that a member of `owner` is reached through.
    pub(crate) fn receiver_for(
        &mut self,
        owner: TypeId,
        receiver: Option<Expr>,
        member: &Ident,
    ) -> Option<Expr> {
        let receiver = receiver.or_else(|| self.this_value(member.span));
        if receiver.as_ref().is_some_and(|receiver| receiver.ty == TypeId::ERROR) {
            return None;
        }
        let found = receiver.and_then(|receiver| self.structs.upcast(receiver, owner).ok());
        if found.is_none() && self.program.types.is_tagged(owner) {
            let message = "this type is known only at run time, so a value must be asked for";
            self.error(format!("{message} `{}`", member.name), member.span);
        } else if found.is_none() {
            let (name, owner) = (&member.name, self.type_name(owner));
            self.error(format!("`{name}` is not static, so it needs a `{owner}`"), member.span);
        }
        found
    }

    pub(crate) fn this_value(&mut self, span: Span) -> Option<Expr> {
        let (body, local) = self.scopes.this()?;
        Some(self.local_value(body, local, span))
    }

    pub(crate) fn report_unknown(&mut self, what: &str, name: &Ident) {
        let visible = self.scopes.visible_names();
        self.spend(visible.len().min(1000), name.span);
        let mut built_in = self.dialect().names(self);
        built_in.extend(builtins::names(self));

        let known = visible.iter().map(|name| &**name).chain(built_in);
        let message = format!("unknown {what} `{}`{}", name.name, suggest(&name.name, known));
        self.report_even_in_trial(Diagnostic::error(message, name.span));
    }

    pub(crate) fn declare_namespace(&mut self, name: &Ident, declarations: &[ast::Decl]) {
        let inner = match self.scopes[self.scopes.current].names.get(&name.name) {
            Some(&(Entity::Namespace(inner), _)) => inner,
            _ => {
                let inner = self.scopes.child(self.scopes.current);
                self.define(name, Entity::Namespace(inner));
                inner
            }
        };
        self.within(inner, |cx| cx.declare_all(declarations));
    }

    pub(crate) fn declare_using(&mut self, path: &ast::Expr) {
        match (self.meaning(path), &path.kind) {
            (Meaning::Namespace(used), _) => self.scopes.add_using(used),
            (meaning, _) if meaning.is_error() => {}
            (_, ast::ExprKind::Scope { base, member } | ast::ExprKind::Member { base, member }) => {
                let found = match self.meaning(base) {
                    Meaning::Namespace(scope) => self.find_in(scope, &member.name, Want::Anything),
                    Meaning::Type(ty) => self.find_member(ty, &member.name, Want::Anything),
                    _ => None,
                };
                if let Some(entity) = found {
                    self.define(member, entity);
                }
            }
            _ => drop(self.error("`using` needs a namespace or a name in one", path.span)),
        }
    }
}

/// Points a stored expression at its use.
fn respan(value: &mut Expr, span: Span) {
    use shaderlens_tree::ExprKind::{Contents, Convert, Member};
    value.span = span;
    if let Contents(inner) | Member(inner, _) | Convert(inner) = &mut value.kind {
        respan(inner, span);
    }
}
