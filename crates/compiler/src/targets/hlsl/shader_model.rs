//! Which shader model a module needs, and why.

use crate::targets::translation::{Translation, scalar_name};
use naga::back::hlsl::{ShaderModel, shader_stage_to_hlsl_str};
use naga::{
    Binding, BuiltIn, Expression, SampleLevel, ScalarKind, ShaderStage, Span, Statement, TypeInner,
};
use shaderlens_ir::passes::{leaves, visit};
use shaderlens_ir::{from_naga_span, to_naga_span};
use shaderlens_model::Diagnostic;
use shaderlens_model::options::Version;

pub struct Model {
    pub version: Version,
    has_16_bit_types: bool,
}

struct Need {
    version: Version,
    what: String,
    span: Span,
}

/// The one that was asked for, if it is enough, or else the lowest from 6.0 up that is.
pub fn choose(translation: &Translation) -> Result<Model, Diagnostic> {
    let narrow = translation.find_scalar(|it| it.width == 2);
    let mut needs = needs(translation);
    needs.extend(narrow.map(|(it, span)| Need {
        version: Version(6, 2),
        what: scalar_name(it),
        span,
    }));
    let highest = needs.iter().rev().max_by_key(|need| need.version);
    let version = match (translation.options.shader_model, highest) {
        (Some(asked), _) if !Version::SHADER_MODELS.contains(&asked) => {
            let message = format!(
                "there is no shader model {}.{}: pick 5.1, or 6.0 to 6.9",
                asked.0, asked.1
            );
            return Err(Diagnostic::error(message, None));
        }
        (Some(asked), Some(Need { version: Version(major, minor), what, span }))
            if asked < Version(*major, *minor) =>
        {
            let message = format!(
                "{what} needs shader model {major}.{minor} or later, and {}.{} is selected",
                asked.0, asked.1
            );
            return Err(Diagnostic::error(message, from_naga_span(*span)));
        }
        (Some(asked), _) => asked,
        (None, highest) => highest.map_or(Version(6, 0), |need| need.version.max(Version(6, 0))),
    };
    Ok(Model { version, has_16_bit_types: narrow.is_some() })
}

fn needs(translation: &Translation) -> Vec<Need> {
    let module = &translation.module;
    let mut needs = Vec::new();
    let mut need = |minor, what: &str, span| {
        if needs.iter().all(|it: &Need| it.version < Version(6, minor)) {
            needs.push(Need { version: Version(6, minor), what: what.into(), span });
        }
    };
    if let Some((_, span)) =
        translation.find_scalar(|it| it.width == 8 && it.kind != ScalarKind::Float)
    {
        need(0, "a 64-bit integer", span);
    }
    let has_wide_atomics = module
        .types
        .iter()
        .any(|(_, ty)| matches!(ty.inner, TypeInner::Atomic(it) if it.width == 8));
    let only_computes = module.entry_points.iter().all(|entry| entry.stage == ShaderStage::Compute);
    for function in visit::functions(module) {
        visit::statements(&function.body, &mut |statement, span| match statement {
            Statement::SubgroupBallot { .. }
            | Statement::SubgroupGather { .. }
            | Statement::SubgroupCollectiveOperation { .. } => need(0, "a wave operation", span),
            Statement::RayQuery { .. } => need(5, "a ray query", span),
            Statement::Atomic { .. } if has_wide_atomics => need(6, "an atomic on 64 bits", span),
            _ => {}
        });
        for (handle, expression) in function.expressions.iter() {
            let (minor, what) = match *expression {
                Expression::ImageSample {
                    depth_ref: Some(_),
                    level: SampleLevel::Exact(_),
                    ..
                } => (7, "a comparison at a chosen level"),
                Expression::ImageSample {
                    depth_ref: Some(_),
                    level: SampleLevel::Bias(_) | SampleLevel::Gradient { .. },
                    ..
                } => (8, "a comparison with a bias or gradients"),
                Expression::Derivative { .. }
                | Expression::ImageSample { level: SampleLevel::Auto, gather: None, .. }
                    if only_computes && !module.entry_points.is_empty() =>
                {
                    (6, "a derivative in a compute shader")
                }
                _ => continue,
            };
            need(minor, what, function.expressions.get_span(handle));
        }
    }
    for (index, entry) in module.entry_points.iter().enumerate() {
        let reflection = &translation.lowered.reflection;
        let span = shaderlens_ir::entry_point_span(reflection, index, &entry.name);
        let span = span.map_or(Span::UNDEFINED, to_naga_span);
        if matches!(entry.stage, ShaderStage::Mesh | ShaderStage::Task) {
            need(5, "a mesh shader", span);
        }
        for input in entry.function.arguments.iter().flat_map(|it| leaves(module, it)) {
            match input.binding {
                Some(Binding::BuiltIn(built_in)) if is_wave_input(built_in) => {
                    need(0, "an input about the wave", span)
                }
                Some(Binding::BuiltIn(BuiltIn::ViewIndex)) => need(1, "the view index", span),
                Some(Binding::BuiltIn(BuiltIn::Barycentric { .. }))
                | Some(Binding::Location {
                    interpolation: Some(naga::Interpolation::PerVertex),
                    ..
                }) => {
                    need(1, "a barycentric input", span);
                }
                Some(Binding::BuiltIn(BuiltIn::BaseVertex | BuiltIn::BaseInstance)) => {
                    need(8, "a draw's first vertex or instance", span);
                }
                _ => {}
            }
        }
    }
    needs
}

pub fn is_wave_input(built_in: BuiltIn) -> bool {
    matches!(
        built_in,
        BuiltIn::SubgroupSize
            | BuiltIn::SubgroupInvocationId
            | BuiltIn::SubgroupId
            | BuiltIn::NumSubgroups
    )
}

impl Model {
    pub fn for_naga(&self) -> ShaderModel {
        use ShaderModel::*;
        let all = [V5_1, V6_0, V6_1, V6_2, V6_3, V6_4, V6_5, V6_6, V6_7, V6_8, V6_9];
        all[Version::SHADER_MODELS.iter().position(|&it| it == self.version).unwrap_or(1)]
    }

    pub fn command(&self, stage: ShaderStage, entry: &str) -> String {
        let profile =
            format!("{}_{}_{}", shader_stage_to_hlsl_str(stage), self.version.0, self.version.1);
        // dxc starts at 6.0.
        if self.version.0 < 6 {
            return format!("fxc /T {profile} /E {entry} shader.hlsl");
        }
        let narrow = if self.has_16_bit_types { " -enable-16bit-types" } else { "" };
        format!("dxc -T {profile} -E {entry} -HV 2021{narrow} shader.hlsl")
    }
}
