//! What is left of a type without its resources.

use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_interface::resources::{Holders, innermost};
use shaderlens_model::reflection::Dimension;
use shaderlens_tree::{Member, Program, Storage, Struct, Type, TypeId, Types};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Form {
    /// In a uniform, which holds the data alone.
    Stored,
    /// In a variable, where a resource that may be an element of an array is its `uint` index.
    Carried,
}

/// Resources that may convert to each other.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Class {
    Texture(Dimension, bool, bool),
    Buffer(TypeId),
    Sampler,
    Tensor,
}

fn class(ty: Type) -> Option<Class> {
    Some(match ty {
        Type::Texture(it) => Class::Texture(it.dimension, it.arrayed, it.storage.is_some()),
        Type::Buffer(buffer) => Class::Buffer(buffer.contents),
        Type::Sampler { .. } => Class::Sampler,
        Type::Tensor { .. } => Class::Tensor,
        _ => return None,
    })
}

/// A type's carrier, and for each member of a struct, its position in that.
type Carrier = (Option<TypeId>, Vec<Option<u32>>);

pub(super) struct Carriers {
    pub holders: Holders,
    /// The classes of which the shader has an array.
    indexed: FxHashSet<Class>,
    known: FxHashMap<(TypeId, Form), Carrier>,
}

impl Carriers {
    pub fn new(program: &Program) -> Self {
        let types = &program.types;
        let arrays = program.globals.iter().filter(|global| {
            global.storage == Storage::Uniform && matches!(types[global.ty], Type::Array(..))
        });
        let indexed = arrays.filter_map(|it| class(types[innermost(types, it.ty)])).collect();
        Self { holders: Holders::default(), indexed, known: FxHashMap::default() }
    }

    /// `None` when nothing is left.
    pub fn of(&mut self, types: &mut Types, ty: TypeId, form: Form) -> Option<TypeId> {
        if !self.holders.holds(types, ty) {
            return Some(ty);
        }
        if !self.known.contains_key(&(ty, form)) {
            let carrier = self.make(types, ty, form);
            self.known.insert((ty, form), carrier);
        }
        self.known[&(ty, form)].0
    }

    /// Where a member of a struct that holds resources is in its carrier.
    pub fn position(
        &mut self,
        types: &mut Types,
        ty: TypeId,
        form: Form,
        member: u32,
    ) -> Option<u32> {
        self.of(types, ty, form)?;
        match self.known.get(&(ty, form)) {
            Some((_, positions)) => *positions.get(member as usize)?,
            None => Some(member),
        }
    }

    fn make(&mut self, types: &mut Types, ty: TypeId, form: Form) -> Carrier {
        let carrier = match types[ty] {
            Type::Array(element, length) => {
                self.of(types, element, form).map(|element| types.array(element, length))
            }
            Type::Struct(id) => return self.make_struct(types, ty, types[id].clone(), form),
            resource => {
                let has = |class| self.indexed.contains(&class);
                let is_pair = matches!(resource, Type::Texture(texture) if texture.combined);
                let is_indexed = class(resource).is_some_and(has) || is_pair && has(Class::Sampler);
                (form == Form::Carried && is_indexed).then_some(TypeId::U32)
            }
        };
        (carrier, Vec::new())
    }

    fn make_struct(&mut self, types: &mut Types, ty: TypeId, whole: Struct, form: Form) -> Carrier {
        let is_alike = |member: &Member| {
            self.of(types, member.ty, form) == self.of(types, member.ty, Form::Stored)
        };
        if form == Form::Carried && whole.members.iter().all(is_alike) {
            self.of(types, ty, Form::Stored);
            return self.known[&(ty, Form::Stored)].clone();
        }
        let (mut members, mut positions) = (Vec::new(), Vec::new());
        for member in whole.members {
            let carrier = self.of(types, member.ty, form);
            positions.push(carrier.map(|_| members.len() as u32));
            members.extend(carrier.map(|ty| Member { ty, format: None, ..member }));
        }
        let is_left = !members.is_empty();
        let carrier = is_left.then(|| types.structure(Struct { members, ..whole }));
        if let Some(carrier) = carrier.filter(|_| types.is_tagged(ty)) {
            types.mark_tagged(carrier);
        }
        (carrier, positions)
    }
}
