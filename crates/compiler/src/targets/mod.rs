//! Writes a program for each target.

use naga::back::{glsl, hlsl, msl, wgsl};
use shaderlens_ir::Program;
use shaderlens_ir::passes::{Specialized, sentence, specialize};
use shaderlens_model::Diagnostic;
use shaderlens_model::options::{Target, WriteOptions};
use shaderlens_model::output::Output;

/// Translates `program`, which was read from `source`.
pub fn write(
    program: &Program,
    source: &str,
    target: Target,
    options: &WriteOptions,
) -> Result<Output, Vec<Diagnostic>> {
    let Specialized { module, info } =
        specialize(program, options.entry.as_deref(), &crate::placeholder_values(&program.module))
            .map_err(|error| vec![error])?;
    let mut text = String::new();
    match target {
        Target::Spirv => {
            let reflection = &program.reflection;
            let input =
                shaderlens_spirv::Input { module: &module, info: &info, reflection, source };
            return shaderlens_spirv::write(input, options);
        }
        Target::Hlsl => {
            let options = hlsl::Options {
                shader_model: hlsl::ShaderModel::V6_6,
                immediates_target: Some(hlsl::BindTarget::default()),
                ..Default::default()
            };
            let pipeline = hlsl::PipelineOptions::default();
            hlsl::Writer::new(&mut text, &options, &pipeline)
                .write(&module, &info, None)
                .map_err(failed)?;
        }
        Target::Msl => {
            let options = msl::Options { lang_version: (3, 1), ..Default::default() };
            text =
                msl::write_string(&module, &info, &options, &Default::default()).map_err(failed)?.0;
        }
        Target::Glsl => {
            for entry in &module.entry_points {
                let options =
                    glsl::Options { version: glsl::Version::Desktop(460), ..Default::default() };
                let pipeline = glsl::PipelineOptions {
                    shader_stage: entry.stage,
                    entry_point: entry.name.clone(),
                    multiview: None,
                };
                glsl::Writer::new(
                    &mut text,
                    &module,
                    &info,
                    &options,
                    &pipeline,
                    Default::default(),
                )
                .and_then(|mut writer| writer.write())
                .map_err(failed)?;
            }
        }
        Target::Wgsl => {
            text = wgsl::write_string(&module, &info, wgsl::WriterFlags::empty()).map_err(failed)?
        }
        Target::Reflection => {
            text = serde_json::to_string_pretty(&program.reflection).map_err(failed)?
        }
    }
    Ok(Output { text, ..Output::default() })
}

pub(crate) fn failed(error: impl std::fmt::Display) -> Vec<Diagnostic> {
    vec![Diagnostic::error(sentence(&error.to_string()), None)]
}
