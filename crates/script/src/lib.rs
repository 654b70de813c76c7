//! Run scripts: parses the `//!` lines of a shader, edits them, and expands them to a plan.
//!
//! Slang's own test lines and its playground's attributes become the same statements.

mod assignment;
mod expand;
mod expectation;
mod form;
mod formula;
mod input;
pub mod limits;
mod mark;
mod plan;
mod reference;
mod selection;
mod slang;
mod syntax;

pub use assignment::Assignment;
pub use expand::{
    FrameInputs, Passage, PlanOptions, Planner, Planning, check, first_overrides, plan,
};
pub use expectation::Expectation;
pub use form::{FieldKey, Form, FormField, TextEdit, edit, form};
pub use input::{Contents, Data, Fitted, Input};
pub use mark::Mark;
pub use plan::{
    AddressMode, Bound, CompareFunction, Cost, Dispatch, Fill, Part, Plan, SamplerState, Step, cost,
};
pub use reference::{COMMANDS, Entry, FUNCTIONS, VARIABLES};

use shaderlens_model::diagnostic::Origin;
use shaderlens_model::{Diagnostic, Span};

type Result<T> = std::result::Result<T, Box<Diagnostic>>;

fn error(message: impl Into<String>, span: impl Into<Option<Span>>) -> Box<Diagnostic> {
    Box::new(Diagnostic::error(message, span).with_origin(Origin::Script))
}

fn warning(message: impl Into<String>, span: impl Into<Option<Span>>) -> Diagnostic {
    Diagnostic::warning(message, span).with_origin(Origin::Script)
}

/// The candidate that `name` is most likely a slip for.
fn near_miss<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let distance = |other: &str| strsim::osa_distance(&name.to_lowercase(), &other.to_lowercase());
    let similar = candidates
        .into_iter()
        .filter(|other| other.len().abs_diff(name.len()) <= 2 && name.len() < 100);
    similar
        .min_by_key(|other| distance(other))
        .filter(|other| distance(other) <= (name.len() / 3).min(2))
}

/// An error for a name that means nothing, with a suggestion where there is one.
fn unknown<'a>(
    message: String,
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
    span: impl Into<Option<Span>>,
) -> Box<Diagnostic> {
    match near_miss(name, candidates) {
        Some(meant) => error(format!("{message}; did you mean `{meant}`?"), span),
        None => error(message, span),
    }
}
