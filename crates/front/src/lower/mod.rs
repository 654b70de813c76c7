//! Turns the typed tree into a program.

use crate::tree;
use shaderlens_ir::Program;
use shaderlens_model::{Diagnostic, Span};

/// `locate` maps a span of the tree to one in the user's text.
pub fn lower(
    _module: tree::Module,
    _locate: &dyn Fn(Span) -> Span,
) -> Result<Program, Vec<Diagnostic>> {
    Err(vec![Diagnostic::error("this shader cannot be translated yet", None)])
}
