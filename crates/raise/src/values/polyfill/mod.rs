//! Replaces operations that a target lacks by simpler ones.

mod bit_functions;
mod math;
mod split;
mod subgroup;

pub(super) use bit_functions::is_bit_function;
pub(super) use math::{fit_math, replace_math};

use super::cost::is_pure;
use super::maker::{Maker, NOWHERE, after, assign, is_small_float, op, uint, zero};
use super::names::name_of;
use super::parts::{conditional, is_gather, part_by_part, reduce_parts};
use super::places::{Test, origin, pin};
use super::small_floats::FloatFormat;
use super::walk::{rewrite, take_operands, touches, with_operands};
use crate::memory::atomic_outcome;
use naga::{Barrier, MathFunction as M};
use shaderlens_model::Scalar;
use shaderlens_tree::{
    AtomicOp, BinaryOp, Expr, ExprKind, Mode, Op, Program, Sample, Stmt, Storage, Type, TypeId,
    UnaryOp,
};

/// Replaces each operator and `Op` that `lacks` names, where there is a formula for it, and then
/// what it names in that formula. There is one for:
/// - any of them on a matrix, and on bfloat16, fp8 or `bool` where it computes;
/// - `Op::Math`, but for the basic transcendental functions of `float`. One whose operands or
///   result are not as naga has them first gets conversions. `Modf` and `Frexp` that give a struct
///   use the form with a place, unless that is lacked too;
/// - `Remainder`, the negation of an unsigned integer, `Multiply`, `Select`, `SelectReversed`,
///   `IsNan`, `IsInf`, `FloatToHalfBits`, `HalfBitsToFloat`, and derivatives that are not of
///   `float`;
/// - `UniformLoad`, an atomic operation on what no other invocation sees, and a `Sample` that
///   clamps to the edge;
/// - `Elect`, scans, broadcasts by a lane that is not constant, and relative shuffles, which alone
///   need an `Op::Input`.
pub fn polyfill(program: &mut Program, lacks: Test) {
    rewrite(program, &|maker, expr, _| {
        matches!(expr.kind, ExprKind::Unary(..) | ExprKind::Binary(..) | ExprKind::Op(..))
            && lacks(maker.program, expr)
            && replace(maker, expr, lacks)
    });
}

fn replace(maker: &mut Maker, expr: &mut Expr, lacks: Test) -> bool {
    let (ty, name, mut first) = (expr.ty, name_of(&expr.kind), None);
    expr.for_each_operand(&mut |operand| first = first.or(Some(operand.ty)));
    let scalar = maker.scalar(first.unwrap_or(ty));
    let has_matrix = touches(expr, &|ty| maker.is_matrix(ty));
    *expr = match &mut expr.kind {
        ExprKind::Op(
            operation @ (Op::Multiply
            | Op::Math(M::Transpose | M::Determinant | M::Inverse | M::Outer)),
            list,
        ) => super::matrices::expand(maker, operation, std::mem::take(list), ty),
        ExprKind::Op(Op::Math(M::Modf | M::Frexp), _) if has_matrix => {
            super::shapes::split_rows(maker, expr)
        }
        ExprKind::Op(Op::Math(function @ (M::Modf | M::Frexp)), list) => {
            split::replace(maker, *function, std::mem::take(list), ty, lacks)
        }
        ExprKind::Op(Op::All | Op::Any | Op::Equal, _) if has_matrix => reduce_parts(maker, expr),
        ExprKind::Op(Op::UniformLoad, place) => uniform_load(maker, place[0].take(), ty),
        ExprKind::Op(Op::SelectReversed, _) => {
            let name = name + &maker.type_name(ty);
            maker.apply(&name, "a b condition", take_operands(expr), ty, &|_, it| {
                op(Op::Select, it.iter().rev().cloned().collect(), ty)
            })
        }
        ExprKind::Op(Op::Select, _) if first == Some(TypeId::BOOL) => {
            conditional(maker, take_operands(expr), ty)
        }
        ExprKind::Op(Op::Select, _) => part_by_part(maker, expr),
        ExprKind::Op(Op::Bitcast, _) => return false,
        ExprKind::Op(operation, _) if !super::shapes::is_by_component(operation) && has_matrix => {
            return false;
        }
        _ if has_matrix => part_by_part(maker, expr),
        ExprKind::Op(Op::Math(_), _) => return fit_math(maker, expr) || replace_math(maker, expr),
        ExprKind::Op(operation, _)
            if is_gather(operation) || matches!(operation, Op::Subgroup(..) | Op::Elect) =>
        {
            return subgroup::replace(maker, expr, lacks);
        }
        ExprKind::Unary(..) | ExprKind::Binary(..) if is_small_float(scalar) => {
            through(maker, expr, Scalar::F32)
        }
        ExprKind::Unary(UnaryOp::Negate, value) if scalar.is_unsigned_integer() => {
            let nothing = maker.builder().number(0, ty);
            Expr::binary(BinaryOp::Subtract, nothing, value.take(), ty)
        }
        ExprKind::Binary(..) if scalar == Scalar::Bool => through(maker, expr, Scalar::I32),
        ExprKind::Binary(BinaryOp::Remainder, ..) => {
            let text =
                if scalar.is_float() { "a b: a - b * trunc(a / b)" } else { "a b: a - a / b * b" };
            maker.formula(&name, text, take_operands(expr), ty)
        }
        ExprKind::Op(Op::Derivative(..), _) if scalar != Scalar::F32 => {
            through(maker, expr, Scalar::F32)
        }
        // By the bits, since a compiler may assume that numbers are finite.
        ExprKind::Op(operation @ (Op::IsNan | Op::IsInf), _) => {
            let test = if *operation == Op::IsNan { ">" } else { "==" };
            if scalar == Scalar::F64 {
                let text = format!(
                    "x: as_u32(x).y & 0x7fffffff | u32(as_u32(x).x != 0) {test} 0x7ff00000"
                );
                maker.by_components(&name, &text, take_operands(expr), ty)
            } else {
                let text = format!("x: as_u32(f32(x)) & 0x7fffffff {test} 0x7f800000");
                maker.formula(&name, &text, take_operands(expr), ty)
            }
        }
        ExprKind::Op(operation @ (Op::FloatToHalfBits | Op::HalfBitsToFloat), value) => {
            let converted =
                half_bits(maker, *operation == Op::FloatToHalfBits, value[0].take(), lacks);
            maker.to(converted, ty)
        }
        ExprKind::Op(Op::Atomic(operation), list) if is_private(maker, &list[0]) => {
            private_atomic(maker, *operation, std::mem::take(list), ty)
        }
        ExprKind::Op(Op::Sample(sample), list) if sample.clamp_to_edge => {
            return clamp_to_edge(maker, sample, list);
        }
        _ => return false,
    };
    true
}

/// The same operation, with `wide` in place of its first operand's scalar.
fn through(maker: &mut Maker, expr: &mut Expr, wide: Scalar) -> Expr {
    let operands = take_operands(expr);
    let narrow = maker.scalar(operands[0].ty);
    let widen =
        |maker: &Maker, ty| if maker.scalar(ty) == narrow { wide } else { maker.scalar(ty) };
    let operands = operands.into_iter().map(|it| {
        let scalar = widen(maker, it.ty);
        maker.cast(it, scalar)
    });
    let operands = operands.collect();
    let compares = matches!(expr.kind, ExprKind::Binary(op, ..) if op.is_comparison());
    let ty = if compares { expr.ty } else { maker.with_scalar(expr.ty, widen(maker, expr.ty)) };
    maker.to(with_operands(expr, operands, ty), expr.ty)
}

fn half_bits(maker: &mut Maker, to_bits: bool, value: Expr, lacks: Test) -> Expr {
    let (from, to, function, name, text) = match to_bits {
        true => (
            Scalar::F32,
            Scalar::U32,
            M::Pack2x16float,
            "half_bits_",
            "x: pack2x16float(vec(x, 0))",
        ),
        false => {
            (Scalar::U32, Scalar::F32, M::Unpack2x16float, "half_value_", "x: unpack2x16float(x).x")
        }
    };
    let (ty, value) = (maker.with_scalar(value.ty, to), maker.cast(value, from));
    let argument = zero(maker.flat(from, 1 + u32::from(to_bits)));
    let packing = maker.math(function, vec![argument]);
    match (lacks(maker.program, &packing), to_bits) {
        (false, _) => maker.by_components(name, text, vec![value], ty),
        (true, true) => maker.encode(FloatFormat::of(Scalar::F16), value, false),
        (true, false) => {
            let bits = maker.evaluate("x: x & 0xffff", &[value]);
            maker.decode(FloatFormat::of(Scalar::F16), bits)
        }
    }
}

pub(crate) fn uniform_load(maker: &mut Maker, mut place: Expr, ty: TypeId) -> Expr {
    let barrier = Stmt::expr(op(Op::ControlBarrier(Barrier::WORK_GROUP), Vec::new(), TypeId::VOID));
    let mut block = Vec::new();
    pin(maker, &mut place, &mut block, false);
    if matches!(maker.kind(place.ty), Type::Atomic(_)) {
        place = op(Op::Atomic(AtomicOp::Load), vec![place], ty);
    }
    block.push(barrier.clone());
    let value = maker.declare(&mut block, "value", place);
    block.push(barrier);
    after(block, value)
}

fn is_private(maker: &Maker, place: &Expr) -> bool {
    match origin(place).kind {
        ExprKind::Global(id) => maker.program[id].storage == Storage::Private,
        ExprKind::Local(id) => maker.program[maker.function]
            .parameters
            .iter()
            .all(|it| it.local != id || it.mode != Mode::Ref),
        _ => false,
    }
}

fn private_atomic(
    maker: &mut Maker,
    operation: AtomicOp,
    mut values: Vec<Expr>,
    ty: TypeId,
) -> Expr {
    let (mut block, mut place) = (Vec::new(), values.remove(0));
    pin(maker, &mut place, &mut block, values.iter().any(Expr::has_effects));
    let values: Vec<_> =
        values.into_iter().map(|it| maker.builder().save(&mut block, "value", it)).collect();
    let old = maker.declare(&mut block, "old", place.clone());
    let store = assign(place, atomic_outcome(maker, operation, &old, &values));
    if ty == TypeId::VOID {
        return after(block, store);
    }
    block.push(Stmt::expr(store));
    after(block, maker.to(old, ty))
}

fn clamp_to_edge(maker: &mut Maker, sample: &mut Sample, arguments: &mut [Expr]) -> bool {
    let Type::Texture(texture) = maker.kind(arguments[0].ty) else { return false };
    if !is_pure(&arguments[0]) {
        return false;
    }
    let size = maker.flat(Scalar::U32, 2);
    let size =
        op(Op::TextureSize, vec![Expr { span: NOWHERE, ..arguments[0].clone() }, uint(0)], size);
    let coordinate = &mut arguments[if texture.combined { 1 } else { 2 }];
    let text =
        "coordinate size: let margin = 0.5 / f32(size); clamp(coordinate, margin, 1 - margin)";
    *coordinate =
        maker.formula("clamp_to_edge", text, vec![coordinate.clone(), size], coordinate.ty);
    sample.clamp_to_edge = false;
    true
}
