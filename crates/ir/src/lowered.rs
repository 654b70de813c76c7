use crate::variables::SourceVariables;
use shaderlens_model::{Reflection, SourceMap, Span};
use shaderlens_tree::Program;
use std::sync::Arc;

/// A program lowered to naga's IR, with what naga does not record about its source.
#[derive(Clone, Debug, Default)]
pub struct Lowered {
    /// What it was lowered from, unless naga read it.
    pub program: Option<Arc<Program>>,
    /// Its spans, and those of `variables`, are `sources`'. Generated code has none.
    pub module: naga::Module,
    pub sources: SourceMap,
    /// Its spans are in the user's own text.
    pub reflection: Reflection,
    pub variables: SourceVariables,
}

/// Where the source declares the module's entry point of this index and name.
pub fn entry_point_span(reflection: &Reflection, index: usize, name: &str) -> Option<Span> {
    // The two lists agree unless one entry point was picked, so few calls have to search.
    let same_place = reflection.entry_points.get(index).filter(|entry| entry.name == name);
    Some(same_place.or_else(|| reflection.entry_point_named(name))?.span)
}

pub fn from_naga_span(span: naga::Span) -> Option<Span> {
    span.to_range().map(Span::from)
}

pub fn to_naga_span(span: Span) -> naga::Span {
    naga::Span::new(span.start, span.end)
}
