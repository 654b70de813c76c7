//! Reads a shader in any language and writes it for each target.
//!
//! Call it on a stack of `shaderlens_model::limits::STACK_BYTES`.

mod passes;
mod runnable;
mod targets;
mod text;
mod wgsl;

pub use runnable::{Consumer, Runnable, runnable_wgsl, wgsl_for_browser};
pub use shaderlens_front::Includes;
pub use targets::{Writer, write, write_spirv_binary, writer};

use shaderlens_ir::Lowered;
use shaderlens_ir::passes::validate;
use shaderlens_model::options::ReadOptions;
use shaderlens_model::pasted::{self, Pasted};
use shaderlens_model::{Diagnostic, Language, Reflection, limits};
use shaderlens_tree::Program;

/// What reading a shader gave. It has a lowered form exactly when no diagnostic is an error.
#[derive(Debug, Default)]
pub struct Reading {
    /// What `lowered` was made from. WGSL has none.
    pub program: Option<Program>,
    /// Valid, by `shaderlens_ir::passes::validate`.
    pub lowered: Option<Lowered>,
    pub diagnostics: Vec<Diagnostic>,
    /// The declarations of WGSL that gave no program, so that a browser can still try to run it.
    pub declarations: Option<Reflection>,
}

impl Reading {
    /// Lowers what a reader made, unless it found errors.
    fn of(program: Option<Program>, mut diagnostics: Vec<Diagnostic>) -> Self {
        let Some(program) = program else { return Self { diagnostics, ..Self::default() } };
        let lowering = shaderlens_lower::lower(&program);
        diagnostics.extend(lowering.diagnostics);
        let Some(mut lowered) = lowering.lowered else {
            return Self { diagnostics, ..Self::default() };
        };
        passes::long_chains::run(&mut lowered.module);
        if let Err(mut error) = validate(&lowered.module) {
            error.message = format!("this could not be translated: {}", error.message);
            diagnostics.push(lowered.sources.trace(error));
            return Self { diagnostics, ..Self::default() };
        }
        Self { program: Some(program), lowered: Some(lowered), diagnostics, declarations: None }
    }

    fn failed(error: Diagnostic) -> Self {
        Self { diagnostics: vec![error], ..Self::default() }
    }
}

/// Reads `source` exactly as it was pasted, in the language that `options` names.
pub fn read(source: &str, options: &ReadOptions, includes: Option<Includes>) -> Reading {
    reader(options.language)(source, options, includes)
}

pub type Reader = fn(&str, &ReadOptions, Option<Includes>) -> Reading;

/// [`read`] for one language. Called in a constant, it links in that language's code alone.
pub const fn reader(language: Language) -> Reader {
    match language {
        Language::Wgsl => |source, _, _| within_limit(source, |pasted| wgsl::read(&pasted.text)),
        Language::Hlsl | Language::Slang | Language::Glsl => |source, options, includes| {
            within_limit(source, |pasted| read_c_family(pasted, options, includes))
        },
    }
}

fn within_limit(source: &str, read: impl FnOnce(&Pasted) -> Reading) -> Reading {
    if source.len() > limits::SOURCE_BYTES {
        let message = format!("the source is over the limit of {} MiB", limits::SOURCE_BYTES >> 20);
        return Reading::failed(Diagnostic::error(message, None));
    }
    let pasted = pasted::clean(source);
    let mut reading = read(&pasted);
    reading.diagnostics.splice(..0, pasted.warnings);
    reading
}

fn read_c_family(pasted: &Pasted, options: &ReadOptions, includes: Option<Includes>) -> Reading {
    let stage = options.stage.or(pasted.path.and_then(shaderlens_model::Stage::from_path));
    let options = ReadOptions { stage, ..options.clone() };
    let read = shaderlens_front::read(&pasted.text, &options, includes);
    Reading::of(read.program, read.diagnostics)
}

/// The value 1 for each override without a default, so that there is something to show.
fn placeholder_values(module: &naga::Module) -> Vec<(String, f64)> {
    let unset = module.overrides.iter().filter(|(_, constant)| constant.init.is_none());
    unset.filter_map(|(_, constant)| Some((constant.name.clone()?, 1.0))).collect()
}
