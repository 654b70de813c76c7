//! Checks HLSL, Slang and GLSL and lowers them to a program.

use shaderlens_ir::Program;
use shaderlens_model::Diagnostic;
use shaderlens_model::options::ReadOptions;

pub mod builtins;
pub mod check;
pub mod glsl;
pub mod hlsl;
pub mod lower;
pub mod slang;
pub mod tree;

/// What reading a shader gave. There is a program exactly when no diagnostic is an error.
#[derive(Debug, Default)]
pub struct Reading {
    pub program: Option<Program>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Finds the file that an `#include` names. It is given that name and the path of the including
/// file (`None` for the user's own text), and returns the file's path and text, or why it cannot.
pub type Includes<'a> = &'a dyn Fn(&str, Option<&str>) -> Result<(String, String), String>;

/// Reads HLSL, Slang or GLSL, as `options.language` says.
pub fn read(_source: &str, options: &ReadOptions, _includes: Option<Includes>) -> Reading {
    let message = format!("{} cannot be read yet", options.language.title());
    Reading { program: None, diagnostics: vec![Diagnostic::error(message, None)] }
}
