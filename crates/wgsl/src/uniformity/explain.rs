//! Puts a fault into words: the call, the calls that lead to it, and the way back to what differs.

use super::graph::Why;
use super::{Analysis, Cause, Input, Scope};
use crate::report::shortened;
use shaderlens_model::{Diagnostic, Language, Severity, Span};
use shaderlens_tree::Storage;

/// Of each kind. The middle of a longer chain is left out.
const NOTES: usize = 8;

impl Analysis<'_> {
    fn quote(&self, span: Span) -> String {
        shortened(self.program.sources.text(span).unwrap_or_default())
    }

    pub(super) fn explain(
        &self,
        cause: usize,
        severity: Severity,
        path: &[(Why, Span)],
    ) -> Diagnostic {
        let inner = |cause: &&Cause| cause.inner.map(|(_, inner)| &self.causes[inner]);
        let mut calls: Vec<_> = std::iter::successors(Some(&self.causes[cause]), inner).collect();
        calls.reverse();
        let (bottom, name) = (calls[0], self.quote(calls[0].site.name));
        let group = match (bottom.scope(), bottom.site.rule) {
            (Scope::Subgroup, _) => "every invocation of a subgroup",
            (_, Some(_)) => "every neighbouring fragment",
            (_, None) => "every invocation of a workgroup",
        };
        let message = match bottom.input {
            Input::Argument(index) => {
                format!("argument {} of `{name}` must be uniform: the same for {group}", index + 1)
            }
            _ => format!("`{name}` must be called in uniform control flow: {group} must reach it"),
        };
        let mut notes = ends(&calls[1..], |call| (self.tell_call(call), call.call));
        notes.extend(ends(path, |&(why, span)| (self.tell(why, span), span)));
        let mut diagnostic = Diagnostic::new(severity, message, bottom.call);
        for (note, span) in notes {
            diagnostic = diagnostic.with_note(note, span);
        }
        match bottom.site.rule.filter(|_| severity == Severity::Error) {
            Some(rule) => {
                let advice =
                    format!("to allow it, write `diagnostic(off, {});` at the top", rule.name());
                diagnostic.with_note(advice, None)
            }
            None => diagnostic,
        }
    }

    fn tell_call(&self, cause: &Cause) -> String {
        let name = cause.inner.map_or("", |(function, _)| &self.program[function].name);
        match cause.input {
            Input::Control => format!("it is reached through this call to `{name}`"),
            Input::Argument(index) => {
                format!("that depends on argument {} of this call to `{name}`", index + 1)
            }
            Input::Contents(index) => {
                format!(
                    "that depends on what argument {} of this call to `{name}` points to",
                    index + 1
                )
            }
        }
    }

    fn tell(&self, why: Why, span: Span) -> String {
        match why {
            Why::Condition => "control flow depends on this value".into(),
            Why::Assigned(local) => {
                format!("that depends on `{}`, which is set here", self.function[local].name)
            }
            Why::Returned(function) => {
                format!("that depends on the result of `{}`", self.program[function].name)
            }
            Why::Written(function) => {
                format!(
                    "that depends on what `{}` leaves behind this pointer",
                    self.program[function].name
                )
            }
            Why::Parameter => {
                format!("`{}` is an input that can differ between invocations", self.quote(span))
            }
            Why::Mutable(Some(global)) => {
                let advice = match self.program[global].storage {
                    Storage::Workgroup if self.program.language == Language::Wgsl => {
                        "; read it with `workgroupUniformLoad`"
                    }
                    _ => "",
                };
                let name = &self.program[global].name;
                format!("`{name}` is writable, so invocations can read different values{advice}")
            }
            Why::Mutable(None) => {
                "this memory is writable, so invocations can read different values".into()
            }
            Why::BuiltIn => "the result of this call can differ between invocations".into(),
        }
    }
}

/// A note for each of the first and the last few.
fn ends<T>(all: &[T], note: impl Fn(&T) -> (String, Span)) -> Vec<(String, Span)> {
    let is_kept = |index: usize| index < NOTES / 2 || all.len() - index <= NOTES / 2;
    all.iter()
        .enumerate()
        .filter(|(index, _)| is_kept(*index))
        .map(|(_, item)| note(item))
        .collect()
}
