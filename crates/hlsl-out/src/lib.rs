//! Writes a program as HLSL.

use shaderlens_model::Diagnostic;
use shaderlens_model::options::WriteOptions;
use shaderlens_model::output::Output;
use shaderlens_tree::Program;

/// The spans of the error and of the notes are the program's own.
pub fn write(_program: &Program, _options: &WriteOptions) -> Result<Output, Diagnostic> {
    Err(Diagnostic::error("not written yet", None))
}
