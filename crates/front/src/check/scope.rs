//! Scopes, and what names stand for in them.

use super::Checker;
use super::functions::CallableId;
use super::generics::{Arg, GenericId};
use super::meaning::{Meaning, Overloads};
use crate::builtins;
use crate::slang::InterfaceId;
use rustc_hash::FxHashMap;
use shaderlens_model::{Diagnostic, Language, Span};
use shaderlens_syntax::ast::{self, Ident, Name};
use shaderlens_tree::{Expr, LocalId, TypeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ScopeId(pub usize);

#[derive(Default)]
pub(crate) struct Scope {
    pub parent: Option<ScopeId>,
    pub names: FxHashMap<Name, (Entity, Span)>,
    pub usings: Vec<ScopeId>,
    /// The type whose members this scope declares.
    pub owner: Option<TypeId>,
    /// Of the Slang generic whose parameters this scope binds.
    pub constraints: Option<std::rc::Rc<[ast::Constraint]>>,
    pub setting: Setting,
}

/// What a scope inherits from its parent.
#[derive(Clone, Copy, Default)]
pub(crate) struct Setting {
    pub language: Language,
    pub prelude: bool,
    /// What `This` means.
    pub this_type: Option<TypeId>,
    /// How many instantiations led here; 0 outside generics.
    pub depth: usize,
    /// The user's text that asked for the instantiation.
    pub site: Span,
    /// A generic that nothing uses, checked with unknown arguments for its misspelt names alone.
    pub trial: bool,
}

#[derive(Clone)]
pub(crate) enum Entity {
    /// Declared, and resolved on first use. The index is into `Checker::pending`.
    Pending(usize),
    Value(Expr),
    Local {
        body: usize,
        local: LocalId,
    },
    Field {
        owner: TypeId,
        index: u32,
    },
    BitField {
        owner: TypeId,
        bits: super::bit_fields::BitField,
    },
    Type(TypeId),
    Interface(InterfaceId),
    Generic(GenericId),
    Namespace(ScopeId),
    Callables(Vec<Ranked>),
    /// The getter of a property.
    Property(CallableId),
    Pack(Vec<Entity>),
}

/// An overload, and how it ranks among those that fit a call equally well: lower is better.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Ranked {
    pub callable: CallableId,
    /// Own members come before those of extensions, interfaces and bases.
    pub rank: u32,
    /// Scopes between the call and the declaration.
    pub distance: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Want {
    Anything,
    /// Passes over variables and functions, so that `Light Light;` works.
    Type,
}

impl From<&Arg> for Entity {
    fn from(arg: &Arg) -> Self {
        match arg {
            Arg::Type(ty) => Self::Type(*ty),
            Arg::Value(value, ty) => Self::Value(Arg::literal(*value, *ty)),
            Arg::Interface(interface) => Self::Interface(*interface),
            Arg::Pack(args) => Self::Pack(args.iter().map(Self::from).collect()),
        }
    }
}

impl Checker {
    pub(crate) fn setting(&self) -> Setting {
        self.scopes[self.scope.0].setting
    }

    pub(crate) fn new_scope(&mut self, parent: ScopeId) -> ScopeId {
        let setting = self.scopes[parent.0].setting;
        self.add_scope(Scope { parent: Some(parent), setting, ..Scope::default() })
    }

    pub(crate) fn new_member_scope(&mut self, parent: ScopeId, owner: TypeId) -> ScopeId {
        let id = self.new_scope(parent);
        self.scopes[id.0].owner = Some(owner);
        self.scopes[id.0].setting.this_type = Some(owner);
        id
    }

    pub(crate) fn add_scope(&mut self, scope: Scope) -> ScopeId {
        self.scopes.push(scope);
        ScopeId(self.scopes.len() - 1)
    }

    /// A scope and those around it.
    pub(crate) fn scopes_from(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |scope| self.scopes[scope.0].parent)
    }

    pub(crate) fn within<T>(&mut self, scope: ScopeId, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.switch_scope(scope);
        let result = run(self);
        self.switch_scope(outer);
        result
    }

    pub(crate) fn switch_scope(&mut self, scope: ScopeId) -> ScopeId {
        self.language = self.scopes[scope.0].setting.language;
        std::mem::replace(&mut self.scope, scope)
    }

    /// Makes a name in the current scope stand for an expression, such as a member of a block.
    pub fn define_value(&mut self, name: &Ident, value: Expr) {
        self.define(name, Entity::Value(value));
    }

    pub(crate) fn define(&mut self, name: &Ident, entity: Entity) {
        let names = &mut self.scopes[self.scope.0].names;
        match (names.get_mut(&name.name), entity) {
            (None, entity) => drop(names.insert(name.name.clone(), (entity, name.span))),
            (Some((Entity::Callables(known), _)), Entity::Callables(more)) => known.extend(more),
            (Some(&mut (_, first)), _) => self.report_redefinition(name, first),
        }
    }

    pub(crate) fn report_redefinition(&mut self, name: &Ident, first: Span) {
        let error = Diagnostic::error(format!("redefinition of `{}`", name.name), name.span);
        self.report(error.with_note("the first definition is here", first));
    }

    /// A name declared in this very scope.
    pub(crate) fn find_own(&mut self, scope: ScopeId, name: &str, want: Want) -> Option<Entity> {
        let (entity, _) = self.scopes[scope.0].names.get(name)?;
        let is_value = match entity {
            Entity::Pending(index) => self.pending[*index].is_variable(),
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
        if let Some(owner) = self.scopes[scope.0].owner {
            return match found {
                None | Some(Entity::Callables(_) | Entity::Property(_)) => {
                    self.find_member(owner, name, want).or(found)
                }
                found => found,
            };
        }
        let mut used = self.scopes[scope.0].usings.clone();
        let mut next = 0;
        while let Some(&namespace) = used.get(next) {
            next += 1;
            let more = self.find_own(namespace, name, want);
            merge(&mut found, more, 0);
            for further in &self.scopes[namespace.0].usings {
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
        let (mut next, mut distance) = (Some(self.scope), 0);
        while let Some(scope) = next {
            next = self.scopes[scope.0].parent;
            distance += 1;
            let is_member = self.scopes[scope.0].owner.is_some();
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
        let found = receiver.and_then(|receiver| self.upcast(receiver, owner).ok());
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
        let mut scope = &self.scopes[self.scope.0];
        loop {
            match scope.names.get("this") {
                Some(&(Entity::Local { body, local }, _)) => {
                    return Some(self.local_value(body, local, span));
                }
                _ if scope.owner.is_some() => return None,
                _ => scope = &self.scopes[scope.parent?.0],
            }
        }
    }

    pub(crate) fn report_unknown(&mut self, what: &str, name: &Ident) {
        let mut visible: Vec<Name> = Vec::new();
        let mut next = Some(self.scope);
        while let Some(scope) = next.map(|id| &self.scopes[id.0]) {
            visible.extend(scope.names.keys().cloned());
            next = scope.parent;
        }
        self.spend(visible.len().min(1000), name.span);
        let mut built_in = self.dialect().names(self);
        built_in.extend(builtins::names(self));

        let known = visible.iter().map(|name| &**name).chain(built_in);
        let message = format!("unknown {what} `{}`{}", name.name, suggest(&name.name, known));
        self.report_even_in_trial(Diagnostic::error(message, name.span));
    }

    pub(crate) fn declare_namespace(&mut self, name: &Ident, declarations: &[ast::Decl]) {
        let inner = match self.scopes[self.scope.0].names.get(&name.name) {
            Some(&(Entity::Namespace(inner), _)) => inner,
            _ => {
                let inner = self.new_scope(self.scope);
                self.define(name, Entity::Namespace(inner));
                inner
            }
        };
        self.within(inner, |cx| cx.declare_all(declarations));
    }

    pub(crate) fn declare_using(&mut self, path: &ast::Expr) {
        match (self.meaning(path), &path.kind) {
            (Meaning::Namespace(used), _) => self.scopes[self.scope.0].usings.push(used),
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

/// Keeps the first thing found, unless both are overloads.
pub(crate) fn merge(found: &mut Option<Entity>, more: Option<Entity>, rank: u32) {
    match (found.get_or_insert_with(|| Entity::Callables(Vec::new())), more) {
        (Entity::Callables(all), Some(Entity::Callables(more))) => {
            for one in more {
                if !all.iter().any(|known| known.callable == one.callable) {
                    all.push(Ranked { rank: one.rank + rank, ..one });
                }
            }
        }
        (Entity::Callables(all), more) if all.is_empty() => *found = more,
        _ => {}
    }
}

/// The end of a message that names the known word nearest to a misspelt one, if any is near.
pub fn suggest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const LONGEST: usize = 64;
    let limit = word.len().div_ceil(4).min(3);
    let plausible = |known: &&str| {
        *known != word && !known.starts_with("__") && known.len().abs_diff(word.len()) <= limit
    };
    if !(2..=LONGEST).contains(&word.len()) {
        return String::new();
    }
    let lower = word.to_lowercase();
    let distance = |known: &str| strsim::osa_distance(&lower, &known.to_lowercase());
    let nearest = known.into_iter().filter(plausible).map(|known| (distance(known), known)).min();
    match nearest {
        Some((distance, known)) if distance <= limit => format!("; did you mean `{known}`?"),
        _ => String::new(),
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
