//! Places: a root, and the steps to a part of it. Their indices are evaluated once, when they are
//! made; each load or store then walks the steps.

use crate::memory::MemoryKey;
use crate::{Lowerer, Value};
use naga::{Expression, Handle};
use shaderlens_interface::held::{Held, HeldId};
use shaderlens_model::Scalar;
use shaderlens_tree::{BinaryOp, LocalId, Type, TypeId};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub root: Root,
    pub root_type: TypeId,
    pub steps: Vec<Step>,
    /// For a swizzle, the further steps to each component.
    pub picks: Vec<Vec<u8>>,
    pub ty: TypeId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Root {
    /// Not really a place: it can only be read.
    Value(Value),
    /// In the function's own memory.
    Variable {
        pointer: Handle<Expression>,
        local: LocalId,
    },
    /// `index` picks one of an array of buffers; `offset` is the address in a byte-address buffer.
    Memory {
        memory: usize,
        index: Option<Value>,
        offset: Option<Value>,
    },
    /// `offset` and `end` are in bytes. Only a type that is sized at run time has an `end`.
    View {
        memory: usize,
        offset: Value,
        end: Option<Value>,
    },
    Texel {
        texture: Value,
        coordinate: Value,
    },
    /// A resource or an array of them, as they are bound. `index` counts arrays of its type.
    Bound {
        held: HeldId,
        index: Option<Value>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Step {
    Fixed(u32),
    /// By an `int` or a `uint`.
    Dynamic(Value),
}

impl Step {
    pub fn fixed(self) -> Option<u32> {
        if let Self::Fixed(index) = self { Some(index) } else { None }
    }
}

impl Place {
    pub fn new(root: Root, ty: TypeId) -> Self {
        Self { root, root_type: ty, steps: Vec::new(), picks: Vec::new(), ty }
    }

    pub fn of_value(value: Value) -> Self {
        Self::new(Root::Value(value), value.ty)
    }

    /// The values that it depends on.
    pub fn operands(&mut self) -> Vec<&mut Value> {
        let mut operands = match &mut self.root {
            Root::Value(value) => vec![value],
            Root::Variable { .. } => Vec::new(),
            Root::Memory { index, offset, .. } => index.iter_mut().chain(offset).collect(),
            Root::View { offset, end, .. } => [offset].into_iter().chain(end).collect(),
            Root::Texel { texture, coordinate } => vec![texture, coordinate],
            Root::Bound { index, .. } => index.iter_mut().collect(),
        };
        operands.extend(self.steps.iter_mut().filter_map(|step| match step {
            Step::Dynamic(index) => Some(index),
            Step::Fixed(_) => None,
        }));
        operands
    }
}

impl Lowerer<'_> {
    /// A resource, or an array of nothing else.
    pub(crate) fn is_bindable(&self, ty: TypeId) -> bool {
        shaderlens_interface::resources::is_bindable(self.types, ty)
    }

    pub(crate) fn step(&mut self, mut place: Place, step: Step) -> Place {
        let ty = self.part_type(place.ty, step);
        if let Root::Bound { held, index } = place.root {
            let within = self.step_value(step);
            let index = Some(match index {
                Some(outer) => {
                    let count = self.part_count(place.ty);
                    let first = self.binary_with(BinaryOp::Multiply, outer, count.into());
                    self.binary(BinaryOp::Add, first, within)
                }
                None => within,
            });
            return Place::new(Root::Bound { held, index }, ty);
        }
        let picks = std::mem::take(&mut place.picks);
        match (picks.first(), step) {
            (None, _) => place.steps.push(step),
            (Some(_), Step::Fixed(index)) => {
                let pick = picks.get(index as usize).into_iter().flatten();
                place.steps.extend(pick.map(|&part| Step::Fixed(part.into())));
            }
            (Some(first), Step::Dynamic(_)) => {
                for depth in 0..first.len() {
                    let table: Vec<_> = picks.iter().map(|p| self.uint(p[depth].into())).collect();
                    let table_type = self.types.vector(Scalar::U32, table.len() as u8);
                    let table = self.compose(table_type, &table);
                    place.steps.push(Step::Dynamic(self.select_part(table, step)));
                }
            }
        }
        place.ty = ty;
        if let Root::Memory { memory, .. } = place.root
            && matches!(self.memories[memory].key, MemoryKey::Resource(_))
            && self.is_bindable(ty)
        {
            return Place::new(Root::Bound { held: self.held_at(&place), index: None }, ty);
        }
        place
    }

    pub(crate) fn step_value(&mut self, step: Step) -> Value {
        match step {
            Step::Fixed(index) => self.uint(index),
            Step::Dynamic(index) => self.cast(index, Scalar::U32),
        }
    }

    pub(crate) fn index(&mut self, place: Place, index: Value) -> Place {
        let signed = self.scalar(index.ty).is_signed_integer();
        let index = self.convert(index, if signed { TypeId::I32 } else { TypeId::U32 });
        let length = match self.types[place.ty] {
            Type::Array(_, shaderlens_tree::Length::Fixed(length)) => length.max(1),
            Type::Array(..) => 1 << 24,
            _ => self.part_count(place.ty),
        };
        let step = match self.known_integer(index).and_then(|index| u32::try_from(index).ok()) {
            Some(index) if index < length => Step::Fixed(index),
            _ => Step::Dynamic(self.opaque(index)),
        };
        self.step(place, step)
    }

    /// A swizzle, as the steps to each of its components.
    pub(crate) fn pick(&mut self, mut place: Place, mut picks: Vec<Vec<u8>>, ty: TypeId) -> Place {
        if matches!(self.types[place.ty], Type::Scalar(_) | Type::Enum(..)) {
            picks.iter_mut().for_each(Vec::clear);
        } else if !place.picks.is_empty() {
            let earlier = |pick: &Vec<u8>| place.picks.get(usize::from(*pick.first()?)).cloned();
            picks = picks.iter().filter_map(earlier).collect();
        }
        if let [only] = &picks[..] {
            place.steps.extend(only.iter().map(|&part| Step::Fixed(part.into())));
            picks.clear();
        }
        Place { picks, ty, ..place }
    }

    /// The type at each step, beginning with the root's and ending with the last step's result.
    pub(crate) fn step_types(&mut self, place: &Place) -> Vec<TypeId> {
        let mut types = vec![place.root_type];
        for (index, &step) in place.steps.iter().enumerate() {
            types.push(self.part_type(types[index], step));
        }
        types
    }

    fn held_by_root(&self, root: Root) -> HeldId {
        match root {
            Root::Value(value) => value.held,
            Root::Variable { local, .. } => self.frame.held.get(local),
            Root::Memory { memory, .. } => self.memories[memory].held,
            Root::Bound { held, .. } => held,
            Root::View { .. } | Root::Texel { .. } => HeldId::NOTHING,
        }
    }

    pub(crate) fn held_at(&mut self, place: &Place) -> HeldId {
        let whole = self.held_by_root(place.root);
        place.steps.iter().fold(whole, |held, &step| self.holdings.part(held, step.fixed()))
    }

    /// Notes that the place now holds these resources.
    pub(crate) fn hold(&mut self, place: &Place, held: HeldId) {
        if !self.describe(place.ty).has_resources {
            return;
        }
        let types = self.step_types(place);
        let path: Vec<_> = place
            .steps
            .iter()
            .zip(types)
            .map(|(&step, ty)| (step.fixed(), self.part_count(ty)))
            .collect();
        let before = self.held_by_root(place.root);
        let after = self.holdings.replace(before, &path, held);
        let both = self.holdings.either(before, after);
        match place.root {
            Root::Variable { local, .. } => {
                let is_outer = self.frame.held.is_outer(local, self.frame.exits.len());
                if is_outer && self.holdings.is_mixed(both) {
                    self.error(
                        "a variable cannot change to another resource in a loop or a switch",
                    );
                }
                self.frame.held.set(local, after);
            }
            Root::Memory { memory, .. } => {
                if self.holdings.is_mixed(both) {
                    self.error("a static variable can only ever hold one resource");
                }
                self.memories[memory].held = both;
            }
            _ => {}
        }
    }

    pub(crate) fn load(&mut self, place: &Place) -> Value {
        let mut value = match place.root {
            Root::Bound { index, .. } => self.bound_indices(place.ty, index),
            Root::Value(value) => self.follow(value, &place.steps),
            Root::Texel { texture, coordinate } => {
                let texel = self.load_texel(texture, coordinate, None, place.root_type);
                self.follow(texel, &place.steps)
            }
            Root::Variable { .. } | Root::Memory { .. } | Root::View { .. } => {
                let site = self.site(place);
                let reads_all = |pick: &Vec<u8>| pick.len() < 2 && self.is_cheap(&site);
                if !place.picks.iter().all(reads_all) {
                    let read = |pick: &Vec<u8>| {
                        let site = self.descend_all(&site, pick);
                        self.read(&site)
                    };
                    let components: Vec<_> = place.picks.iter().map(read).collect();
                    return self.compose(place.ty, &components);
                }
                self.read(&site)
            }
        };
        if place.picks.first().is_some_and(|pick| pick.len() == 2) {
            let element = |pick: &Vec<u8>| pick.iter().fold(value, |v, &i| self.part(v, i.into()));
            let elements: Vec<_> = place.picks.iter().map(element).collect();
            value = self.compose(place.ty, &elements);
        } else if !place.picks.is_empty() {
            let components = place.picks.iter().map(|pick| pick.first().copied().unwrap_or(0));
            value = self.swizzle(value, &components.collect::<Vec<_>>());
        }
        Value { ty: place.ty, held: self.held_at(place), ..value }
    }

    fn follow(&mut self, value: Value, steps: &[Step]) -> Value {
        steps.iter().fold(value, |value, &step| self.select_part(value, step))
    }

    /// The value of a bound resource or array of them, or of the parts of a buffer that hold no data.
    pub(crate) fn bound_indices(&mut self, ty: TypeId, index: Option<Value>) -> Value {
        let has_resources = self.describe(ty).has_resources;
        match self.types[ty] {
            Type::Array(element, _) if self.is_bindable(ty) => {
                let count = self.part_count(ty);
                let first = index.map(|i| self.binary_with(BinaryOp::Multiply, i, count.into()));
                self.build(ty, &mut |this, step| {
                    let within = this.step_value(step);
                    let index = first.map_or(within, |i| this.binary(BinaryOp::Add, i, within));
                    this.bound_indices(element, Some(index))
                })
            }
            Type::Array(..) | Type::Struct(_) if has_resources => {
                self.build(ty, &mut |this, step| {
                    let part = this.part_type(ty, step);
                    this.bound_indices(part, None)
                })
            }
            _ => Value { ty, ..index.unwrap_or_else(|| self.zero(ty)) },
        }
    }

    pub(crate) fn store(&mut self, place: &Place, value: Value) {
        self.hold(place, value.held);
        match place.root {
            Root::Value(_) | Root::Bound { .. } => self.error("this cannot be assigned to"),
            Root::Texel { texture, coordinate } => {
                let mut texel = value;
                if !(place.steps.is_empty() && place.picks.is_empty()) {
                    let old = self.load_texel(texture, coordinate, None, place.root_type);
                    let pointer = self.temporary("texel", old);
                    let root = Root::Variable { pointer, local: LocalId(u32::MAX) };
                    self.store(&Place { root, ..place.clone() }, value);
                    texel = self.load_pointer(pointer, place.root_type);
                }
                self.store_texel(texture, coordinate, texel);
            }
            Root::Variable { .. } | Root::Memory { .. } | Root::View { .. } => {
                let site = self.site(place);
                if place.picks.is_empty() {
                    return self.write(&site, value);
                }
                for (index, pick) in (0..).zip(&place.picks) {
                    let (site, component) =
                        (self.descend_all(&site, pick), self.part(value, index));
                    self.write(&site, component);
                }
            }
        }
    }

    /// Whether a value of this type needs nothing at run time to say which resource it is.
    pub(crate) fn is_implied(&self, ty: TypeId, held: HeldId) -> bool {
        let is_single = |resource: usize| !self.resources[resource].is_array;
        self.types.is_resource(ty)
            && match *self.holdings.get(held) {
                Held::One(resource) => is_single(resource),
                Held::Pair(texture, sampler) => is_single(texture) && is_single(sampler),
                _ => false,
            }
    }
}
