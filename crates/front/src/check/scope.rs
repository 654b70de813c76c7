//! Scopes, and what names stand for in them.

use super::callables::CallableId;
use super::generics::{Arg, GenericId};
use crate::slang::InterfaceId;
use rustc_hash::FxHashMap;
use shaderlens_model::{Language, Span};
use shaderlens_syntax::ast::{self, Ident, Name};
use shaderlens_tree::{Expr, LocalId, TypeId};
use std::ops::{Index, IndexMut};

/// Every scope so far. None is dropped, since a generic is checked later in its own.
pub(crate) struct Scopes {
    list: Vec<Scope>,
    pub current: ScopeId,
    /// The user's outermost scope.
    pub file: ScopeId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ScopeId(usize);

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
    /// Declared, and resolved on first use. The index is into the agenda.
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

impl Scopes {
    pub fn new(language: Language) -> Self {
        let setting = Setting { language, ..Setting::default() };
        Self {
            list: vec![Scope { setting, ..Scope::default() }],
            current: ScopeId(0),
            file: ScopeId(0),
        }
    }

    pub fn setting(&self) -> Setting {
        self[self.current].setting
    }

    /// The type whose members are being declared.
    pub fn owner(&self) -> Option<TypeId> {
        self[self.current].owner
    }

    pub fn add(&mut self, scope: Scope) -> ScopeId {
        self.list.push(scope);
        ScopeId(self.list.len() - 1)
    }

    pub fn child(&mut self, parent: ScopeId) -> ScopeId {
        self.add(Scope { parent: Some(parent), setting: self[parent].setting, ..Scope::default() })
    }

    pub fn for_members(&mut self, parent: ScopeId, owner: TypeId) -> ScopeId {
        let id = self.child(parent);
        (self[id].owner, self[id].setting.this_type) = (Some(owner), Some(owner));
        id
    }

    /// Makes a scope the current one, and gives the one that was.
    pub fn enter(&mut self, scope: ScopeId) -> ScopeId {
        std::mem::replace(&mut self.current, scope)
    }

    pub fn all(&self) -> impl Iterator<Item = ScopeId> + use<> {
        (0..self.list.len()).map(ScopeId)
    }

    /// A scope and those around it.
    pub fn outward(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self[scope].parent)
    }

    /// Adds a name or an overload to the current scope, or gives the span of its first definition.
    pub fn define(&mut self, name: &Ident, entity: Entity) -> Result<(), Span> {
        let names = &mut self.list[self.current.0].names;
        match (names.get_mut(&name.name), entity) {
            (None, entity) => drop(names.insert(name.name.clone(), (entity, name.span))),
            (Some((Entity::Callables(known), _)), Entity::Callables(more)) => known.extend(more),
            (Some(&mut (_, first)), _) => return Err(first),
        }
        Ok(())
    }

    pub fn add_using(&mut self, namespace: ScopeId) {
        self.list[self.current.0].usings.push(namespace);
    }

    /// The body and the local that `this` names here.
    pub fn this(&self) -> Option<(usize, LocalId)> {
        for scope in self.outward(self.current).map(|id| &self[id]) {
            match scope.names.get("this") {
                Some(&(Entity::Local { body, local }, _)) => return Some((body, local)),
                _ if scope.owner.is_some() => break,
                _ => {}
            }
        }
        None
    }

    pub fn visible_names(&self) -> Vec<Name> {
        self.outward(self.current).flat_map(|id| self[id].names.keys().cloned()).collect()
    }
}

impl Index<ScopeId> for Scopes {
    type Output = Scope;
    fn index(&self, id: ScopeId) -> &Scope {
        &self.list[id.0]
    }
}

impl IndexMut<ScopeId> for Scopes {
    fn index_mut(&mut self, id: ScopeId) -> &mut Scope {
        &mut self.list[id.0]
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
