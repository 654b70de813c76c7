//! Limits on the work that checking does, so that no text can exhaust the stack, time or memory.

use super::Checker;
use shaderlens_model::{Diagnostic, Span};

/// Instantiations that lead to one another.
pub(super) const GENERIC_DEPTH: usize = 128;
/// Expressions, and declarations that need one another, being checked at once.
const DEPTH: usize = 2 * shaderlens_model::limits::CHAIN_LENGTH;
/// Expressions and statements that are checked or copied beyond the one time that they are written.
const REPEATED_WORK: usize = 1_000_000;
/// Items of a list that is gone through once for each of its items.
const WIDTH: usize = 2000;
/// Scalars in one type.
pub(super) const TYPE_SCALARS: u64 = 1 << 28;
/// What resolving a declaration or checking a function in mid-expression counts towards [`DEPTH`].
pub(crate) const DECLARATION_DEPTH: usize = 8;

#[derive(Default)]
pub(crate) struct Budget {
    /// A limit was passed, and everything now gives the error type in silence.
    pub exhausted: bool,
    /// Expressions and statements made so far.
    pub steps: usize,
    /// How many default arguments and member initialisers are being checked again.
    pub replays: usize,
    depth: usize,
    repeated: usize,
}

impl Checker {
    /// Runs one level deeper, unless that is past a limit.
    pub(crate) fn nested<T>(&mut self, span: Span, run: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.nested_by(1, span, run)
    }

    pub(crate) fn nested_declaration<T>(
        &mut self,
        span: Span,
        run: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        self.nested_by(DECLARATION_DEPTH, span, run)
    }

    fn nested_by<T>(
        &mut self,
        by: usize,
        span: Span,
        run: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        if self.budget.replays > 0 || self.scopes.setting().depth > 0 {
            self.spend(1, span);
        } else {
            self.budget.steps += 1;
        }
        if self.budget.depth + by > DEPTH {
            let limit = DEPTH / DECLARATION_DEPTH;
            self.give_up(
                format!("declarations depend on one another more than {limit} deep"),
                span,
            );
        }
        if self.budget.exhausted {
            return None;
        }
        self.budget.depth += by;
        let result = run(self);
        self.budget.depth -= by;
        Some(result)
    }

    /// Accounts for work that is not proportional to the text. False once there is too much.
    pub(crate) fn spend(&mut self, work: usize, span: Span) -> bool {
        self.budget.steps = self.budget.steps.saturating_add(work);
        self.budget.repeated = self.budget.repeated.saturating_add(work);
        if self.budget.repeated > REPEATED_WORK {
            let what = "generics, default values and initialisers expand to more than";
            self.give_up(format!("{what} {REPEATED_WORK} expressions"), span);
        }
        !self.budget.exhausted
    }

    /// False once there are too many of `what`, or any other limit is passed.
    pub(crate) fn allow_width(&mut self, count: usize, what: &str, span: Span) -> bool {
        if count > WIDTH {
            self.give_up(format!("there are more than {WIDTH} {what}"), span);
        }
        !self.budget.exhausted
    }

    pub(crate) fn give_up(&mut self, message: String, span: Span) {
        self.report_even_in_trial(Diagnostic::error(message, span));
        self.budget.exhausted = true;
    }
}
