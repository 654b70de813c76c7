//! naga's validator, with its errors as diagnostics.

use crate::from_naga_span;
use naga::valid::{Capabilities, ModuleInfo, ValidationError, ValidationFlags, Validator};
use naga::{Module, WithSpan};
use shaderlens_model::Diagnostic;
use std::error::Error;

/// Checks a module with every capability allowed, and works out its expressions' types.
pub fn validate(module: &Module) -> Result<ModuleInfo, Diagnostic> {
    // naga's uniformity analysis refuses shaders that WGSL, HLSL and GLSL all allow.
    let flags = ValidationFlags::all() - ValidationFlags::CONTROL_FLOW_UNIFORMITY;
    Validator::new(flags, Capabilities::all()).validate(module).map_err(|error| describe(&error))
}

/// The innermost cause, at the narrowest place.
pub(super) fn describe(error: &WithSpan<ValidationError>) -> Diagnostic {
    let mut cause: &dyn Error = error.as_inner();
    while let Some(inner) = cause.source() {
        cause = inner;
    }
    let spans = error.spans().filter_map(|(span, _)| from_naga_span(*span));
    Diagnostic::error(sentence(&cause.to_string()), spans.last())
}

/// One of naga's messages in the style of ours: lowercase, without a full stop.
pub fn sentence(message: &str) -> String {
    let message = message.trim().trim_end_matches('.');
    let mut characters = message.chars();
    match (characters.next(), characters.clone().next()) {
        (Some(first), Some(second)) if !second.is_uppercase() => {
            first.to_lowercase().chain(characters).collect()
        }
        _ => message.to_owned(),
    }
}
