//! Reads a shader in any language and writes it for each target.
//!
//! Call it on a stack of `shaderlens_model::limits::STACK_BYTES`.

mod long_chains;
mod msl;
mod specialise;
mod stock;
mod targets;
mod translation;

pub use shaderlens_front::Includes;
pub use specialise::specialise;
pub use targets::{Writer, Written, is_for_naga, write, write_by_naga, write_spirv_binary, writer};

use shaderlens_ir::Lowered;
use shaderlens_ir::passes::validate;
use shaderlens_model::options::ReadOptions;
use shaderlens_model::pasted::{self, Pasted};
use shaderlens_model::results::{EngineChoice, RunSettings};
use shaderlens_model::{Diagnostic, Language, Reflection, limits};
use shaderlens_tree::Program;
use shaderlens_wgsl::Outcome;
use std::sync::Arc;

/// What reading a shader gave. It has a lowered form exactly when no diagnostic is an error.
#[derive(Debug, Default)]
pub struct Reading {
    /// Valid, by `shaderlens_ir::passes::validate`.
    pub lowered: Option<Lowered>,
    pub diagnostics: Vec<Diagnostic>,
    /// What a source that gave no program declares: WGSL, which a browser can still try to run, and
    /// any source that lacks only an entry point.
    pub declarations: Option<Reflection>,
    /// WGSL whose only errors are of uniformity. See [`Reading::take_runnable`].
    non_uniform: Option<Lowered>,
    /// WGSL with an extension of wgpu's that the tree cannot hold. See [`Reading::finish_by_naga`].
    for_naga: Option<String>,
}

impl Reading {
    fn of(program: Program, diagnostics: Vec<Diagnostic>) -> Self {
        Self::lowering(&program, diagnostics).keeping(program)
    }

    /// Gives the lowered form the tree that targets start from.
    fn keeping(mut self, mut program: Program) -> Self {
        if let Some(lowered) = &mut self.lowered {
            shaderlens_raise::flow::shorten_chains(&mut program);
            lowered.program = Some(Arc::new(program));
        }
        self
    }

    fn lowering(program: &Program, mut diagnostics: Vec<Diagnostic>) -> Self {
        let lowering = shaderlens_lower::lower(program);
        diagnostics.extend(lowering.diagnostics);
        let Some(mut lowered) = lowering.lowered else {
            return Self { diagnostics, ..Self::default() };
        };
        long_chains::run(&mut lowered.module);
        if let Err(mut error) = validate(&lowered.module) {
            error.message = format!("this could not be translated: {}", error.message);
            diagnostics.push(lowered.sources.trace(error));
            return Self { diagnostics, ..Self::default() };
        }
        Self { lowered: Some(lowered), diagnostics, ..Self::default() }
    }

    /// What a run with these settings can run. No GPU takes a shader with errors of uniformity, so
    /// unless one is asked for, the settings become the CPU engine with checks, which show the harm.
    pub fn take_runnable(&mut self, settings: &mut RunSettings) -> Option<Lowered> {
        if self.non_uniform.is_some()
            && matches!(settings.engine, EngineChoice::Auto | EngineChoice::Cpu)
        {
            (settings.engine, settings.checks) = (EngineChoice::Cpu, true);
            return self.non_uniform.take();
        }
        self.lowered.take()
    }

    /// Whether a [`Reader`] left the source to naga.
    pub fn is_for_naga(&self) -> bool {
        self.for_naga.is_some()
    }

    /// Has naga read what a [`Reader`] left to it.
    pub fn finish_by_naga(&mut self) {
        if let Some(text) = self.for_naga.take() {
            self.lowered = stock::read(&text).map_err(|error| self.diagnostics.push(error)).ok();
        }
    }

    fn failed(error: Diagnostic) -> Self {
        Self { diagnostics: vec![error], ..Self::default() }
    }
}

/// Reads `source` exactly as it was pasted, in the language that `options` names.
pub fn read(source: &str, options: &ReadOptions, includes: Option<Includes>) -> Reading {
    let mut reading = reader(options.language)(source, options, includes);
    reading.finish_by_naga();
    reading
}

pub type Reader = fn(&str, &ReadOptions, Option<Includes>) -> Reading;

/// [`read`] for one language, but for what it leaves to naga. Called in a constant, it links in that language's code alone.
pub const fn reader(language: Language) -> Reader {
    match language {
        Language::Wgsl => |source, _, _| within_limit(source, |pasted| read_wgsl(&pasted.text)),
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

fn read_wgsl(text: &str) -> Reading {
    let shaderlens_wgsl::Reading { outcome, diagnostics } = shaderlens_wgsl::read(text);
    let (program, is_uniform) = match outcome {
        Outcome::Valid(program) => (program, true),
        Outcome::NonUniform(program) => (program, false),
        Outcome::Declarations(program) => {
            return Reading {
                diagnostics,
                declarations: declarations(program),
                ..Reading::default()
            };
        }
        Outcome::Invalid => return Reading { diagnostics, ..Reading::default() },
        Outcome::ForNaga => {
            return Reading { for_naga: Some(text.into()), diagnostics, ..Reading::default() };
        }
    };
    let mut reading = Reading::lowering(&program, diagnostics);
    if is_uniform && reading.lowered.is_some() {
        return reading.keeping(program);
    }
    reading.non_uniform = reading.lowered.take();
    reading.declarations = declarations(program);
    reading
}

/// The reflection of a program, whatever its functions hold.
fn declarations(mut program: Program) -> Option<Reflection> {
    program.functions.iter_mut().for_each(|function| function.body = Some(Vec::new()));
    Some(shaderlens_lower::lower(&program).lowered?.reflection)
}

fn read_c_family(pasted: &Pasted, options: &ReadOptions, includes: Option<Includes>) -> Reading {
    let stage = options.stage.or(pasted.path.and_then(shaderlens_model::Stage::from_path));
    let options = ReadOptions { stage, ..options.clone() };
    let read = shaderlens_front::read(&pasted.text, &options, includes);
    let Some(mut program) = read.program else {
        let declarations = read.declarations.and_then(declarations);
        return Reading { diagnostics: read.diagnostics, declarations, ..Reading::default() };
    };
    shaderlens_interface::link_stages(&mut program);
    Reading::of(program, read.diagnostics)
}
