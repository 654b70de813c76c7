//! Scalars and vectors in memory that is only 32-bit words.

use super::address::Address;
use super::atomics;
use crate::values::bits::{Halves, from_words, low_bits, split_cast, words_of};
use crate::values::helpers::returning;
use crate::values::maker::{Maker, NOWHERE, assign, op};
use crate::values::walk::{Role, rewrite};
use shaderlens_model::{Diagnostic, Scalar};
use shaderlens_tree::{AtomicOp, BinaryOp, Block, Expr, ExprKind, Op, Program, Stmt, TypeId};
use std::cell::RefCell;

/// Replaces each `At` whose scalar is not in `native` by accesses to words. With `native` empty no
/// `At` is left, and words are `Index(Contents(buffer), i)`. Otherwise words are `At`s of `uint`.
///
/// A narrow store is two atomics, which leave the neighbours alone. An atomic operation is left
/// only on a native integer, on a word, or on a second global of `uint64_t`s at the buffer's
/// binding. It follows [`super::to_byte_addresses`].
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
        let address = Address::parse(maker, buffer.take(), offset.take(), scalar);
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
        let address = &address.aligned_for(scalar);
        let build =
            |maker: &mut Maker, address: &Address, _: &[Expr]| self.gather(maker, address, ty);
        if address.is_searched(maker) && (ty == TypeId::U32 || width > 1) {
            return address.call(maker, &name, 4, Vec::new(), ty, &|maker, address, _| {
                vec![returning(build(maker, address, &[]))]
            });
        }
        address.apply(maker, &name, Vec::new(), ty, &build)
    }

    /// Copies the address freely.
    fn gather(&self, maker: &mut Maker, address: &Address, ty: TypeId) -> Expr {
        let (scalar, width) = (maker.scalar(ty), maker.width(ty));
        let word =
            |maker: &mut Maker, at: u32| match address.is_searched(maker) && ty != TypeId::U32 {
                true => self.load(maker, &address.plus(at), TypeId::U32),
                false => self.word(maker, &address.plus(at), scalar),
            };
        if scalar.size() < 4 && width == 1 {
            let (word, shift) = (word(maker, 0), address.shift(maker));
            let bits = maker.binary(BinaryOp::ShiftRight, word, shift);
            return from_words(maker, &[bits], ty, Halves::InPairs);
        }
        if scalar.size() < 4 && address.within(4) != Some(0) {
            let (single, size) = (maker.flat(scalar, 1), scalar.size());
            let parts = (0..width).map(|at| self.load(maker, &address.plus(at * size), single));
            let parts = parts.collect();
            return maker.construct(ty, parts);
        }
        let words: Vec<_> =
            (0..width * scalar.size()).step_by(4).map(|at| word(maker, at)).collect();
        if scalar.size() == 4 {
            return from_words(maker, &words, ty, Halves::InPairs);
        }
        // Each word is loaded once, however many scalars share it.
        let name = format!("as_{}", maker.type_name(ty));
        let words = words.chunks(4).map(|it| maker.vector(it.to_vec())).collect();
        maker.apply(&name, "words more", words, ty, &|maker, vectors| {
            let words: Vec<_> = vectors.iter().flat_map(|it| maker.scalars(it)).collect();
            from_words(maker, &words, ty, Halves::InPairs)
        })
    }

    pub fn store(&self, maker: &mut Maker, address: &Address, value: Expr) -> Expr {
        let (scalar, name) =
            (maker.scalar(value.ty), format!("store_{}", maker.type_name(value.ty)));
        let size = scalar.size() * maker.width(value.ty);
        let fills_words =
            scalar.size() >= 4 || address.within(4) == Some(0) && size.is_multiple_of(4);
        if size == 4 && fills_words {
            let word = split_cast(maker, value, TypeId::U32, Halves::InPairs);
            return assign(self.word(maker, address, scalar), word);
        }
        let align = if fills_words { 4 } else { 1 };
        let body = |maker: &mut Maker, address: &Address, value: &[Expr]| {
            if size == scalar.size() && !fills_words {
                return self.store_narrow(maker, address, &value[0]);
            }
            let (step, parts) = match fills_words {
                true => (4, words_of(maker, &value[0], Halves::InPairs)),
                false => (scalar.size(), maker.parts(&value[0])),
            };
            let stores = (0..)
                .zip(parts)
                .map(|(at, part)| self.store(maker, &address.plus(at * step), part));
            stores.map(Stmt::expr).collect()
        };
        address.aligned_for(scalar).call(maker, &name, align, vec![value], TypeId::VOID, &body)
    }

    /// A load and a store could undo what another invocation stores beside it.
    fn store_narrow(&self, maker: &mut Maker, address: &Address, value: &Expr) -> Block {
        let scalar = maker.scalar(value.ty);
        let word = self.word(maker, address, scalar);
        let atomic = |operation| op(Op::Atomic(operation), vec![word.clone()], TypeId::VOID);
        let (bits, shift) =
            (words_of(maker, value, Halves::InPairs).remove(0), address.shift(maker));
        let text = format!(
            "bits place clear set: let shift = place;
             clear(~({:#x} << shift)); set(bits << shift);",
            low_bits(scalar)
        );
        maker.body(&text, &[bits, shift, atomic(AtomicOp::And), atomic(AtomicOp::Or)])
    }
}
