//! Places: variables, buffers, texels and values, and their parts. A place costs no instruction
//! until it is read or written.

use super::images::Image;
use super::types::Form;
use super::{Emitter, Number, Shape};
use crate::grammar::{Op, class};
use crate::module::{Id, Words};
use shaderlens_model::Scalar;
use shaderlens_tree::{self as tree, BufferKind, Expr, ExprKind, Length, Literal, Type, TypeId};
use smallvec::SmallVec;

const INDICES: usize = 255;

#[derive(Clone, Copy)]
pub(super) enum Root {
    /// Its steps are numbers. Those of the others are ids.
    Value(Id),
    Variable {
        id: Id,
        class: u32,
    },
    /// A variable that is a resource or arrays of them. `innermost` is the type of one.
    Resource {
        id: Id,
        class: u32,
        innermost: Id,
    },
    Texel {
        image: Image,
        coordinate: Id,
        shape: Shape,
    },
}

#[derive(Clone)]
pub(super) struct Place {
    pub root: Root,
    pub steps: Words,
    /// Of what the steps lead to.
    pub ty: TypeId,
    pub form: Form,
    /// Several components of the vector there, or all of it when empty.
    pub picks: SmallVec<[u8; 4]>,
    /// It is, or is inside, a member that is declared `precise`.
    pub is_precise: bool,
}

impl Place {
    pub fn new(root: Root, ty: TypeId) -> Self {
        let (steps, picks) = Default::default();
        Self { root, steps, ty, form: Form::Plain, picks, is_precise: false }
    }

    pub fn value(id: Id, ty: TypeId) -> Self {
        Self::new(Root::Value(id), ty)
    }

    pub fn local(id: Id, ty: TypeId) -> Self {
        Self::new(Root::Variable { id, class: class::FUNCTION }, ty)
    }

    pub fn class(&self) -> Option<u32> {
        match self.root {
            Root::Variable { class, .. } | Root::Resource { class, .. } => Some(class),
            Root::Texel { .. } => Some(class::IMAGE),
            Root::Value(_) => None,
        }
    }
}

impl Emitter<'_> {
    /// What is not a place becomes one that can only be read.
    pub(super) fn place(&mut self, expr: &Expr) -> Place {
        let outer = self.enter(expr.span);
        let place = match &expr.kind {
            ExprKind::Local(local) => self.local(*local),
            ExprKind::Global(global) => self.global(*global),
            ExprKind::Contents(buffer) => {
                let buffer = self.place(buffer);
                self.contents(buffer)
            }
            ExprKind::Texel { texture, coordinate } => {
                let texture = self.place(texture);
                let coordinate = self.number(coordinate);
                self.texel(&texture, coordinate, expr.ty)
            }
            ExprKind::Member(base, index) => {
                let base = self.place(base);
                self.member(base, *index)
            }
            ExprKind::Index(base, index) => {
                let (base, index) = (self.place(base), self.number(index));
                self.index(base, index, expr.ty)
            }
            ExprKind::Swizzle(base, picks) => {
                let base = self.place(base);
                self.pick(base, picks, expr.ty)
            }
            ExprKind::Sequence(block, last) => {
                self.statements(block);
                self.place(last)
            }
            ExprKind::Convert(inner) if self.is_bound(expr.ty) => self.place(inner),
            ExprKind::Op(tree::Op::NonUniform, arguments) if self.is_bound(expr.ty) => {
                let place = self.place(&arguments[0]);
                self.marks.non_uniform.extend(&place.steps);
                place
            }
            _ => Place::value(self.value(expr), expr.ty),
        };
        self.leave(outer);
        place
    }

    /// Whether it is a resource, or arrays of them.
    pub(super) fn is_bound(&self, ty: TypeId) -> bool {
        self.types.is_resource(self.innermost(ty).0)
    }

    /// A typed buffer stays as it is, and an index into it gives a texel.
    fn contents(&mut self, mut place: Place) -> Place {
        let Type::Buffer(buffer) = self.types[place.ty] else { return place };
        if buffer.kind == BufferKind::Typed {
            return place;
        }
        (place.ty, (_, place.form)) = (buffer.contents, self.buffer_form(buffer));
        if !matches!(self.types[buffer.contents], Type::Struct(_)) {
            place.form = Form::Laid(buffer.layout, buffer.major);
            self.step(&mut place, 0);
        }
        place
    }

    pub(super) fn step(&mut self, place: &mut Place, index: u32) {
        place.steps.push(match place.root {
            Root::Value(_) => index,
            _ => self.uint(index).id,
        });
    }

    pub(super) fn member(&mut self, mut place: Place, index: u32) -> Place {
        if let Some(member) = self.types.members(place.ty).get(index as usize) {
            (place.ty, place.form) = (member.ty, place.form.of_member(member));
            place.is_precise |= member.qualifiers.precise;
            self.step(&mut place, index);
        }
        place
    }

    fn pick(&mut self, mut place: Place, picks: &[u8], ty: TypeId) -> Place {
        let through = |&pick: &u8| place.picks.get(usize::from(pick)).copied().unwrap_or(pick);
        place.picks = picks.iter().map(through).collect();
        if let [pick] = place.picks[..] {
            if self.shape(place.ty).is_some_and(|shape| shape.count > 1) {
                self.step(&mut place, pick.into());
            }
            (place.ty, place.picks) = (ty, SmallVec::new());
        }
        place
    }

    /// `ty` is that of the element.
    pub(super) fn index(&mut self, mut place: Place, mut index: Number, ty: TypeId) -> Place {
        let count = match self.types[place.ty] {
            Type::Buffer(_) => return self.texel(&place, index, ty),
            Type::Vector(_, count) if place.picks.is_empty() => count.into(),
            Type::Vector(..) => place.picks.len() as u32,
            Type::Matrix { outer, .. } => outer.into(),
            Type::Array(_, Length::Fixed(length)) => length,
            _ => 0,
        };
        let known = self.known_integer(index.id);
        let inside = known.and_then(|known| u32::try_from(known).ok()).filter(|&it| it < count);
        let is_vector = self.shape(place.ty).is_some();
        match (inside, place.root) {
            (Some(inside), _) if is_vector => return self.pick(place, &[inside as u8], ty),
            (Some(inside), Root::Value(_)) => index.id = inside,
            (None, Root::Value(_)) if is_vector => {
                let (vector, result) = (self.load(&place), self.ty(ty));
                let component = self.emit(Op::VectorExtractDynamic, result, &[vector, index.id]);
                return Place::value(component, ty);
            }
            (None, Root::Value(_)) => {
                let value = self.load(&place);
                place = self.spill(value, place.ty);
            }
            _ => {}
        }
        if !place.picks.is_empty() {
            let picks: Vec<_> = place.picks.drain(..).map(|it| Literal::Int(it.into())).collect();
            let (picks, shape) = (self.spell(&picks, Scalar::U32), Shape::single(Scalar::U32));
            index = self.compute(Op::VectorExtractDynamic, shape, &[picks.id, index.id]);
        } else if inside.is_none() && index.scalar.size() < 4 {
            // An index is read as signed, whatever its type.
            index = self.cast(index, Scalar::U32);
        }
        let is_negative = |known: i64| known < 0 || known > i32::MAX.into();
        if inside.is_none() && self.known_integer(index.id).is_some_and(is_negative) {
            // A fault only if it is reached, which a validator cannot know.
            index = self.compute(Op::CopyObject, index.shape(), &[index.id]);
        }
        place.steps.push(index.id);
        Place { ty, ..place }
    }

    /// Puts a value in a variable, where it can be indexed at run time.
    pub(super) fn spill(&mut self, value: Id, ty: TypeId) -> Place {
        if self.module.globals.get(value).is_none() {
            let place = self.temporary("indexed", ty);
            self.store(&place, value);
            return place;
        }
        let id = self.tables.get(&value).copied().unwrap_or_else(|| {
            let pointee = self.ty(ty);
            let pointer = self.pointer_type(class::PRIVATE, pointee);
            let id = self.declare(Op::Variable, pointer, &[class::PRIVATE, value]);
            self.name(id, "table");
            self.tables.insert(value, id);
            id
        });
        self.frame.uses.push(id);
        Place::new(Root::Variable { id, class: class::PRIVATE }, ty)
    }

    /// A pointer to what the steps lead to, whose type in memory is `pointee`.
    pub(super) fn pointer(&mut self, place: &Place, pointee: Id) -> Id {
        let (Root::Variable { id, class } | Root::Resource { id, class, .. }) = place.root else {
            return self.unexpected("a change to this value");
        };
        if place.steps.is_empty() {
            return id;
        }
        self.at_most(INDICES, place.steps.len(), "indices and members in one access");
        let (ty, mut words) = (self.pointer_type(class, pointee), Words::from_slice(&[id]));
        words.extend_from_slice(&place.steps);
        self.emit(Op::AccessChain, ty, &words)
    }

    /// Reads a tensor.
    pub(super) fn handle(&mut self, place: &Place) -> Id {
        let Root::Resource { innermost, .. } = place.root else {
            return self.unexpected("this resource");
        };
        let pointer = self.pointer(place, innermost);
        self.emit(Op::Load, innermost, &[pointer])
    }

    pub(super) fn array_length(&mut self, mut place: Place) -> Number {
        let shape = Shape::single(Scalar::U32);
        if let Type::Array(_, length) = self.types[place.ty]
            && let Some(length) = self.length(length)
        {
            return length;
        }
        if let Type::Buffer(_) = self.types[place.ty] {
            let image = self.image(&place);
            return self.image_size(image, None);
        }
        let member = place.steps.pop().and_then(|step| self.known_integer(step));
        let (Root::Resource { innermost, class: 1.., .. }, Some(member)) = (place.root, member)
        else {
            return shape.holding(self.unexpected("the length of this array"));
        };
        let block = self.pointer(&place, innermost);
        self.compute(Op::ArrayLength, shape, &[block, member as u32])
    }
}
