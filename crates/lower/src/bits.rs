//! Values as bits: bit casts, and the functions that count and move bits.

use crate::{Lowerer, Value};
use naga::{Expression, MathFunction as M};
use shaderlens_model::Scalar;
use shaderlens_raise::values::is_small_float;
use shaderlens_tree::{BinaryOp as B, TypeId};

fn unsigned(scalar: Scalar) -> Scalar {
    if scalar.size() == 8 { Scalar::U64 } else { Scalar::U32 }
}

impl Lowerer<'_> {
    /// naga's own bit cast, between scalars and vectors of one size.
    fn reinterpret(&mut self, value: Value, ty: TypeId) -> Value {
        let naga_type = self.value_type(ty);
        if naga_type == self.value_type(value.ty) {
            return Value { ty, ..value };
        }
        let (from, to) = (self.scalar(value.ty), self.scalar(ty));
        match self.known_integer(value) {
            Some(bits) if from.size() == to.size() && to.is_integer() => {
                return self.number(bits, ty);
            }
            Some(bits) if from.size() == 4 && to == Scalar::F32 => {
                let float = f32::from_bits(bits as u32);
                if float.is_normal() || bits == 0 {
                    return self.literal(shaderlens_tree::Literal::Float(float.into()), ty);
                }
            }
            _ => {}
        }
        let value = if to.is_float() { self.opaque(value) } else { value };
        self.emit(Expression::Bitcast { expr: value.handle, ty: naga_type }, ty)
    }

    /// A scalar's bits as one word, extended with zeros, or as two.
    pub(crate) fn scalar_to_words(&mut self, value: Value) -> Vec<Value> {
        let word = match self.scalar(value.ty) {
            Scalar::I64 | Scalar::U64 => {
                let bits = self.cast(value, Scalar::U64);
                let high = self.binary_with(B::ShiftRight, bits, 32);
                return vec![self.cast(bits, Scalar::U32), self.cast(high, Scalar::U32)];
            }
            Scalar::F64 => {
                let pair = self.types.vector(Scalar::U32, 2);
                let pair = self.reinterpret(value, pair);
                return self.parts(pair);
            }
            Scalar::F16 => {
                let (zero, pair) = (self.zero(value.ty), self.types.vector(Scalar::F16, 2));
                let pair = self.compose(pair, &[value, zero]);
                self.reinterpret(pair, TypeId::U32)
            }
            scalar @ (Scalar::I8 | Scalar::I16) => {
                let extended = self.cast(value, Scalar::U32);
                self.binary_with(B::And, extended, (1 << (8 * scalar.size())) - 1)
            }
            Scalar::Bool | Scalar::U16 => self.cast(value, Scalar::U32),
            _ => self.reinterpret(value, TypeId::U32),
        };
        vec![word]
    }

    /// A scalar from the low bits of one word, or from two.
    pub(crate) fn scalar_from_words(&mut self, words: &[Value], ty: TypeId) -> Value {
        let value = match (self.scalar(ty), words) {
            (Scalar::F64, [_, _]) => {
                let pair = self.types.vector(Scalar::U32, 2);
                let pair = self.compose(pair, words);
                self.reinterpret(pair, ty)
            }
            (scalar, &[low, high]) => {
                let (low, high) = (self.cast(low, Scalar::U64), self.cast(high, Scalar::U64));
                let high = self.binary_with(B::ShiftLeft, high, 32);
                let bits = self.binary(B::Or, low, high);
                self.cast(bits, scalar)
            }
            (Scalar::F16, &[word]) => {
                let pair = self.types.vector(Scalar::F16, 2);
                let pair = self.reinterpret(word, pair);
                self.part(pair, 0)
            }
            (Scalar::F32 | Scalar::I32, &[word]) => self.reinterpret(word, ty),
            (scalar, &[word]) if is_small_float(scalar) => {
                self.binary_with(B::And, word, (1 << (8 * scalar.size())) - 1)
            }
            (scalar, &[word]) => self.cast(word, scalar),
            _ => self.zero(ty),
        };
        Value { ty, ..value }
    }

    pub(crate) fn bitcast(&mut self, value: Value, ty: TypeId) -> Value {
        if value.ty == ty {
            return value;
        }
        let (from, to) = (self.scalar(value.ty), self.scalar(ty));
        let same_shape = self.types.scalar_of(ty).is_some() && from.size() == to.size();
        if same_shape && self.is_matrix(ty) && self.types.with_scalar(ty, from) == value.ty {
            return self.by_rows(ty, &[value], &mut |this, row| {
                let wanted = this.types.with_scalar(row[0].ty, to);
                this.bitcast(row[0], wanted)
            });
        }
        let is_native = |s: Scalar| s.size() > 1 && s != Scalar::Bool && s != Scalar::BF16;
        let is_direct = match (from, to) {
            (Scalar::F16, Scalar::U32) | (Scalar::U32, Scalar::F16) => true,
            _ => same_shape && is_native(from) && is_native(to),
        };
        let same_size = from.size() * self.width(value.ty) == to.size() * self.width(ty);
        if is_direct && same_size && self.is_flat(ty) && self.is_flat(value.ty) {
            return self.reinterpret(value, ty);
        }
        let words = self.pack(value);
        let mut offset = 0u32;
        self.compose_scalars(ty, &mut |this, wanted| {
            let size = this.scalar(wanted).size();
            let at = offset.next_multiple_of(size);
            offset = at + size;
            let Some(found) = words.get(at as usize / 4..offset.div_ceil(4) as usize) else {
                return this.zero(wanted);
            };
            let mut found = found.to_vec();
            found[0] = this.binary_with(B::ShiftRight, found[0], (at % 4 * 8).into());
            this.scalar_from_words(&found, wanted)
        })
    }

    /// The words that hold a value's scalars, each aligned to its size.
    pub(crate) fn pack(&mut self, value: Value) -> Vec<Value> {
        let (mut words, mut offset) = (Vec::<Value>::new(), 0u32);
        for scalar in self.scalars(value) {
            let size = self.scalar(scalar.ty).size();
            let at = offset.next_multiple_of(size);
            offset = at + size;
            let bits = self.scalar_to_words(scalar);
            if let Some(word) = words.last_mut().filter(|_| at % 4 != 0) {
                let moved = self.binary_with(B::ShiftLeft, bits[0], (at % 4 * 8).into());
                *word = self.binary(B::Or, *word, moved);
            } else {
                words.resize_with(at as usize / 4, || self.uint(0));
                words.extend(bits);
            }
        }
        words
    }

    /// The bits of an integer, extended with zeros to 32 or 64.
    fn unsigned_bits(&mut self, value: Value) -> Value {
        let scalar = self.scalar(value.ty);
        let bits = self.cast(value, unsigned(scalar));
        match scalar.size() < 4 && scalar.is_signed_integer() {
            true => self.binary_with(B::And, bits, (1 << (8 * scalar.size())) - 1),
            false => bits,
        }
    }

    /// The functions of one integer, for the widths that Vulkan and WebGPU lack. Counts and positions
    /// are `int`, so that "none" is -1 in whatever type they are wanted.
    pub(crate) fn bit_function(&mut self, function: M, value: Value) -> Value {
        let scalar = self.scalar(value.ty);
        let width = i64::from(scalar.size() * 8);
        let mut value = value;
        if function == M::FirstLeadingBit && scalar.is_signed_integer() {
            let sign = self.binary_with(B::ShiftRight, value, width - 1);
            value = self.binary(B::Xor, value, sign);
        }
        let bits = self.unsigned_bits(value);
        let apply = |this: &mut Self, word: Value| {
            let result = this.naga_math(function, &[word], word.ty);
            if function == M::ReverseBits { result } else { this.cast(result, Scalar::I32) }
        };
        if width < 64 {
            let result = apply(self, bits);
            return match function {
                M::ReverseBits => {
                    let reversed = self.binary_with(B::ShiftRight, result, 32 - width);
                    self.cast(reversed, scalar)
                }
                M::CountLeadingZeros => self.binary_with(B::Subtract, result, 32 - width),
                M::CountTrailingZeros => {
                    let most = self.number(width, result.ty);
                    self.naga_math(M::Min, &[result, most], result.ty)
                }
                _ => result,
            };
        }
        let high = self.binary_with(B::ShiftRight, bits, 32);
        let (low, high) = (self.cast(bits, Scalar::U32), self.cast(high, Scalar::U32));
        let (of_low, of_high) = (apply(self, low), apply(self, high));
        let (tested, when_zero, otherwise) = match function {
            M::CountOneBits => return self.binary(B::Add, of_low, of_high),
            M::ReverseBits => {
                let (top, bottom) =
                    (self.cast(of_low, Scalar::U64), self.cast(of_high, Scalar::U64));
                let top = self.binary_with(B::ShiftLeft, top, 32);
                let reversed = self.binary(B::Or, top, bottom);
                return self.cast(reversed, scalar);
            }
            M::CountLeadingZeros => (high, self.binary_with(B::Add, of_low, 32), of_high),
            M::CountTrailingZeros => (low, self.binary_with(B::Add, of_high, 32), of_low),
            M::FirstLeadingBit => (high, of_low, self.binary_with(B::Or, of_high, 32)),
            _ => (low, self.binary_with(B::Or, of_high, 32), of_low),
        };
        let is_zero = self.binary_with(B::Equal, tested, 0);
        self.select(is_zero, when_zero, otherwise)
    }

    /// `ExtractBits`, or with `insert` `InsertBits`, by shifts.
    pub(crate) fn bit_field(
        &mut self,
        value: Value,
        insert: Option<Value>,
        offset: Value,
        count: Value,
    ) -> Value {
        let width = self.uint(self.scalar(value.ty).size() * 8);
        let unused = self.binary(B::Subtract, width, count);
        let above = self.binary(B::Subtract, unused, offset);
        let is_empty = self.binary_with(B::Equal, count, 0);
        let Some(insert) = insert else {
            let top = self.binary(B::ShiftLeft, value, above);
            let (field, zero) = (self.binary(B::ShiftRight, top, unused), self.zero(value.ty));
            return self.select(is_empty, zero, field);
        };
        let ones = self.number(-1, value.ty);
        let ones = self.unsigned_bits(ones);
        let mask = self.binary(B::ShiftRight, ones, unused);
        let mask = self.binary(B::ShiftLeft, mask, offset);
        let mask = self.convert(mask, value.ty);
        let moved = self.binary(B::ShiftLeft, insert, offset);
        let changes = self.binary(B::Xor, value, moved);
        let changes = self.binary(B::And, changes, mask);
        let changed = self.binary(B::Xor, value, changes);
        self.select(is_empty, value, changed)
    }

    /// Tests the bits, since WGSL has neither function and its compilers may assume finite numbers.
    pub(crate) fn classify(&mut self, value: Value, nan: bool) -> Value {
        if self.is_matrix(value.ty) {
            return self.by_rows(value.ty, &[value], &mut |this, row| this.classify(row[0], nan));
        }
        let (float, magnitude, infinity) = match self.scalar(value.ty) {
            Scalar::F64 => (Scalar::F64, i64::MAX, 0x7ff << 52),
            _ => (Scalar::F32, i32::MAX.into(), 0xff << 23),
        };
        let (value, ty) =
            (self.cast(value, float), self.types.with_scalar(value.ty, unsigned(float)));
        let bits = self.reinterpret(value, ty);
        let bits = self.binary_with(B::And, bits, magnitude);
        self.binary_with(if nan { B::Greater } else { B::Equal }, bits, infinity)
    }

    /// `f32tof16`, or `f16tof32`.
    pub(crate) fn half_bits(&mut self, value: Value, to_bits: bool) -> Value {
        let (from, to) =
            if to_bits { (Scalar::F32, Scalar::U32) } else { (Scalar::U32, Scalar::F32) };
        let (value, ty) = (self.cast(value, from), self.types.with_scalar(value.ty, to));
        let pair = self.types.vector(Scalar::F32, 2);
        let mut scalars = self.scalars(value);
        for scalar in &mut scalars {
            *scalar = if to_bits {
                let zero = self.zero(TypeId::F32);
                let both = self.compose(pair, &[*scalar, zero]);
                self.naga_math(M::Pack2x16float, &[both], TypeId::U32)
            } else {
                let both = self.naga_math(M::Unpack2x16float, &[*scalar], pair);
                self.part(both, 0)
            };
        }
        self.fill(ty, scalars)
    }
}
