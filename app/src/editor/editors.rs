//! The three editors, and what features can do with them.

use super::binding::Editor;
use super::hooks::*;
use super::linked::{EDITOR_PANES, Links, editor_index};
use crate::state::{Home, OUTPUT_PANES, Pane, State};
use leptos::prelude::*;
use shaderlens_link::{Document, Replacement};
use shaderlens_model::Span;
use shaderlens_model::offsets::{self, Positions};
use std::rc::Rc;
use std::sync::Arc;

#[derive(Clone, Copy)]
pub struct Editors {
    /// In line order. A click in the gutter or F9 toggles one, and they move with edits.
    pub breakpoints: RwSignal<Vec<Breakpoint>>,
    /// The debugger's source line. It is scrolled into view, and the outputs follow.
    pub current_line: RwSignal<Option<u32>>,
    /// The source's heat gutter. An edit hides it.
    pub heat: RwSignal<Vec<Heat>>,
    pub(super) state: State,
    pub(super) providers: StoredValue<Providers, LocalStorage>,
    pub(super) folder: RwSignal<Option<Folder>>,
    pub(super) links: Links,
    slots: [Slot; 3],
}

#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub editor: StoredValue<Option<Editor>, LocalStorage>,
    /// What an output editor holds.
    pub text: RwSignal<Arc<str>>,
    pub cursor: RwSignal<Cursor>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cursor {
    pub line: u32,
    pub column: u32,
    /// In bytes.
    pub offset: usize,
}

impl Editors {
    pub(super) fn new(state: State) -> Self {
        let slot = |_| Slot {
            editor: StoredValue::new_local(None),
            text: RwSignal::new("".into()),
            cursor: RwSignal::new(Cursor::START),
        };
        Self {
            breakpoints: RwSignal::default(),
            current_line: RwSignal::new(None),
            heat: RwSignal::default(),
            state,
            slots: EDITOR_PANES.map(slot),
            providers: StoredValue::new_local(Providers::default()),
            folder: RwSignal::new(None),
            links: Links::new(state),
        }
    }

    pub fn get() -> Self {
        expect_context()
    }

    /// Replaces the open document, and its undo history.
    pub fn open(self, mut document: Document, home: Home) {
        document.normalise_source();
        self.editor(Pane::Source).load(&document.source);
        self.slot(Pane::Source).cursor.set(Cursor::START);
        for pane in OUTPUT_PANES {
            self.editor(pane).load("");
            self.slot(pane).text.set("".into());
        }
        self.links.forget();
        self.state.open(document, home);
    }

    /// Changes the source as one step that undo takes back. Only the part that differs is touched.
    pub fn replace_source(self, new: &str) {
        let step = self.state.document.step.get_untracked();
        self.replace(Pane::Source, &self.state.source.get_untracked(), new, step);
    }

    /// Changes the source and all the rest as one step that undo takes back. The view stays.
    pub fn replace_document(self, mut document: Document) {
        document.normalise_source();
        let (old, new) = (self.state.source.get_untracked(), document.source.clone());
        let step = self.state.document.prepare(&Replacement { document, is_another_shader: false });
        self.replace(Pane::Source, &old, &new, step);
    }

    pub fn undo(self) {
        self.editor(Pane::Source).undo();
    }

    pub fn redo(self) {
        self.editor(Pane::Source).redo();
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
        self.state.panes.show(pane);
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

    /// Source only. Its hover joins those of the providers, and its other answers come after theirs.
    pub fn on_question(self, answerer: impl Fn(Question) + 'static) {
        self.providers.update_value(|all| all.question = Some(Rc::new(answerer)));
    }

    /// A plain click that selects nothing.
    pub fn on_click(self, provider: impl Fn(&Query) + 'static) {
        self.providers.update_value(|all| all.click.push(Rc::new(provider)));
    }

    /// Asked whenever an output changes. Braces and generated code fold without it.
    pub fn on_folds(self, folder: Folder) {
        self.folder.set(Some(folder));
    }

    pub(super) fn slot(self, pane: Pane) -> Slot {
        self.slots[editor_index(pane)]
    }

    pub(super) fn editor(self, pane: Pane) -> Editor {
        self.slot(pane).editor.get_value().expect("set on construction")
    }

    pub(super) fn syntax(self, pane: Pane) -> Syntax {
        let Some(index) = editor_index(pane).checked_sub(1) else {
            return Syntax::Source(self.state.language.get());
        };
        let shown = self.state.outputs[index].with(|it| it.good.as_ref().map(|good| good.target));
        Syntax::Output(shown.unwrap_or_else(|| self.state.panes.targets.get()[index]))
    }

    pub(super) fn replace(self, pane: Pane, old: &str, new: &str, step: u32) {
        let (range, insert) = offsets::difference(old, new);
        let [from, to] = [range.start, range.end].map(|at| offsets::to_utf16(old, at));
        self.editor(pane).replace(from, to, insert, step);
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
