//! Scalars and vectors in memory that is only 32-bit words.

use super::address::Address;
use super::atomics;
use crate::values::bits::{Halves, from_words, words_of};
use crate::values::helpers::returning;
use crate::values::maker::{Maker, NOWHERE, assign, op};
use crate::values::walk::{Role, rewrite};
use shaderlens_model::{Diagnostic, Scalar};
use shaderlens_tree::{AtomicOp, BinaryOp, Expr, ExprKind, Op, Program, Stmt, TypeId};
use std::cell::RefCell;

/// Replaces each `At` whose scalar is not in `native` by accesses to words. With `native` empty no
/// `At` is left, and words are `Index(Contents(buffer), i)`. Otherwise words are `At`s of `uint`.
///
/// A narrow store is two atomics, which leave the neighbours alone. An atomic operation is left only
/// on a native integer, on a word, or on a second global of `uint64_t`s at the buffer's binding.
/// It follows [`super::to_byte_addresses`].
pub fn to_words(program: &mut Program, native: &[Scalar]) -> Result<(), Diagnostic> {
    let words = Words { by_bytes: !native.is_empty(), ..Words::default() };
    rewrite(program, &|maker, expr, role| {
        let (ty, span) = (expr.ty, expr.span);
        let is_atomic = matches!(expr.kind, ExprKind::Op(Op::Atomic(_), _));
        let place = match &mut expr.kind {
            ExprKind::Assign { place, .. } => place,
            ExprKind::Op(Op::Atomic(_), list) => &mut list[0],
            ExprKind::At { .. } if role != Role::Place => &mut *expr,
            _ => return false,
        };
        let scalar = maker.scalar(place.ty);
        let is_native =
            native.contains(&scalar) && (!is_atomic || scalar.is_integer() && scalar.size() >= 4);
        let ExprKind::At { buffer, offset } = &mut place.kind else { return false };
        if is_native || words.by_bytes && place.ty == TypeId::U32 {
            return false;
        }
        let address = Address::parse(maker, buffer.take(), offset.take());
        *expr = match &mut expr.kind {
            ExprKind::Assign { value, .. } => words.store(maker, &address, value.take()),
            ExprKind::Op(Op::Atomic(op), list) => {
                atomics::on_words(maker, &words, &address, *op, scalar, list.split_off(1), ty, span)
            }
            _ => words.load(maker, &address, ty),
        };
        false
    });
    words.error.into_inner().map_or(Ok(()), Err)
}

#[derive(Default)]
pub(super) struct Words {
    /// A word is an `At`.
    pub by_bytes: bool,
    pub error: RefCell<Option<Diagnostic>>,
    /// Each buffer that has 64-bit atomics, and the global through which they reach it.
    pub twins: RefCell<Vec<(shaderlens_tree::GlobalId, shaderlens_tree::GlobalId)>>,
}

pub(super) fn at(buffer: Expr, offset: Expr, ty: TypeId) -> Expr {
    Expr::new(ExprKind::At { buffer: buffer.into(), offset: offset.into() }, ty, NOWHERE)
}

impl Words {
    /// The place of the word that holds an address. `scalar` is what lies there.
    pub fn word(&self, maker: &mut Maker, address: &Address, scalar: Scalar) -> Expr {
        if self.by_bytes {
            let offset = match address.within(4) {
                Some(past) => address.plus(past.wrapping_neg()).index(maker, 1),
                None => address.index(maker, 1),
            };
            let is_aligned = scalar.size() >= 4 || address.within(4).is_some();
            let offset =
                if is_aligned { offset } else { maker.evaluate("offset: offset & ~3", &[offset]) };
            return at(address.memory.clone(), offset, TypeId::U32);
        }
        let cells = address.cells(maker);
        if !address.is_in_registers(maker) {
            let index = address.index(maker, 4);
            return maker.builder().index(cells, index);
        }
        let (register, index) = (address.index(maker, 16), address.index(maker, 4));
        let register = maker.builder().index(cells, register);
        match address.within(16) {
            Some(past) => maker.part(register, past / 4),
            None => maker.evaluate("register index: register[index % 4]", &[register, index]),
        }
    }

    pub fn load(&self, maker: &mut Maker, address: &Address, ty: TypeId) -> Expr {
        let name = format!("load_{}", maker.type_name(ty));
        let (scalar, width) = (maker.scalar(ty), maker.width(ty));
        let is_searched = address.is_in_registers(maker) && address.within(16).is_none();
        if is_searched && ty == TypeId::U32 {
            return address.call(maker, &name, 1, Vec::new(), ty, &|maker, address, _| {
                vec![returning(self.word(maker, address, scalar))]
            });
        }
        address.apply(maker, &name, Vec::new(), ty, &|maker, address, _| {
            let word = |maker: &mut Maker, address: &Address| match address.is_in_registers(maker)
                && address.within(16).is_none()
            {
                true => self.load(maker, address, TypeId::U32),
                false => self.word(maker, address, scalar),
            };
            let words: Vec<_> = if scalar.size() >= 4 || address.within(4) == Some(0) {
                (0..width * scalar.size())
                    .step_by(4)
                    .map(|at| word(maker, &address.plus(at)))
                    .collect()
            } else if width == 1 {
                let (word, shift) = (word(maker, address), address.shift(maker));
                vec![maker.binary(BinaryOp::ShiftRight, word, shift)]
            } else {
                let single = maker.flat(scalar, 1);
                let parts = (0..width)
                    .map(|at| self.load(maker, &address.plus(at * scalar.size()), single));
                let parts = parts.collect();
                return maker.construct(ty, parts);
            };
            from_words(maker, &words, ty, Halves::InPairs)
        })
    }

    pub fn store(&self, maker: &mut Maker, address: &Address, value: Expr) -> Expr {
        let (scalar, name) =
            (maker.scalar(value.ty), format!("store_{}", maker.type_name(value.ty)));
        let (size, align) =
            (scalar.size() * maker.width(value.ty), address.useful_align(maker, value.ty));
        let fills_words =
            |address: &Address| scalar.size() >= 4 || address.within(4) == Some(0) && size % 4 == 0;
        if size == 4 && fills_words(address) {
            let word =
                maker.apply("to_word_", "value", vec![value], TypeId::U32, &|maker, value| {
                    words_of(maker, &value[0], Halves::InPairs).remove(0)
                });
            return assign(self.word(maker, address, scalar), word);
        }
        let align = if size < 4 { 1 } else { align };
        address.call(maker, &name, align, vec![value], TypeId::VOID, &|maker, address, value| {
            if fills_words(address) {
                let words = (0..).step_by(4).zip(words_of(maker, &value[0], Halves::InPairs));
                return words.map(|(at, word)| Stmt::expr(assign(self.word(maker, &address.plus(at), scalar), word))).collect();
            }
            if size > scalar.size() {
                let parts = (0..).step_by(scalar.size() as usize).zip(maker.parts(&value[0]));
                return parts.map(|(at, part)| Stmt::expr(self.store(maker, &address.plus(at), part))).collect();
            }
            // A load and a store could undo what another invocation stores beside it.
            let word = self.word(maker, address, scalar);
            let [clear, set] = [AtomicOp::And, AtomicOp::Or].map(|it| op(Op::Atomic(it), vec![word.clone()], TypeId::VOID));
            let (bits, shift) = (words_of(maker, &value[0], Halves::InPairs).remove(0), address.shift(maker));
            let text = format!(
                "bits place clear set: let shift = place; clear(~({:#x} << shift)); set(bits << shift);",
                (1u32 << (8 * size)) - 1
            );
            maker.body(&text, &[bits, shift, clear, set])
        })
    }
}
