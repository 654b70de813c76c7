//! The texts that diagnostics point into: the shader, and any script text from outside it.

use crate::console;
use codespan_reporting::diagnostic::{self as report, Label, LabelStyle};
use codespan_reporting::files::SimpleFiles;
use codespan_reporting::term;
use shaderlens_model::{Diagnostic, Severity, Span};
use shaderlens_script::Passage;

/// A longer line, such as generated code has, is named but not quoted.
const QUOTED_LINE_BYTES: usize = 1000;

/// Each text's offsets go on from the last one's, so that a span says which it is in.
#[derive(Default)]
pub struct Sources(Vec<(String, Passage)>);

impl Sources {
    pub fn add(&mut self, name: &str, text: &str) -> Passage {
        let start = self.0.last().map_or(0, |(_, last)| last.start + last.text.len() + 1);
        let passage = Passage { text: text.to_owned(), start };
        self.0.push((name.to_owned(), passage.clone()));
        passage
    }

    /// Which text a span is in, and its range there once a byte order mark is left out.
    fn find(&self, span: Span) -> (usize, std::ops::Range<usize>) {
        let file = self.0.iter().rposition(|(_, it)| it.start <= span.start as usize).unwrap_or(0);
        let passage = &self.0[file].1;
        let skipped = passage.start + passage.text.len() - body(passage).len();
        let inside = |offset: u32| {
            body(passage).floor_char_boundary((offset as usize).saturating_sub(skipped))
        };
        (file, inside(span.start)..inside(span.end.max(span.start)))
    }

    /// `FILE:LINE`.
    pub fn place(&self, span: Span) -> String {
        let (file, range) = self.find(span);
        let (name, passage) = &self.0[file];
        format!("{name}:{}", 1 + body(passage)[..range.start].matches('\n').count())
    }

    /// Writes them to standard error.
    pub fn report(&self, diagnostics: &[Diagnostic]) {
        if diagnostics.is_empty() {
            return;
        }
        let (mut files, shader) = (SimpleFiles::new(), &self.0[0].0);
        let mut config = term::Config { chars: term::Chars::ascii(), ..Default::default() };
        for (name, passage) in &self.0 {
            files.add(name, body(passage));
            if passage.text.lines().any(|line| line.len() > QUOTED_LINE_BYTES) {
                config.display_style = term::DisplayStyle::Medium;
            }
        }
        let label = |style: LabelStyle, span: Span| {
            let (file, range) = self.find(span);
            Label::new(style, file, range)
        };
        for diagnostic in diagnostics {
            let mut shown = report::Diagnostic::new(match diagnostic.severity {
                Severity::Error => report::Severity::Error,
                Severity::Warning => report::Severity::Warning,
                Severity::Note => report::Severity::Note,
            });
            shown.message.clone_from(&diagnostic.message);
            match diagnostic.span {
                Some(span) => shown.labels.push(label(LabelStyle::Primary, span)),
                None => shown.notes.push(format!("in {shader}")),
            }
            if let Some(place) = &diagnostic.included {
                shown.notes.push(format!("at {}:{}:{}", place.file, place.line, place.column));
            }
            for note in &diagnostic.notes {
                match note.span {
                    Some(span) => shown
                        .labels
                        .push(label(LabelStyle::Secondary, span).with_message(&note.message)),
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

fn body(passage: &Passage) -> &str {
    passage.text.strip_prefix('\u{feff}').unwrap_or(&passage.text)
}
