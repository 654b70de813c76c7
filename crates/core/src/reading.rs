//! From source text to a program, or to a run.

use crate::program::Program;
use shaderlens_compiler::Includes;
use shaderlens_ir::Lowered;
use shaderlens_model::options::ReadOptions;
use shaderlens_model::results::RunSettings;
use shaderlens_model::{Diagnostic, Language, Reflection};
use shaderlens_run::{Host, Session};
use shaderlens_script::PlanOptions;
use std::rc::Rc;

/// What reading a shader gave. There is a program exactly when no diagnostic is an error.
#[derive(Debug)]
pub struct Reading {
    pub program: Option<Program>,
    pub diagnostics: Vec<Diagnostic>,
    source: Rc<str>,
    options: ReadOptions,
    /// What can be had of a shader with errors.
    pub(crate) rest: shaderlens_compiler::Reading,
    is_left_to_browser: bool,
}

/// Reads `source` exactly as it was pasted, in the language that `options` names.
pub fn read(source: &str, options: &ReadOptions, includes: Option<Includes>) -> Reading {
    Reading::new(shaderlens_compiler::read(source, options, includes), source, options)
}

impl Reading {
    pub(crate) fn new(
        rest: shaderlens_compiler::Reading,
        source: &str,
        options: &ReadOptions,
    ) -> Self {
        let mut reading = Self {
            program: None,
            diagnostics: Vec::new(),
            source: source.into(),
            options: options.clone(),
            rest,
            is_left_to_browser: false,
        };
        reading.take_results();
        reading
    }

    pub(crate) fn take_results(&mut self) {
        self.program = self.rest.lowered.take().map(Program).or(self.program.take());
        self.diagnostics.append(&mut self.rest.diagnostics);
    }

    /// What a shader with no program declares, where its errors lie elsewhere.
    pub fn declarations(&self) -> Option<&Reflection> {
        self.rest.declarations.as_ref()
    }

    /// Lets [`Self::run`] give WGSL that has errors to WebGPU as it is written. That is of use only
    /// in a browser, which has a compiler of its own.
    pub fn leaving_wgsl_to_browser(self) -> Self {
        Self { is_left_to_browser: self.options.language == Language::Wgsl, ..self }
    }

    /// Carries out the run script. The entry point and macros are those that it was read with. The
    /// error holds the diagnostics of a run that could not start.
    pub async fn run(
        self,
        mut settings: RunSettings,
        options: PlanOptions,
        host: &dyn Host,
    ) -> Result<Session, Vec<Diagnostic>> {
        let Self { program, diagnostics, source, mut rest, .. } = self;
        let runnable = program.map(|it| it.0).or_else(|| rest.take_runnable(&mut settings));
        let was_read = runnable.is_some();
        let declared = rest.declarations.filter(|_| self.is_left_to_browser);
        let as_written = || Some(Lowered { reflection: declared?, ..Lowered::default() });
        let Some(lowered) = runnable.or_else(as_written) else { return Err(diagnostics) };
        let ReadOptions { entry, defines, .. } = self.options;
        let options = PlanOptions { entry, defines, ..options };
        match Session::run(source, lowered.into(), settings, options, host).await {
            Ok(mut session) => {
                // Otherwise the browser's verdict stands in place of ours.
                if was_read {
                    session.prepend_diagnostics(diagnostics);
                }
                Ok(session)
            }
            Err(errors) => Err([diagnostics, errors].concat()),
        }
    }
}
