//! Collects diagnostics, up to a limit.

use crate::limits::DIAGNOSTICS;
use shaderlens_model::{Diagnostic, Span};

#[derive(Default)]
pub struct Report {
    pub diagnostics: Vec<Diagnostic>,
    /// Reading has been given up, and nothing more is reported.
    pub stopped: bool,
    errors: usize,
    perseveres: bool,
}

impl Report {
    pub fn new(perseveres: bool) -> Self {
        Self { perseveres, ..Self::default() }
    }

    pub fn push(&mut self, diagnostic: Diagnostic) {
        let is_full = match diagnostic.is_error() {
            true => self.perseveres && self.errors >= DIAGNOSTICS,
            false => self.diagnostics.len() >= DIAGNOSTICS,
        };
        if self.stopped || is_full {
            return;
        }
        self.errors += usize::from(diagnostic.is_error());
        self.stopped = self.errors > DIAGNOSTICS;
        self.diagnostics.push(match self.stopped {
            true => {
                Diagnostic::error(format!("stopped after {DIAGNOSTICS} errors"), diagnostic.span)
            }
            false => diagnostic,
        });
    }

    pub fn error(&mut self, message: String, span: Span) {
        self.push(Diagnostic::error(message, span));
    }

    /// Reports an error that reading cannot go on from.
    pub fn stop(&mut self, message: String, span: Span) {
        self.error(message, span);
        self.stopped = true;
    }
}
