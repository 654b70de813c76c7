//! A typed value that lies in an array of `vec4<u32>`.

use super::layout::leaves;
use naga::BinaryOperator::{self, Add, Divide, Modulo, Multiply};
use naga::proc::Alignment;
use naga::{ArraySize, Expression, Handle, Scalar, SwizzleComponent, Type, TypeInner, VectorSize};
use shaderlens_ir::passes::{Builder, Value};

pub const ROW: u32 = 16;
const UNROLLED: u32 = 8;

/// Its address is the sum of three parts, so that what is known at compile time stays known.
#[derive(Clone, Copy)]
pub struct Place {
    buffer: Value,
    rows: Option<Value>,
    bytes: Option<Value>,
    offset: u32,
    pub ty: Handle<Type>,
}

impl Place {
    pub fn in_rows(buffer: Value, ty: Handle<Type>) -> Self {
        Self { buffer, rows: None, bytes: None, offset: 0, ty }
    }

    /// The type and stride of the elements, columns or components.
    fn elements(self, builder: &mut Builder) -> (Handle<Type>, u32) {
        match builder.module.types[self.ty].inner {
            TypeInner::Array { base, stride, .. } => (base, stride),
            TypeInner::Matrix { rows, scalar, .. } => {
                let column = builder.intern(TypeInner::Vector { size: rows, scalar });
                (column, Alignment::from(rows) * u32::from(scalar.width))
            }
            TypeInner::Vector { scalar, .. } => {
                (builder.intern(TypeInner::Scalar(scalar)), scalar.width.into())
            }
            _ => (self.ty, 0),
        }
    }

    pub fn part(self, builder: &mut Builder, index: u32) -> Self {
        if let TypeInner::Struct { members, .. } = &builder.module.types[self.ty].inner {
            let member = &members[index as usize];
            return Self { offset: self.offset + member.offset, ty: member.ty, ..self };
        }
        let (ty, stride) = self.elements(builder);
        Self { offset: self.offset + index * stride, ty, ..self }
    }

    pub fn element(mut self, builder: &mut Builder, index: Value) -> Self {
        let (ty, stride) = self.elements(builder);
        let (sum, scale) = if stride % ROW == 0 {
            (&mut self.rows, stride / ROW)
        } else {
            (&mut self.bytes, stride)
        };
        let index = builder.convert(index, Scalar::U32);
        let term = if scale == 1 { index } else { with_number(builder, Multiply, index, scale) };
        *sum = Some(sum.map_or(term, |sum| builder.binary(Add, sum, term)));
        Self { ty, ..self }
    }

    pub fn load(self, builder: &mut Builder) -> Value {
        let count = match builder.module.types[self.ty].inner {
            TypeInner::Scalar(scalar) => return self.scalar(builder, scalar),
            TypeInner::Vector { size, scalar } if scalar.width == 4 && self.bytes.is_none() => {
                let (mut vector, _) = self.row(builder);
                if size != VectorSize::Quad {
                    let first = self.offset % ROW / 4;
                    let pattern =
                        [0, 1, 2, 3].map(|at| SwizzleComponent::from_index((first + at).min(3)));
                    vector = builder.add(Expression::Swizzle { size, vector, pattern });
                }
                return builder.bitcast(vector, scalar);
            }
            TypeInner::Vector { size, .. } | TypeInner::Matrix { columns: size, .. } => size as u32,
            TypeInner::Array { size: ArraySize::Constant(length), .. } => {
                if leaves(builder.module, self.ty) > UNROLLED {
                    let loaded = builder.local("loaded", self.ty);
                    builder.repeat(length.get(), |builder, index| {
                        let value = self.element(builder, index).load(builder);
                        let pointer = builder.element(loaded, index);
                        builder.store(pointer, value);
                    });
                    return builder.load(loaded);
                }
                length.get()
            }
            TypeInner::Struct { ref members, .. } => members.len() as u32,
            _ => 0,
        };
        let parts = (0..count).map(|index| self.part(builder, index).load(builder)).collect();
        builder.compose(self.ty, parts)
    }

    fn scalar(self, builder: &mut Builder, scalar: Scalar) -> Value {
        let (row, address) = self.row(builder);
        let pick = |builder: &mut Builder, vector, unit: u32, count: u32| match address {
            None => builder.member(vector, self.offset / unit % count),
            Some(address) => {
                let units = with_number(builder, Divide, address, unit);
                let index = with_number(builder, Modulo, units, count);
                builder.element(vector, index)
            }
        };
        let word = pick(builder, row, 4, 4);
        match scalar.width {
            2 => {
                let ty = builder.intern(TypeInner::Vector { size: VectorSize::Bi, scalar });
                let halves = builder.add(Expression::Bitcast { expr: word, ty });
                pick(builder, halves, 2, 2)
            }
            8 => {
                let high = Self { offset: self.offset + 4, ..self }.scalar(builder, Scalar::U32);
                let pair =
                    builder.intern(TypeInner::Vector { size: VectorSize::Bi, scalar: Scalar::U32 });
                let expr = builder.compose(pair, vec![word, high]);
                let ty = builder.intern(TypeInner::Scalar(scalar));
                builder.add(Expression::Bitcast { expr, ty })
            }
            _ => builder.bitcast(word, scalar),
        }
    }

    fn row(self, builder: &mut Builder) -> (Value, Option<Value>) {
        let (pointer, address) = self.pointer(builder);
        (builder.load(pointer), address)
    }

    /// To the row, with the address in bytes if its low bits are known only at run time.
    fn pointer(self, builder: &mut Builder) -> (Value, Option<Value>) {
        let plus = |builder: &mut Builder, value, number| {
            if number == 0 { value } else { with_number(builder, Add, value, number) }
        };
        let address = self.bytes.map(|bytes| plus(builder, bytes, self.offset));
        let index = match (address, self.rows) {
            (Some(address), rows) => {
                let index = with_number(builder, Divide, address, ROW);
                Some(rows.map_or(index, |rows| builder.binary(Add, rows, index)))
            }
            (None, rows) => rows.map(|rows| plus(builder, rows, self.offset / ROW)),
        };
        let pointer = match index {
            Some(index) => builder.element(self.buffer, index),
            None => builder.member(self.buffer, self.offset / ROW),
        };
        (pointer, address)
    }
}

/// Divisors here are powers of two, and shifts and masks need no guard against zero.
fn with_number(builder: &mut Builder, op: BinaryOperator, value: Value, number: u32) -> Value {
    let (op, number) = match op {
        Divide => (BinaryOperator::ShiftRight, number.ilog2()),
        Modulo => (BinaryOperator::And, number - 1),
        _ => (op, number),
    };
    let number = builder.uint(number);
    builder.binary(op, value, number)
}
