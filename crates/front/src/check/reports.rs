//! Collects diagnostics, and points them at the user's text.

use super::Checker;
use super::scope::Setting;
use shaderlens_model::{Diagnostic, Span};
use shaderlens_tree::Expr;

/// Errors in one compile, and likewise warnings.
const LIMIT: usize = 100;

#[derive(Default)]
pub(crate) struct Reports(Vec<Diagnostic>);

impl Reports {
    /// Leaves out a repeat. False once there are too many errors to go on.
    fn add(&mut self, diagnostic: Diagnostic) -> bool {
        let errors = self.errors();
        let same =
            |old: &Diagnostic| old.span == diagnostic.span && old.message == diagnostic.message;
        if diagnostic.is_error() && errors >= LIMIT {
            self.0.push(Diagnostic::error(format!("stopped after {LIMIT} errors"), None));
            return false;
        }
        if (diagnostic.is_error() || self.0.len() - errors < LIMIT) && !self.0.iter().any(same) {
            self.0.push(diagnostic);
        }
        true
    }

    pub fn errors(&self) -> usize {
        self.0.iter().filter(|diagnostic| diagnostic.is_error()).count()
    }

    pub fn has_errors(&self) -> bool {
        self.errors() > 0
    }

    pub fn in_source_order(mut self) -> Vec<Diagnostic> {
        self.0.sort_by_cached_key(|diagnostic| diagnostic.span.map_or(u32::MAX, |span| span.start));
        self.0
    }
}

impl Checker {
    pub fn report(&mut self, diagnostic: Diagnostic) {
        if !self.scopes.setting().trial {
            self.report_even_in_trial(diagnostic);
        }
    }

    pub(super) fn report_even_in_trial(&mut self, mut diagnostic: Diagnostic) {
        let Setting { prelude, depth, site, trial, .. } = self.scopes.setting();
        if self.budget.exhausted || (prelude && !diagnostic.is_error()) {
            return;
        }
        let is_hidden = |span: Span| span.start == span.end && span.start == 0;
        if prelude || diagnostic.span.is_some_and(is_hidden) {
            diagnostic.span = Some(site).filter(|site| !is_hidden(*site));
        } else if depth > 0 && !trial && !is_hidden(site) {
            diagnostic = diagnostic.with_note("in the instantiation asked for here", site);
        }
        for note in &mut diagnostic.notes {
            note.span = note.span.filter(|span| !is_hidden(*span));
        }
        self.budget.exhausted = !self.reports.add(diagnostic) && !self.is_for_editor();
    }

    /// Reports an error, and gives the expression that stands for it.
    pub fn error(&mut self, message: impl Into<String>, span: Span) -> Expr {
        self.report(Diagnostic::error(message, span));
        Expr::error(span)
    }

    pub fn warning(&mut self, message: impl Into<String>, span: Span) {
        self.report(Diagnostic::warning(message, span));
    }

    /// Runs an attempt that may fail, and takes back what it reported if it does.
    pub(crate) fn tentatively<T>(&mut self, attempt: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let before = self.reports.0.len();
        let result = attempt(self);
        if self.budget.exhausted || !self.reports.0[before..].iter().any(Diagnostic::is_error) {
            return Some(result);
        }
        self.reports.0.truncate(before);
        None
    }
}
