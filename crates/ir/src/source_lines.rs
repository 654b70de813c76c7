//! The line of the user's own text that a span of the module leads to.

use crate::from_naga_span;
use naga::Span;
use shaderlens_model::SourceMap;
use shaderlens_model::output::LineOrigin;

pub struct SourceLines(pub SourceMap);

impl SourceLines {
    /// Counts from 1.
    pub fn number(&self, span: Span) -> Option<u32> {
        Some(self.0.own_line(from_naga_span(span)?))
    }

    pub fn origin(&self, span: Span) -> LineOrigin {
        self.number(span).map_or(LineOrigin::Generated, LineOrigin::Source)
    }
}
