//! Carries narrow scalars in 32 bits: an integer extended, a half as a `float`, and bfloat16 and fp8
//! as their bits in a `uint`.
//!
//! Operations are rewritten first, while types still tell which are narrow. Each replacement is built
//! in wide types and then labelled with the narrow one, which becomes true when the types change.

use super::aggregates::split_aggregates;
use super::bits::{Halves, from_words, words_of};
use super::cost::is_small;
use super::maker::{Maker, NOWHERE, assign, integer, is_small_float, unsigned};
use super::parts::is_gather;
use super::places::{isolate, origin};
use super::polyfill::{is_bit_function, polyfill};
use super::retype::{holds, retype};
use super::small_floats::FloatFormat;
use super::walk::{Role, rewrite, touches};
use crate::{Reach, flow, memory};
use naga::{CollectiveOperation, MathFunction as M, SubgroupOperation};
use shaderlens_interface::fitting_format;
use shaderlens_model::values::Value;
use shaderlens_model::{Diagnostic, Scalar};
use shaderlens_tree::{
    BinaryOp, BufferKind, Constants, Evaluator, Expr, ExprKind, Literal, Mode, Op, Program, Stmt,
    Storage, Type, TypeId, UnaryOp, fold, visit_exprs,
};

/// Holds each of these scalars (8- and 16-bit integers, half, bfloat16, fp8) in 32 bits, wrapping or
/// rounding after each operation. Buffers that hold one must be of words by now.
pub fn widen(program: &mut Program, lacked: &[Scalar]) -> Result<(), Diagnostic> {
    let is_lacked =
        |program: &Program, ty| program.types.scalar_of(ty).is_some_and(|it| lacked.contains(&it));
    let reach = Reach::of(program);
    let declared = program.globals.iter().any(|global| holds(program, global.ty, lacked));
    if !declared && !reach.types().any(|ty| is_lacked(program, ty)) {
        return Ok(());
    }
    fix_resources(program, &reach, lacked)?;
    let is_narrow =
        |program: &Program, expr: &Expr| touches(expr, &|ty| holds(program, ty, lacked));
    flow::expand_definitions(program, &|program, expr| !is_narrow(program, expr));
    isolate(program, &|program, it| {
        matches!(it.kind, ExprKind::Convert(_)) && is_narrow(program, it)
    })?;
    fold_constants(program, lacked);
    polyfill(program, &|program, expr| match &expr.kind {
        ExprKind::Op(Op::Math(function), list) => {
            is_bit_function(*function) && is_lacked(program, list[0].ty)
        }
        ExprKind::Op(Op::Atomic(_), list) => is_lacked(program, list[0].ty),
        _ => false,
    });
    split_aggregates(program, &|program, expr| {
        let is_move =
            matches!(&expr.kind, ExprKind::Op(op, _) if !matches!(op, Op::Bitcast | Op::Equal));
        is_move || !is_narrow(program, expr)
    });
    convert_parameters(program, lacked);
    let widen = Widen { lacked };
    rewrite(program, &|maker, expr, role| {
        let ty = expr.ty;
        if let Some(carried) = widen.carry(maker, expr, role) {
            *expr = Expr { ty, ..carried };
        }
        false
    });
    retype(program, &|_, ty| match ty {
        Type::Scalar(scalar) => Type::Scalar(widen.carrier(scalar)),
        Type::Vector(scalar, length) => Type::Vector(widen.carrier(scalar), length),
        Type::Matrix { scalar, outer, inner } => {
            Type::Matrix { scalar: widen.carrier(scalar), outer, inner }
        }
        Type::Enum(id, scalar) => Type::Enum(id, widen.carrier(scalar)),
        _ => ty,
    });
    for declared in &mut program.enums {
        if let Type::Enum(id, scalar) = program.types[declared.ty]
            && lacked.contains(&scalar)
        {
            declared.ty = program.types.intern(Type::Enum(id, widen.carrier(scalar)));
            declared.cases.iter_mut().for_each(|case| case.written = None);
        }
    }
    Ok(())
}

/// Keeps the formats of textures, and makes words of the workgroup memory that has narrow atomics.
fn fix_resources(
    program: &mut Program,
    reach: &Reach,
    lacked: &[Scalar],
) -> Result<(), Diagnostic> {
    for &id in &reach.globals {
        let (types, mut ty) = (&program.types, program[id].ty);
        while let Type::Array(element, _) = types[ty] {
            ty = element;
        }
        match types[ty] {
            Type::Buffer(it) if it.kind != BufferKind::Typed && holds(program, ty, lacked) => {
                let message = format!("`{}` holds a type that this target lacks", program[id].name);
                return Err(Diagnostic::error(message, program[id].span));
            }
            Type::Texture(it) if it.storage.is_some() && program[id].format.is_none() => {
                if let Some(scalar) = types.scalar_of(it.texel).filter(|it| lacked.contains(it)) {
                    let format = fitting_format(scalar, types.components(it.texel).unwrap_or(1));
                    (program[id].format, program[id].format_inferred) =
                        (it.format.or(Some(format)), true);
                }
            }
            _ => {}
        }
    }
    let mut shared = Vec::new();
    for body in program.functions.iter().filter_map(|it| it.body.as_ref()) {
        visit_exprs(body, &mut |expr| {
            if let ExprKind::Op(Op::Atomic(_), list) = &expr.kind
                && let ExprKind::Global(id) = origin(&list[0]).kind
                && program[id].storage == Storage::Workgroup
                && holds(program, list[0].ty, lacked)
            {
                shared.push(id);
            }
        });
    }
    if shared.is_empty() {
        Ok(())
    } else {
        memory::to_byte_addresses(program, &|_, id| shared.contains(&id))
    }
}

/// So that what was constant stays so, with no wrapping or rounding around it.
fn fold_constants(program: &mut Program, lacked: &[Scalar]) {
    let constants = Constants::of(program);
    rewrite(program, &|maker, expr, _| {
        if matches!(
            expr.kind,
            ExprKind::Convert(_) | ExprKind::Unary(..) | ExprKind::Binary(..) | ExprKind::Op(..)
        ) && maker.is_flat(expr.ty)
            && lacked.contains(&maker.scalar(expr.ty))
            && is_small(expr, 16, &|_| true)
            && let Some(constant) = Evaluator::new(maker.program, &constants).evaluate(expr)
        {
            *expr = constant.to_expr(&mut maker.program.types, expr.ty, expr.span);
        }
        false
    });
}

/// What a stage is given may be out of range, so each narrow input is converted to its own type.
fn convert_parameters(program: &mut Program, lacked: &[Scalar]) {
    for function in program.entry_points.iter().map(|it| it.function).collect::<Vec<_>>() {
        for parameter in program[function].parameters.clone() {
            let ty = program[function][parameter.local].ty;
            if parameter.mode != Mode::Out
                && !program.types.is_resource(ty)
                && holds(program, ty, lacked)
            {
                let place = Expr::new(ExprKind::Local(parameter.local), ty, NOWHERE);
                let value = Expr::new(ExprKind::Convert(place.clone().into()), ty, NOWHERE);
                program[function][parameter.local].qualifiers.constant = false;
                program[function]
                    .body
                    .get_or_insert_default()
                    .insert(0, Stmt::expr(assign(place, value)));
            }
        }
    }
}

struct Widen<'a> {
    lacked: &'a [Scalar],
}

fn mask(scalar: Scalar) -> u32 {
    u32::MAX >> (32 - 8 * scalar.size())
}

impl Widen<'_> {
    fn carrier(&self, scalar: Scalar) -> Scalar {
        match scalar {
            _ if !self.lacked.contains(&scalar) => scalar,
            Scalar::I8 | Scalar::I16 => Scalar::I32,
            Scalar::F16 => Scalar::F32,
            _ => Scalar::U32,
        }
    }

    fn narrow_scalar(&self, maker: &Maker, ty: TypeId) -> Option<Scalar> {
        maker.program.types.scalar_of(ty).filter(|it| self.lacked.contains(it))
    }

    /// As what carries it.
    fn lift(&self, maker: &mut Maker, value: Expr) -> Expr {
        let Some(scalar) = self.narrow_scalar(maker, value.ty) else { return value };
        let ty = maker.with_scalar(value.ty, self.carrier(scalar));
        if let Type::Enum(id, _) = maker.kind(value.ty) {
            let carried = maker.program.types.intern(Type::Enum(id, self.carrier(scalar)));
            return Expr { ty: carried, ..value }.convert(ty);
        }
        Expr { ty, ..value }
    }

    /// As a wide number of the same value.
    fn number(&self, maker: &mut Maker, value: Expr) -> Expr {
        let (scalar, lifted) = (self.narrow_scalar(maker, value.ty), self.lift(maker, value));
        match scalar.filter(|&it| is_small_float(it)) {
            Some(scalar) => maker.decode(FloatFormat::of(scalar), lifted),
            None => lifted,
        }
    }

    /// What carries the `to` that a wide number converts to.
    fn narrow(&self, maker: &mut Maker, value: Expr, to: Scalar) -> Expr {
        let (from, carrier) = (maker.scalar(value.ty), self.carrier(to));
        let ty = maker.with_scalar(value.ty, carrier);
        if let ExprKind::Literal(literal) = value.kind {
            return Expr {
                written: value.written,
                ..Expr::literal(carried(literal, from, to), ty, value.span)
            };
        }
        match to {
            _ if is_small_float(to) => maker.encode(FloatFormat::of(to), value, false),
            _ if from == Scalar::Bool => maker.cast(value, carrier),
            Scalar::F16 => {
                // An integer that a `float` would round is infinite as a half.
                let value = if from == Scalar::F64 { value } else { maker.cast(value, carrier) };
                if maker.in_override {
                    let value = maker.cast(value, carrier);
                    return maker.math(M::QuantizeToF16, vec![value]);
                }
                maker.call("round_to_half_", "value", vec![value], ty, &|maker, value| {
                    let bits = maker.encode(FloatFormat::of(to), value[0].clone(), false);
                    vec![super::helpers::returning(maker.decode(FloatFormat::of(to), bits))]
                })
            }
            _ if from.is_float() && to.size() == 2 => {
                let whole = maker.cast(value, Scalar::I32);
                let clamped = clamp(maker, whole, to);
                maker.cast(clamped, carrier)
            }
            _ => {
                let value = maker.cast(unwrapped(value, to), carrier);
                wrap(maker, value, to)
            }
        }
    }

    /// Of a value from outside the shader, of any type.
    fn bring_into_range(&self, maker: &mut Maker, value: Expr) -> Expr {
        let ty = value.ty;
        match self.narrow_scalar(maker, ty) {
            Some(scalar) if !is_small_float(scalar) => {
                let lifted = self.lift(maker, value);
                Expr { ty, ..self.narrow(maker, lifted, scalar) }
            }
            _ if maker.is_aggregate(ty) && holds(maker.program, ty, self.lacked) => maker
                .each_part("narrow_", vec![value], ty, &|maker, mut part, _| {
                    self.bring_into_range(maker, part.remove(0))
                }),
            _ => value,
        }
    }

    /// `None` where only the types need to change.
    fn carry(&self, maker: &mut Maker, expr: &mut Expr, role: Role) -> Option<Expr> {
        let (ty, scalar) = (expr.ty, self.narrow_scalar(maker, expr.ty));
        let is_narrow = touches(expr, &|ty| self.narrow_scalar(maker, ty).is_some());
        Some(match &mut expr.kind {
            _ if role == Role::Place => return None,
            ExprKind::Global(id) => match maker.program[*id].storage {
                Storage::Input | Storage::Override { derived: false, .. } => {
                    self.bring_into_range(maker, expr.take())
                }
                _ => return None,
            },
            ExprKind::Convert(value) if value.ty == ty => {
                self.bring_into_range(maker, value.take())
            }
            _ if !is_narrow => return None,
            ExprKind::Texel { .. } => self.bring_into_range(maker, expr.take()),
            ExprKind::Literal(literal) => {
                *literal = carried(*literal, Scalar::I64, scalar?);
                return None;
            }
            ExprKind::Convert(value) if ty != TypeId::VOID => self.convert(maker, value.take(), ty),
            ExprKind::Op(Op::Bitcast, value) => self.bitcast(maker, value[0].take(), ty),
            ExprKind::Op(Op::SaturatingConvert, value) if scalar.is_some() => {
                let value = self.number(maker, value[0].take());
                maker.encode(FloatFormat::of(scalar?), value, true)
            }
            ExprKind::Unary(_, value) if scalar.is_some_and(is_small_float) => {
                let bits = self.lift(maker, value.take());
                maker.evaluate(&format!("x: x ^ {:#x}", mask(scalar?) / 2 + 1), &[bits])
            }
            ExprKind::Op(op, _) if is_gather(op) => return None,
            ExprKind::Op(
                Op::Select | Op::SelectReversed | Op::NonUniform | Op::UniformLoad | Op::Atomic(_),
                _,
            ) => {
                return None;
            }
            ExprKind::Unary(..) | ExprKind::Binary(..) | ExprKind::Op(..) => {
                self.compute(maker, expr.take())
            }
            _ => return None,
        })
    }

    fn convert(&self, maker: &mut Maker, mut value: Expr, ty: TypeId) -> Expr {
        let (from, to) = (maker.scalar(value.ty), maker.scalar(ty));
        let shape = maker.with_scalar(ty, from);
        if !maker.is_scalar(value.ty) && value.ty != shape {
            let (lifted, shape) =
                (self.lift(maker, value), maker.with_scalar(ty, self.carrier(from)));
            value = Expr { ty: maker.with_scalar(ty, from), ..lifted.convert(shape) };
        }
        let fits = from.is_integer()
            && from.size() < to.size()
            && (to == Scalar::F16
                || to.is_signed_integer()
                || to.is_integer() && from.is_unsigned_integer());
        let value = if from == to { self.lift(maker, value) } else { self.number(maker, value) };
        let value = match self.lacked.contains(&to) && from != to && !fits {
            true => self.narrow(maker, value, to),
            false => maker.cast(value, self.carrier(to)),
        };
        let wide = match maker.kind(ty) {
            Type::Enum(id, _) => maker.program.types.intern(Type::Enum(id, self.carrier(to))),
            _ => maker.with_scalar(ty, self.carrier(to)),
        };
        value.convert(wide)
    }

    /// Between scalars of one size, in one shape.
    fn bitcast(&self, maker: &mut Maker, value: Expr, ty: TypeId) -> Expr {
        let (from, to) = (maker.scalar(value.ty), maker.scalar(ty));
        let (value, words) = (self.lift(maker, value), maker.with_scalar(ty, Scalar::U32));
        let bits = match from {
            Scalar::F16 if self.lacked.contains(&from) => {
                maker.encode(FloatFormat::of(from), value, false)
            }
            Scalar::F16 => self.each_scalar(maker, "half_bits_", value, words, &|maker, half| {
                words_of(maker, &half, Halves::InPairs).remove(0)
            }),
            _ if !self.lacked.contains(&from) => maker.evaluate("x: u32(as_U(x))", &[value]),
            _ if from.is_signed_integer() => self.narrow(maker, value, unsigned(from.size())),
            _ => value,
        };
        match to {
            Scalar::F16 if self.lacked.contains(&to) => maker.decode(FloatFormat::of(to), bits),
            Scalar::F16 => self.each_scalar(maker, "half_value_", bits, ty, &|maker, word| {
                let half = maker.flat(to, 1);
                from_words(maker, &[unwrapped(word, Scalar::U16)], half, Halves::InPairs)
            }),
            _ if !self.lacked.contains(&to) => {
                let bits = maker.cast(bits, unsigned(to.size()));
                maker.bitcast(bits, to)
            }
            _ if to.is_signed_integer() => self.narrow(maker, bits, to),
            _ => bits,
        }
    }

    fn each_scalar(
        &self,
        maker: &mut Maker,
        name: &str,
        value: Expr,
        ty: TypeId,
        change: &dyn Fn(&mut Maker, Expr) -> Expr,
    ) -> Expr {
        if maker.is_scalar(ty) {
            return change(maker, value);
        }
        maker.each_part(name, vec![value], ty, &|maker, mut part, ty| {
            self.each_scalar(maker, name, part.remove(0), ty, change)
        })
    }

    /// The same operation on wide numbers, and then back into range.
    fn compute(&self, maker: &mut Maker, mut expr: Expr) -> Expr {
        use BinaryOp::*;
        let scalar = self.narrow_scalar(maker, expr.ty);
        expr.for_each_operand_mut(&mut |operand| *operand = self.number(maker, operand.take()));
        let Some(scalar) = scalar else { return expr };
        let wide = if scalar.is_float() { Scalar::F32 } else { self.carrier(scalar) };
        expr.ty = maker.with_scalar(expr.ty, wide);
        let is_exact = match &mut expr.kind {
            ExprKind::Unary(op, _) => {
                scalar.is_float() || *op == UnaryOp::BitNot && scalar.is_signed_integer()
            }
            ExprKind::Binary(..) if scalar.is_float() => false,
            ExprKind::Binary(op, left, right) => {
                if matches!(op, ShiftLeft | ShiftRight) {
                    **right = maker.binary_with(And, right.take(), 8 * scalar.size() - 1);
                }
                let wraps = matches!(op, Add | Subtract | Multiply | ShiftLeft);
                if wraps {
                    **left = unwrapped(left.take(), scalar);
                }
                if wraps && *op != ShiftLeft {
                    **right = unwrapped(right.take(), scalar);
                }
                !wraps && (*op != Divide || scalar.is_unsigned_integer())
            }
            ExprKind::Op(Op::Math(function), _) => {
                use M::*;
                matches!(
                    function,
                    Min | Max
                        | Clamp
                        | Floor
                        | Ceil
                        | Round
                        | Trunc
                        | Sign
                        | Step
                        | Saturate
                        | Transpose
                ) || *function == Abs && !scalar.is_signed_integer()
            }
            // The first lane of a scan gets the wide type's least or largest value.
            ExprKind::Op(
                Op::Subgroup(SubgroupOperation::Min | SubgroupOperation::Max, scan),
                _,
            ) => {
                if *scan == CollectiveOperation::ExclusiveScan && scalar.is_integer() {
                    return clamp(maker, expr, scalar);
                }
                true
            }
            _ => false,
        };
        if is_exact && !is_small_float(scalar) { expr } else { self.narrow(maker, expr, scalar) }
    }
}

/// The literal that carries a `to`.
fn carried(literal: Literal, from: Scalar, to: Scalar) -> Literal {
    match fold::convert(literal, from, Scalar::F64) {
        Some(Literal::Float(number)) if is_small_float(to) => {
            Literal::Int(Value::from_f64(to, number).bits as i64)
        }
        _ => fold::convert(literal, from, to).unwrap_or(literal),
    }
}

/// To the range of `scalar`.
fn clamp(maker: &mut Maker, value: Expr, scalar: Scalar) -> Expr {
    let most = i64::from(mask(scalar) >> u32::from(scalar.is_signed_integer()));
    let [least, most] = [if scalar.is_signed_integer() { !most } else { 0 }, most]
        .map(|limit| maker.builder().number(limit, value.ty));
    maker.math(M::Clamp, vec![value, least, most])
}

/// A literal, which may be spread over a vector.
fn constant(expr: &Expr) -> Option<i64> {
    if let ExprKind::Convert(inner) = &expr.kind { integer(inner) } else { integer(expr) }
}

/// Keeps as many low bits as `scalar` has, and extends them.
fn wrap(maker: &mut Maker, value: Expr, scalar: Scalar) -> Expr {
    let spare = 32 - 8 * scalar.size();
    if scalar.is_signed_integer() {
        let high = maker.binary_with(BinaryOp::ShiftLeft, value, spare);
        return maker.binary_with(BinaryOp::ShiftRight, high, spare);
    }
    let largest = match &value.kind {
        ExprKind::Binary(BinaryOp::And, _, mask) => constant(mask),
        ExprKind::Binary(BinaryOp::ShiftRight, _, count) => {
            constant(count).map(|it| 0xffff_ffff >> (it & 31))
        }
        _ => None,
    };
    if largest.is_some_and(|it| (0..=mask(scalar).into()).contains(&it)) {
        return value;
    }
    let written = shaderlens_tree::Written::Number(format!("{:#x}", mask(scalar)));
    let mask = Expr { untyped: true, ..Expr::uint(mask(scalar), NOWHERE).written_as(written) };
    maker.binary(BinaryOp::And, value, mask)
}

/// Without what [`wrap`] puts around it, for a use that only its low bits decide.
fn unwrapped(mut value: Expr, scalar: Scalar) -> Expr {
    let spare = Some(i64::from(32 - 8 * scalar.size()));
    match &mut value.kind {
        ExprKind::Binary(BinaryOp::And, inner, bits)
            if inner.ty == value.ty && constant(bits) == Some(mask(scalar).into()) =>
        {
            inner.take()
        }
        ExprKind::Binary(BinaryOp::ShiftRight, high, count) if constant(count) == spare => {
            match &mut high.kind {
                ExprKind::Binary(BinaryOp::ShiftLeft, inner, count)
                    if inner.ty == value.ty && constant(count) == spare =>
                {
                    inner.take()
                }
                _ => value,
            }
        }
        _ => value,
    }
}
