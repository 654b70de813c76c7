//! The primitive operations.

use super::{Emitter, Number};
use crate::grammar::{Op as I, word};
use crate::module::{Id, Instruction, Words};
use naga::{DerivativeAxis, DerivativeControl};
use shaderlens_model::Scalar;
use shaderlens_tree::{BinaryOp, Expr, Op, TypeId};

/// Leaves room for the opcode.
const PRINTED: usize = 32_768;
const DEBUG_PRINTF: u32 = 1;
const NON_TEMPORAL: u32 = 1;
const OUT_OF_BOUNDS_VALUE: u32 = 2;

impl Emitter<'_> {
    pub(super) fn operation(&mut self, op: &Op, arguments: &[Expr], expr: &Expr) -> Id {
        let ty = expr.ty;
        let value = match (op, arguments) {
            (Op::Math(function), _) => return self.math(*function, arguments, ty),
            (Op::Multiply, [left, right]) => return self.multiply(left, right, ty),
            (Op::Atomic(op), [place, values @ ..]) => return self.atomic(*op, place, values, ty),
            (Op::Defined(definition), _) => return self.built_in(definition, arguments, ty),
            (Op::NonUniform, [value]) => {
                let value = self.value(value);
                self.marks.non_uniform.push(value);
                return value;
            }
            (Op::ControlBarrier(memory), []) => return self.control_barrier(*memory),
            (Op::MemoryBarrier(memory), []) => return self.memory_barrier(*memory, expr),
            (Op::Printf(format), _) => return self.printf(format, arguments),
            (
                Op::TensorRead { .. } | Op::TensorWrite { .. } | Op::TensorSize,
                [tensor, rest @ ..],
            ) => {
                return self.tensor(op, tensor, rest, ty);
            }
            (Op::ArrayLength, [array]) => {
                let array = self.place(array);
                self.array_length(array)
            }
            (Op::Sample(how), _) => self.sample(*how, arguments),
            (
                Op::TextureLoad | Op::TextureSize | Op::TextureLevels | Op::TextureSamples,
                [texture, rest @ ..],
            ) => self.texture_operation(op, texture, rest),
            _ => {
                let values = self.numbers(arguments);
                self.on_numbers(op, &values, ty)
            }
        };
        self.result(value, ty)
    }

    fn on_numbers(&mut self, op: &Op, values: &[Number], ty: TypeId) -> Number {
        let shape = self.shape_of(ty);
        match (op, values) {
            (Op::Select, &[condition, accept, reject])
            | (Op::SelectReversed, &[reject, accept, condition]) => {
                self.select(condition, accept, reject)
            }
            (Op::All, &[value]) => self.reduce(I::All, value),
            (Op::Any, &[value]) => self.reduce(I::Any, value),
            (Op::Equal, &[left, right]) => {
                let each = self.binary(BinaryOp::Equal, left, right);
                self.reduce(I::All, each)
            }
            (Op::IsNan | Op::IsInf, &[value]) => {
                let is_native = matches!(value.scalar, Scalar::F16 | Scalar::F64);
                let value = if is_native { value } else { self.cast(value, Scalar::F32) };
                let op = if *op == Op::IsNan { I::IsNan } else { I::IsInf };
                self.compute(op, value.shape().of(Scalar::Bool), &[value.id])
            }
            (Op::Bitcast, &[value]) => self.bitcast(value, shape),
            (Op::SaturatingConvert, &[value]) => {
                let is_native = matches!(value.scalar, Scalar::F16 | Scalar::F64);
                let value = if is_native { value } else { self.cast(value, Scalar::F32) };
                let converted = self.compute(I::FConvert, shape, &[value.id]);
                if shape.scalar.size() == 1 {
                    let saturated = word!(DECORATION, SaturatedToLargestFloat8NormalConversionEXT);
                    self.decorate(&[converted.id], &[saturated]);
                }
                converted
            }
            (&Op::Derivative(axis, control), &[value]) => self.derivative(axis, control, value),
            (Op::WorkgroupSize, []) => self.workgroup_size(self.entry()),
            _ => self.subgroup_operation(op, values),
        }
    }

    fn derivative(
        &mut self,
        axis: DerivativeAxis,
        how: DerivativeControl,
        value: Number,
    ) -> Number {
        self.use_derivatives();
        let ops = match how {
            DerivativeControl::None => [I::DPdx, I::DPdy, I::Fwidth],
            DerivativeControl::Fine => [I::DPdxFine, I::DPdyFine, I::FwidthFine],
            DerivativeControl::Coarse => [I::DPdxCoarse, I::DPdyCoarse, I::FwidthCoarse],
        };
        if how != DerivativeControl::None {
            self.module.require(word!(CAPABILITY, DerivativeControl));
        }
        let value = self.cast(value, Scalar::F32);
        self.compute(ops[axis as usize], value.shape(), &[value.id])
    }

    fn multiply(&mut self, left: &Expr, right: &Expr, ty: TypeId) -> Id {
        let (a, b) = (self.value(left), self.value(right));
        let (op, words) = match (self.shape(left.ty), self.shape(right.ty)) {
            (Some(left), Some(right)) => {
                let (a, b) = (left.holding(a), right.holding(b));
                let value = match left.count.min(right.count) {
                    1 => self.binary(BinaryOp::Multiply, a, b),
                    _ => self.dot(a, b),
                };
                return self.result(value, ty);
            }
            (Some(left), None) if left.count == 1 => (I::MatrixTimesScalar, [b, a]),
            (None, Some(right)) if right.count == 1 => (I::MatrixTimesScalar, [a, b]),
            (Some(_), None) => (I::VectorTimesMatrix, [a, b]),
            (None, Some(_)) => (I::MatrixTimesVector, [a, b]),
            (None, None) => (I::MatrixTimesMatrix, [a, b]),
        };
        let ty = self.ty(ty);
        self.emit(op, ty, &words)
    }

    fn printf(&mut self, format: &str, arguments: &[Expr]) -> Id {
        self.at_most(PRINTED, format.len().max(arguments.len()), "bytes or values to print");
        if !self.has_version(6) {
            self.module.extend("SPV_KHR_non_semantic_info");
        }
        let (text, format) = (self.module.new_id(), format.split('\0').next().unwrap_or_default());
        self.strings.push(Instruction::with_text(I::String, text, &[], format, self.origin));
        let mut words = Words::from_slice(&[self.import(1), DEBUG_PRINTF, text]);
        for value in self.numbers(arguments) {
            let wide = match value.scalar {
                Scalar::Bool | Scalar::U8 | Scalar::U16 => Scalar::U32,
                Scalar::I8 | Scalar::I16 => Scalar::I32,
                scalar if scalar.size() < 4 => Scalar::F32,
                scalar => scalar,
            };
            words.push(self.cast(value, wide).id);
        }
        let void = self.ty(TypeId::VOID);
        self.emit(I::ExtInst, void, &words);
        0
    }

    fn tensor(&mut self, op: &Op, tensor: &Expr, rest: &[Expr], ty: TypeId) -> Id {
        let tensor = self.place(tensor);
        let values: Words = rest.iter().map(|argument| self.value(argument)).collect();
        let tensor = self.handle(&tensor);
        let with_operands = |words: &[Id], mask: u32, last: &[Id]| match mask {
            0 => words.to_vec(),
            _ => [words, &[mask], last].concat(),
        };
        match (op, &values[..]) {
            (Op::TensorRead { operands }, [coordinates, fallback @ ..]) => {
                let mask = operands & NON_TEMPORAL | (OUT_OF_BOUNDS_VALUE * fallback.len() as u32);
                let ty = self.ty(ty);
                self.emit(
                    I::TensorReadARM,
                    ty,
                    &with_operands(&[tensor, *coordinates], mask, fallback),
                )
            }
            (Op::TensorWrite { operands }, &[coordinates, value]) => {
                let words =
                    with_operands(&[tensor, coordinates, value], operands & NON_TEMPORAL, &[]);
                self.command(I::TensorWriteARM, &words);
                0
            }
            (Op::TensorSize, &[dimension]) => {
                let ty = self.ty(ty);
                self.emit(I::TensorQuerySizeARM, ty, &[tensor, dimension])
            }
            _ => self.unexpected("this use of a tensor"),
        }
    }
}
