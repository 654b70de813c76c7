//! Reads WGSL into the typed tree, and checks it as Chrome does.
//!
//! The stages are `syntax`, `order`, `check` and `uniformity`. Each goes on after an error.

mod behaviour;
mod builtins;
mod check;
mod extensions;
mod order;
mod report;
mod syntax;
mod types;
mod uniformity;

pub use behaviour::Behaviour;
pub use check::index;
pub use uniformity::{Collective, Divergence, divergences};

use report::Report;
use shaderlens_model::Diagnostic;
use shaderlens_tree::Program;

#[derive(Debug)]
pub struct Reading {
    pub outcome: Outcome,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Debug)]
pub enum Outcome {
    /// No diagnostic is an error.
    Valid(Program),
    /// Its only errors are of uniformity, so it has a meaning, though no browser will run it.
    NonUniform(Program),
    /// It has errors, but none in its resources. The bodies of its functions mean nothing.
    Declarations(Program),
    Invalid,
    /// It enables an extension of wgpu's that the tree cannot hold, so only its syntax was checked.
    ForNaga,
}

/// Call it on a stack of `shaderlens_model::limits::STACK_BYTES`.
pub fn read(text: &str) -> Reading {
    let mut report = Report::default();
    let module = syntax::parse(text, &mut report);
    if let Some(note) = extensions::left_to_naga(&module.directives).filter(|_| report.errors == 0)
    {
        return Reading { outcome: Outcome::ForNaga, diagnostics: vec![note] };
    }
    let check::Checked { program, functions, has_interface } =
        check::check(text, &module, &mut report);
    let outcome = if report.errors == 0 {
        uniformity::analyse(&program, &functions, &mut report);
        match report.errors {
            0 => Outcome::Valid(program),
            _ if report.is_exhausted() => Outcome::Invalid,
            _ => Outcome::NonUniform(program),
        }
    } else if has_interface {
        Outcome::Declarations(program)
    } else {
        Outcome::Invalid
    };
    let mut diagnostics = report.diagnostics;
    diagnostics.sort_by_cached_key(|diagnostic| diagnostic.span.unwrap_or_default());
    Reading { outcome, diagnostics }
}

/// The same text with the extensions that Chrome has retired blanked.
pub fn for_browser(text: &str) -> String {
    extensions::blank_retired(text, &syntax::parse(text, &mut Report::default()).directives)
}
