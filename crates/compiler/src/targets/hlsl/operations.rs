//! Operations for which naga writes invalid or wrong HLSL, or none.

use crate::passes::stand_ins::StandIns;
use crate::targets::Translation;
use naga::{
    AddressSpace, AtomicFunction, DerivativeAxis, Expression, Function, Literal,
    MathFunction as Math,
};
use naga::{Module, SampleLevel, Scalar, ScalarKind, Statement, TypeInner};
use shaderlens_ir::from_naga_span;
use shaderlens_ir::passes::{Builder, Rewrite, Value, rewrite, visit};
use shaderlens_model::Language;
use shaderlens_model::options::Version;

pub fn adapt(translation: &mut Translation, model: Version) {
    let has_rare_types = translation
        .find_scalar(|it| it.width == 8 || it == Scalar::I16 || it == Scalar::U16)
        .is_some();
    let mut pass = Operations {
        stand_ins: &mut translation.stand_ins,
        model,
        has_rare_types,
        is_hlsl: translation.lowered.reflection.language == Language::Hlsl,
        prints: Vec::new(),
    };
    rewrite(&mut translation.module, &mut pass);
    for span in pass.prints {
        translation.note("dxc has `printf` only when it compiles to SPIR-V", from_naga_span(span));
    }
}

struct Operations<'a> {
    stand_ins: &'a mut StandIns,
    model: Version,
    has_rare_types: bool,
    is_hlsl: bool,
    prints: Vec<naga::Span>,
}

/// naga writes these without parentheses around them, so they must be named.
fn lacks_parentheses(expression: &Expression) -> bool {
    matches!(
        expression,
        Expression::Math { fun: Math::Atanh | Math::Pack4xU8 | Math::Pack4xU8Clamp, .. }
            | Expression::Derivative { axis: DerivativeAxis::Width, .. }
    )
}

impl Rewrite for Operations<'_> {
    fn applies(&self, _: &Module, function: &Function) -> bool {
        let is_affected = |it: &Expression| {
            lacks_parentheses(it)
                || self.is_hlsl && matches!(it, Expression::As { .. })
                || matches!(
                    it,
                    Expression::Select { .. }
                        | Expression::ImageSample { level: SampleLevel::Zero, .. }
                )
        };
        let is_affected_statement = |it: &Statement| {
            matches!(it, Statement::DebugPrintf { .. } | Statement::ImageStore { .. })
        };
        self.has_rare_types
            || visit::any_expression(function, is_affected)
            || visit::any_statement(&function.body, is_affected_statement)
    }

    fn expression(&mut self, builder: &mut Builder, mut expression: Expression) -> Value {
        match &mut expression {
            // Since HLSL 2021, `?:` takes only a scalar condition. fxc has nothing else.
            &mut Expression::Select { condition, accept, reject }
                if self.model.0 >= 6
                    && matches!(builder.ty(condition), TypeInner::Vector { .. }) =>
            {
                let ty = builder.type_handle(accept);
                return self.stand_ins.value(
                    builder,
                    "select($0, $1, $2)",
                    vec![condition, accept, reject],
                    ty,
                );
            }
            // `SampleLevelZero` exists only for comparisons.
            Expression::ImageSample {
                image,
                level: level @ SampleLevel::Zero,
                gather: None,
                depth_ref: None,
                clamp_to_edge: false,
                ..
            } => {
                let is_depth = matches!(builder.ty(*image), TypeInner::Image { class, .. } if class.is_depth());
                *level = SampleLevel::Exact(builder.literal(if is_depth {
                    Literal::I32(0)
                } else {
                    Literal::F32(0.0)
                }));
            }
            &mut Expression::Bitcast { expr, ty } => {
                if let Some(value) = super::double_bits::bitcast(builder, self.stand_ins, expr, ty)
                {
                    return value;
                }
            }
            // naga panics on these. Like the wider conversions, they saturate.
            &mut Expression::As { expr, target: target @ (Scalar::I16 | Scalar::U16) }
                if builder.ty(expr).scalar_kind() == Some(ScalarKind::Float) =>
            {
                let wide = builder.convert(expr, Scalar::I32);
                let range = if target == Scalar::I16 {
                    [i16::MIN.into(), i16::MAX.into()]
                } else {
                    [0, u16::MAX.into()]
                };
                let bounds = range.map(|bound| {
                    let bound = builder.literal(Literal::I32(bound));
                    builder.splat_like(bound, wide)
                });
                let clamped = builder.math(Math::Clamp, wide, &bounds);
                return builder.convert(clamped, target);
            }
            // naga clamps first, as WGSL does, and so NaN would not give the source's zero.
            &mut Expression::As { expr, target: target @ (Scalar::I32 | Scalar::U32) }
                if self.is_hlsl
                    && let Some((size, Scalar::F32)) =
                        builder.ty(expr).vector_size_and_scalar() =>
            {
                let name = if target == Scalar::I32 { "int" } else { "uint" };
                let size = size.map(|size| (size as u8).to_string()).unwrap_or_default();
                let ty = builder.shaped_like(expr, target);
                return self.stand_ins.value(builder, &format!("{name}{size}($0)"), vec![expr], ty);
            }
            // naga reads an atomic with the 32-bit method whatever its width.
            &mut Expression::Load { pointer } => {
                if let TypeInner::Pointer { base, space: AddressSpace::Storage { .. } } =
                    *builder.ty(pointer)
                    && let TypeInner::Atomic(scalar @ Scalar { width: 8, .. }) =
                        builder.module.types[base].inner
                {
                    let ty = builder.intern(TypeInner::Scalar(scalar));
                    let value = builder.add(Expression::ZeroValue(ty));
                    return atomic(builder, pointer, AtomicFunction::InclusiveOr, value);
                }
            }
            _ => {}
        }
        let must_be_named = lacks_parentheses(&expression);
        let value = builder.add(expression);
        if must_be_named {
            builder.function.named_expressions.insert(value, "value".into());
        }
        value
    }

    fn statement(&mut self, builder: &mut Builder, statement: Statement) -> Option<Value> {
        match statement {
            Statement::DebugPrintf { format, arguments } => {
                self.prints.push(builder.span);
                self.stand_ins.print(builder, "printf", &format, arguments);
            }
            // naga takes every arrayed texture for a 2D one, and stores four channels in one.
            Statement::ImageStore { image, coordinate, array_index, mut value } => {
                if has_one_channel(builder.ty(image))
                    && matches!(builder.ty(value), TypeInner::Vector { .. })
                {
                    value = builder.member(value, 0);
                }
                let template = match (array_index, builder.ty(coordinate)) {
                    (None, _) => "$0[$1] = $2",
                    (_, TypeInner::Scalar(_)) => "$0[int2($1, $3)] = $2",
                    _ => "$0[int3($1, $3)] = $2",
                };
                let arguments = [image, coordinate, value].into_iter().chain(array_index).collect();
                self.stand_ins.statement(builder, template, arguments);
            }
            Statement::Store { pointer, value }
                if builder.ty(pointer).is_atomic_pointer(&builder.module.types)
                    && builder.ty(value).scalar_width() == Some(8) =>
            {
                atomic(builder, pointer, AtomicFunction::Exchange { compare: None }, value);
            }
            _ => builder.push(statement),
        }
        None
    }
}

fn has_one_channel(image: &TypeInner) -> bool {
    use naga::StorageFormat::*;
    let TypeInner::Image { class: naga::ImageClass::Storage { format, .. }, .. } = image else {
        return false;
    };
    matches!(
        format,
        R8Unorm
            | R8Snorm
            | R8Uint
            | R8Sint
            | R16Unorm
            | R16Snorm
            | R16Uint
            | R16Sint
            | R16Float
            | R32Uint
            | R32Sint
            | R32Float
            | R64Uint
    )
}

fn atomic(builder: &mut Builder, pointer: Value, fun: AtomicFunction, value: Value) -> Value {
    let ty = builder.type_handle(value);
    let result = builder.add(Expression::AtomicResult { ty, comparison: false });
    builder.push(Statement::Atomic { pointer, fun, value, result: Some(result) });
    result
}
