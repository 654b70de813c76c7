//! Atomic operations. What naga or WebGPU has no instruction for is a compare-and-exchange loop.

use crate::memory::{MemoryKey, SiteKind};
use crate::place::{Place, Root, Step};
use crate::stored::{Form, atomic_scalar};
use crate::words::{Address, Words};
use crate::{Fact, Lowerer, Value};
use naga::{AtomicFunction, Expression, Handle, MathFunction, PredeclaredType, Statement};
use shaderlens_ir::intrinsics::carrier;
use shaderlens_model::Scalar;
use shaderlens_tree::{AtomicOp, BinaryOp as B, Storage, Type, TypeId};

/// An atomic integer, and where in it the scalar lies if it does not fill it.
#[derive(Clone, Copy)]
pub(crate) struct Cell {
    pub pointer: Handle<Expression>,
    pub ty: TypeId,
    pub shift: Option<Value>,
}

pub(crate) fn atomic_function(op: AtomicOp) -> Option<AtomicFunction> {
    Some(match op {
        AtomicOp::Add => AtomicFunction::Add,
        AtomicOp::Subtract => AtomicFunction::Subtract,
        AtomicOp::And => AtomicFunction::And,
        AtomicOp::Or => AtomicFunction::InclusiveOr,
        AtomicOp::Xor => AtomicFunction::ExclusiveOr,
        AtomicOp::Min => AtomicFunction::Min,
        AtomicOp::Max => AtomicFunction::Max,
        AtomicOp::Exchange => AtomicFunction::Exchange { compare: None },
        _ => return None,
    })
}

impl Lowerer<'_> {
    /// Gives the value before, where `is_used`.
    pub(crate) fn atomic(
        &mut self,
        op: AtomicOp,
        place: &Place,
        values: &[Value],
        is_used: bool,
    ) -> Value {
        let ty = place.ty;
        let expected = match op {
            AtomicOp::Load => 0,
            AtomicOp::CompareExchange => 2,
            _ => 1,
        };
        if !self.is_single(ty) || values.len() != expected {
            return self.fail("an atomic operation needs a scalar", ty);
        }
        let values: Vec<_> = values.iter().map(|&value| self.convert(value, ty)).collect();
        let key = match place.root {
            Root::Texel { texture, coordinate }
                if !matches!(op, AtomicOp::Load | AtomicOp::Store) =>
            {
                return self.texel_atomic(op, texture, coordinate, &values, is_used);
            }
            Root::Memory { memory, .. } => Some(self.memories[memory].key),
            _ => None,
        };
        let is_shared = |key: &MemoryKey| match *key {
            MemoryKey::Global(global) => self.tree[global].storage == Storage::Workgroup,
            MemoryKey::Resource(resource) => self.resources[resource].is_writable,
        };
        let Some(key) = key.filter(is_shared) else {
            // No other invocation can change it.
            let old = self.load(place);
            if op != AtomicOp::Load {
                let new = self.apply_atomic(op, old, &values);
                self.store(place, new);
            }
            return old;
        };
        match self.site(place).kind {
            SiteKind::Typed(pointer, stored) if matches!(stored.form, Form::Atomic) => {
                let cell = self.types.scalar(atomic_scalar(self.scalar(ty)));
                let shift = (self.scalar(ty).size() < 4).then(|| self.uint(0));
                self.atomic_in_cell(Cell { pointer, ty: cell, shift }, op, &values, ty)
            }
            SiteKind::Words(address, _) => self.atomic_in_words(address, op, &values, ty),
            _ => {
                let types = self.step_types(place);
                let members = place.steps.iter().zip(types).filter_map(|(step, ty)| match step {
                    Step::Fixed(index) if matches!(self.types[ty], Type::Struct(_)) => Some(*index),
                    _ => None,
                });
                let path: Vec<u32> = members.collect();
                self.facts
                    .extend((0..=path.len()).map(|end| Fact::Atomic(key, path[..end].to_vec())));
                self.zero(ty)
            }
        }
    }

    /// On a `Type::Atomic`, which is naga's own atomic. The result is a `ty`.
    pub(crate) fn declared_atomic(
        &mut self,
        op: AtomicOp,
        place: &Place,
        values: &[Value],
        ty: TypeId,
        is_used: bool,
    ) -> Value {
        let SiteKind::Plain(pointer) = self.site(place).kind else {
            return self.fail("this atomic cannot be translated", ty);
        };
        let scalar = self.scalar(place.ty);
        let cell = Cell { pointer, ty: self.types.scalar(scalar), shift: None };
        match (op, atomic_function(op), values) {
            (AtomicOp::CompareExchangeWeak, _, &[compare, value]) => {
                let (found, exchanged) = self.try_exchange(cell, compare, value);
                self.compose(ty, &[found, exchanged])
            }
            (_, Some(fun), &[value]) => {
                // Some devices have these two for 64 bits only without a result.
                let is_bare =
                    !is_used && scalar.size() == 8 && matches!(op, AtomicOp::Min | AtomicOp::Max);
                let before =
                    Expression::AtomicResult { ty: self.value_type(cell.ty), comparison: false };
                let before = (!is_bare).then(|| self.emit(before, cell.ty));
                let result = before.map(|before| before.handle);
                self.push(Statement::Atomic { pointer, fun, value: value.handle, result });
                before.unwrap_or(value)
            }
            (_, _, &[value]) => {
                self.store_pointer(pointer, value);
                value
            }
            _ => self.load_pointer(pointer, cell.ty),
        }
    }

    pub(crate) fn atomic_in_words(
        &mut self,
        address: Address,
        op: AtomicOp,
        values: &[Value],
        ty: TypeId,
    ) -> Value {
        let size = self.scalar(ty).size();
        let fact = match (address.kind, size) {
            (Words::Wide, _) | (Words::Atomic, ..8) => {
                let (pointer, scalar, shift) = self.cell(address);
                let shift = (size < scalar.size()).then_some(shift);
                let cell = Cell { pointer, ty: self.types.scalar(scalar), shift };
                return self.atomic_in_cell(cell, op, values, ty);
            }
            (_, 8) => Fact::WideAtomic(address.key),
            _ => Fact::Atomic(address.key, Vec::new()),
        };
        self.facts.insert(fact);
        self.zero(ty)
    }

    pub(crate) fn atomic_in_cell(
        &mut self,
        cell: Cell,
        op: AtomicOp,
        values: &[Value],
        ty: TypeId,
    ) -> Value {
        let scalar = self.scalar(ty);
        let is_native = cell.shift.is_none()
            && match op {
                AtomicOp::Min | AtomicOp::Max => scalar == self.scalar(cell.ty),
                AtomicOp::Add | AtomicOp::Subtract => scalar.is_integer(),
                _ => true,
            };
        let before = match (op, atomic_function(op), values) {
            (AtomicOp::Load, ..) => self.load_pointer(cell.pointer, cell.ty),
            (AtomicOp::Store, _, &[value]) if is_native => {
                let bits = self.bitcast(value, cell.ty);
                self.store_pointer(cell.pointer, bits);
                return value;
            }
            (_, Some(fun), &[value]) if is_native => {
                let value = self.bitcast(value, cell.ty).handle;
                let result =
                    Expression::AtomicResult { ty: self.value_type(cell.ty), comparison: false };
                let before = self.emit(result, cell.ty);
                let result = Some(before.handle);
                self.push(Statement::Atomic { pointer: cell.pointer, fun, value, result });
                before
            }
            (AtomicOp::CompareExchange, _, &[compare, value]) if is_native => {
                let (compare, value) =
                    (self.bitcast(compare, cell.ty), self.bitcast(value, cell.ty));
                let before = self.variable("before", cell.ty);
                self.forever(|this| {
                    let (found, exchanged) = this.try_exchange(cell, compare, value);
                    this.store_pointer(before, found);
                    let differs = this.binary(B::NotEqual, found, compare);
                    let done = this.binary(B::Or, exchanged, differs);
                    this.break_when(done);
                });
                self.load_pointer(before, cell.ty)
            }
            _ => self.exchange_loop(cell, op, values, ty),
        };
        self.field_of(cell, before, ty)
    }

    fn field_of(&mut self, cell: Cell, bits: Value, ty: TypeId) -> Value {
        let Some(shift) = cell.shift else { return self.bitcast(bits, ty) };
        let low = self.binary(B::ShiftRight, bits, shift);
        let low = self.cast(low, Scalar::U32);
        self.scalar_from_words(&[low], ty)
    }

    /// Gives the whole cell as it was.
    fn exchange_loop(&mut self, cell: Cell, op: AtomicOp, values: &[Value], ty: TypeId) -> Value {
        let first = self.load_pointer(cell.pointer, cell.ty);
        let before = self.temporary("before", first);
        self.forever(|this| {
            let expected = this.load_pointer(before, cell.ty);
            let old = this.field_of(cell, expected, ty);
            let new = this.apply_atomic(op, old, values);
            let bits = match cell.shift {
                Some(shift) => {
                    let (old, new) = (this.scalar_to_words(old)[0], this.scalar_to_words(new)[0]);
                    let changes = this.binary(B::Xor, old, new);
                    let changes = this.convert(changes, cell.ty);
                    let changes = this.binary(B::ShiftLeft, changes, shift);
                    this.binary(B::Xor, expected, changes)
                }
                None => this.bitcast(new, cell.ty),
            };
            let (found, exchanged) = this.try_exchange(cell, expected, bits);
            this.break_when(exchanged);
            this.store_pointer(before, found);
        });
        self.load_pointer(before, cell.ty)
    }

    /// What was there, and whether it was replaced. It may fail although the two were equal.
    fn try_exchange(&mut self, cell: Cell, compare: Value, value: Value) -> (Value, Value) {
        let result =
            PredeclaredType::AtomicCompareExchangeWeakResult(carrier(self.scalar(cell.ty)));
        let ty = self.module.generate_predeclared_type(result);
        let base = self.append(Expression::AtomicResult { ty, comparison: true });
        self.push(Statement::Atomic {
            pointer: cell.pointer,
            fun: AtomicFunction::Exchange { compare: Some(compare.handle) },
            value: value.handle,
            result: Some(base),
        });
        let found = self.emit(Expression::AccessIndex { base, index: 0 }, cell.ty);
        (found, self.emit(Expression::AccessIndex { base, index: 1 }, TypeId::BOOL))
    }

    fn apply_atomic(&mut self, op: AtomicOp, old: Value, values: &[Value]) -> Value {
        let Some(&value) = values.last() else { return old };
        let op = match op {
            AtomicOp::Load | AtomicOp::Store | AtomicOp::Exchange => return value,
            AtomicOp::Min => return self.math(MathFunction::Min, &[old, value]),
            AtomicOp::Max => return self.math(MathFunction::Max, &[old, value]),
            AtomicOp::CompareExchange | AtomicOp::CompareExchangeWeak => {
                let words =
                    self.scalar_to_words(old).into_iter().zip(self.scalar_to_words(values[0]));
                let same: Vec<_> = words.map(|(a, b)| self.binary(B::Equal, a, b)).collect();
                let same = same.into_iter().reduce(|a, b| self.binary(B::And, a, b));
                return same.map_or(old, |same| self.select(same, value, old));
            }
            AtomicOp::Add => B::Add,
            AtomicOp::Subtract => B::Subtract,
            AtomicOp::And => B::And,
            AtomicOp::Or => B::Or,
            AtomicOp::Xor => B::Xor,
        };
        self.binary(op, old, value)
    }
}
