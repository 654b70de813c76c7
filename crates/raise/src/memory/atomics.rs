//! Atomic operations on words. What a word has no operation for is a compare-and-exchange loop.

use super::address::Address;
use super::globals::{retarget, with_element};
use super::words::{Words, at};
use crate::values::bits::{Halves, from_words, words_of};
use crate::values::helpers::returning;
use crate::values::maker::{Maker, NOWHERE, assign, op, stmt, uint};
use crate::values::names::name_of;
use shaderlens_model::{Diagnostic, Scalar, Span};
use shaderlens_tree::{
    AtomicOp, BinaryOp, BufferType, Expr, ExprKind, Length, Op, Stmt, StmtKind, Type, TypeId,
};

/// What the operation leaves where `old` was. It copies its operands freely.
pub(crate) fn atomic_outcome(
    maker: &mut Maker,
    operation: AtomicOp,
    old: &Expr,
    values: &[Expr],
) -> Expr {
    let text = match operation {
        AtomicOp::Load => "old: old",
        AtomicOp::Store | AtomicOp::Exchange => "old value: value",
        AtomicOp::Add => "old value: old + value",
        AtomicOp::Subtract => "old value: old - value",
        AtomicOp::And => "old value: old & value",
        AtomicOp::Or => "old value: old | value",
        AtomicOp::Xor => "old value: old ^ value",
        AtomicOp::Min => "old value: min(old, value)",
        AtomicOp::Max => "old value: max(old, value)",
        AtomicOp::CompareExchange | AtomicOp::CompareExchangeWeak => {
            let [found, wanted] = [old, &values[0]].map(|it| bits_of(maker, it));
            let is_same = maker.binary(BinaryOp::Equal, found, wanted);
            return maker.select(is_same, values[1].clone(), old.clone());
        }
    };
    maker.evaluate(text, &[std::slice::from_ref(old), values].concat())
}

/// Of a scalar, as a `uint` or a `uint64_t`.
fn bits_of(maker: &mut Maker, value: &Expr) -> Expr {
    match maker.scalar(value.ty).size() {
        8 => maker.bitcast(value.clone(), Scalar::U64),
        _ => words_of(maker, value, Halves::InPairs).remove(0),
    }
}

fn value_of(maker: &mut Maker, bits: Expr, scalar: Scalar) -> Expr {
    let ty = maker.flat(scalar, 1);
    if scalar.size() == 8 {
        maker.bitcast(bits, scalar)
    } else {
        from_words(maker, &[bits], ty, Halves::InPairs)
    }
}

/// On a `scalar` at the address. The result is a `ty`.
#[expect(clippy::too_many_arguments)]
pub(super) fn on_words(
    maker: &mut Maker,
    words: &Words,
    address: &Address,
    operation: AtomicOp,
    scalar: Scalar,
    mut values: Vec<Expr>,
    ty: TypeId,
    span: Span,
) -> Expr {
    let (single, is_narrow) = (maker.flat(scalar, 1), scalar.size() < 4);
    let cell = |maker: &mut Maker, address: &Address| match scalar.size() {
        8 => wide_cell(maker, words, address, span),
        _ => words.word(maker, address, scalar),
    };
    let is_direct = match operation {
        AtomicOp::Store if is_narrow => return words.store(maker, address, values.remove(0)),
        AtomicOp::Load if is_narrow => return words.load(maker, address, single),
        AtomicOp::Min | AtomicOp::Max => scalar.is_unsigned_integer(),
        AtomicOp::Add | AtomicOp::Subtract => scalar.is_integer(),
        _ => true,
    };
    if is_direct && !is_narrow {
        let place = cell(maker, address);
        let bits = if ty == TypeId::VOID { ty } else { place.ty };
        let operands =
            [place].into_iter().chain(values.iter().map(|it| bits_of(maker, it))).collect();
        let old = op(Op::Atomic(operation), operands, bits);
        let old = if ty == TypeId::VOID { old } else { value_of(maker, old, scalar) };
        return old.convert(ty);
    }
    let name = name_of(&ExprKind::Op(Op::Atomic(operation), Vec::new())) + &maker.type_name(single);
    let old = address.call(maker, &name, 1, values, single, &|maker, address, values| {
        let (place, mut block, mut body) = (cell(maker, address), Vec::new(), Vec::new());
        let bits = place.ty;
        let shift = if is_narrow { address.shift(maker) } else { uint(0) };
        let shift = maker.builder().save(&mut block, "shift", shift);
        let before = maker.declare(
            &mut block,
            "before",
            op(Op::Atomic(AtomicOp::Load), vec![place.clone()], bits),
        );
        let field = maker.binary(BinaryOp::ShiftRight, before.clone(), shift.clone());
        let field = value_of(maker, field, scalar);
        let old = maker.declare(&mut body, "old", field.clone());
        let new = atomic_outcome(maker, operation, &old, values);
        let mut new = bits_of(maker, &new);
        if is_narrow {
            let operands = [before.clone(), new, shift];
            let text = format!(
                "before new shift: before & ~({:#x} << shift) | new << shift",
                (1u32 << (8 * scalar.size())) - 1
            );
            new = maker.evaluate(&text, &operands);
        }
        let exchange =
            op(Op::Atomic(AtomicOp::CompareExchange), vec![place, before.clone(), new], bits);
        let found = maker.declare(&mut body, "found", exchange);
        let condition = maker.binary(BinaryOp::Equal, found.clone(), before.clone());
        body.push(stmt(StmtKind::If {
            condition,
            accept: vec![stmt(StmtKind::Break)],
            reject: Vec::new(),
        }));
        body.push(Stmt::expr(assign(before, found)));
        block.push(stmt(StmtKind::Loop { condition: None, test_first: true, body, step: None }));
        block.push(returning(field));
        block
    });
    if ty == TypeId::VOID { old } else { maker.to(old, ty) }
}

/// The `uint64_t` at an address.
fn wide_cell(maker: &mut Maker, words: &Words, address: &Address, span: Span) -> Expr {
    let ty = maker.flat(Scalar::U64, 1);
    if words.by_bytes {
        return at(address.memory.clone(), address.index(maker, 1), ty);
    }
    let (Type::Buffer(buffer), &ExprKind::Global(id)) =
        (maker.kind(address.memory.ty), &address.memory.root().kind)
    else {
        let message = "a 64-bit atomic cannot be translated in this workgroup variable";
        words.error.replace(Some(Diagnostic::error(message, span)));
        return Expr::new(ExprKind::Error, ty, NOWHERE);
    };
    let contents = maker.program.types.array(ty, Length::Runtime);
    let buffer = BufferType { contents, kind: shaderlens_tree::BufferKind::Block, ..buffer };
    let known = words.twins.borrow().iter().find(|it| it.0 == id).map(|it| it.1);
    let twin = known.unwrap_or_else(|| {
        let mut twin = maker.program[id].clone();
        twin.name += "_64";
        (twin.block_name, twin.counter_binding, twin.span) = (None, None, NOWHERE);
        twin.ty = with_element(&mut maker.program.types, twin.ty, Type::Buffer(buffer));
        let twin = maker.program.add_global(twin);
        words.twins.borrow_mut().push((id, twin));
        twin
    });
    let mut memory = address.memory.clone();
    retarget(maker, &mut memory, twin);
    let index = address.index(maker, 8);
    memory.contents(contents).index(index, ty)
}
