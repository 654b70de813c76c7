//! Atomic operations, all relaxed. Those that SPIR-V lacks work on words by now.

use super::arithmetic::by_kind;
use super::barriers::{DEVICE, WORKGROUP};
use super::place::Root;
use super::{Emitter, Shape};
use crate::grammar::{Op, class, word};
use crate::module::{Id, Words};
use shaderlens_model::Scalar;
use shaderlens_tree::{AtomicOp, BinaryOp, Expr, TypeId, UnaryOp};

impl Emitter<'_> {
    pub(super) fn atomic(&mut self, op: AtomicOp, place: &Expr, values: &[Expr], ty: TypeId) -> Id {
        let (shape, place) = (self.shape_of(place.ty), self.place(place));
        let stored = Shape::single(place.form.stored(shape.scalar));
        let mut values = self.numbers(values);
        values.iter_mut().for_each(|value| *value = self.cast(*value, stored.scalar));
        let (scalar, pointee) = (stored.scalar, self.numeric(stored));
        let pointer = match place.root {
            Root::Texel { image, coordinate, .. } => self.texel_pointer(image, coordinate, scalar),
            _ => self.pointer(&place, pointee),
        };
        let scope = if place.class() == Some(class::WORKGROUP) { WORKGROUP } else { DEVICE };
        let [scope, relaxed] = [scope, 0].map(|word| self.uint(word).id);
        let mut words = Words::from_slice(&[pointer, scope, relaxed]);
        let instruction = self.atomic_instruction(op, scalar);
        match (instruction, &values[..]) {
            (Op::AtomicCompareExchange, [compare, value]) => {
                words.extend_from_slice(&[relaxed, value.id, compare.id])
            }
            (Op::AtomicFAddEXT, &[value]) if op == AtomicOp::Subtract => {
                words.push(self.unary(UnaryOp::Negate, value).id)
            }
            _ => words.extend(values.iter().map(|value| value.id)),
        }
        if op == AtomicOp::Store {
            self.command(instruction, &words);
            return self.zero(ty);
        }
        let before = self.compute(instruction, stored, &words);
        if op != AtomicOp::CompareExchangeWeak || ty == TypeId::VOID {
            return self.result(before, ty);
        }
        let (exchanged, ty) = (self.binary(BinaryOp::Equal, before, values[0]), self.ty(ty));
        self.composite(ty, &[before.id, exchanged.id])
    }

    fn atomic_instruction(&mut self, op: AtomicOp, scalar: Scalar) -> Op {
        use Op::*;
        let instruction = match op {
            AtomicOp::Load => AtomicLoad,
            AtomicOp::Store => AtomicStore,
            AtomicOp::Add | AtomicOp::Subtract if scalar.is_float() => AtomicFAddEXT,
            AtomicOp::Add => AtomicIAdd,
            AtomicOp::Subtract => AtomicISub,
            AtomicOp::And => AtomicAnd,
            AtomicOp::Or => AtomicOr,
            AtomicOp::Xor => AtomicXor,
            AtomicOp::Min => by_kind(scalar, [AtomicFMinEXT, AtomicSMin, AtomicUMin, AtomicUMin]),
            AtomicOp::Max => by_kind(scalar, [AtomicFMaxEXT, AtomicSMax, AtomicUMax, AtomicUMax]),
            AtomicOp::Exchange => AtomicExchange,
            AtomicOp::CompareExchange | AtomicOp::CompareExchangeWeak => AtomicCompareExchange,
        };
        if scalar.is_float() && instruction == AtomicCompareExchange {
            self.unexpected("comparing and exchanging a float here");
        }
        self.module.require(match (instruction, scalar) {
            (AtomicFAddEXT, Scalar::F16) => word!(CAPABILITY, AtomicFloat16AddEXT),
            (AtomicFAddEXT, Scalar::F32) => word!(CAPABILITY, AtomicFloat32AddEXT),
            (AtomicFAddEXT, _) => word!(CAPABILITY, AtomicFloat64AddEXT),
            (AtomicFMinEXT | AtomicFMaxEXT, Scalar::F16) => {
                word!(CAPABILITY, AtomicFloat16MinMaxEXT)
            }
            (AtomicFMinEXT | AtomicFMaxEXT, Scalar::F32) => {
                word!(CAPABILITY, AtomicFloat32MinMaxEXT)
            }
            (AtomicFMinEXT | AtomicFMaxEXT, _) => word!(CAPABILITY, AtomicFloat64MinMaxEXT),
            (_, Scalar::I64 | Scalar::U64) => word!(CAPABILITY, Int64Atomics),
            _ => return instruction,
        });
        instruction
    }
}
