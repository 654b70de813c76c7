//! Variables, pointers, and access to memory.

use super::arithmetic::{self, lanes};
use super::functions::Call;
use super::{Builder, Num, Result, Value};
use crate::code::{Access, Op, Operands, Role, RuntimeLength};
use crate::lanes::Reg;
use crate::layout::{length, words_of};
use naga::{
    AtomicFunction, BinaryOperator, Expression, Function, Handle, MathFunction, Scalar, ScalarKind,
    TypeInner,
};
use rustc_hash::FxHashMap;
use shaderlens_model::Language;
use std::borrow::Cow;
use std::rc::Rc;

/// Offsets count registers within a variable, and bytes within a slot.
#[derive(Clone, Copy)]
pub struct Pointer {
    pub root: Root,
    pub offset: u32,
    /// The part of the offset that is computed, or `Reg::ZERO`.
    pub dynamic: Reg,
}

#[derive(Clone, Copy)]
pub enum Root {
    Variable {
        first: Reg,
        scope: u32,
    },
    /// `element` picks one of an array of resources.
    Slot {
        slot: u32,
        element: Reg,
    },
}

impl Pointer {
    pub fn to_slot(slot: u32) -> Self {
        Self { root: Root::Slot { slot, element: Reg::ZERO }, offset: 0, dynamic: Reg::ZERO }
    }

    /// The slot and element of a resource.
    pub fn resource(self) -> (u32, Reg) {
        match self.root {
            Root::Slot { slot, element } => (slot, element),
            Root::Variable { .. } => (0, Reg::ZERO),
        }
    }
}

/// The two numbers that bound an index.
#[derive(Clone, Copy)]
struct Bounds {
    length: Reg,
    last: Reg,
}

impl<'a> Builder<'a> {
    /// A new variable, whose scope begins here.
    pub(super) fn variable(&mut self, ty: &TypeInner, init: Option<&[Num]>) -> Result<Pointer> {
        let words = self.layouts.extent(ty).words.max(1);
        self.spend(words as usize / 2)?;
        let first = self.registers.add(words, None);
        let root = Root::Variable { first, scope: self.label_depth() };
        let variable = Pointer { root, offset: 0, dynamic: Reg::ZERO };
        match init {
            Some(init) if init.iter().flat_map(|num| num.words()).any(|word| word != Reg::ZERO) => {
                self.assign(variable, init);
            }
            _ => self.emit(Op::Clear { words }, first, &[]),
        }
        Ok(variable)
    }

    pub(super) fn assign(&mut self, pointer: Pointer, value: &[Num]) {
        let Root::Variable { first, scope } = pointer.root else { return };
        for (word, offset) in value.iter().flat_map(|num| num.words()).zip(pointer.offset..) {
            let op = if pointer.dynamic == Reg::ZERO {
                Op::Assign { scope }
            } else {
                Op::Scatter { scope }
            };
            self.emit(op, first.plus(offset), &[word, pointer.dynamic]);
        }
    }

    pub(super) fn pointee(
        &self,
        call: &Call<'a>,
        pointer: Handle<Expression>,
    ) -> Cow<'a, TypeInner> {
        match *self.type_of(call, pointer) {
            TypeInner::Pointer { base, .. } => Cow::Borrowed(&self.module.types[base].inner),
            TypeInner::ValuePointer { size: None, scalar, .. } => {
                Cow::Owned(TypeInner::Scalar(scalar))
            }
            TypeInner::ValuePointer { size: Some(size), scalar, .. } => {
                Cow::Owned(TypeInner::Vector { size, scalar })
            }
            ref other => Cow::Borrowed(other),
        }
    }

    /// `base[index]`, or a member of it.
    pub(super) fn access(
        &mut self,
        call: &mut Call<'a>,
        base: Handle<Expression>,
        index: Num,
    ) -> Result<Value> {
        let ty = self.pointee(call, base);
        let value = self.value(call, base)?;
        let known = self.known(index.low).filter(|_| index.high == Reg::ZERO);

        if let TypeInner::Struct { ref members, .. } = *ty {
            let position = known.unwrap_or(0) as usize;
            let (member, before) =
                (&members[position], self.layouts.before_member(members, position));
            return Ok(match value {
                Value::Data(data) => {
                    part(&data, before.scalars, self.layouts.of(member.ty).scalars)
                }
                Value::Pointer(mut pointer) => {
                    pointer.offset +=
                        if pointer.is_variable() { before.words } else { member.offset };
                    Value::Pointer(pointer)
                }
            });
        }
        if let (&TypeInner::BindingArray { size, .. }, &Value::Pointer(pointer)) = (&*ty, &value) {
            let bounds = self.fixed_bounds(length(size).unwrap_or(u32::MAX));
            let element = self.scale_index(call, base, Reg::ZERO, index, bounds, 1);
            let root = Root::Slot { slot: pointer.resource().0, element };
            return Ok(Value::Pointer(Pointer { root, ..pointer }));
        }

        let elements =
            self.layouts.elements(&ty).ok_or_else(|| self.unsupported("this indexing"))?;
        let inside = known.filter(|&index| elements.count.is_some_and(|count| index < count));
        let mut pointer = match (&value, inside) {
            (Value::Data(data), Some(index)) => {
                return Ok(part(data, index * elements.extent.scalars, elements.extent.scalars));
            }
            (Value::Data(data), None) => return self.index_value(call, base, data, index),
            (&Value::Pointer(pointer), _) => pointer,
        };
        let stride = if pointer.is_variable() { elements.extent.words } else { elements.stride };
        if let Some(index) = inside {
            pointer.offset += index * stride;
        } else {
            let bounds = match elements.count {
                Some(count) => self.fixed_bounds(count),
                None if self.language() == Language::Wgsl => self.runtime_bounds(pointer, stride),
                // Direct3D and robust Vulkan read zero and drop writes, as happens just past the end.
                None => {
                    let Bounds { length, .. } = self.runtime_bounds(pointer, stride);
                    Bounds { length, last: length }
                }
            };
            pointer.dynamic = self.scale_index(call, base, pointer.dynamic, index, bounds, stride);
        }
        Ok(Value::Pointer(pointer))
    }

    /// Indexes a value by putting its words side by side. Constants are put there only once.
    fn index_value(
        &mut self,
        call: &Call<'a>,
        base: Handle<Expression>,
        data: &[Num],
        index: Num,
    ) -> Result<Value> {
        let ty = self.type_of(call, base);
        let elements =
            self.layouts.elements(ty).ok_or_else(|| self.unsupported("this indexing"))?;
        self.spend(data.len() / 8)?;
        let words: Option<Vec<u32>> =
            data.iter().flat_map(|num| num.words()).map(|word| self.known(word)).collect();
        let (first, spacing) = match words {
            Some(words) => (self.table(words), (|| Op::Lookup) as fn() -> Op),
            None => match self.variable(ty, Some(data))?.root {
                Root::Variable { first, .. } => (first, (|| Op::Gather) as fn() -> Op),
                Root::Slot { .. } => return Err(self.unsupported("this indexing")),
            },
        };
        let bounds = self.fixed_bounds(elements.count.unwrap_or(1));
        let dynamic = self.scale_index(call, base, Reg::ZERO, index, bounds, elements.extent.words);
        let scalars = data[..elements.extent.scalars as usize].iter().map(|num| num.scalar);
        Ok(Value::Data(self.read_registers(first, dynamic, scalars, spacing)))
    }

    fn table(&mut self, words: Vec<u32>) -> Reg {
        if let Some(&first) = self.constants.tables.get(&words) {
            return first;
        }
        let first = self.constant_group(&words);
        self.constants.tables.insert(words, first);
        first
    }

    fn fixed_bounds(&mut self, length: u32) -> Bounds {
        Bounds { length: self.constant(length), last: self.constant(length.saturating_sub(1)) }
    }

    fn runtime_bounds(&mut self, pointer: Pointer, stride: u32) -> Bounds {
        let ((slot, element), offset) = (pointer.resource(), pointer.offset);
        if element != Reg::ZERO {
            let length =
                self.compute(Op::Length { slot, offset, stride }, &[Reg::ZERO, Reg::ZERO, element]);
            return Bounds {
                length,
                last: self.compute(lanes!(|n: u32| n.saturating_sub(1)), &[length]),
            };
        }
        if let Some(known) = self.lengths.iter().find(|known| known.slot == slot) {
            return Bounds { length: known.length, last: known.last };
        }
        let (length, last) = (self.constant_group(&[0]), self.constant_group(&[0]));
        self.lengths.push(RuntimeLength { slot, offset, stride, length, last });
        Bounds { length, last }
    }

    pub(super) fn array_length(
        &mut self,
        call: &mut Call<'a>,
        array: Handle<Expression>,
    ) -> Result<Num> {
        let stride = self.layouts.elements(&self.pointee(call, array)).map_or(1, |all| all.stride);
        let pointer = self.pointer(call, array)?;
        Ok(Num::new(self.runtime_bounds(pointer, stride).length, Scalar::U32))
    }

    pub(super) fn byte_length(
        &mut self,
        call: &mut Call<'a>,
        array: Handle<Expression>,
    ) -> Result<Num> {
        let pointer = self.pointer(call, array)?;
        let ((slot, element), offset) = (pointer.resource(), pointer.offset);
        let length = Op::Length { slot, offset, stride: 1 };
        Ok(Num::new(self.compute(length, &[Reg::ZERO, Reg::ZERO, element]), Scalar::U32))
    }

    /// `start + index * stride`. An index out of bounds, negative ones too, means the last element.
    fn scale_index(
        &mut self,
        call: &Call<'a>,
        base: Handle<Expression>,
        start: Reg,
        index: Num,
        bounds: Bounds,
        stride: u32,
    ) -> Reg {
        let mut word = index.low;
        if index.is_wide() {
            word = self.compute(
                lanes!(|low: u32, high: u32| if high == 0 { low } else { u32::MAX }),
                &[word, index.high],
            );
        }
        if self.instrument.checks && !call.intrinsic {
            let what = self.symbols.indexed.len() as u32;
            self.symbols.indexed.push(self.source_text(call, base));
            let signed = index.scalar.kind == ScalarKind::Sint;
            self.emit(Op::CheckIndex { signed, what }, Reg::ZERO, &[word, bounds.length]);
        }
        self.compute(Op::Index { stride }, &[start, word, bounds.last])
    }

    fn read_registers(
        &mut self,
        first: Reg,
        dynamic: Reg,
        scalars: impl Iterator<Item = Scalar>,
        op: fn() -> Op,
    ) -> Rc<[Num]> {
        let mut next = first;
        let read = |scalar| {
            let low = self.compute(op(), &[next, dynamic]);
            let high = if words_of(scalar) == 2 {
                self.compute(op(), &[next.plus(1), dynamic])
            } else {
                Reg::ZERO
            };
            next = next.plus(words_of(scalar));
            Num { low, high, scalar }
        };
        scalars.map(read).collect()
    }

    /// The checks hear of it as `role`, if that is given.
    pub(super) fn load(
        &mut self,
        pointer: Pointer,
        ty: &TypeInner,
        role: Option<Role>,
    ) -> Result<Rc<[Num]>> {
        let leaves = self.leaves(ty)?;
        if let Root::Variable { first, .. } = pointer.root {
            let op: fn() -> Op =
                if pointer.dynamic == Reg::ZERO { || Op::Copy } else { || Op::Gather };
            let scalars = leaves.iter().map(|leaf| leaf.1);
            return Ok(self.read_registers(
                first.plus(pointer.offset),
                pointer.dynamic,
                scalars,
                op,
            ));
        }
        let load = |&(offset, scalar): &(u32, Scalar)| {
            let (access, args) = self.locate(pointer, offset, scalar.width.into(), Reg::ZERO);
            if let Some(role) = role.filter(|_| self.instrument.checks) {
                self.emit(Op::Observe { access, role, paired: true }, Reg::ZERO, &args);
            }
            let stored = self.fresh(scalar);
            let outputs = stored.words().skip(1).collect();
            self.emit_with(
                Op::Load(access),
                stored.low,
                &args,
                Operands { inputs: Vec::new(), outputs },
            );
            self.unpack(stored)
        };
        Ok(leaves.iter().map(load).collect())
    }

    pub(super) fn load_expression(
        &mut self,
        call: &mut Call<'a>,
        handle: Handle<Expression>,
        pointer: Handle<Expression>,
    ) -> Result<Value> {
        let ty = self.pointee(call, pointer);
        let target = self.pointer(call, pointer)?;
        if matches!(*ty, TypeInner::Image { .. } | TypeInner::Sampler { .. }) {
            return Ok(Value::Pointer(target));
        }
        let role = match *ty {
            TypeInner::Atomic(_) if call.narrow_reads.contains_key(&handle) => None,
            TypeInner::Atomic(_) if !self.infers_atomics || self.survey.has_narrow_stores => {
                Some(Role::AtomicRead)
            }
            _ => Some(Role::Read),
        };
        Ok(Value::Data(self.load(target, &ty, role)?))
    }

    /// Finds the loads that are there only for some bytes of their word.
    pub(super) fn narrow_reads(
        &self,
        function: &Function,
    ) -> FxHashMap<Handle<Expression>, Handle<Expression>> {
        let wanted = self.instrument.checks && self.survey.has_narrow_stores;
        let cuts =
            function.expressions.iter().filter(|_| wanted).filter_map(|(cut, expression)| {
                match *expression {
                    Expression::Binary { op: BinaryOperator::ShiftRight, left: word, .. }
                    | Expression::Math { fun: MathFunction::ExtractBits, arg: word, .. } => {
                        Some((word, cut))
                    }
                    _ => None,
                }
            });
        cuts.filter(|&(word, _)| matches!(function.expressions[word], Expression::Load { .. }))
            .collect()
    }

    /// Tells the checks of the byte at bit `shift` of `word`, if that is a narrow read.
    pub(super) fn observe_narrow_read(
        &mut self,
        call: &mut Call<'a>,
        word: Handle<Expression>,
        shift: Num,
    ) -> Result<()> {
        let Expression::Load { pointer } = call.function.expressions[word] else { return Ok(()) };
        if call.narrow_reads.contains_key(&word)
            && matches!(*self.pointee(call, pointer), TypeInner::Atomic(_))
        {
            let mut pointer = self.pointer(call, pointer)?;
            pointer.dynamic = self.compute(
                lanes!(|at: u32, shift: u32| at.wrapping_add(shift / 8 % 4)),
                &[pointer.dynamic, shift.low],
            );
            let (access, args) = self.locate(pointer, 0, 1, Reg::ZERO);
            self.emit(Op::Observe { access, role: Role::Read, paired: false }, Reg::ZERO, &args);
        }
        Ok(())
    }

    pub(super) fn store(&mut self, pointer: Pointer, ty: &TypeInner, value: &[Num]) -> Result<()> {
        let leaves = self.leaves(ty)?;
        if pointer.is_variable() {
            self.assign(pointer, value);
            return Ok(());
        }
        let atomic = matches!(ty, TypeInner::Atomic(_)) && !self.infers_atomics;
        for (&(offset, scalar), &num) in leaves.iter().zip(value) {
            let stored = self.pack(num);
            let (access, args) = self.locate(pointer, offset, scalar.width.into(), stored.low);
            self.observe_write(access, args, if atomic { Role::AtomicWrite } else { Role::Write });
            let inputs = if stored.is_wide() { vec![Reg::ZERO, stored.high] } else { Vec::new() };
            self.emit_with(
                Op::Store(access),
                Reg::ZERO,
                &args,
                Operands { inputs, outputs: Vec::new() },
            );
        }
        Ok(())
    }

    /// Gives the old value, and for a comparison also whether it matched.
    pub(super) fn atomic(
        &mut self,
        call: &mut Call<'a>,
        pointer: Handle<Expression>,
        function: &AtomicFunction,
        value: Handle<Expression>,
    ) -> Result<Vec<Num>> {
        let (pointer, value) = (self.pointer(call, pointer)?, self.scalar(call, value)?);
        let compare = match *function {
            AtomicFunction::Exchange { compare: Some(compare) } => {
                Some(self.scalar(call, compare)?)
            }
            _ => None,
        };
        let (access, args) = self.locate(pointer, 0, value.scalar.width.into(), value.low);
        self.slots[access.slot as usize].exchanged |=
            matches!(function, AtomicFunction::Exchange { .. });
        // An intrinsic stores a narrow value by clearing its bytes and then setting them.
        match (call.intrinsic, function) {
            (true, AtomicFunction::And) => self.observe_write(access, args, Role::NarrowWrite),
            (true, _) => {}
            (false, _) => self.observe_write(access, args, Role::AtomicUpdate),
        }
        let (old, expected) = (self.fresh(value.scalar), compare.unwrap_or(value));
        let operands = Operands {
            inputs: vec![Reg::ZERO, value.high, expected.low, expected.high],
            outputs: old.words().skip(1).collect(),
        };
        self.emit_with(
            Op::Atomic(access, arithmetic::atomic(function, value.scalar)),
            old.low,
            &args,
            operands,
        );
        let matched = compare.map(|expected| self.binary(BinaryOperator::Equal, old, expected));
        Ok([old].into_iter().chain(matched).collect())
    }

    fn observe_write(&mut self, access: Access, args: [Reg; 3], role: Role) {
        let slot = &mut self.slots[access.slot as usize];
        slot.written = true;
        if role == Role::NarrowWrite {
            slot.granule = 1;
        }
        if self.instrument.writes {
            self.emit(Op::Observe { access, role, paired: false }, Reg::ZERO, &args);
        }
    }

    fn locate(
        &mut self,
        pointer: Pointer,
        offset: u32,
        bytes: u32,
        value: Reg,
    ) -> (Access, [Reg; 3]) {
        let (slot, element) = pointer.resource();
        let granule = &mut self.slots[slot as usize].granule;
        *granule = bytes.min(*granule);
        (Access { slot, offset: pointer.offset + offset, bytes }, [pointer.dynamic, value, element])
    }
}

impl Pointer {
    fn is_variable(self) -> bool {
        matches!(self.root, Root::Variable { .. })
    }
}

fn part(data: &[Num], first: u32, scalars: u32) -> Value {
    Value::Data(data[first as usize..][..scalars as usize].into())
}
