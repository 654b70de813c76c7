//! Reads and writes places, converting between a value's type and the form that memory holds.

use super::place::{Place, Root};
use super::{Emitter, Number, Shape};
use crate::grammar::Op;
use crate::module::{Id, Words};
use shaderlens_model::Scalar;
use shaderlens_tree::{BinaryOp, Length, Type, TypeId};

/// An array that is converted element by element gets a loop when it is longer.
const UNROLLED: u32 = 4;

impl Emitter<'_> {
    pub(super) fn load(&mut self, place: &Place) -> Id {
        if let Some(shape) = self.shape(place.ty) {
            let whole = self.load_number(place, shape);
            return if place.picks.is_empty() { whole } else { self.swizzle(whole, &place.picks) }
                .id;
        }
        let plain = self.ty(place.ty);
        if let Root::Value(value) = place.root {
            return self.extract(plain, value, &place.steps);
        }
        let Some(stored) = self.stored_whole(place) else { return self.load_parts(place, plain) };
        let pointer = self.pointer(place, stored);
        let value = self.emit(Op::Load, stored, &[pointer]);
        if stored == plain { value } else { self.emit(Op::CopyLogical, plain, &[value]) }
    }

    pub(super) fn store(&mut self, place: &Place, value: Id) {
        if place.is_precise {
            self.marks.precise.push(value);
        }
        if let Some(shape) = self.shape(place.ty) {
            return self.store_number(place, shape, value);
        }
        let Some(stored) = self.stored_whole(place) else { return self.store_parts(place, value) };
        let is_plain = stored == self.ty(place.ty);
        let value = if is_plain { value } else { self.emit(Op::CopyLogical, stored, &[value]) };
        let pointer = self.pointer(place, stored);
        self.command(Op::Store, &[pointer, value]);
    }

    /// The type in memory, if a value can be copied to and from it as a whole.
    fn stored_whole(&mut self, place: &Place) -> Option<Id> {
        let stored = self.type_in(place.ty, place.form);
        let is_copied = self.has_version(4) && !self.has_bools(place.ty);
        (is_copied || stored == self.ty(place.ty)).then_some(stored)
    }

    fn load_number(&mut self, place: &Place, shape: Shape) -> Number {
        let stored = shape.of(place.form.stored(shape.scalar));
        let ty = self.numeric(stored);
        match place.root {
            Root::Value(value) => shape.holding(self.extract(ty, value, &place.steps)),
            Root::Texel { image, coordinate, shape: texel } => {
                let read = self.fetch(image, coordinate, None);
                let Some(&index) = place.steps.first() else { return self.fit(read, texel) };
                let component = match self.known_integer(index) {
                    Some(known @ 0..4) => self.component(read, known as u8),
                    _ => {
                        let single = Shape::single(read.scalar);
                        self.compute(Op::VectorExtractDynamic, single, &[read.id, index])
                    }
                };
                self.cast(component, shape.scalar)
            }
            _ => {
                let pointer = self.pointer(place, ty);
                let value = self.compute(Op::Load, stored, &[pointer]);
                self.cast(value, shape.scalar)
            }
        }
    }

    fn store_number(&mut self, place: &Place, shape: Shape, value: Id) {
        let count = if place.picks.is_empty() { shape.count } else { place.picks.len() as u8 };
        let value = Shape { count, ..shape }.holding(value);
        if let Root::Texel { image, coordinate, .. } = place.root {
            return self.write_texel(image, coordinate, value);
        }
        let value = self.cast(value, place.form.stored(shape.scalar));
        if place.picks.is_empty() {
            return self.store_at(place, value);
        }
        // Another invocation may be writing the other components.
        for (index, &pick) in (0..).zip(&place.picks) {
            let (mut part, component) = (place.clone(), self.component(value, index));
            self.step(&mut part, pick.into());
            self.store_at(&part, component);
        }
    }

    fn store_at(&mut self, place: &Place, stored: Number) {
        let ty = self.numeric(stored.shape());
        let pointer = self.pointer(place, ty);
        self.command(Op::Store, &[pointer, stored.id]);
    }

    /// The members of a struct, or the elements of a short array.
    fn few_parts(&mut self, place: &Place) -> Option<Vec<Place>> {
        match self.types[place.ty] {
            _ if self.has_failed() => Some(Vec::new()),
            Type::Array(ty, Length::Fixed(length @ ..=UNROLLED)) => {
                let element = |index| {
                    let mut element = Place { ty, ..place.clone() };
                    self.step(&mut element, index);
                    element
                };
                Some((0..length).map(element).collect())
            }
            Type::Array(..) => None,
            _ => {
                let count = self.types.members(place.ty).len() as u32;
                Some((0..count).map(|index| self.member(place.clone(), index)).collect())
            }
        }
    }

    fn load_parts(&mut self, place: &Place, plain: Id) -> Id {
        if let Some(parts) = self.few_parts(place) {
            let parts: Words = parts.iter().map(|part| self.load(part)).collect();
            return self.composite(plain, &parts);
        }
        let copy = self.temporary("copy", place.ty);
        self.copy_elements(place, &copy);
        self.load(&copy)
    }

    fn store_parts(&mut self, place: &Place, value: Id) {
        let Some(parts) = self.few_parts(place) else {
            let copy = self.spill(value, place.ty);
            return self.copy_elements(&copy, place);
        };
        for (index, part) in (0..).zip(parts) {
            let ty = self.ty(part.ty);
            let value = self.extract(ty, value, &[index]);
            self.store(&part, value);
        }
    }

    fn copy_elements(&mut self, from: &Place, to: &Place) {
        let Type::Array(element, length) = self.types[from.ty] else { return };
        let Some(length) = self.length(length) else {
            self.unexpected("a copy of an array without a length");
            return;
        };
        let (length, counter) = (self.cast(length, Scalar::U32), self.temporary("i", TypeId::U32));
        let zero = self.uint(0);
        self.store(&counter, zero.id);
        self.repeat(&mut |this| {
            let index = zero.shape().holding(this.load(&counter));
            let [from, to] = [from, to].map(|it| this.index(it.clone(), index, element));
            let value = this.load(&from);
            this.store(&to, value);
            let next = this.binary_with(BinaryOp::Add, index, 1);
            this.store(&counter, next.id);
            this.binary(BinaryOp::Less, next, length).id
        });
    }
}
