//! Buffers that are lowered to 32-bit words with explicit offsets.

use crate::memory::MemoryKey;
use crate::place::Step;
use crate::values::Sized;
use crate::{Fact, Lowerer, Value};
use naga::{AddressSpace, Expression, GlobalVariable, Handle};
use shaderlens_interface::{Laid, Parts};
use shaderlens_model::Scalar;
use shaderlens_tree::{AtomicOp, BinaryOp as B, Length, Type, TypeId};
use std::rc::Rc;

/// The most bytes of push constants whose layout needs words.
const MAX_IMMEDIATE_BYTES: u32 = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Words {
    /// `array<u32>`.
    Plain,
    /// `array<atomic<u32>>`.
    Atomic,
    /// `array<atomic<u64>>`.
    Wide,
    /// `array<vec4<u32>, N>`.
    Uniform,
    /// A struct of this many `vec4<u32>`, since push constants can hold no array.
    Immediate(u32),
}

/// A byte offset in a buffer: `4 * words + bytes + fixed`.
#[derive(Clone, Copy)]
pub(crate) struct Address {
    pub key: MemoryKey,
    pub global: Handle<GlobalVariable>,
    pub kind: Words,
    pub index: Option<Value>,
    words: Option<Value>,
    bytes: Option<Value>,
    fixed: u32,
}

impl Address {
    pub fn new(
        key: MemoryKey,
        global: Handle<GlobalVariable>,
        kind: Words,
        index: Option<Value>,
    ) -> Self {
        Self { key, global, kind, index, words: None, bytes: None, fixed: 0 }
    }

    fn plus(self, bytes: u32) -> Self {
        Self { fixed: self.fixed.wrapping_add(bytes), ..self }
    }

    fn is_aligned(self) -> bool {
        self.bytes.is_none() && self.fixed.is_multiple_of(4)
    }
}

impl Lowerer<'_> {
    /// The kind and the type of a buffer of words.
    pub(crate) fn words_type(
        &mut self,
        key: MemoryKey,
        space: AddressSpace,
        size: u32,
    ) -> (Words, Sized) {
        let (register, count) = (self.sized_vector(naga::Scalar::U32, 4), size.div_ceil(16));
        let (kind, word) = match space {
            AddressSpace::Uniform => {
                return (Words::Uniform, self.sized_array(register, Some(count)));
            }
            AddressSpace::Immediate => {
                if size > MAX_IMMEDIATE_BYTES {
                    self.error(format!(
                        "push constants are limited to {MAX_IMMEDIATE_BYTES} bytes"
                    ));
                }
                let count = count.min(MAX_IMMEDIATE_BYTES / 16);
                let members = (0..count).map(|index| (format!("words{index}"), register)).collect();
                return (Words::Immediate(count), self.sized_struct("PushConstants", members));
            }
            _ if self.facts.contains(&Fact::WideAtomic(key)) => {
                (Words::Wide, self.sized_atomic(Scalar::U64))
            }
            _ if self.has_atomics(key, &[]) => (Words::Atomic, self.sized_atomic(Scalar::U32)),
            _ => (Words::Plain, self.sized_vector(naga::Scalar::U32, 1)),
        };
        (kind, self.sized_array(word, None))
    }

    fn add_to(&mut self, sum: Option<Value>, term: Value) -> Value {
        sum.map_or(term, |sum| self.binary(B::Add, sum, term))
    }

    /// Moves on by a `uint` that is a multiple of `align`.
    pub(crate) fn advance_bytes(&mut self, address: Address, offset: Value, align: u32) -> Address {
        match self.known_integer(offset) {
            Some(offset) => address.plus(offset as u32 & !(align.min(4) - 1)),
            None if align >= 4 => {
                let words = self.binary_with(B::Divide, offset, 4);
                Address { words: Some(self.add_to(address.words, words)), ..address }
            }
            None => Address { bytes: Some(self.add_to(address.bytes, offset)), ..address },
        }
    }

    pub(crate) fn advance(
        &mut self,
        mut address: Address,
        laid: &Rc<Laid>,
        step: Step,
    ) -> (Address, Rc<Laid>) {
        let (distance, part) = laid.part(step.fixed().unwrap_or(0));
        let fixed = match (&laid.parts, step) {
            (Parts::Members(_), _) => Some(distance),
            (_, Step::Fixed(index)) => index.checked_mul(distance),
            (_, Step::Dynamic(_)) => None,
        };
        if let Some(fixed) = fixed {
            return (address.plus(fixed), part);
        }
        let index = self.step_value(step);
        if distance % 4 == 0 {
            let words = self.binary_with(B::Multiply, index, (distance / 4).into());
            address.words = Some(self.add_to(address.words, words));
        } else {
            let bytes = self.binary_with(B::Multiply, index, distance.into());
            address.bytes = Some(self.add_to(address.bytes, bytes));
        }
        (address, part)
    }

    pub(crate) fn byte_offset(&mut self, address: Address) -> Value {
        let words = address.words.map(|words| self.binary_with(B::Multiply, words, 4));
        let sum = address.bytes.map(|bytes| self.add_to(words, bytes)).or(words);
        match sum {
            Some(sum) => self.binary_with(B::Add, sum, address.fixed.into()),
            None => self.uint(address.fixed),
        }
    }

    /// The index of the word that holds an address, and how many bits into it the address is.
    fn word_index(&mut self, address: Address) -> (Value, Value) {
        if address.bytes.is_some() {
            return self.split_offset(address, 4);
        }
        let word = match address.words {
            Some(words) => self.binary_with(B::Add, words, (address.fixed / 4).into()),
            None => self.uint(address.fixed / 4),
        };
        (word, self.uint(address.fixed % 4 * 8))
    }

    fn split_offset(&mut self, address: Address, unit: i64) -> (Value, Value) {
        let offset = self.byte_offset(address);
        let within = self.binary_with(B::And, offset, unit - 1);
        (self.binary_with(B::Divide, offset, unit), self.binary_with(B::Multiply, within, 8))
    }

    fn words_pointer(&mut self, address: Address) -> Handle<Expression> {
        let pointer = self.global_pointer(address.global, address.index);
        if address.index.is_some() { self.access(pointer, Step::Fixed(0)) } else { pointer }
    }

    fn index_step(&mut self, index: Value, count: u32) -> Step {
        match self.known_integer(index) {
            Some(index) if index < count.into() => Step::Fixed(index as u32),
            _ => Step::Dynamic(self.opaque(index)),
        }
    }

    /// In storage, a pointer to the integer that holds an address, and the bits before the address.
    pub(crate) fn cell(&mut self, address: Address) -> (Handle<Expression>, Scalar, Value) {
        let (scalar, (index, shift)) = match address.kind {
            Words::Wide => (Scalar::U64, self.split_offset(address, 8)),
            _ => (Scalar::U32, self.word_index(address)),
        };
        let (words, step) = (self.words_pointer(address), self.index_step(index, 1 << 24));
        (self.access(words, step), scalar, shift)
    }

    /// The word at an address, moved down so that the address is in its low bits.
    fn load_word(&mut self, address: Address) -> Value {
        let (word, shift) = match address.kind {
            Words::Uniform | Words::Immediate(_) => {
                let (index, shift) = self.word_index(address);
                (self.load_from_registers(address, index), shift)
            }
            _ => {
                let (pointer, scalar, shift) = self.cell(address);
                let ty = self.types.scalar(scalar);
                (self.load_pointer(pointer, ty), shift)
            }
        };
        let word = match self.known_integer(shift) {
            Some(shift) => self.binary_with(B::ShiftRight, word, shift),
            None => self.binary(B::ShiftRight, word, shift),
        };
        self.cast(word, Scalar::U32)
    }

    fn load_from_registers(&mut self, address: Address, index: Value) -> Value {
        let register = self.binary_with(B::Divide, index, 4);
        let component = self.binary_with(B::And, index, 3);
        let (register, component) =
            (self.index_step(register, u32::MAX), self.index_step(component, 4));
        let words = self.words_pointer(address);
        if let (Words::Immediate(count), Step::Dynamic(_)) = (address.kind, register) {
            let ty = self.types.vector(Scalar::U32, 4);
            let load = |index| {
                let pointer = self.access(words, Step::Fixed(index));
                self.load_pointer(pointer, ty)
            };
            let registers: Vec<_> = (0..count).map(load).collect();
            let array = self.types.array(ty, Length::Fixed(count));
            let array = self.compose(array, &registers);
            let register = self.select_part(array, register);
            return self.select_part(register, component);
        }
        let pointer = self.access(words, register);
        let pointer = self.access(pointer, component);
        self.load_pointer(pointer, TypeId::U32)
    }

    /// Whether it is a vector of narrow scalars that fills whole words, which then move as words.
    fn fills_words(address: Address, laid: &Laid) -> bool {
        let is_packed = laid.stride() == laid.scalar_align && laid.scalar_align < 4;
        matches!(laid.ty, Type::Vector(_, length) if laid.size == laid.stride() * u32::from(length))
            && is_packed
            && address.is_aligned()
            && laid.size.is_multiple_of(4)
    }

    /// `None` for what must be read part by part.
    pub(crate) fn read_words(&mut self, address: Address, laid: &Laid) -> Option<Value> {
        let is_scalar = matches!(laid.parts, Parts::None);
        if !is_scalar && !Self::fills_words(address, laid) {
            return None;
        }
        let (count, whole) = (laid.size.div_ceil(4), self.types.intern(laid.ty));
        let words: Vec<_> = (0..count).map(|word| self.load_word(address.plus(4 * word))).collect();
        if is_scalar {
            return Some(self.scalar_from_words(&words, whole));
        }
        let ty = self.types.scalar_or_vector(Scalar::U32, count as u8);
        let words = self.compose(ty, &words);
        Some(self.bitcast(words, whole))
    }

    /// `false` for what must be written part by part.
    pub(crate) fn write_words(&mut self, address: Address, laid: &Laid, value: Value) -> bool {
        let words = match laid.parts {
            Parts::None => self.scalar_to_words(value),
            _ if Self::fills_words(address, laid) => self.pack(value),
            _ => return false,
        };
        for (index, word) in (0..).zip(words) {
            self.store_bytes(address.plus(4 * index), word, laid.size.min(4));
        }
        true
    }

    fn store_bytes(&mut self, address: Address, word: Value, bytes: u32) {
        match (address.kind, bytes) {
            (Words::Uniform | Words::Immediate(_), _) => self.error("a uniform cannot be written"),
            (Words::Wide, _) => {
                let scalar = [Scalar::U8, Scalar::U16, Scalar::U32][bytes.ilog2() as usize];
                let value = self.cast(word, scalar);
                self.atomic_in_words(address, AtomicOp::Store, &[value], value.ty);
            }
            (_, 4) => {
                let (pointer, ..) = self.cell(address);
                self.store_pointer(pointer, word);
            }
            (Words::Plain, _) => {
                self.facts.insert(Fact::Atomic(address.key, Vec::new()));
            }
            (Words::Atomic, _) => self.store_narrow(address, word, bytes),
        }
    }

    /// How many elements fit between an address and the end of its buffer.
    pub(crate) fn elements_after(&mut self, address: Address, stride: u32) -> Value {
        let words = self.words_pointer(address);
        let cells = self.emit(Expression::ArrayLength(words), TypeId::U32);
        let cell = if address.kind == Words::Wide { 8 } else { 4 };
        if (address.fixed, stride) == (0, cell) {
            return cells;
        }
        let mut bytes = match cell == 4 && !(address.fixed | stride).is_multiple_of(4) {
            true => self.byte_length(cells),
            false => self.binary_with(B::Multiply, cells, cell.into()),
        };
        if address.fixed > 0 {
            let start = self.uint(address.fixed);
            let end = self.naga_math(naga::MathFunction::Max, &[bytes, start], TypeId::U32);
            bytes = self.binary(B::Subtract, end, start);
        }
        self.binary_with(B::Divide, bytes, stride.max(1).into())
    }
}
