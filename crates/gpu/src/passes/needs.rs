//! Refuses, in plain words, what the adapter lacks and no rewrite can supply.

use crate::Result;
use naga::{
    BuiltIn, Expression, MathFunction, Module, Scalar, ScalarKind, Span, Statement, TypeInner,
};
use shaderlens_ir::from_naga_span;
use shaderlens_ir::passes::{leaves, visit};
use shaderlens_model::{Diagnostic, Language};
use wgpu::Features;

pub fn check(module: &Module, features: Features, language: Language) -> Result<()> {
    let mut lacking = None;
    let mut need = |feature: Features, message: &'static str, span: Span| {
        // The first that has a place.
        if !features.contains(feature)
            && lacking.is_none_or(|(_, span): (_, Span)| !span.is_defined())
        {
            lacking = Some((message, span));
        }
    };
    let mut has_doubles = false;
    let mut need_scalar = |scalar: Scalar, span| match (scalar.kind, scalar.width) {
        (ScalarKind::Float, 2) if language == Language::Wgsl => {
            need(Features::SHADER_F16, "this adapter has no f16", span)
        }
        (ScalarKind::Float, 8) => {
            has_doubles = true;
            need(Features::SHADER_F64, "WebGPU has no 64-bit floats here", span)
        }
        (ScalarKind::Sint | ScalarKind::Uint, 8) => {
            need(Features::SHADER_INT64, "WebGPU has no 64-bit integers here", span)
        }
        _ => {}
    };
    for (handle, ty) in module.types.iter() {
        ty.inner
            .scalar()
            .into_iter()
            .for_each(|scalar| need_scalar(scalar, module.types.get_span(handle)));
    }
    for function in visit::functions(module) {
        for (handle, expression) in function.expressions.iter() {
            match *expression {
                Expression::Literal(literal) => {
                    need_scalar(literal.scalar(), function.expressions.get_span(handle))
                }
                Expression::As { target, .. } => {
                    need_scalar(target, function.expressions.get_span(handle))
                }
                _ => {}
            }
        }
    }
    for (handle, ty) in module.types.iter() {
        let (feature, message) = match ty.inner {
            TypeInner::Atomic(Scalar::F32) => {
                (Features::SHADER_FLOAT32_ATOMIC, "WebGPU has no atomic floats here")
            }
            TypeInner::Atomic(Scalar { width: 8, .. }) => {
                (Features::SHADER_INT64_ATOMIC_MIN_MAX, "WebGPU has no 64-bit atomics here")
            }
            _ => continue,
        };
        need(feature, message, module.types.get_span(handle));
    }

    const NO_SUBGROUPS: &str = "this adapter has no subgroups";
    for function in visit::functions(module) {
        visit::statements(&function.body, &mut |statement, span| {
            if matches!(
                statement,
                Statement::SubgroupBallot { .. }
                    | Statement::SubgroupGather { .. }
                    | Statement::SubgroupCollectiveOperation { .. }
            ) {
                need(Features::SUBGROUP, NO_SUBGROUPS, span);
            }
        });
        for input in function.arguments.iter().flat_map(|argument| leaves(module, argument)) {
            if let Some(naga::Binding::BuiltIn(
                BuiltIn::SubgroupSize
                | BuiltIn::SubgroupInvocationId
                | BuiltIn::SubgroupId
                | BuiltIn::NumSubgroups,
            )) = input.binding
            {
                need(Features::SUBGROUP, NO_SUBGROUPS, Span::UNDEFINED);
            }
        }
    }
    if has_doubles && language == Language::Hlsl {
        lacking = lacking.or_else(|| fused_multiply_add(module));
    }
    lacking.map_or(Ok(()), |(message, span)| {
        Err(Diagnostic::error(message, from_naga_span(span)).into())
    })
}

/// HLSL's `fma` rounds once. Vulkan's need not, and NVIDIA's does not where it can fold constants.
fn fused_multiply_add(module: &Module) -> Option<(&'static str, Span)> {
    let is_fused = |it: &Expression| matches!(it, Expression::Math { fun: MathFunction::Fma, .. });
    visit::functions(module).find_map(|function| {
        let (handle, _) = function.expressions.iter().find(|(_, it)| is_fused(it))?;
        let message = "a GPU may round twice in `fma`, where HLSL rounds once";
        Some((message, function.expressions.get_span(handle)))
    })
}

pub fn check_workgroup(size: [u32; 3], limits: &wgpu::Limits) -> Result<()> {
    let sides = [
        limits.max_compute_workgroup_size_x,
        limits.max_compute_workgroup_size_y,
        limits.max_compute_workgroup_size_z,
    ];
    let invocations = limits.max_compute_invocations_per_workgroup;
    if size.iter().zip(&sides).all(|(side, most)| side <= most)
        && size.into_iter().fold(1, u32::saturating_mul) <= invocations
    {
        return Ok(());
    }
    let [size, sides] = [size, sides].map(|[x, y, z]| format!("{x} × {y} × {z}"));
    let message = format!(
        "the workgroup is {size}, and this adapter allows {invocations} invocations within {sides}"
    );
    Err(Diagnostic::error(message, None).into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use shaderlens_ir::passes::testing::parse;

    fn lack(source: &str, features: Features, language: Language) -> Option<String> {
        check(&parse(source), features, language).err().map(|error| error.message().to_owned())
    }

    #[test]
    fn f16_is_needed_only_by_wgsl() {
        let source = "enable f16; var<private> x: f16;";
        assert_eq!(
            lack(source, Features::empty(), Language::Wgsl).unwrap(),
            "this adapter has no f16"
        );
        assert_eq!(lack(source, Features::SHADER_F16, Language::Wgsl), None);
        assert_eq!(lack(source, Features::empty(), Language::Hlsl), None);
    }

    #[test]
    fn only_hlsl_promises_a_fused_multiply_add() {
        let source = "enable wgpu_f64; fn f(x: f64) -> f64 { return fma(x, x, x); }";
        assert!(
            lack(source, Features::SHADER_F64, Language::Hlsl).unwrap().contains("round twice")
        );
        assert_eq!(lack(source, Features::SHADER_F64, Language::Glsl), None);
    }

    #[test]
    fn values_without_a_declared_type_count_too() {
        let wide = "fn f(x: u32) -> u32 { return u32(u64(x) >> 1u); }";
        assert!(lack(wide, Features::empty(), Language::Glsl).unwrap().contains("64-bit integers"));
        let shared = "fn f(x: u32) -> u32 { return subgroupAdd(x); }";
        assert!(lack(shared, Features::empty(), Language::Glsl).unwrap().contains("subgroups"));
    }
}
