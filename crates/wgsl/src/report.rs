//! The diagnostics so far, and the limits on how many there are and how much work is done.

use shaderlens_model::{Diagnostic, Span};

/// Errors in one compile, and likewise the rest.
const DIAGNOSTICS: usize = 100;
/// Steps beyond those that each token costs: scalars copied, and calls and variables followed.
const WORK: u64 = 20_000_000;

#[derive(Default)]
pub struct Report {
    pub diagnostics: Vec<Diagnostic>,
    /// Those past the limit too.
    pub errors: usize,
    others: usize,
    work: u64,
}

impl Report {
    pub fn add(&mut self, diagnostic: Diagnostic) {
        let is_stopped = self.is_exhausted();
        let count = if diagnostic.is_error() { &mut self.errors } else { &mut self.others };
        *count += 1;
        if *count <= DIAGNOSTICS && !is_stopped && self.diagnostics.last() != Some(&diagnostic) {
            self.diagnostics.push(diagnostic);
        }
    }

    pub fn error(&mut self, message: impl Into<String>, span: Span) {
        self.add(Diagnostic::error(message, span));
    }

    /// Whether a further error would be shown, and so is worth the search for good advice.
    pub fn has_room(&self) -> bool {
        self.errors < DIAGNOSTICS
    }

    /// Whether this much more work may be done. After the first refusal nothing is reported.
    pub fn spend(&mut self, steps: u64, span: Span) -> bool {
        let total = self.work.saturating_add(steps);
        if total > WORK {
            self.error(format!("checking grows past the limit of {WORK} steps here"), span);
        }
        self.work = total;
        !self.is_exhausted()
    }

    pub fn is_exhausted(&self) -> bool {
        self.work > WORK
    }
}

/// The start of a text that may be very long.
pub fn shortened(text: &str) -> String {
    match text.char_indices().nth(120) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

/// "`a`, `b` or `c`".
pub fn one_of<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    let words: Vec<_> = words.into_iter().map(|word| format!("`{word}`")).collect();
    match words.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} or {last}", rest.join(", ")),
        _ => words.concat(),
    }
}

/// "1 argument" or "2 arguments".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
