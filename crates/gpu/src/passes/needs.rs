//! Refuses, in plain words, what the adapter lacks and no rewrite can supply.

use crate::Result;
use naga::MathFunction;
use shaderlens_model::{Diagnostic, Language, Scalar, Span};
use shaderlens_raise::Reach;
use shaderlens_run::EngineError;
use shaderlens_tree::{ExprKind, Op, Program, visit_exprs};
use shaderlens_wgsl_out::{Feature, Needs};
use wgpu::Features;

pub fn check(needs: &Needs, features: Features) -> Result<()> {
    for &(need, span) in &needs.0 {
        let (feature, message) = match need {
            Feature::F16 => (Features::SHADER_F16, "this adapter has no f16"),
            Feature::Subgroups => (Features::SUBGROUP, "this adapter has no subgroups"),
            Feature::SubgroupBarrier => {
                (Features::SUBGROUP_BARRIER, "this adapter has no subgroup barriers")
            }
            Feature::Float64 => (Features::SHADER_F64, "WebGPU has no 64-bit floats here"),
            Feature::Int64 => (Features::SHADER_INT64, "WebGPU has no 64-bit integers here"),
            Feature::Int64Atomics => {
                (Features::SHADER_INT64_ATOMIC_MIN_MAX, "WebGPU has no 64-bit atomics here")
            }
            Feature::FloatAtomics => {
                (Features::SHADER_FLOAT32_ATOMIC, "WebGPU has no atomic floats here")
            }
            _ => continue,
        };
        if !features.contains(feature) {
            return Err(refusal(message, span));
        }
    }
    Ok(())
}

/// HLSL's `fma` rounds once. Vulkan's need not, and NVIDIA's does not where it can fold constants.
pub fn check_fusing(program: &Program) -> Result<()> {
    let mut found = None;
    for id in
        Reach::of(program).functions.into_iter().filter(|_| program.language == Language::Hlsl)
    {
        visit_exprs(program[id].body.as_deref().unwrap_or_default(), &mut |expr| {
            if matches!(expr.kind, ExprKind::Op(Op::Math(MathFunction::Fma), _))
                && program.types.scalar_of(expr.ty) == Some(Scalar::F64)
            {
                found.get_or_insert(expr.span);
            }
        });
    }
    let message = "a GPU may round twice in `fma`, where HLSL rounds once";
    found.map_or(Ok(()), |span| Err(refusal(message, span)))
}

fn refusal(message: &str, span: Span) -> EngineError {
    Diagnostic::error(message, Some(span).filter(|it| it.end > it.start)).into()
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
