//! Writes a program for each target.

mod glsl;
mod hlsl;
mod msl;
mod translation;
pub mod wgsl;

pub use translation::Translation;

use crate::stock::write_as_wgpu;
use shaderlens_ir::Lowered;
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
        Target::Spirv => from_tree!(shaderlens_spirv::write, stock_spirv),
        Target::Reflection => {
            |lowered, options| reflection(lowered, options).map_err(|error| vec![error])
        }
    }
}

/// SPIR-V without its disassembly.
pub fn write_spirv_binary(lowered: &Lowered, options: &WriteOptions) -> Written {
    match &lowered.program {
        _ if options.safety.as_wgpu => write_as_wgpu(stock_spirv, lowered, options),
        Some(program) => {
            traced(lowered, shaderlens_spirv::write_binary(program, options).map_err(|it| vec![it]))
        }
        None => stock_spirv(lowered, options),
    }
}

fn stock_spirv(lowered: &Lowered, options: &WriteOptions) -> Written {
    let write = || {
        let mut translation = Translation::new(lowered, Target::Spirv, options)?;
        translation.resolve_overrides()?;
        let Lowered { reflection, sources, .. } = lowered;
        let output =
            shaderlens_spirv::stock::write(&translation.module, reflection, sources, options)?;
        Ok(Output { notes: translation.notes, ..output })
    };
    traced(lowered, write().map_err(|error| vec![error]))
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
