//! `shaderlens compile`.

use crate::arguments::{Compile, GlslName, TargetName};
use crate::shader::Shader;
use crate::{Failure, write_to};
use shaderlens_model::options::{GlslFlavour, Safety, Target, WriteOptions};
use shaderlens_model::{Diagnostic, Severity};

pub fn compile(arguments: &Compile) -> Result<(), Failure> {
    let shader = Shader::open(&arguments.source)?;
    // The process ends before anything could use its memory.
    let mut reading = std::mem::ManuallyDrop::new(shader.read());
    let mut diagnostics = std::mem::take(&mut reading.diagnostics);
    shader.check_outputs(&[&arguments.output], &[])?;
    let (target, options) = (target(arguments.target), options(arguments));
    let written = reading.program.as_ref().map(|program| match arguments.target {
        TargetName::Spirv if !arguments.json => program.write_spirv_binary(&options),
        _ => program.write(target, &options),
    });
    let output =
        written.and_then(|written| written.map_err(|errors| diagnostics.extend(errors)).ok());
    shader.report(&diagnostics);
    if arguments.json {
        let json = serde_json::json!({ "output": output, "diagnostics": diagnostics });
        write_to(&arguments.output, format!("{json}\n").as_bytes())?;
        return output.map(drop).ok_or(Failure::Shader);
    }
    let output = output.ok_or(Failure::Shader)?;
    shader.report(&output.notes);
    let note = |change| Diagnostic::new(Severity::Note, format!("for the host: {change}"), None);
    shader.report(&output.host_changes.iter().map(note).collect::<Vec<_>>());
    let binary = output.binary.as_deref().filter(|_| arguments.target == TargetName::Spirv);
    write_to(&arguments.output, binary.unwrap_or(output.text.as_bytes()))
}

fn target(name: TargetName) -> Target {
    match name {
        TargetName::Hlsl => Target::Hlsl,
        TargetName::Spirv | TargetName::SpirvAsm => Target::Spirv,
        TargetName::Msl => Target::Msl,
        TargetName::Glsl => Target::Glsl,
        TargetName::Wgsl => Target::Wgsl,
        TargetName::Reflection => Target::Reflection,
    }
}

fn options(arguments: &Compile) -> WriteOptions {
    let asked = Safety {
        bound_loops: arguments.bound_loops,
        clamp_indices: arguments.clamp_indices,
        zero_workgroup_memory: arguments.zero_workgroup_memory,
        as_wgpu: false,
        unguarded: arguments.unguarded,
    };
    WriteOptions {
        entry: arguments.source.entry.clone(),
        shader_model: arguments.shader_model,
        spirv_version: arguments.spirv_version,
        glsl: match arguments.glsl {
            GlslName::Opengl => GlslFlavour::OpenGl,
            GlslName::Vulkan => GlslFlavour::Vulkan,
            GlslName::Es => GlslFlavour::Es,
        },
        constants: arguments.constants.clone(),
        shifts: arguments.shifts.clone(),
        debug_info: arguments.debug_info,
        safety: if arguments.as_wgpu { Safety::WGPU } else { asked },
        line_map: arguments.json,
    }
}
