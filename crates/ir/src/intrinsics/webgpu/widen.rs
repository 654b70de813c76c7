//! Carries 16-bit values in 32 bits. (8-bit values are never anything else.)
//!
//! First each operation that could leave the narrow range is followed by a wrap or a rounding,
//! while types still tell which those are. Then the types themselves are replaced.

use super::buffer_words::to_words;
use crate::from_naga_span;
use crate::intrinsics::{Intrinsic, Intrinsics};
use crate::passes::{Builder, Rewrite, Value, rewrite, visit};
use naga::proc::Layouter;
use naga::{AddressSpace, BinaryOperator as Op, Expression, Handle, Literal, MathFunction, Module};
use naga::{PredeclaredType, Scalar, ScalarKind, Statement, Type, TypeInner};
use shaderlens_model::{Diagnostic, Scalar as Format};

/// Removes `i16` and `u16`, and `f16` too unless `keep_f16`. The bytes of every buffer stay the same,
/// though a uniform buffer must now be a multiple of 16 bytes long, and a storage buffer of 4.
pub fn widen(module: &mut Module, keep_f16: bool) -> Result<(), Diagnostic> {
    let widths = Widths { keep_f16 };
    let narrow = widths.narrow_types(module);
    let is_narrow = |expression: &Expression| match *expression {
        Expression::Literal(literal) => widths.is_narrow(literal.scalar()),
        Expression::As { target, .. } => widths.is_narrow(target),
        _ => false,
    };
    if !narrow.contains(&true)
        && !visit::functions(module).any(|function| visit::any_expression(function, is_narrow))
    {
        return Ok(());
    }
    let buffers = module.global_variables.iter().filter(|(_, global)| {
        use AddressSpace::{Immediate, Storage, Uniform};
        narrow[global.ty.index()] && matches!(global.space, Storage { .. } | Uniform | Immediate)
    });
    let buffers: Vec<_> = buffers.map(|(handle, _)| handle).collect();
    to_words(module, &buffers)?;
    let mut pass = StayInRange { widths, intrinsics: Intrinsics::default(), error: None };
    rewrite(module, &mut pass);
    widths.replace_types(module);
    pass.error.map_or(Ok(()), Err)
}

#[derive(Clone, Copy)]
struct Widths {
    keep_f16: bool,
}

impl Widths {
    fn is_narrow(self, scalar: Scalar) -> bool {
        scalar.width == 2 && !(self.keep_f16 && scalar == Scalar::F16)
    }

    fn widen(self, scalar: &mut Scalar) {
        if self.is_narrow(*scalar) {
            scalar.width = 4;
        }
    }

    /// For each type, whether anything in it is narrow.
    fn narrow_types(self, module: &Module) -> Vec<bool> {
        let mut narrow: Vec<bool> = Vec::new();
        for (_, ty) in module.types.iter() {
            narrow.push(match &ty.inner {
                TypeInner::Struct { members, .. } => members.iter().any(|it| narrow[it.ty.index()]),
                TypeInner::Array { base, .. }
                | TypeInner::BindingArray { base, .. }
                | TypeInner::Pointer { base, .. } => narrow[base.index()],
                TypeInner::ValuePointer { scalar, .. } => self.is_narrow(*scalar),
                inner => inner.scalar().is_some_and(|scalar| self.is_narrow(scalar)),
            });
        }
        narrow
    }

    /// Adds the wide form of every type, and returns it for each.
    fn wide_types(self, module: &mut Module) -> Vec<Handle<Type>> {
        let narrow = self.narrow_types(module);
        let predeclared = module.special_types.predeclared_types.clone();
        let (mut wide, mut layouter) = (Vec::<Handle<Type>>::new(), Layouter::default());
        for (handle, ty) in module.types.clone().iter() {
            if !narrow[handle.index()] {
                wide.push(handle);
                continue;
            }
            if let Some((key, _)) = predeclared.iter().find(|(_, it)| **it == handle) {
                module.special_types.predeclared_types.shift_remove(key);
                let mut key = key.clone();
                if let PredeclaredType::ModfResult { scalar, .. }
                | PredeclaredType::FrexpResult { scalar, .. } = &mut key
                {
                    self.widen(scalar);
                }
                wide.push(module.generate_predeclared_type(key));
                continue;
            }
            // A type that has grown too large is left for the validator to report.
            if layouter.update(module.to_ctx()).is_err() {
                wide.push(handle);
                continue;
            }
            let mut ty = ty.clone();
            match &mut ty.inner {
                TypeInner::Scalar(scalar)
                | TypeInner::Vector { scalar, .. }
                | TypeInner::Matrix { scalar, .. }
                | TypeInner::ValuePointer { scalar, .. } => self.widen(scalar),
                TypeInner::Pointer { base, .. } => *base = wide[base.index()],
                TypeInner::Array { base, stride, .. } => {
                    *base = wide[base.index()];
                    *stride = layouter[*base].to_stride();
                }
                TypeInner::Struct { members, span } => {
                    let (mut end, mut alignment) = (0u32, naga::proc::Alignment::ONE);
                    for member in members {
                        member.ty = wide[member.ty.index()];
                        let layout = layouter[member.ty];
                        member.offset = layout.alignment.round_up(end);
                        end = member.offset.saturating_add(layout.size).min(i32::MAX as u32);
                        alignment = alignment.max(layout.alignment);
                    }
                    *span = alignment.round_up(end);
                }
                _ => {}
            }
            wide.push(module.types.insert(ty, module.types.get_span(handle)));
        }
        wide
    }

    fn replace_types(self, module: &mut Module) {
        let wide = self.wide_types(module);
        let ty = |ty: &mut Handle<Type>| *ty = wide[ty.index()];
        let expression = |expression: &mut Expression| match expression {
            Expression::Literal(literal) => {
                *literal = match *literal {
                    Literal::I16(value) => Literal::I32(value.into()),
                    Literal::U16(value) => Literal::U32(value.into()),
                    Literal::F16(value) if !self.keep_f16 => Literal::F32(value.into()),
                    other => other,
                }
            }
            Expression::As { target, .. } => self.widen(target),
            Expression::ZeroValue(handle)
            | Expression::Compose { ty: handle, .. }
            | Expression::WorkGroupUniformLoadResult { ty: handle }
            | Expression::SubgroupOperationResult { ty: handle } => ty(handle),
            _ => {}
        };
        module.global_variables.iter_mut().for_each(|(_, it)| ty(&mut it.ty));
        module.constants.iter_mut().for_each(|(_, it)| ty(&mut it.ty));
        module.global_expressions.iter_mut().for_each(|(_, it)| expression(it));
        for function in visit::functions_mut(module) {
            function.arguments.iter_mut().for_each(|it| ty(&mut it.ty));
            function.result.iter_mut().for_each(|it| ty(&mut it.ty));
            function.local_variables.iter_mut().for_each(|(_, it)| ty(&mut it.ty));
            function.expressions.iter_mut().for_each(|(_, it)| expression(it));
        }
        naga::compact::compact(module, naga::compact::KeepUnused::No);
    }
}

struct StayInRange {
    widths: Widths,
    intrinsics: Intrinsics,
    error: Option<Diagnostic>,
}

fn with(builder: &mut Builder, value: Value, op: Op, constant: u32) -> Value {
    let constant = builder.uint(constant);
    let constant = builder.splat_like(constant, value);
    builder.binary(op, value, constant)
}

fn components(builder: &Builder, value: Value) -> u32 {
    match *builder.ty(value) {
        TypeInner::Vector { size, .. } | TypeInner::Matrix { columns: size, .. } => size as u32,
        _ => 1,
    }
}

impl StayInRange {
    fn narrow_scalar(&self, builder: &Builder, value: Value) -> Option<Scalar> {
        builder.ty(value).scalar().filter(|&scalar| self.widths.is_narrow(scalar))
    }

    fn call(&mut self, builder: &mut Builder, intrinsic: Intrinsic, value: Value) -> Value {
        match self.intrinsics.function(builder.module, intrinsic) {
            Ok(function) => builder.call(function, vec![value]),
            Err(error) => {
                self.error = Some(error);
                value
            }
        }
    }

    /// The 16 bits of each component, in a `u32`.
    fn bits(&mut self, builder: &mut Builder, value: Value) -> Value {
        if builder.ty(value).scalar() == Some(Scalar::F16) {
            let (components, value) =
                (components(builder, value), builder.convert(value, Scalar::F32));
            let (from, to) = (Format::F32, Format::F16);
            return self.call(
                builder,
                Intrinsic::Encode { from, to, components, saturate: false },
                value,
            );
        }
        let value = builder.convert(value, Scalar::U32);
        with(builder, value, Op::And, 0xffff)
    }

    fn value_of(&mut self, builder: &mut Builder, bits: Value, scalar: Scalar) -> Value {
        let wide = match scalar.kind {
            ScalarKind::Float => {
                let components = components(builder, bits);
                self.call(builder, Intrinsic::Decode { from: Format::F16, components }, bits)
            }
            ScalarKind::Sint => {
                let high = with(builder, bits, Op::ShiftLeft, 16);
                let high = builder.bitcast(high, Scalar::I32);
                with(builder, high, Op::ShiftRight, 16)
            }
            _ => bits,
        };
        builder.convert(wide, scalar)
    }

    fn back_in_range(&mut self, builder: &mut Builder, value: Value) -> Value {
        let Some(scalar) = self.narrow_scalar(builder, value) else { return value };
        if let TypeInner::Matrix { columns, .. } = *builder.ty(value) {
            let column = |index| {
                let column = builder.member(value, index);
                self.back_in_range(builder, column)
            };
            let columns = (0..columns as u32).map(column).collect();
            let ty = builder.type_handle(value);
            return builder.compose(ty, columns);
        }
        let bits = self.bits(builder, value);
        self.value_of(builder, bits, scalar)
    }

    /// Takes a value apart into 16-bit pieces and builds another from them.
    fn bitcast(
        &mut self,
        builder: &mut Builder,
        value: Value,
        ty: Handle<Type>,
        to: Scalar,
    ) -> Value {
        let (count, mut pieces) = (components(builder, value), Vec::new());
        for index in 0..count {
            let part = if count == 1 { value } else { builder.member(value, index) };
            if builder.ty(part).scalar_width() == Some(2) {
                pieces.push(self.bits(builder, part));
            } else {
                let word = builder.bitcast(part, Scalar::U32);
                pieces.extend([
                    with(builder, word, Op::And, 0xffff),
                    with(builder, word, Op::ShiftRight, 16),
                ]);
            }
        }
        let part = |pieces: &[Value]| match *pieces {
            [low, high] => {
                let high = with(builder, high, Op::ShiftLeft, 16);
                let word = builder.binary(Op::InclusiveOr, low, high);
                builder.bitcast(word, to)
            }
            _ => self.value_of(builder, pieces[0], to),
        };
        let parts: Vec<Value> = pieces.chunks(usize::from(to.width / 2)).map(part).collect();
        if parts.len() == 1 { parts[0] } else { builder.compose(ty, parts) }
    }
}

impl Rewrite for StayInRange {
    fn expression(&mut self, builder: &mut Builder, mut expression: Expression) -> Value {
        match expression {
            Expression::Bitcast { expr, ty } => {
                let to = builder.module.types[ty].inner.scalar().unwrap_or(Scalar::U32);
                if self.widths.is_narrow(to) || self.narrow_scalar(builder, expr).is_some() {
                    return self.bitcast(builder, expr, ty, to);
                }
            }
            // A float saturates, where an integer wraps.
            Expression::As { ref mut expr, target: target @ (Scalar::I16 | Scalar::U16) }
                if builder.ty(*expr).scalar_kind() == Some(ScalarKind::Float) =>
            {
                let value = builder.convert(*expr, Scalar::I32);
                let range = if target == Scalar::I16 { [-0x8000, 0x7fff] } else { [0, 0xffff] };
                let range = range.map(|limit| {
                    let limit = builder.literal(Literal::I32(limit));
                    builder.splat_like(limit, value)
                });
                *expr = builder.math(MathFunction::Clamp, value, &range);
            }
            Expression::Binary { op: Op::ShiftLeft | Op::ShiftRight, left, ref mut right }
                if self.narrow_scalar(builder, left).is_some() =>
            {
                let amount = builder.convert(*right, Scalar::U32);
                *right = with(builder, amount, Op::And, 15);
            }
            Expression::Math { fun, arg, .. } if self.narrow_scalar(builder, arg).is_some() => {
                use MathFunction::*;
                if matches!(
                    fun,
                    CountTrailingZeros
                        | CountLeadingZeros
                        | CountOneBits
                        | ReverseBits
                        | ExtractBits
                        | InsertBits
                        | FirstTrailingBit
                        | FirstLeadingBit
                ) {
                    let message = "WebGPU cannot run this bit operation on 16-bit integers";
                    self.error = Some(Diagnostic::error(message, from_naga_span(builder.span)));
                }
            }
            _ => {}
        }
        use Expression::{As, Binary, Math, Unary};
        let computes = matches!(expression, As { .. } | Binary { .. } | Math { .. } | Unary { .. });
        let value = builder.add(expression);
        if computes { self.back_in_range(builder, value) } else { value }
    }

    fn statement(&mut self, builder: &mut Builder, statement: Statement) -> Option<Value> {
        let result = match statement {
            Statement::SubgroupCollectiveOperation { result, .. } => Some(result),
            _ => None,
        };
        builder.push(statement);
        Some(self.back_in_range(builder, result?))
    }
}
