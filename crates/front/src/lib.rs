//! Checks HLSL, Slang and GLSL, and builds the typed tree.

use shaderlens_model::Diagnostic;
use shaderlens_model::options::ReadOptions;
use shaderlens_syntax::{IncludedFile, Parsed};
use shaderlens_tree::Program;

mod attributes;
mod builtins;
mod check;
mod formats;
mod glsl;
mod hlsl;
mod slang;

pub use check::editor::index;

/// What reading a shader gave. There is a program exactly when no diagnostic is an error.
#[derive(Debug, Default)]
pub struct Reading {
    pub program: Option<Program>,
    pub diagnostics: Vec<Diagnostic>,
    /// A source whose only fault is that it has no entry point.
    pub declarations: Option<Program>,
}

/// Finds the file that an `#include` names. It is given that name and the path of the including
/// file (`None` for the user's own text), and returns the file's path and text, or why it cannot.
pub type Includes<'a> = &'a dyn Fn(&str, Option<&str>) -> Result<(String, String), String>;

/// Reads HLSL, Slang or GLSL, as `options.language` says.
pub fn read(source: &str, options: &ReadOptions, includes: Option<Includes>) -> Reading {
    let files = includes.map(Files);
    let parse_options = shaderlens_syntax::Options {
        language: options.language,
        stage: options.stage,
        defines: &options.defines,
        includes: files.as_ref().map(|files| files as &dyn shaderlens_syntax::Includes),
        perseveres: false,
    };
    let parsed = shaderlens_syntax::parse(source, &parse_options);
    let (tree, mut later) = check::check(&parsed.module, options);
    later.extend(attributes::unknown(&parsed.module.attribute_names, options.language));
    let has_errors = parsed.has_errors() || later.iter().any(Diagnostic::is_error);
    if parsed.has_errors() {
        // What is missing from the whole file may be in the part that could not be read.
        later.retain(|diagnostic| diagnostic.span.is_some());
    }
    let is_placed = |error: &Diagnostic| error.is_error() && error.span.is_some();
    let lacks_only_entry =
        tree.entry_points.is_empty() && !parsed.has_errors() && !later.iter().any(is_placed);
    let Parsed { module, mut diagnostics, sources } = parsed;
    diagnostics.extend(later.into_iter().map(|diagnostic| sources.trace(diagnostic)));
    let program = Program { sources, comments: module.comments, ..tree };
    match has_errors {
        false => Reading { program: Some(program), diagnostics, declarations: None },
        true => Reading {
            program: None,
            diagnostics,
            declarations: lacks_only_entry.then_some(program),
        },
    }
}

struct Files<'a>(Includes<'a>);

impl shaderlens_syntax::Includes for Files<'_> {
    fn read(&self, path: &str, from: Option<&str>) -> Result<IncludedFile, String> {
        self.0(path, from).map(|(name, text)| IncludedFile { name, text })
    }
}
