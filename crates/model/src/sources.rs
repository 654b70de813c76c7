//! Where spans lead: into the user's text, into included files, and through macros.
//!
//! All files share one range of offsets. The user's text comes first, so its offsets are its own.
//! The spans of included files stay inside the compiler and the engines: what leaves them points at
//! the `#include` line, and has an [`IncludedPlace`] beside it.

use crate::diagnostic::IncludedPlace;
use crate::{Diagnostic, Span};
use std::sync::{Arc, OnceLock};

/// More notes than this would bury the message.
const MACRO_NOTES: usize = 4;
/// The offset of the first included file. Those below are left for the user's text and its scripts.
const INCLUDED: u32 = 1 << 30;

/// Cheap to clone.
#[derive(Clone, Debug)]
pub struct SourceMap {
    /// In order of their offsets, and never empty. A file that is included twice is here twice.
    files: Arc<Vec<SourceFile>>,
    /// The outermost macro calls and the macros that they use, in source order within a file.
    expansions: Arc<Vec<Expansion>>,
}

#[derive(Clone, Debug)]
pub struct SourceFile {
    /// `None` for the user's own text.
    pub name: Option<String>,
    pub text: String,
    /// The offset of its first byte.
    pub base: u32,
    /// The line of the user's text that brought this file in.
    directive: Span,
    lines: OnceLock<LineIndex>,
}

#[derive(Clone, Debug)]
struct Expansion {
    name: String,
    call: Span,
    definition: Span,
}

impl Default for SourceMap {
    fn default() -> Self {
        Self::new("")
    }
}

impl SourceMap {
    pub fn new(text: &str) -> Self {
        let (name, text, directive) = (None, text.into(), Span::default());
        let own = SourceFile { name, text, base: 0, directive, lines: OnceLock::new() };
        Self { files: vec![own].into(), expansions: Arc::default() }
    }

    /// Adds the file that the `#include` at `directive` names.
    pub fn include(&mut self, name: String, text: &str, directive: Span) -> &SourceFile {
        let (base, directive) = (INCLUDED + self.included_bytes(), self.locate(directive));
        let (name, text, lines) = (Some(name), text.into(), OnceLock::new());
        Arc::make_mut(&mut self.files).push(SourceFile { name, text, base, directive, lines });
        self.file_at(base)
    }

    /// Notes that the macro call at `call` leads to the macro `name`.
    pub fn expand(&mut self, name: &str, call: Span, definition: Span) {
        let mut same_call = self.expansions.iter().rev().take_while(|earlier| earlier.call == call);
        if same_call.clone().count() < MACRO_NOTES && same_call.all(|it| it.name != name) {
            Arc::make_mut(&mut self.expansions).push(Expansion {
                name: name.into(),
                call,
                definition,
            });
        }
    }

    /// The user's own text, and then each included file.
    pub fn files(&self) -> &[SourceFile] {
        &self.files
    }

    /// With one more for each file.
    pub fn included_bytes(&self) -> u32 {
        self.files[1..].last().map_or(0, |last| last.base - INCLUDED + last.text.len() as u32 + 1)
    }

    pub fn file_at(&self, offset: u32) -> &SourceFile {
        &self.files[self.files.partition_point(|file| file.base <= offset) - 1]
    }

    /// `None` for a span that runs from one file into another.
    pub fn text(&self, span: Span) -> Option<&str> {
        let file = self.file_at(span.start);
        file.text.get((span.start - file.base) as usize..span.end.checked_sub(file.base)? as usize)
    }

    /// The line of the user's own text that leads to a span.
    pub fn own_line(&self, span: Span) -> u32 {
        self.files[0].line(self.locate(span).start)
    }

    /// The offset at which the line of an offset begins, which tells it from every other line.
    pub fn line_start(&self, offset: u32) -> u32 {
        let file = self.file_at(offset);
        file.base + file.lines().start(file.line(offset)) as u32
    }

    /// The span in the user's own text: itself, or the `#include` line that leads to it.
    pub fn locate(&self, span: Span) -> Span {
        let directive = |offset| {
            let file = self.file_at(offset);
            file.name.is_some().then_some(file.directive)
        };
        match (directive(span.start), directive(span.end)) {
            (Some(directive), _) => directive,
            (None, Some(directive)) => Span::new(span.start, span.start).to(directive),
            (None, None) => span,
        }
    }

    /// Moves a diagnostic into the user's text, and notes the macros and the file behind it.
    pub fn trace(&self, mut diagnostic: Diagnostic) -> Diagnostic {
        if let Some(span) = diagnostic.span {
            let behind = self.expansions.iter().filter(|expansion| expansion.call == span);
            for expansion in behind.take(MACRO_NOTES) {
                let message = format!("expanded from macro `{}`", expansion.name);
                diagnostic = diagnostic.with_note(message, expansion.definition);
            }
            diagnostic.included = diagnostic.included.or_else(|| self.included_place(span));
            diagnostic.span = Some(self.locate(span));
        }
        for note in &mut diagnostic.notes {
            note.included = note.included.take().or_else(|| self.included_place(note.span?));
            note.span = note.span.map(|span| self.locate(span));
        }
        diagnostic
    }

    /// `None` for a span of the user's own text.
    pub fn included_place(&self, span: Span) -> Option<IncludedPlace> {
        let file = self.file_at(span.start);
        let (name, line, start) =
            (file.name.clone()?, file.line(span.start), span.start - file.base);
        let before = file.text.get(file.lines().start(line)..start as usize).unwrap_or_default();
        let column = before.trim_start_matches('\u{feff}').chars().count() as u32 + 1;
        let length = self.text(span).map_or(0, str::len) as u32;
        Some(IncludedPlace { file: name, line, column, span: Span::new(start, start + length) })
    }
}

impl SourceFile {
    /// The line of this file that holds an offset of the map, counted from 1.
    pub fn line(&self, offset: u32) -> u32 {
        self.lines().line(offset.saturating_sub(self.base))
    }

    pub fn lines(&self) -> &LineIndex {
        self.lines.get_or_init(|| LineIndex::new(&self.text))
    }
}

/// Where each line of one text begins. Lines are counted from 1.
#[derive(Clone, Debug)]
pub struct LineIndex(Vec<u32>);

impl LineIndex {
    pub fn new(text: &str) -> Self {
        let mut starts = vec![0];
        starts.extend(text.match_indices('\n').map(|(at, _)| at as u32 + 1));
        let lone_returns =
            text.match_indices('\r').filter(|(at, _)| !text[at + 1..].starts_with('\n'));
        starts.extend(lone_returns.map(|(at, _)| at as u32 + 1));
        starts.sort_unstable();
        Self(starts)
    }

    pub fn line(&self, offset: u32) -> u32 {
        self.0.partition_point(|&start| start <= offset) as u32
    }

    /// The offset of a line, which the text must have.
    pub fn start(&self, line: u32) -> usize {
        self.0[line as usize - 1] as usize
    }

    pub fn count(&self) -> u32 {
        self.0.len() as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_ending_counts_once() {
        let lines = LineIndex::new("a\r\nb\rc\n\nd");
        assert_eq!([0, 2, 3, 5, 7, 8, 99].map(|at| lines.line(at)), [1, 1, 2, 3, 4, 5, 5]);
    }

    #[test]
    fn a_span_knows_its_file() {
        let mut map = SourceMap::new("\n#include a");
        let outer = map.include("a".into(), "#include b", Span::new(1, 11)).base;
        let inner = map.include("b".into(), "\né x", Span::new(outer, outer + 10)).base;
        let x = Span::new(inner + 4, inner + 5);
        assert_eq!(map.text(x), Some("x"));
        let place = IncludedPlace { file: "b".into(), line: 2, column: 3, span: Span::new(4, 5) };
        assert_eq!((map.included_place(x), map.own_line(x)), (Some(place), 2));
        assert_eq!(map.locate(x), Span::new(1, 11));
        assert_eq!(map.included_place(Span::new(2, 3)), None);
    }
}
