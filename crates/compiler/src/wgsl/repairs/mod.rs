//! Rewords valid WGSL that naga has refused. Each repair is tried only on the error that calls for it.

mod constant_built_ins;
pub mod long_arrays;
mod run_time_lets;
mod swizzle_assignment;

use super::patched::Edit;
use super::tokens::Tokens;
use shaderlens_model::Diagnostic;

/// Empty when the error is the user's.
pub fn edits_for(tokens: &Tokens, error: &Diagnostic) -> Vec<Edit> {
    let place = error.span.map_or(tokens.indices(), |span| tokens.within(span));
    let says = |phrases: &[&str]| {
        let messages = error.notes.iter().map(|note| &note.message).chain([&error.message]);
        messages.into_iter().any(|message| phrases.iter().any(|phrase| message.contains(phrase)))
    };
    if says(&["invalid left-hand side of assignment"]) {
        swizzle_assignment::split(tokens, place)
    } else if says(&["not implemented as constant expression"]) {
        constant_built_ins::in_constant(tokens, place)
    } else if says(&["are not constant", "bstract types may only"]) {
        constant_built_ins::with_abstract_arguments(tokens, place)
    } else if says(&["cannot represent the abstract value `-"]) {
        constant_built_ins::negative_bitcast(tokens, place)
    } else if says(&["array constructor exceeds"]) {
        long_arrays::split(tokens)
    } else if says(&run_time_lets::SYMPTOMS) {
        run_time_lets::hide(tokens, place)
    } else {
        Vec::new()
    }
}
