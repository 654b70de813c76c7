//! Chooses who writes each target.

use crate::translation::Translation;
use crate::{msl, stock};
use shaderlens_ir::Lowered;
use shaderlens_model::Diagnostic;
use shaderlens_model::options::{Target, WriteOptions};
use shaderlens_model::output::Output;
use shaderlens_tree::Program;

pub type Written = Result<Output, Vec<Diagnostic>>;

pub fn write(lowered: &Lowered, target: Target, options: &WriteOptions) -> Written {
    match is_for_naga(lowered, target, options) {
        true => write_by_naga(lowered, target, options),
        false => writer(target)(lowered, options),
    }
}

/// Whether stock naga writes this output: because that is asked for, or because only it could read
/// the source.
pub fn is_for_naga(lowered: &Lowered, target: Target, options: &WriteOptions) -> bool {
    (options.safety.as_wgpu || lowered.program.is_none()) && target != Target::Reflection
}

pub fn write_by_naga(lowered: &Lowered, target: Target, options: &WriteOptions) -> Written {
    traced(lowered, stock::write(lowered, target, options))
}

pub type Writer = fn(&Lowered, &WriteOptions) -> Written;

/// [`write`] for one target, unless [`is_for_naga`]. Called in a constant, it links in that target's
/// code alone.
pub const fn writer(target: Target) -> Writer {
    match target {
        Target::Hlsl => |it, options| from_tree(it, options, shaderlens_hlsl_out::write),
        Target::Glsl => |it, options| from_tree(it, options, shaderlens_glsl_out::write),
        Target::Wgsl => |it, options| from_tree(it, options, shaderlens_wgsl_out::write),
        Target::Spirv => |it, options| from_tree(it, options, shaderlens_spirv::write),
        Target::Msl => |it, options| {
            traced(it, Translation::new(it, Target::Msl, options).and_then(msl::write))
        },
        Target::Reflection => |it, options| reflection(it, options).map_err(|error| vec![error]),
    }
}

/// SPIR-V without its disassembly.
pub fn write_spirv_binary(lowered: &Lowered, options: &WriteOptions) -> Written {
    match is_for_naga(lowered, Target::Spirv, options) {
        true => write_by_naga(lowered, Target::Spirv, options),
        false => from_tree(lowered, options, shaderlens_spirv::write_binary),
    }
}

fn from_tree(
    lowered: &Lowered,
    options: &WriteOptions,
    write: fn(&Program, &WriteOptions) -> Result<Output, Diagnostic>,
) -> Written {
    let program = lowered.program.as_deref();
    let program = program.ok_or_else(|| Diagnostic::error("only naga can write this shader", None));
    traced(lowered, program.and_then(|program| write(program, options)))
}

fn traced(lowered: &Lowered, written: Result<Output, Diagnostic>) -> Written {
    let mut output = written.map_err(|error| vec![lowered.sources.trace(error)])?;
    output.notes = output.notes.drain(..).map(|note| lowered.sources.trace(note)).collect();
    Ok(output)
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
