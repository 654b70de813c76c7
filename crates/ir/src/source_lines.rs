//! The line of the source that a span starts on.

use naga::Span;
use shaderlens_model::output::LineOrigin;
use std::cell::Cell;

pub struct SourceLines {
    /// The offset of each line, and then one past any span.
    starts: Vec<u32>,
    /// The last answer, which is most often the next one too.
    latest: Cell<usize>,
}

impl SourceLines {
    pub fn new(source: &str) -> Self {
        let mut starts = vec![0];
        starts.extend(source.match_indices('\n').map(|(at, _)| at as u32 + 1));
        starts.push(u32::MAX);
        Self { starts, latest: Cell::new(1) }
    }

    /// Counts from 1.
    pub fn number(&self, span: Span) -> Option<u32> {
        let (start, latest) = (span.to_range()?.start as u32, self.latest.get());
        if !(self.starts[latest - 1]..self.starts[latest]).contains(&start) {
            let lines = &self.starts[..self.starts.len() - 1];
            self.latest.set(lines.partition_point(|&line| line <= start));
        }
        Some(self.latest.get() as u32)
    }

    pub fn origin(&self, span: Span) -> LineOrigin {
        self.number(span).map_or(LineOrigin::Generated, LineOrigin::Source)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_found_in_any_order() {
        let lines = SourceLines::new("ab\n\ncd");
        let numbers = [5, 2, 0, 3, 4, 9].map(|at| lines.number(Span::new(at, at + 1)));
        assert_eq!(numbers, [3, 1, 1, 2, 3, 3].map(Some));
        assert_eq!(lines.origin(Span::UNDEFINED), LineOrigin::Generated);
    }
}
