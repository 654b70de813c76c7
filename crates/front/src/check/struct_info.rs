//! What the checker knows of structs and enums beyond the tree.

use super::bit_fields::BitField;
use super::generics::{Arg, GenericId};
use super::scope::ScopeId;
use crate::slang::InterfaceId;
use rustc_hash::FxHashMap;
use shaderlens_syntax::ast;
use shaderlens_tree::{Expr, Type, TypeId, Types};
use std::ops::Index;
use std::rc::Rc;

/// Those that the source or a prelude declares. A dialect's blocks are not among them.
#[derive(Default)]
pub(crate) struct Structs(FxHashMap<TypeId, StructInfo>);

#[derive(Clone)]
pub(crate) struct StructInfo {
    pub scope: ScopeId,
    /// Held as the first member.
    pub base: Option<TypeId>,
    pub interfaces: Vec<InterfaceId>,
    /// The generic and the arguments that it was made from.
    pub origin: Option<(GenericId, Vec<Arg>)>,
    /// For each member, its declaration. A base and a unit of bit fields have none.
    pub fields: Vec<Option<Rc<ast::Variable>>>,
    /// The names whose every declaration is `private`.
    pub private: Vec<ast::Name>,
    /// The members with defaults that are less visible than the struct, which a list passes over.
    pub unlisted: Vec<usize>,
    /// `None` while its members are being resolved.
    pub measure: Option<Measure>,
    /// An enum that converts to numbers without a cast.
    pub converts: bool,
    /// It, or something in it, has a default value or a constructor without arguments.
    pub initialises: bool,
    /// The bit fields in each member that holds some, by its index.
    pub units: FxHashMap<u32, Vec<BitField>>,
    /// Itself, or in something that it holds.
    pub holds_bit_fields: bool,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Measure {
    pub depth: usize,
    pub scalars: u64,
}

impl Structs {
    pub fn add(&mut self, ty: TypeId, scope: ScopeId) {
        let info = StructInfo {
            scope,
            base: None,
            interfaces: Vec::new(),
            origin: None,
            fields: Vec::new(),
            private: Vec::new(),
            unlisted: Vec::new(),
            measure: None,
            converts: false,
            initialises: false,
            units: FxHashMap::default(),
            holds_bit_fields: false,
        };
        self.0.insert(ty, info);
    }

    pub fn get(&self, ty: TypeId) -> Option<&StructInfo> {
        self.0.get(&ty)
    }

    pub fn is_declared(&self, ty: TypeId) -> bool {
        self.0.contains_key(&ty)
    }

    pub fn update(&mut self, ty: TypeId, update: impl FnOnce(&mut StructInfo)) {
        self.0.get_mut(&ty).map(update);
    }

    pub fn base_of(&self, ty: TypeId) -> Option<TypeId> {
        self.get(ty)?.base
    }

    pub fn derives(&self, ty: TypeId, base: TypeId) -> bool {
        std::iter::successors(Some(ty), |ty| self.base_of(*ty)).any(|ty| ty == base)
    }

    /// The part of a value that is its base `to`, or the value back if it has no such base.
    pub fn upcast(&self, mut value: Expr, to: TypeId) -> Result<Expr, Expr> {
        if !self.derives(value.ty, to) {
            return Err(value);
        }
        while let Some(base) = self.base_of(value.ty).filter(|_| value.ty != to) {
            value = value.member(0, base);
        }
        Ok(value)
    }

    /// Whether a variable of this type has a value even without an initialiser.
    pub fn initialises(&self, types: &Types, ty: TypeId) -> bool {
        match types[ty] {
            Type::Array(element, _) => self.initialises(types, element),
            _ => self.get(ty).is_some_and(|info| info.initialises),
        }
    }

    /// `None` unless this member is a unit.
    pub fn fields_in_unit(&self, ty: TypeId, index: usize) -> Option<&[BitField]> {
        self.get(ty)?.units.get(&(index as u32)).map(Vec::as_slice)
    }

    pub fn holds_bit_fields(&self, types: &Types, ty: TypeId) -> bool {
        match types[ty] {
            Type::Array(element, _) => self.holds_bit_fields(types, element),
            _ => self.get(ty).is_some_and(|info| info.holds_bit_fields),
        }
    }
}

impl Index<TypeId> for Structs {
    type Output = StructInfo;
    fn index(&self, ty: TypeId) -> &StructInfo {
        &self.0[&ty]
    }
}
