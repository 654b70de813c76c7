use crate::variables::SourceVariables;
use shaderlens_model::{Reflection, Span};

/// A shader in naga's IR, with what naga does not record about its source.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// Its spans are byte offsets into the user's text. Generated code has none.
    pub module: naga::Module,
    pub reflection: Reflection,
    pub variables: SourceVariables,
}

pub fn from_naga_span(span: naga::Span) -> Option<Span> {
    span.to_range().map(Span::from)
}

pub fn to_naga_span(span: Span) -> naga::Span {
    naga::Span::new(span.start, span.end)
}
