//! Makes a buffer of bytes an array of `uint16_t`, if all that is moved is of 16 bits. Its stores then
//! need no atomics, and its size need not be a whole number of words.

use super::{rewrite_all, visit_all};
use crate::types::resource_global;
use shaderlens_model::Scalar;
use shaderlens_raise::Builder;
use shaderlens_tree::{
    BinaryOp, Block, BufferType, Expr, ExprKind, Length, Op, Program, Stmt, Type, TypeId,
};

/// It goes between `memory::to_byte_addresses` and `memory::to_words`.
pub fn run(program: &mut Program) {
    let chosen = choose(program);
    if !chosen.contains(&Some(true)) {
        return;
    }
    let half = program.types.scalar(Scalar::U16);
    let contents = program.types.array(half, Length::Runtime);
    for (global, _) in program.globals.iter_mut().zip(&chosen).filter(|it| *it.1 == Some(true)) {
        if let Type::Buffer(buffer) = program.types[global.ty] {
            global.ty = program.types.intern(Type::Buffer(BufferType { contents, ..buffer }));
        }
    }
    let is_chosen =
        |buffer: &Expr| resource_global(buffer).is_some_and(|id| chosen[id.index()] == Some(true));
    let is_chosen_at =
        |it: &Expr| matches!(&it.kind, ExprKind::At { buffer, .. } if is_chosen(buffer));

    // Stores go first, so that each `At` that is left is read.
    rewrite_all(program, &mut |builder, expr| match &mut expr.kind {
        ExprKind::Global(id) if chosen[id.index()] == Some(true) => {
            expr.ty = builder.program[*id].ty
        }
        ExprKind::Contents(buffer) if is_chosen(buffer) => expr.ty = contents,
        ExprKind::Op(Op::ArrayLength, list) if matches!(&list[0].kind, ExprKind::Contents(buffer) if is_chosen(buffer)) =>
        {
            let [one, two] = [1, 2].map(|number| builder.number(number, expr.ty));
            let rounded = builder.binary(BinaryOp::Add, expr.take(), one);
            *expr = builder.binary(BinaryOp::Divide, rounded, two);
        }
        ExprKind::Assign { place, value, .. } if is_chosen_at(place) => {
            let mut block = Vec::new();
            if value.has_effects() {
                builder.pin(&mut block, place);
            }
            let cells = cells(builder, &mut block, place, contents);
            let value = builder.save(&mut block, "value", value.take());
            for (at, cell) in (0..).zip(cells) {
                let is_whole = matches!(builder.program.types[value.ty], Type::Scalar(_));
                let part = if is_whole { value.clone() } else { builder.part(value.clone(), at) };
                let bits = builder.bitcast(part, Scalar::U16);
                block.push(Stmt::expr(Expr::assign(cell, bits, expr.span)));
            }
            *expr = builder.after(block, value);
        }
        _ => {}
    });
    rewrite_all(program, &mut |builder, expr| {
        if is_chosen_at(expr) {
            let mut block = Vec::new();
            let (mut cells, types) =
                (cells(builder, &mut block, expr, contents), &mut builder.program.types);
            let (scalar, ty) = (types.scalar_of(expr.ty), types.with_scalar(expr.ty, Scalar::U16));
            let bits = match cells.len() {
                1 => cells.remove(0),
                _ => Expr::new(ExprKind::Construct(cells), ty, expr.span),
            };
            let value = builder.bitcast(bits, scalar.unwrap_or(Scalar::U16));
            *expr = builder.after(block, value);
        }
    });
}

/// For each global that is accessed by address, whether every access suits.
fn choose(program: &Program) -> Vec<Option<bool>> {
    let mut chosen = vec![None; program.globals.len()];
    visit_all(program, &mut |expr| {
        let (place, is_atomic) = match &expr.kind {
            ExprKind::Op(Op::Atomic(_), list) => (&list[0], true),
            _ => (expr, false),
        };
        if let ExprKind::At { buffer, .. } = &place.kind
            && let Some(id) = resource_global(buffer)
        {
            let (Type::Scalar(scalar) | Type::Vector(scalar, 2..)) = program.types[place.ty] else {
                return chosen[id.index()] = Some(false);
            };
            let suits = matches!(scalar, Scalar::F16 | Scalar::I16 | Scalar::U16)
                && matches!(buffer.kind, ExprKind::Global(_));
            *chosen[id.index()].get_or_insert(true) &= suits && !is_atomic;
        }
    });
    chosen
}

/// The element that holds each component of an `At`.
fn cells(
    builder: &mut Builder,
    block: &mut Block,
    place: &mut Expr,
    contents: TypeId,
) -> Vec<Expr> {
    let count = builder.program.types.components(place.ty).unwrap_or(1);
    let ExprKind::At { buffer, offset } = &mut place.kind else { return Vec::new() };
    let two = builder.number(2, offset.ty);
    let mut first = builder.binary(BinaryOp::Divide, offset.take(), two);
    if count > 1 || first.has_effects() {
        first = builder.save(block, "index", first);
    }
    let cell = |at: u32| {
        let step = builder.number(at.into(), first.ty);
        let index = if at == 0 {
            first.clone()
        } else {
            builder.binary(BinaryOp::Add, first.clone(), step)
        };
        builder.index(buffer.as_ref().clone().contents(contents), index)
    };
    (0..count).map(cell).collect()
}
