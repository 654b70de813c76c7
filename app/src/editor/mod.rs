//! The three editors: the source and the two outputs.

mod binding;
mod hooks;
mod host;
mod linked;
mod offsets;

pub use hooks::*;
pub use offsets::Positions;

use crate::outputs::target_id;
use crate::problems::Problems;
use crate::shell::{Mode, Preferences};
use crate::state::{OUTPUT_PANES, Pane, State};
use binding::Editor;
use host::Host;
use leptos::prelude::*;
use linked::Links;
use serde::Serialize;
use shaderlens_link::Document;
use shaderlens_model::{Severity, Span};
use std::rc::Rc;
use std::sync::Arc;

const EDITOR_PANES: [Pane; 3] = [Pane::Source, Pane::First, Pane::Second];

#[derive(Clone, Copy)]
pub struct Editors {
    /// In line order. A click in the gutter or F9 toggles one, and they move with edits.
    pub breakpoints: RwSignal<Vec<Breakpoint>>,
    /// The debugger's source line. It is scrolled into view, and the outputs follow.
    pub current_line: RwSignal<Option<u32>>,
    /// The source's heat gutter. An edit hides it.
    pub heat: RwSignal<Vec<Heat>>,
    state: State,
    slots: [Slot; 3],
    providers: StoredValue<Providers, LocalStorage>,
    folder: RwSignal<Option<Folder>>,
    links: Links,
}

#[derive(Clone, Copy)]
struct Slot {
    editor: StoredValue<Option<Editor>, LocalStorage>,
    /// What an output editor holds.
    text: RwSignal<Arc<str>>,
    cursor: RwSignal<Cursor>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cursor {
    pub line: u32,
    pub column: u32,
    /// In bytes.
    pub offset: usize,
}

#[derive(Serialize)]
struct Underline {
    from: u32,
    to: u32,
    severity: &'static str,
    message: String,
    source: &'static str,
}

impl Editors {
    pub fn provide(state: State, problems: Problems) -> Self {
        let slot = |_| Slot {
            editor: StoredValue::new_local(None),
            text: RwSignal::new("".into()),
            cursor: RwSignal::new(Cursor::START),
        };
        let editors = Self {
            breakpoints: RwSignal::default(),
            current_line: RwSignal::new(None),
            heat: RwSignal::default(),
            state,
            slots: EDITOR_PANES.map(slot),
            providers: StoredValue::new_local(Providers::default()),
            folder: RwSignal::new(None),
            links: Links::new(state),
        };
        for (pane, label) in
            EDITOR_PANES.into_iter().zip(["Source", "First output", "Second output"])
        {
            let editor = Editor::new(Host::new(editors, pane), label, pane == Pane::Source);
            editors.slot(pane).editor.set_value(Some(editor));
            editors.drive_syntax(pane);
        }
        for index in 0..2 {
            editors.drive_output(index);
        }
        editors.drive_underlines(problems);
        editors.drive_debugger();
        editors.links.drive(editors);
        provide_context(editors);
        editors
    }

    pub fn get() -> Self {
        expect_context()
    }

    /// Replaces the open document, and its undo history.
    pub fn open(self, mut document: Document) {
        let text = document.source.trim_start_matches('\u{feff}');
        document.source = text.replace("\r\n", "\n").replace('\r', "\n");
        self.editor(Pane::Source).load(&document.source);
        self.slot(Pane::Source).cursor.set(Cursor::START);
        for pane in OUTPUT_PANES {
            self.editor(pane).load("");
            self.slot(pane).text.set("".into());
        }
        self.breakpoints.set(Vec::new());
        self.current_line.set(None);
        self.heat.set(Vec::new());
        self.links.forget();
        self.state.open(document);
    }

    /// Changes the source as one step that undo takes back. Only the part that differs is touched.
    pub fn replace_source(self, new: &str) {
        self.replace(Pane::Source, &self.state.source.get_untracked(), new);
    }

    /// Tracked.
    pub fn cursor(self, pane: Pane) -> Cursor {
        self.slot(pane).cursor.get()
    }

    /// A pane's text and syntax, at offset 0. Tracked.
    pub fn query(self, pane: Pane) -> Query {
        let text = match pane {
            Pane::Source => self.state.source.get(),
            _ => self.slot(pane).text.get(),
        };
        Query { pane, syntax: self.syntax(pane), text, offset: 0 }
    }

    /// Shows the pane, selects the span and moves the focus there.
    pub fn select(self, pane: Pane, span: Span) {
        self.state.show(pane);
        let [from, to] = Positions::new(&untrack(|| self.query(pane)).text).range(span);
        self.editor(pane).select(from, to, true);
    }

    /// Gives these spans, and no others, a CSS class. `mark-use` is ready-made.
    pub fn mark(self, pane: Pane, class: &str, spans: &[Span]) {
        let text = untrack(|| self.query(pane)).text;
        let positions = Positions::new(&text);
        let pairs: Vec<u32> = spans.iter().flat_map(|span| positions.range(*span)).collect();
        self.editor(pane).mark(class, &pairs);
    }

    /// Gives these lines, and no others, a CSS class.
    pub fn mark_lines(self, pane: Pane, class: &str, lines: &[u32]) {
        self.editor(pane).mark_lines(class, lines);
    }

    /// Source only. The first provider that answers wins.
    pub fn on_complete(self, provider: impl Fn(&Query) -> Option<Completions> + 'static) {
        self.providers.update_value(|all| all.complete.push(Rc::new(provider)));
    }

    pub fn on_hover(self, provider: impl Fn(&Query) -> Option<Hover> + 'static) {
        self.providers.update_value(|all| all.hover.push(Rc::new(provider)));
    }

    /// F12 and Ctrl+click select the span that the first provider to answer gives.
    pub fn on_definition(self, provider: impl Fn(&Query) -> Option<Span> + 'static) {
        self.providers.update_value(|all| all.definition.push(Rc::new(provider)));
    }

    /// A plain click that selects nothing.
    pub fn on_click(self, provider: impl Fn(&Query) + 'static) {
        self.providers.update_value(|all| all.click.push(Rc::new(provider)));
    }

    /// Asked whenever an output changes. Braces and generated code fold without it.
    pub fn on_folds(self, folder: Folder) {
        self.folder.set(Some(folder));
    }

    fn slot(self, pane: Pane) -> Slot {
        self.slots[editor_index(pane)]
    }

    fn editor(self, pane: Pane) -> Editor {
        self.slot(pane).editor.get_value().expect("set on construction")
    }

    fn syntax(self, pane: Pane) -> Syntax {
        let Some(index) = editor_index(pane).checked_sub(1) else {
            return Syntax::Source(self.state.read.with(|read| read.language));
        };
        let shown =
            self.state.outputs[index].with(|it| it.good.as_ref().map(|(target, _)| *target));
        Syntax::Output(shown.unwrap_or_else(|| self.state.targets.get()[index]))
    }

    fn replace(self, pane: Pane, old: &str, new: &str) {
        let (range, insert) = offsets::difference(old, new);
        if !range.is_empty() || !insert.is_empty() {
            let [from, to] = [range.start, range.end].map(|at| offsets::to_utf16(old, at));
            self.editor(pane).replace(from, to, insert);
        }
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
            let text = good.as_ref().map_or("", |(_, output)| &output.text);
            let old = shown.get_untracked();
            if *old == *text {
                return;
            }
            shown.set(text.into());
            self.replace(pane, &old, text);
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

impl Cursor {
    const START: Self = Self { line: 1, column: 1, offset: 0 };
}

/// The place in the page of a pane's editor.
#[component]
pub fn EditorView(pane: Pane) -> impl IntoView {
    let editors = Editors::get();
    let parent = NodeRef::<leptos::html::Div>::new();
    parent.on_load(move |parent| editors.editor(pane).attach(&parent));
    view! { <div class="editor" node_ref=parent></div> }
}

fn editor_index(pane: Pane) -> usize {
    EDITOR_PANES.iter().position(|other| *other == pane).unwrap_or(0)
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("editor data has only string keys")
}
