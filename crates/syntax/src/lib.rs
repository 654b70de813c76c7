//! Preprocessor and parser for HLSL, Slang and GLSL.

pub mod ast;
mod sources;

pub use sources::{IncludedFile, Includes, Sources};

use shaderlens_model::{Diagnostic, Language, Stage};

#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// WGSL is not a dialect of this parser, and is read as HLSL.
    pub language: Language,
    /// Sets predefined macros such as `GL_FRAGMENT_SHADER`.
    pub stage: Option<Stage>,
    /// Macros as `-D` gives them: the name, with parameters if it has any, and the replacement.
    pub defines: &'a [(String, String)],
    /// `None` where there are no files, as in the page.
    pub includes: Option<&'a dyn Includes>,
}

/// A tree, even of text with errors: what could not be read is left out or marked as an error.
#[derive(Clone, Debug, Default)]
pub struct Parsed {
    pub module: ast::Module,
    /// Already traced.
    pub diagnostics: Vec<Diagnostic>,
    pub sources: Sources,
}

impl Parsed {
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }
}

pub fn parse(_text: &str, _options: &Options) -> Parsed {
    let diagnostics = vec![Diagnostic::error("the parser is not written yet", None)];
    Parsed { diagnostics, ..Parsed::default() }
}
