//! The texts that diagnostics point into: the shader, its includes, and scripts from outside it.

use crate::console;
use codespan_reporting::diagnostic::{self as report, Label, LabelStyle};
use codespan_reporting::files::SimpleFiles;
use codespan_reporting::term;
use shaderlens_core::run::Passage;
use shaderlens_model::diagnostic::IncludedPlace;
use shaderlens_model::sources::LineIndex;
use shaderlens_model::{Diagnostic, Severity, Span};
use std::cell::RefCell;
use std::collections::BTreeMap;

/// A longer line, such as generated code has, is named but not quoted.
const QUOTED_LINE_BYTES: usize = 1000;

#[derive(Default)]
pub struct Sources {
    /// Each text's offsets go on from the last one's, so that a span says which it is in.
    texts: Vec<(String, Passage, LineIndex)>,
    /// By name.
    included: RefCell<BTreeMap<String, String>>,
}

impl Sources {
    pub fn add(&mut self, name: &str, text: &str) -> Passage {
        let start = self.texts.last().map_or(0, |(_, last, _)| last.start + last.text.len() + 1);
        let passage = Passage { text: text.to_owned(), start };
        self.texts.push((name.to_owned(), passage.clone(), LineIndex::new(text)));
        passage
    }

    pub fn include(&self, name: &str, text: &str) {
        self.included.borrow_mut().entry(name.to_owned()).or_insert_with(|| text.to_owned());
    }

    /// Which text a span is in, and the span within that.
    fn find(&self, span: Span) -> (usize, Span) {
        let file =
            self.texts.iter().rposition(|(_, it, _)| it.start <= span.start as usize).unwrap_or(0);
        let start = self.texts[file].1.start as u32;
        (file, Span::new(span.start - start, span.end.saturating_sub(start)))
    }

    /// `FILE:LINE`.
    pub fn place(&self, span: Span, included: Option<&IncludedPlace>) -> String {
        if let Some(IncludedPlace { file, line, .. }) = included {
            return format!("{file}:{line}");
        }
        let (file, span) = self.find(span);
        let (name, _, lines) = &self.texts[file];
        format!("{name}:{}", lines.line(span.start))
    }

    /// Writes them to standard error.
    pub fn report(&self, diagnostics: &[Diagnostic]) {
        if diagnostics.is_empty() {
            return;
        }
        let (included, shader) = (self.included.borrow(), &self.texts[0].0);
        let own = self.texts.iter().map(|(name, passage, _)| (name, &passage.text));
        let texts: Vec<_> = own.chain(included.iter()).collect();
        let mut files = SimpleFiles::new();
        let mut config = term::Config { chars: term::Chars::ascii(), ..Default::default() };
        for (name, text) in &texts {
            files.add(name, body(text));
            if text.lines().any(|line| line.len() > QUOTED_LINE_BYTES) {
                config.display_style = term::DisplayStyle::Medium;
            }
        }
        let label = |style: LabelStyle, span: Span, included: &Option<IncludedPlace>| {
            let inside = included.as_ref().and_then(|place| {
                Some((texts.iter().rposition(|(name, _)| **name == place.file)?, place.span))
            });
            let (file, span) = inside.unwrap_or_else(|| self.find(span));
            Label::new(style, file, range_in_body(texts[file].1, span))
        };
        for diagnostic in diagnostics {
            let mut shown = report::Diagnostic::new(match diagnostic.severity {
                Severity::Error => report::Severity::Error,
                Severity::Warning => report::Severity::Warning,
                Severity::Note => report::Severity::Note,
            });
            shown.message.clone_from(&diagnostic.message);
            match diagnostic.span {
                Some(span) => {
                    shown.labels.push(label(LabelStyle::Primary, span, &diagnostic.included))
                }
                None => shown.notes.push(format!("in {shader}")),
            }
            if let Some(span) = diagnostic.span.filter(|_| diagnostic.included.is_some()) {
                shown.notes.push(format!("included from {}", self.place(span, None)));
            }
            for note in &diagnostic.notes {
                match note.span {
                    Some(span) => shown.labels.push(
                        label(LabelStyle::Secondary, span, &note.included)
                            .with_message(&note.message),
                    ),
                    None => shown.notes.push(note.message.clone()),
                }
            }
            let rendered = term::emit_into_string(&config, &files, &shown);
            console::say(
                &rendered.unwrap_or_else(|_| format!("{shader}: {}\n", diagnostic.message)),
            );
        }
    }
}

/// Without a byte order mark.
fn body(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

fn range_in_body(text: &str, span: Span) -> std::ops::Range<usize> {
    let skipped = text.len() - body(text).len();
    let inside =
        |offset: u32| body(text).floor_char_boundary((offset as usize).saturating_sub(skipped));
    inside(span.start)..inside(span.end.max(span.start))
}
