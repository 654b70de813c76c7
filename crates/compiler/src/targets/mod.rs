//! Writes a program for each target.

mod glsl;
mod hlsl;
mod msl;
mod translation;
pub mod wgsl;

pub use translation::Translation;

use crate::stock::write_as_wgpu;
use shaderlens_ir::Lowered;
use shaderlens_ir::passes::validate;
use shaderlens_model::Diagnostic;
use shaderlens_model::options::{Target, WriteOptions};
use shaderlens_model::output::Output;

pub type Written = Result<Output, Vec<Diagnostic>>;

pub fn write(lowered: &Lowered, target: Target, options: &WriteOptions) -> Written {
    match is_as_wgpu(target, options) {
        true => write_as_wgpu(writer(target), lowered, options),
        false => writer(target)(lowered, options),
    }
}

/// Whether stock naga writes this output.
pub fn is_as_wgpu(target: Target, options: &WriteOptions) -> bool {
    options.safety.as_wgpu && target != Target::Reflection
}

pub type Writer = fn(&Lowered, &WriteOptions) -> Written;

/// [`write`] for one target. Called in a constant, it links in that target's code alone. For
/// `Safety::as_wgpu`, call it through [`write_as_wgpu`].
pub const fn writer(target: Target) -> Writer {
    macro_rules! text {
        ($target:ident, $write:path) => {
            |lowered, options| {
                let translation = Translation::new(lowered, Target::$target, options);
                traced(lowered, translation.and_then($write).map_err(|error| vec![error]))
            }
        };
    }
    macro_rules! from_tree {
        ($write:path, $otherwise:expr) => {
            |lowered, options| match &lowered.program {
                Some(program) => traced(lowered, $write(program, options).map_err(|it| vec![it])),
                None => {
                    let otherwise: Writer = $otherwise;
                    otherwise(lowered, options)
                }
            }
        };
    }
    match target {
        Target::Hlsl => from_tree!(shaderlens_hlsl_out::write, text!(Hlsl, hlsl::write)),
        Target::Msl => text!(Msl, msl::write),
        Target::Glsl => from_tree!(shaderlens_glsl_out::write, text!(Glsl, glsl::write)),
        Target::Wgsl => from_tree!(shaderlens_wgsl_out::write, text!(Wgsl, wgsl::write)),
        Target::Spirv => |lowered, options| spirv(lowered, options, shaderlens_spirv::write),
        Target::Reflection => {
            |lowered, options| reflection(lowered, options).map_err(|error| vec![error])
        }
    }
}

/// SPIR-V without its disassembly.
pub fn write_spirv_binary(lowered: &Lowered, options: &WriteOptions) -> Written {
    let binary: Writer = |lowered, options| spirv(lowered, options, shaderlens_spirv::write_binary);
    match options.safety.as_wgpu {
        true => write_as_wgpu(binary, lowered, options),
        false => binary(lowered, options),
    }
}

fn spirv(
    lowered: &Lowered,
    options: &WriteOptions,
    writer: fn(naga::Module, shaderlens_spirv::Input, &WriteOptions) -> Written,
) -> Written {
    let prepare = || {
        let mut translation = Translation::new(lowered, Target::Spirv, options)?;
        // Dropping what is unused keeps a module valid. The values of overrides may not.
        if !translation.module.overrides.is_empty() {
            let notes = shaderlens_spirv::keep_overrides(&mut translation.module);
            translation.notes.extend(notes);
            translation.resolve_overrides()?;
            validate(&translation.module)?;
        }
        debug_assert!(validate(&translation.module).is_ok());
        Ok(translation)
    };

    let input =
        shaderlens_spirv::Input { reflection: &lowered.reflection, sources: &lowered.sources };
    let write = |Translation { module, notes, .. }| {
        let mut output = writer(module, input, options)?;
        output.notes.extend(notes);
        Ok(output)
    };
    traced(lowered, prepare().map_err(|error| vec![error]).and_then(write))
}

fn traced(lowered: &Lowered, mut written: Written) -> Written {
    let (Ok(Output { notes: found, .. }) | Err(found)) = &mut written;
    *found = found.drain(..).map(|diagnostic| lowered.sources.trace(diagnostic)).collect();
    written
}

fn reflection(lowered: &Lowered, options: &WriteOptions) -> Result<Output, Diagnostic> {
    let mut reflection = lowered.reflection.clone();
    if let Some(name) = &options.entry {
        reflection.entry_points.retain(|entry| entry.name == *name);
        if reflection.entry_points.is_empty() {
            return Err(Diagnostic::error(format!("there is no entry point named `{name}`"), None));
        }
    }
    let text = serde_json::to_string_pretty(&reflection)
        .map_err(|error| Diagnostic::error(error.to_string(), None))?;
    Ok(Output { text: text + "\n", ..Output::default() })
}
