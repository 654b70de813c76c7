//! Loads and stores a value of any type at an address, with a helper for each that has parts.

use super::address::Address;
use super::words::{Words, at};
use crate::values::helpers::returning;
use crate::values::maker::{Maker, assign, zero};
use naga::MathFunction;
use shaderlens_interface::Laid;
use shaderlens_model::Scalar;
use shaderlens_tree::{BufferKind, Expr, Stmt, Type, TypeId};
use std::rc::Rc;

/// Whether `At` can reach it. Any other memory is indexed by words.
pub(super) fn has_byte_addresses(maker: &Maker, address: &Address) -> bool {
    matches!(maker.kind(address.memory.ty), Type::Buffer(it) if it.kind == BufferKind::ByteAddress)
}

/// A scalar, or a vector whose components are side by side.
fn is_whole(laid: &Laid) -> bool {
    match laid.ty {
        Type::Vector(scalar, width) => width == 1 || laid.stride() == scalar.size(),
        ty => matches!(ty, Type::Scalar(_) | Type::Enum(..) | Type::Atomic(_)),
    }
}

/// The plain scalar or vector that has the bytes of one.
fn stored_type(maker: &mut Maker, ty: TypeId) -> TypeId {
    let scalar = maker.scalar(ty);
    maker.flat(if scalar == Scalar::Bool { Scalar::U32 } else { scalar }, maker.width(ty))
}

/// For a matrix whose `m[i]` are not in one piece: its transpose, and the stride of that.
fn transposed(maker: &mut Maker, laid: &Rc<Laid>) -> Option<(TypeId, u32)> {
    let Type::Matrix { scalar, outer, inner } = laid.ty else { return None };
    let stride = laid.part(0).1.stride();
    (stride != scalar.size() && outer > 1 && inner > 1)
        .then(|| (maker.program.types.matrix(scalar, inner, outer), stride))
}

/// One helper serves one layout of a type.
fn name(maker: &Maker, verb: &str, laid: &Rc<Laid>, ty: TypeId) -> String {
    format!("{verb}_{}#{}", maker.type_name(ty), Rc::as_ptr(laid) as usize)
}

fn useful_align(maker: &Maker, address: &Address) -> u32 {
    if has_byte_addresses(maker, address) { 1 } else { 16 }
}

/// Where a part lies, and how it is laid out.
fn part(address: &Address, laid: &Rc<Laid>, index: u32) -> (Address, Rc<Laid>) {
    let (distance, part) = laid.part(index);
    let times = if matches!(laid.ty, Type::Struct(_)) { 1 } else { index };
    (address.plus(distance.wrapping_mul(times)), part)
}

fn load_whole(maker: &mut Maker, words: &Words, address: &Address, ty: TypeId) -> Expr {
    let stored = stored_type(maker, ty);
    match has_byte_addresses(maker, address) {
        true => at(address.memory.clone(), address.index(maker, 1), stored).convert(ty),
        false => words.load(maker, address, stored).convert(ty),
    }
}

fn store_whole(maker: &mut Maker, words: &Words, address: &Address, value: Expr) -> Expr {
    let stored = stored_type(maker, value.ty);
    let value = maker.to(value, stored);
    match has_byte_addresses(maker, address) {
        true => assign(at(address.memory.clone(), address.index(maker, 1), stored), value),
        false => words.store(maker, address, value),
    }
}

pub(super) fn load(
    maker: &mut Maker,
    words: &Words,
    address: &Address,
    laid: &Rc<Laid>,
    ty: TypeId,
) -> Expr {
    if is_whole(laid) {
        return load_whole(maker, words, address, ty);
    }
    let (name, align) = (name(maker, "load", laid, ty), useful_align(maker, address));
    address.call(maker, &name, align, Vec::new(), ty, &|maker, address, _| {
        if laid.is_empty() {
            return vec![returning(zero(ty))];
        }
        if let Type::Array(..) = laid.ty {
            return maker.each_element(ty, &|maker, index, element| {
                let mut address = address.clone();
                address.advance(maker, index.clone(), laid.stride());
                load(maker, words, &address, &laid.part(0).1, element)
            });
        }
        if let Some((stored, stride)) = transposed(maker, laid) {
            let mut next = address.clone();
            let matrix = maker.fill(stored, &mut |maker, vector| {
                let after = next.plus(stride);
                load_whole(maker, words, &std::mem::replace(&mut next, after), vector)
            });
            return vec![returning(maker.math(MathFunction::Transpose, vec![matrix]))];
        }
        let parts = (0..maker.part_count(ty).unwrap_or(0)).map(|index| {
            let ((address, laid), ty) = (part(address, laid, index), maker.part_type(ty, index));
            if laid.size == 0 { zero(ty) } else { load(maker, words, &address, &laid, ty) }
        });
        let parts = parts.collect();
        vec![returning(maker.construct(ty, parts))]
    })
}

/// Padding is left as it is.
pub(super) fn store(
    maker: &mut Maker,
    words: &Words,
    address: &Address,
    laid: &Rc<Laid>,
    value: Expr,
) -> Expr {
    if is_whole(laid) {
        return store_whole(maker, words, address, value);
    }
    let (ty, align) = (value.ty, useful_align(maker, address));
    let name = name(maker, "store", laid, ty);
    address.call(maker, &name, align.min(4), vec![value], TypeId::VOID, &|maker, address, value| {
        let (value, mut block) = (&value[0], Vec::new());
        if let Type::Array(..) = laid.ty {
            let length = maker.length(ty);
            block.extend((laid.size > 0).then(|| {
                maker.repeat("i", length, &mut |maker, index| {
                    let (mut address, element) =
                        (address.clone(), maker.builder().index(value.clone(), index.clone()));
                    address.advance(maker, index, laid.stride());
                    vec![Stmt::expr(store(maker, words, &address, &laid.part(0).1, element))]
                })
            }));
        } else if let Some((_, stride)) = transposed(maker, laid) {
            let stored = maker.math(MathFunction::Transpose, vec![value.clone()]);
            let stored = maker.declare(&mut block, "stored", stored);
            for (index, vector) in (0..).zip(maker.parts(&stored)) {
                block.push(Stmt::expr(store_whole(
                    maker,
                    words,
                    &address.plus(index * stride),
                    vector,
                )));
            }
        } else {
            for (index, value) in (0..).zip(maker.parts(value)) {
                let (address, laid) = part(address, laid, index);
                block.extend(
                    (laid.size > 0)
                        .then(|| Stmt::expr(store(maker, words, &address, &laid, value))),
                );
            }
        }
        block
    })
}
