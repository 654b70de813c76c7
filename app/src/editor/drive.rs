//! Keeps the editors in step with the state.

use super::binding::to_json;
use super::editors::Editors;
use super::hooks::Syntax;
use super::linked::EDITOR_PANES;
use crate::browser::mode::Mode;
use crate::state::{OUTPUT_PANES, Pane, Preferences, Problems, target_id};
use leptos::prelude::*;
use serde::Serialize;
use shaderlens_model::Severity;

#[derive(Serialize)]
struct Underline {
    from: u32,
    to: u32,
    severity: &'static str,
    message: String,
    source: &'static str,
}

impl Editors {
    pub(super) fn drive(self, problems: Problems) {
        EDITOR_PANES.into_iter().for_each(|pane| self.drive_syntax(pane));
        (0..2).for_each(|index| self.drive_output(index));
        self.drive_history();
        self.drive_underlines(problems);
        self.drive_debugger();
        self.links.drive(self.state, EDITOR_PANES.map(|pane| self.editor(pane)));
    }

    fn drive_history(self) {
        Effect::new(move || self.editor(Pane::Source).record(self.state.document.step.get()));
    }

    fn drive_syntax(self, pane: Pane) {
        let syntax = Memo::new(move |_| self.syntax(pane));
        let wraps = Preferences::get().wraps;
        Effect::new(move || {
            let (id, read_only) = match syntax.get() {
                Syntax::Source(language) => (language.id(), Mode::get().read_only),
                Syntax::Output(target) => (target_id(target), true),
            };
            self.editor(pane).configure(id, read_only, wraps.get());
        });
    }

    fn drive_output(self, index: usize) {
        let pane = OUTPUT_PANES[index];
        let shown = self.slot(pane).text;
        Effect::new(move || {
            let good = self.state.outputs[index].with(|output| output.good.clone());
            let text = good.as_ref().map_or("", |good| &good.output.text);
            let old = shown.get_untracked();
            if *old == *text {
                return;
            }
            shown.set(text.into());
            self.replace(pane, &old, text, 0);
        });
        Effect::new(move || {
            shown.track();
            let folds = self.folder.get().map(|folder| untrack(|| folder(&self.query(pane))));
            let pairs = folds.iter().flatten().flat_map(|fold| [fold.first, fold.last]);
            self.editor(pane).set_folds(&pairs.collect::<Vec<_>>());
        });
    }

    fn drive_underlines(self, problems: Problems) {
        Effect::new(move || {
            let underlines: Vec<_> = problems.with(|problems| {
                let placed = problems.iter().filter_map(|problem| {
                    let ([from, to], diagnostic) = (problem.utf16?, &problem.diagnostic);
                    let mut message = diagnostic.message.clone();
                    for note in &diagnostic.notes {
                        message = format!("{message}\nnote: {}", note.message);
                    }
                    let severity = match diagnostic.severity {
                        Severity::Error => "error",
                        Severity::Warning => "warning",
                        Severity::Note => "info",
                    };
                    Some(Underline { from, to, severity, message, source: problem.reporter })
                });
                placed.collect()
            });
            self.editor(Pane::Source).set_diagnostics(&to_json(&underlines));
        });
    }

    fn drive_debugger(self) {
        let source = move || self.editor(Pane::Source);
        Effect::new(move || {
            self.state.document.shader.track();
            self.breakpoints.set(Vec::new());
        });
        Effect::new(move || source().set_breakpoints(&self.breakpoints.with(to_json)));
        Effect::new(move || source().set_heat(&self.heat.with(to_json)));
        Effect::new(move || {
            let line = self.current_line.get();
            self.mark_lines(Pane::Source, "current-line", line.as_slice());
            if let Some(line) = line {
                source().scroll_to_line(line);
                self.links.cursor_moved(Pane::Source, line);
            }
        });
    }
}
