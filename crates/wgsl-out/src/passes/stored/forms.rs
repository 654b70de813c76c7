//! Finds a type that WGSL can declare, and that puts every scalar where the source does.

use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_interface::{Laid, Parts};
use shaderlens_model::reflection::Access;
use shaderlens_model::{Scalar, Span};
use shaderlens_tree::{
    BufferKind, BufferType, GlobalId, Length, Member, Struct, StructId, Type, TypeId, Types,
};
use std::rc::Rc;

/// The type of each member, and the size that it is given.
type SizedMembers = Vec<(TypeId, Option<u32>)>;

const REGISTER: u32 = 16;
const ANY: u32 = 1 << 31;
const MOST_PARTS: u32 = 256;

/// How values of a type lie in memory.
pub struct Stored {
    /// The type of the values, and the one that is declared.
    pub of: TypeId,
    pub ty: TypeId,
    pub form: Form,
    has_atomics: bool,
    has_elements: bool,
    /// If it has an array whose elements are stored with arrays, how many parts a move spells out.
    nested_parts: Option<u32>,
    size: u32,
    align: u32,
}

impl Stored {
    /// Whether it moves part by part, with no copy in the declared type. Atomics have no copies. Given
    /// naga's SPIR-V, NVIDIA scrambles a local `array<array<f32, 3>, N>` that a loop fills.
    pub fn moves_in_place(&self) -> bool {
        self.has_atomics || self.nested_parts.is_some_and(|parts| parts <= MOST_PARTS)
    }
}

pub enum Form {
    Same,
    /// A `bool` as a number, or a scalar or a vector as the start of a longer vector.
    Numbers,
    Atomic,
    Transposed(Rc<Stored>),
    /// An array, for a vector or a matrix too.
    Elements(Rc<Stored>),
    /// For each member, its index in another struct.
    Members(Vec<(u32, Rc<Stored>)>),
    /// A vector as one member for each component.
    Spread,
    /// It has no bytes.
    Absent,
}

/// What a place in memory leaves free.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Room {
    align: u32,
    size: u32,
    /// It is an element of an array, and must fill its size.
    is_element: bool,
    is_member: bool,
    space: Space,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Space {
    Uniform,
    /// It holds no arrays.
    Immediate,
    ReadOnly,
    Writable,
}

impl Space {
    pub fn of(buffer: BufferType) -> Self {
        match buffer.kind {
            BufferKind::Constant | BufferKind::ParameterBlock => Self::Uniform,
            BufferKind::PushConstant => Self::Immediate,
            _ if buffer.access == Access::Read => Self::ReadOnly,
            _ => Self::Writable,
        }
    }
}

/// A variable, and the members that lead from it towards something that is used atomically.
pub type Path = (GlobalId, Vec<u32>);

pub struct Planner<'a> {
    pub types: &'a mut Types,
    atomics: &'a FxHashSet<Path>,
    path: Path,
    /// The sizes that a struct's members have been given. Without this, no struct is changed.
    sizes: Option<FxHashMap<StructId, Vec<Option<u32>>>>,
    /// The structs that stand for others in memory.
    pub twins: FxHashMap<(StructId, SizedMembers), TypeId>,
    known: FxHashMap<(*const Laid, Room), Option<Rc<Stored>>>,
}

fn lowest_bit(number: u32) -> u32 {
    1 << (number | ANY).trailing_zeros()
}

impl<'a> Planner<'a> {
    pub fn new(types: &'a mut Types, atomics: &'a FxHashSet<Path>, changes_structs: bool) -> Self {
        Self {
            types,
            atomics,
            path: (GlobalId(0), Vec::new()),
            sizes: changes_structs.then(FxHashMap::default),
            twins: FxHashMap::default(),
            known: FxHashMap::default(),
        }
    }

    /// `None` if it has to be words. `laid` must live as long as the planner.
    pub fn buffer(
        &mut self,
        id: GlobalId,
        ty: TypeId,
        laid: &Rc<Laid>,
        space: Space,
    ) -> Option<Rc<Stored>> {
        self.path.0 = id;
        let size = match space {
            _ if laid.is_unsized => ANY,
            Space::Uniform | Space::Immediate => laid.size.next_multiple_of(REGISTER),
            _ => laid.size,
        };
        self.store(ty, laid, Room { align: ANY, size, is_element: false, is_member: false, space })
    }

    /// Workgroup memory has no layout to keep.
    pub fn workgroup(&mut self, id: GlobalId, ty: TypeId) -> Rc<Stored> {
        self.path.0 = id;
        let (declared, form) = match self.types[ty] {
            _ if !self.is_atomic() => (ty, Form::Same),
            Type::Scalar(scalar) => (self.types.intern(Type::Atomic(scalar)), Form::Atomic),
            Type::Struct(own) => {
                let (mut members, mut parts) = (self.types[own].members.clone(), Vec::new());
                for (index, member) in (0..).zip(&mut members) {
                    self.path.1.push(index);
                    let stored = self.workgroup(id, member.ty);
                    self.path.1.pop();
                    member.ty = stored.ty;
                    parts.push((index, stored));
                }
                (self.twin(own, members), Form::Members(parts))
            }
            whole => match self.types.element(ty).map(|element| self.workgroup(id, element)) {
                Some(element) => {
                    (self.types.array(element.ty, length(whole)), Form::Elements(element))
                }
                None => (ty, Form::Same),
            },
        };
        self.stored(ty, declared, form, (0, 1))
    }

    fn is_atomic(&self) -> bool {
        !self.atomics.is_empty() && self.atomics.contains(&self.path)
    }

    fn stored(&self, of: TypeId, ty: TypeId, form: Form, (size, align): (u32, u32)) -> Rc<Stored> {
        let form = match form {
            Form::Numbers if ty == of => Form::Same,
            Form::Elements(element) if ty == of && matches!(element.form, Form::Same) => Form::Same,
            form => form,
        };
        let (has_elements, nested_parts) = match &form {
            Form::Elements(element) => {
                let nests = element.has_elements && matches!(self.types[of], Type::Array(..));
                (true, nests.then(|| element.nested_parts.unwrap_or(1)))
            }
            Form::Transposed(matrix) => (matrix.has_elements, None),
            Form::Members(members) => {
                let parts = || members.iter().map(|it| it.1.nested_parts);
                let sum = parts().fold(0u32, |sum, it| sum.saturating_add(it.unwrap_or(1)));
                (members.iter().any(|it| it.1.has_elements), parts().flatten().next().map(|_| sum))
            }
            _ => (false, None),
        };
        let has_atomics = self.is_atomic();
        Rc::new(Stored { of, ty, form, has_atomics, has_elements, nested_parts, size, align })
    }

    fn store(&mut self, ty: TypeId, laid: &Rc<Laid>, room: Room) -> Option<Rc<Stored>> {
        let key = Some((Rc::as_ptr(laid), room)).filter(|_| !self.is_atomic());
        if let Some(known) = key.and_then(|key| self.known.get(&key)) {
            return known.clone();
        }
        let stored = match self.types[ty] {
            Type::Atomic(scalar) => {
                Some(self.stored(ty, ty, Form::Same, (scalar.size(), scalar.size())))
            }
            Type::Scalar(scalar) | Type::Enum(_, scalar) => self.numbers(ty, scalar, 1, room),
            Type::Vector(scalar, length) => self.numbers(ty, scalar, length, room),
            Type::Matrix { scalar, outer, inner } => {
                self.matrix(ty, scalar, (outer, inner), laid, room)
            }
            Type::Array(element, length) => {
                let (stride, inner) = laid.part(0);
                self.array(ty, length, stride, room, &mut |this, room| {
                    this.store(element, &inner, room)
                })
            }
            Type::Struct(id) => self.structure(ty, id, laid, room),
            _ => None,
        };
        let fits = |it: &Rc<Stored>| {
            let size = if room.is_element { it.size.next_multiple_of(it.align) } else { it.size };
            it.align <= room.align && (size == room.size || size < room.size && !room.is_element)
        };
        let stored = stored.filter(fits);
        self.known.extend(key.map(|key| (key, stored.clone())));
        stored
    }

    fn numbers(&mut self, of: TypeId, scalar: Scalar, count: u8, room: Room) -> Option<Rc<Stored>> {
        let (number, size) =
            (if scalar == Scalar::Bool { Scalar::U32 } else { scalar }, scalar.size());
        let align = size * u32::from(count).next_power_of_two();
        if count == 1 && self.is_atomic() {
            let ty = self.types.intern(Type::Atomic(number));
            return Some(self.stored(of, ty, Form::Atomic, (size, size)));
        }
        if count > 1 && (self.is_atomic() || align > room.align) {
            let one = self.types.scalar(scalar);
            if room.is_member && matches!(room.space, Space::Uniform | Space::Immediate) {
                let ty = self.types.scalar(number);
                return Some(self.stored(of, ty, Form::Spread, (size * u32::from(count), size)));
            }
            let length = Length::Fixed(count.into());
            return self.array(of, length, size, room, &mut |this, room| {
                this.numbers(one, scalar, 1, room)
            });
        }
        let declared = match room.size / size {
            _ if !room.is_element || room.size == align => count,
            // A store of the whole would change the padding.
            longer @ (2 | 4) if room.space != Space::Writable && room.size <= room.align => {
                longer as u8
            }
            _ => return None,
        };
        let ty = self.types.scalar_or_vector(number, declared);
        let bytes = (size * u32::from(declared), size * u32::from(declared).next_power_of_two());
        Some(self.stored(of, ty, Form::Numbers, bytes))
    }

    fn matrix(
        &mut self,
        of: TypeId,
        scalar: Scalar,
        (outer, inner): (u8, u8),
        laid: &Laid,
        room: Room,
    ) -> Option<Rc<Stored>> {
        let stride = laid.matrix_stride().filter(|_| scalar.is_float() && outer.min(inner) > 1)?;
        let is_transposed = laid.stride() < stride;
        let (count, length) = if is_transposed { (inner, outer) } else { (outer, inner) };
        let (ty, column) =
            (self.types.matrix(scalar, count, length), self.types.vector(scalar, length));
        let stored = if stride == scalar.size() * u32::from(length).next_power_of_two()
            && stride <= room.align
        {
            self.stored(ty, ty, Form::Same, (stride * u32::from(count), stride))
        } else {
            let columns = Length::Fixed(count.into());
            self.array(ty, columns, stride, room, &mut |this, room| {
                this.numbers(column, scalar, length, room)
            })?
        };
        let (ty, bytes) = (stored.ty, (stored.size, stored.align));
        Some(if is_transposed {
            self.stored(of, ty, Form::Transposed(stored), bytes)
        } else {
            stored
        })
    }

    fn array(
        &mut self,
        of: TypeId,
        length: Length,
        stride: u32,
        room: Room,
        element: &mut dyn FnMut(&mut Self, Room) -> Option<Rc<Stored>>,
    ) -> Option<Rc<Stored>> {
        let align = room.align.min(lowest_bit(stride));
        if stride == 0
            || room.space == Space::Immediate
            || room.space == Space::Uniform && align < REGISTER
        {
            return None;
        }
        let element = element(
            self,
            Room { align, size: stride, is_element: true, is_member: false, ..room },
        )?;
        let count = match length {
            Length::Fixed(count @ 1..) => count,
            Length::Runtime => 0,
            _ => return None,
        };
        if element.size.next_multiple_of(element.align) != stride {
            return None;
        }
        let (ty, bytes) =
            (self.types.array(element.ty, length), (stride.checked_mul(count)?, element.align));
        Some(self.stored(of, ty, Form::Elements(element), bytes))
    }

    fn structure(
        &mut self,
        of: TypeId,
        id: StructId,
        laid: &Laid,
        room: Room,
    ) -> Option<Rc<Stored>> {
        let Parts::Members(placed) = &laid.parts else { return None };
        let is_uniform = room.space == Space::Uniform;
        if is_uniform && room.align < REGISTER || laid.is_unsized && room.is_member {
            return None;
        }
        let mut most = room.align.min(REGISTER * 2);
        while most > 1 && laid.size.next_multiple_of(most) > room.size {
            most /= 2;
        }
        let mut order: Vec<_> = (0..placed.len()).filter(|&at| !placed[at].1.is_empty()).collect();
        order.sort_by_cached_key(|&at| placed[at].0);
        let source = self.types[id].members.clone();
        let absent = |it: &Member| (0, self.stored(it.ty, TypeId::VOID, Form::Absent, (0, 1)));
        let mut parts: Vec<_> = source.iter().map(absent).collect();
        let (mut members, mut end, mut align) = (Members::default(), 0, 1);
        for (position, &at) in order.iter().enumerate() {
            let (offset, inner) = &placed[at];
            let next =
                order.get(position + 1).map_or(room.size / most * most, |&next| placed[next].0);
            let mut size = next.checked_sub(*offset)?;
            if is_uniform && matches!(inner.ty, Type::Struct(_)) {
                size = size / REGISTER * REGISTER;
            }
            let own = Room {
                align: most.min(lowest_bit(*offset)),
                size,
                is_element: false,
                is_member: true,
                ..room
            };
            self.path.1.push(at as u32);
            let stored = self.store(source[at].ty, inner, own);
            self.path.1.pop();
            let stored = stored?;
            if position == 0 && *offset > 0 {
                (*offset >= 4 && most >= 4 && room.space != Space::Writable).then_some(())?;
                members.push(Member::new("padding", TypeId::U32, Span::default()), 0);
                (end, align) = (4, 4);
            }
            members.reach(end, stored.align, *offset);
            parts[at] = (members.list.len() as u32, stored.clone());
            members.add(&source[at], &stored, *offset, self.types);
            (end, align) = (offset + stored.size, align.max(stored.align));
        }
        if room.is_element {
            members.reach(end, align, room.size);
            end = room.size;
        }
        let is_plain = members.list.len() == source.len()
            && (0..)
                .zip(&parts)
                .all(|(index, it)| it.0 == index && matches!(it.1.form, Form::Same));
        let bytes = (end.next_multiple_of(align), align);
        let sizes: Vec<_> = members.list.iter().map(|member| member.size).collect();
        if is_plain
            && self
                .sizes
                .as_mut()
                .is_some_and(|all| *all.entry(id).or_insert(sizes.clone()) == sizes)
        {
            self.types[id].members.iter_mut().zip(sizes).for_each(|(it, size)| it.size = size);
            return Some(self.stored(of, of, Form::Same, bytes));
        }
        let ty = self.twin(id, Some(members.list).filter(|it| !it.is_empty())?);
        Some(self.stored(of, ty, Form::Members(parts), bytes))
    }

    fn twin(&mut self, id: StructId, members: Vec<Member>) -> TypeId {
        let key = (id, members.iter().map(|member| (member.ty, member.size)).collect());
        *self.twins.entry(key).or_insert_with(|| {
            let Struct { name, span, .. } = &self.types[id];
            self.types.structure(Struct { name: name.clone(), members, span: *span })
        })
    }
}

#[derive(Default)]
struct Members {
    list: Vec<Member>,
    /// Of the last.
    offset: u32,
}

impl Members {
    fn push(&mut self, member: Member, offset: u32) {
        self.list.push(member);
        self.offset = offset;
    }

    /// Stretches the last member, unless what follows `end` comes at `offset` anyway.
    fn reach(&mut self, end: u32, align: u32, offset: u32) {
        if let Some(last) = self.list.last_mut().filter(|_| end.next_multiple_of(align) != offset) {
            last.size = Some(offset - self.offset);
        }
    }

    fn add(&mut self, source: &Member, stored: &Stored, offset: u32, types: &Types) {
        let member = |name: String| Member {
            lengths: source.lengths.clone(),
            ..Member::new(name, stored.ty, source.span)
        };
        let Form::Spread = stored.form else {
            return self.push(member(source.name.clone()), offset);
        };
        for (index, letter) in (0..types.components(stored.of).unwrap_or(1)).zip("xyzw".chars()) {
            self.push(member(format!("{}_{letter}", source.name)), offset + index * stored.align);
        }
    }
}

/// Of an array, a vector or a matrix.
pub fn length(ty: Type) -> Length {
    match ty {
        Type::Array(_, length) => length,
        Type::Vector(_, count) | Type::Matrix { outer: count, .. } => Length::Fixed(count.into()),
        _ => Length::Fixed(1),
    }
}
