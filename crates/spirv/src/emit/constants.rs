//! Constants, and values that are put together or taken apart.

use super::{Emitter, Number, Shape};
use crate::grammar::Op;
use crate::module::{Id, Words};
use shaderlens_model::Scalar;
use shaderlens_model::values::Value;
use shaderlens_tree::{Literal, TypeId, fold};

/// What fits in an instruction beside its opcode, type and result.
const OPERANDS: usize = 65_532;

impl Emitter<'_> {
    pub(super) fn uint(&mut self, value: u32) -> Number {
        self.literal(Literal::Int(value.into()), Scalar::U32)
    }

    /// A whole number in each component.
    pub(super) fn whole(&mut self, value: i64, shape: Shape) -> Number {
        let single = self.literal(Literal::Int(value), shape.scalar);
        self.splat(single, shape.count)
    }

    pub(super) fn literal(&mut self, literal: Literal, scalar: Scalar) -> Number {
        let shape = Shape::single(scalar);
        let (ty, (value, words)) = (self.numeric(shape), encode(literal, scalar));
        let op = match value {
            Literal::Bool(true) => Op::ConstantTrue,
            Literal::Bool(false) => Op::ConstantFalse,
            _ => Op::Constant,
        };
        let id = self.intern(op, ty, &words);
        self.known.insert(id, value);
        shape.holding(id)
    }

    pub(super) fn known_integer(&self, id: Id) -> Option<i64> {
        if let Literal::Int(value) = self.known.get(&id)? { Some(*value) } else { None }
    }

    /// The components of a scalar or a vector that is a constant.
    pub(super) fn known_numbers(&self, number: Number) -> Option<Vec<Literal>> {
        let single = [number.id];
        let parts = if number.count == 1 { &single } else { self.constant_parts(number.id)? };
        parts.iter().map(|part| self.known.get(part).copied()).collect()
    }

    pub(super) fn spell(&mut self, numbers: &[Literal], scalar: Scalar) -> Number {
        let parts: Vec<_> = numbers.iter().map(|&it| self.literal(it, scalar)).collect();
        self.vector(&parts)
    }

    pub(super) fn zero(&mut self, ty: TypeId) -> Id {
        match self.shape(ty) {
            _ if ty == TypeId::VOID => 0,
            Some(shape) => self.whole(0, shape).id,
            None => {
                let ty = self.ty(ty);
                self.intern(Op::ConstantNull, ty, &[])
            }
        }
    }

    /// Whether it is a constant that cannot be specialised.
    pub(super) fn is_fixed(&self, id: Id) -> bool {
        use Op::{Constant, ConstantComposite, ConstantFalse, ConstantNull, ConstantTrue};
        self.module.globals.get(id).is_some_and(|it| {
            matches!(
                it.op,
                Constant | ConstantTrue | ConstantFalse | ConstantComposite | ConstantNull
            )
        })
    }

    fn constant_parts(&self, id: Id) -> Option<&[Id]> {
        let global = self.module.globals.get(id)?;
        matches!(global.op, Op::ConstantComposite | Op::SpecConstantComposite)
            .then_some(&global.words)
    }

    /// From exactly its members, elements, columns or scalars.
    pub(super) fn composite(&mut self, ty: Id, parts: &[Id]) -> Id {
        self.at_most(OPERANDS, parts.len(), "elements in one value");
        match parts.iter().all(|&part| self.is_fixed(part)) {
            true if parts.is_empty() => self.intern(Op::ConstantNull, ty, &[]),
            true => self.intern(Op::ConstantComposite, ty, parts),
            false => self.emit(Op::CompositeConstruct, ty, parts),
        }
    }

    /// From scalars and vectors.
    pub(super) fn vector(&mut self, parts: &[Number]) -> Number {
        let [first, _, ..] = parts else { return parts.first().copied().unwrap_or(self.uint(0)) };
        let shape = Shape { scalar: first.scalar, count: parts.iter().map(|it| it.count).sum() };
        // A constant lists scalars alone.
        let ids: Words = match self.frame.is_constant || parts.iter().all(|it| self.is_fixed(it.id))
        {
            true => parts.iter().flat_map(|&it| self.components(it)).map(|it| it.id).collect(),
            false => parts.iter().map(|it| it.id).collect(),
        };
        let ty = self.numeric(shape);
        shape.holding(self.composite(ty, &ids))
    }

    pub(super) fn splat(&mut self, value: Number, count: u8) -> Number {
        if value.count > 1 { value } else { self.vector(&[value; 4][..count.clamp(1, 4).into()]) }
    }

    /// The part of the type `ty` at this path.
    pub(super) fn extract(&mut self, ty: Id, mut whole: Id, mut path: &[u32]) -> Id {
        while let [index, rest @ ..] = path
            && let Some(&part) = self.constant_parts(whole).and_then(|it| it.get(*index as usize))
        {
            (whole, path) = (part, rest);
        }
        if path.is_empty() {
            return whole;
        }
        let mut words = Words::from_slice(&[whole]);
        words.extend_from_slice(path);
        self.emit(Op::CompositeExtract, ty, &words)
    }

    pub(super) fn part(&mut self, shape: Shape, whole: Id, index: u32) -> Number {
        let ty = self.numeric(shape);
        shape.holding(self.extract(ty, whole, &[index]))
    }

    pub(super) fn component(&mut self, value: Number, index: u8) -> Number {
        match value.count {
            1 => value,
            _ => self.part(Shape::single(value.scalar), value.id, index.into()),
        }
    }

    pub(super) fn components(&mut self, value: Number) -> Vec<Number> {
        (0..value.count).map(|index| self.component(value, index)).collect()
    }

    pub(super) fn swizzle(&mut self, value: Number, picks: &[u8]) -> Number {
        if picks.iter().copied().eq(0..value.count) {
            return value;
        }
        if picks.len() == 1 || value.count == 1 || self.constant_parts(value.id).is_some() {
            let parts: Vec<_> = picks.iter().map(|&pick| self.component(value, pick)).collect();
            return self.vector(&parts);
        }
        let mut words = Words::from_slice(&[value.id, value.id]);
        words.extend(picks.iter().map(|&pick| u32::from(pick)));
        self.compute(Op::VectorShuffle, Shape { count: picks.len() as u8, ..value.shape() }, &words)
    }

    /// An instruction of a formula that is worked out when the pipeline is made.
    pub(super) fn specialised(&mut self, op: Op, ty: Id, words: &[u32]) -> Id {
        use Op::*;
        if op == CompositeConstruct {
            return self.intern(SpecConstantComposite, ty, words);
        }
        let is_allowed = matches!(op, SConvert | UConvert | FConvert | SNegate | Not)
            || matches!(op, IAdd | ISub | IMul | UDiv | SDiv | UMod | SRem | SMod)
            || matches!(op, VectorShuffle | CompositeExtract)
            || (LogicalEqual as u32..=SLessThanEqual as u32).contains(&(op as u32))
            || (ShiftRightLogical as u32..=BitwiseAnd as u32).contains(&(op as u32));
        if !is_allowed {
            return self.unexpected("this formula for a specialisation constant");
        }
        let id = self.intern(SpecConstantOp, ty, &[&[op as u32], words].concat());
        self.module.globals.attribute(id, self.origin);
        id
    }

    /// Gives a value a name, on a copy of it if others may have the same id.
    pub(super) fn named(&mut self, ty: TypeId, value: Id, name: &str) -> Id {
        let shared = self.module.globals.get(value).filter(|_| self.is_fixed(value));
        let id = match shared.cloned() {
            _ if name.is_empty() => return value,
            Some(constant) if constant.words.len() <= 16 => {
                let copy = self.declare(constant.op, constant.ty, &constant.words);
                if let Some(&known) = self.known.get(&value) {
                    self.known.insert(copy, known);
                }
                copy
            }
            None if self.named.contains(&value) && !self.frame.is_constant => {
                let ty = self.ty(ty);
                self.emit(Op::CopyObject, ty, &[value])
            }
            _ => value,
        };
        self.name(id, name);
        id
    }
}

/// The literal as this scalar holds it, and its words.
pub(super) fn encode(literal: Literal, scalar: Scalar) -> (Literal, Words) {
    let from = if let Literal::Float(_) = literal { Scalar::F64 } else { Scalar::I64 };
    let (value, bits) = match (literal, fold::convert(literal, from, scalar)) {
        (_, Some(value @ Literal::Bool(_))) => return (value, Words::new()),
        (_, Some(Literal::Int(value))) => (Literal::Int(value), value as u64),
        (Literal::Float(value), _) | (_, Some(Literal::Float(value))) => float(value, scalar),
        (Literal::Int(value), None) => float(value as f64, scalar),
        (Literal::Bool(value), None) => float(u8::from(value).into(), scalar),
    };
    let words = [bits as u32, (bits >> 32) as u32];
    (value, Words::from_slice(&words[..scalar.size().div_ceil(4) as usize]))
}

fn float(value: f64, scalar: Scalar) -> (Literal, u64) {
    let rounded = Value::from_f64(scalar, value);
    (Literal::Float(rounded.to_f64()), rounded.bits)
}
