//! Reaches a buffer through 32-bit words, so that its bytes stay put when its types change.

use crate::from_naga_span;
use crate::passes::{Builder, Rewrite, Value, rewrite};
use naga::proc::{Alignment, TypeResolution};
use naga::{AddressSpace, ArraySize, AtomicFunction, BinaryOperator as Op, Expression};
use naga::{GlobalVariable, Handle, MathFunction, Module, Scalar, ScalarKind, Span, Statement};
use naga::{StorageAccess, Type, TypeInner, VectorSize};
use rustc_hash::FxHashMap;
use shaderlens_model::Diagnostic;
use std::num::NonZeroU32;

/// A uniform buffer becomes an array of `vec4<u32>`, so its size rounds up to 16 bytes.
pub(super) fn to_words(
    module: &mut Module,
    buffers: &[Handle<GlobalVariable>],
) -> Result<(), Diagnostic> {
    let mut pass = ToWords::default();
    for &buffer in buffers {
        let GlobalVariable { space, ty, .. } = module.global_variables[buffer];
        if let TypeInner::BindingArray { .. } = module.types[ty].inner {
            let span = from_naga_span(module.global_variables.get_span(buffer));
            return Err(Diagnostic::error("WebGPU has no arrays of buffers", span));
        }
        let (word, size, stride) = match space {
            AddressSpace::Storage { access } if access.contains(StorageAccess::STORE) => {
                (TypeInner::Atomic(Scalar::U32), ArraySize::Dynamic, 4)
            }
            AddressSpace::Storage { .. } => (TypeInner::Scalar(Scalar::U32), ArraySize::Dynamic, 4),
            _ => {
                let rows = module.types[ty].inner.size(module.to_ctx()).div_ceil(16);
                let rows = ArraySize::Constant(NonZeroU32::new(rows).unwrap_or(NonZeroU32::MIN));
                (TypeInner::Vector { size: VectorSize::Quad, scalar: Scalar::U32 }, rows, 16)
            }
        };
        let mut add = |inner| module.types.insert(Type { name: None, inner }, Span::UNDEFINED);
        let base = add(word);
        module.global_variables[buffer].ty = add(TypeInner::Array { base, size, stride });
        pass.types.insert(buffer, ty);
    }
    if !buffers.is_empty() {
        rewrite(module, &mut pass);
    }
    pass.error.map_or(Ok(()), Err)
}

#[derive(Default)]
struct ToWords {
    types: FxHashMap<Handle<GlobalVariable>, Handle<Type>>,
    /// Each pointer into a buffer is replaced by its byte offset, which is the key here.
    places: FxHashMap<Value, Place>,
    error: Option<Diagnostic>,
}

#[derive(Clone, Copy)]
struct Place {
    buffer: Value,
    offset: Value,
    ty: Handle<Type>,
}

fn with(builder: &mut Builder, value: Value, op: Op, constant: u32) -> Value {
    let constant = builder.uint(constant);
    builder.binary(op, value, constant)
}

impl Place {
    /// The type of the parts of a vector, matrix or array, their distance, and their number.
    fn parts(self, builder: &mut Builder) -> Option<(Handle<Type>, u32, Option<u32>)> {
        let inner = builder.module.types[self.ty].inner.clone();
        let (stride, count) = match inner {
            TypeInner::Vector { size, scalar } => (scalar.width.into(), Some(size as u32)),
            TypeInner::Matrix { columns, rows, scalar } => {
                (Alignment::from(rows) * u32::from(scalar.width), Some(columns as u32))
            }
            TypeInner::Array { size: ArraySize::Constant(count), stride, .. } => {
                (stride, Some(count.get()))
            }
            TypeInner::Array { base, stride, .. } => return Some((base, stride, None)),
            _ => return None,
        };
        let part = match inner.component_type(0)? {
            TypeResolution::Handle(handle) => handle,
            TypeResolution::Value(inner) => builder.intern(inner),
        };
        Some((part, stride, count))
    }

    fn member(self, builder: &mut Builder, index: u32) -> Self {
        let (ty, offset) = match &builder.module.types[self.ty].inner {
            TypeInner::Struct { members, .. } => {
                (members[index as usize].ty, members[index as usize].offset)
            }
            _ => self
                .parts(builder)
                .map_or((self.ty, 0), |(ty, stride, _)| (ty, index.saturating_mul(stride))),
        };
        Self { offset: with(builder, self.offset, Op::Add, offset), ty, ..self }
    }

    fn element(self, builder: &mut Builder, index: Value) -> Self {
        let Some((ty, stride, count)) = self.parts(builder) else { return self };
        let index = builder.convert(index, Scalar::U32);
        let last = builder.uint(count.unwrap_or(i32::MAX as u32 / stride) - 1);
        let index = builder.math(MathFunction::Min, index, &[last]);
        let distance = with(builder, index, Op::Multiply, stride);
        Self { offset: builder.binary(Op::Add, self.offset, distance), ty, ..self }
    }

    /// The pointer to the word that holds it.
    fn word(self, builder: &mut Builder) -> Value {
        let index = with(builder, self.offset, Op::Divide, 4);
        if matches!(builder.ty(self.buffer).pointer_space(), Some(AddressSpace::Storage { .. })) {
            return builder.element(self.buffer, index);
        }
        let (row, column) = (with(builder, index, Op::Divide, 4), with(builder, index, Op::And, 3));
        let row = builder.element(self.buffer, row);
        builder.element(row, column)
    }

    /// The pointers to the low and high words of a 64-bit scalar.
    fn halves(self, builder: &mut Builder) -> [Value; 2] {
        let high = Self { offset: with(builder, self.offset, Op::Add, 4), ..self };
        [self.word(builder), high.word(builder)]
    }

    fn shift(self, builder: &mut Builder) -> Value {
        let byte = with(builder, self.offset, Op::And, 2);
        with(builder, byte, Op::Multiply, 8)
    }

    fn count(self, builder: &mut Builder) -> u32 {
        match &builder.module.types[self.ty].inner {
            TypeInner::Struct { members, .. } => members.len() as u32,
            _ => self.parts(builder).and_then(|(_, _, count)| count).unwrap_or(0),
        }
    }

    fn load(self, builder: &mut Builder) -> Value {
        let count = self.count(builder);
        match builder.module.types[self.ty].inner {
            TypeInner::Scalar(scalar @ Scalar { width: 8, .. }) => {
                let [low, high] = self.halves(builder).map(|word| {
                    let bits = builder.load(word);
                    builder.convert(bits, Scalar::U64)
                });
                let high = with(builder, high, Op::ShiftLeft, 32);
                let bits = builder.binary(Op::InclusiveOr, low, high);
                builder.bitcast(bits, scalar)
            }
            TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) => {
                let word = self.word(builder);
                let mut bits = builder.load(word);
                if scalar.width == 2 {
                    let shift = self.shift(builder);
                    bits = builder.binary(Op::ShiftRight, bits, shift);
                    bits = builder.convert(bits, Scalar::U16);
                }
                builder.bitcast(bits, scalar)
            }
            TypeInner::Array { .. } => {
                let copy = builder.local("copy", self.ty);
                builder.repeat(count, |builder, index| {
                    let value = self.element(builder, index).load(builder);
                    let pointer = builder.element(copy, index);
                    builder.store(pointer, value);
                });
                builder.load(copy)
            }
            _ => {
                let parts =
                    (0..count).map(|index| self.member(builder, index).load(builder)).collect();
                builder.compose(self.ty, parts)
            }
        }
    }

    fn store(self, builder: &mut Builder, value: Value) {
        let count = self.count(builder);
        match builder.module.types[self.ty].inner {
            // Two atomics that touch only this half cannot undo a store to the other.
            TypeInner::Scalar(Scalar { width: 2, .. }) => {
                let (pointer, shift) = (self.word(builder), self.shift(builder));
                let bits = builder.bitcast(value, Scalar::U16);
                let bits = builder.convert(bits, Scalar::U32);
                let bits = builder.binary(Op::ShiftLeft, bits, shift);
                let other_half = builder.uint(0xffff_0000);
                let other_half = builder.binary(Op::ShiftRight, other_half, shift);
                for (fun, value) in
                    [(AtomicFunction::And, other_half), (AtomicFunction::InclusiveOr, bits)]
                {
                    builder.push(Statement::Atomic { pointer, fun, value, result: None });
                }
            }
            TypeInner::Scalar(Scalar { width: 8, .. }) => {
                let low = builder.bitcast(value, Scalar::U64);
                let high = with(builder, low, Op::ShiftRight, 32);
                for (pointer, bits) in self.halves(builder).into_iter().zip([low, high]) {
                    let bits = builder.convert(bits, Scalar::U32);
                    builder.store(pointer, bits);
                }
            }
            TypeInner::Scalar(_) | TypeInner::Atomic(_) => {
                let (pointer, bits) = (self.word(builder), builder.bitcast(value, Scalar::U32));
                builder.store(pointer, bits);
            }
            TypeInner::Array { .. } => builder.repeat(count, |builder, index| {
                let part = builder.element(value, index);
                self.element(builder, index).store(builder, part);
            }),
            _ => (0..count).for_each(|index| {
                let part = builder.member(value, index);
                self.member(builder, index).store(builder, part);
            }),
        }
    }

    fn length(self, builder: &mut Builder) -> Value {
        let words = builder.add(Expression::ArrayLength(self.buffer));
        let bytes = with(builder, words, Op::Multiply, 4);
        let bytes = builder.binary(Op::Subtract, bytes, self.offset);
        let stride = self.parts(builder).map_or(1, |(_, stride, _)| stride);
        with(builder, bytes, Op::Divide, stride)
    }
}

impl Rewrite for ToWords {
    fn begin(&mut self, _: &mut Builder, _: &naga::Function) {
        self.places.clear();
    }

    fn expression(&mut self, builder: &mut Builder, expression: Expression) -> Value {
        use Expression::{Access, AccessIndex, ArrayLength, Load};
        let place = match expression {
            Expression::GlobalVariable(global) if self.types.contains_key(&global) => {
                let (buffer, offset) = (builder.add(expression), builder.uint(0));
                Place { buffer, offset, ty: self.types[&global] }
            }
            Access { base, .. }
            | AccessIndex { base, .. }
            | Load { pointer: base }
            | ArrayLength(base)
                if self.places.contains_key(&base) =>
            {
                let place = self.places[&base];
                match expression {
                    Access { index, .. } => place.element(builder, index),
                    AccessIndex { index, .. } => place.member(builder, index),
                    Load { .. } => return place.load(builder),
                    _ => return place.length(builder),
                }
            }
            _ => return builder.add(expression),
        };
        self.places.insert(place.offset, place);
        place.offset
    }

    fn statement(&mut self, builder: &mut Builder, mut statement: Statement) -> Option<Value> {
        match statement {
            Statement::Store { pointer, value } if self.places.contains_key(&pointer) => {
                self.places[&pointer].store(builder, value);
                return None;
            }
            Statement::Atomic { ref mut pointer, fun, ref mut value, result }
                if self.places.contains_key(pointer) =>
            {
                let scalar = builder.ty(*value).scalar().unwrap_or(Scalar::U32);
                use AtomicFunction::{Exchange, Max, Min};
                let needs_sign = matches!(fun, Min | Max | Exchange { compare: Some(_) });
                if scalar.kind == ScalarKind::Float || scalar.kind == ScalarKind::Sint && needs_sign
                {
                    let message =
                        "WebGPU cannot run this atomic in a buffer that also holds 16-bit values";
                    self.error = Some(Diagnostic::error(message, from_naga_span(builder.span)));
                }
                *pointer = self.places[pointer].word(builder);
                *value = builder.bitcast(*value, Scalar::U32);
                if let Some(result) = result.filter(|_| scalar != Scalar::U32) {
                    let ty = builder.intern(TypeInner::Scalar(Scalar::U32));
                    builder.redefine(result, Expression::AtomicResult { ty, comparison: false });
                    builder.push(statement);
                    return Some(builder.bitcast(result, scalar));
                }
            }
            _ => {}
        }
        builder.push(statement);
        None
    }
}
