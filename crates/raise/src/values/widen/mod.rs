//! Carries narrow scalars in 32 bits: an integer extended, a half as a `float`, and bfloat16 and
//! fp8 as their bits in a `uint`.

mod carry;
mod ranges;

use super::aggregates::split_aggregates;
use super::cost::is_small;
use super::maker::{NOWHERE, assign};
use super::places::{isolate, origin};
use super::polyfill::{is_bit_function, polyfill};
use super::retype::{holds, retype};
use super::walk::{rewrite, touches, visit_program};
use crate::{Reach, flow, memory};
use carry::Widen;
use shaderlens_interface::fitting_format;
use shaderlens_model::{Diagnostic, Scalar};
use shaderlens_tree::{
    BufferKind, Constants, Evaluator, Expr, ExprKind, Mode, Op, Program, Stmt, Storage, Type,
};

/// Holds each of these scalars (8- and 16-bit integers, half, bfloat16, fp8) in 32 bits, wrapping
/// or rounding after each operation. Buffers that hold one must be of words by now.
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
    visit_program(program, &mut |expr| {
        if let ExprKind::Op(Op::Atomic(_), list) = &expr.kind
            && let ExprKind::Global(id) = origin(&list[0]).kind
            && program[id].storage == Storage::Workgroup
            && holds(program, list[0].ty, lacked)
        {
            shared.push(id);
        }
    });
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
