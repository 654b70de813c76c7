//! What an editor tells and asks the page: `Host` in `app/glue/editor/host.ts`.

use super::binding::to_json;
use super::editors::{Cursor, Editors};
use super::hooks::{Breakpoint, Completion, HoverLink, Query, Question};
use crate::state::Pane;
use crate::ui::{Notices, counted};
use leptos::prelude::*;
use serde::Serialize;
use shaderlens_link::Document;
use shaderlens_model::offsets::{to_bytes, to_utf16};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub struct Host {
    editors: Editors,
    pane: Pane,
    notices: Notices,
}

#[derive(Serialize)]
struct CompletionList {
    from: u32,
    items: Vec<Completion>,
}

#[derive(Serialize)]
struct HoverCard {
    from: u32,
    to: u32,
    code: String,
    text: String,
    link: Option<HoverLink>,
}

impl Host {
    pub(super) fn new(editors: Editors, pane: Pane, notices: Notices) -> Self {
        Self { editors, pane, notices }
    }

    fn query(&self, utf16: u32) -> Query {
        let query = untrack(|| self.editors.query(self.pane));
        Query { offset: to_bytes(&query.text, utf16), ..query }
    }
}

#[wasm_bindgen]
impl Host {
    pub fn rewriting(&self, text: &str, is_pasted: bool) -> u32 {
        let document = self.editors.state.document;
        let replacement = document.rewritten(text, is_pasted);
        if let Some(what) = left_behind(&document.now(), &replacement.document) {
            let text =
                format!("This is another shader, so it does without {what}. Undo goes back.");
            self.notices.warning(text);
        }
        document.prepare(&replacement)
    }

    pub fn changed(&self, text: &str, step: u32) {
        let document = self.editors.state.document;
        let verb = if step < document.step.get_untracked() { "Undid" } else { "Redid" };
        // Such a step may change nothing that is in view.
        if let Some(subject) = document.arrive(step, text.into()).filter(|it| !it.is_empty()) {
            self.notices.info(format!("{verb} the change to {subject}"));
        }
    }

    #[wasm_bindgen(js_name = cursorMoved)]
    pub fn cursor_moved(&self, line: u32, column: u32, utf16: u32, by_user: bool) {
        let offset = self.query(utf16).offset;
        self.editors.slot(self.pane).cursor.set(Cursor { line, column, offset });
        if by_user {
            self.editors.links.cursor_moved(self.pane, line);
        }
    }

    #[wasm_bindgen(js_name = pointedAt)]
    pub fn pointed_at(&self, line: u32) {
        self.editors.links.pointed_at(self.pane, line);
    }

    pub fn clicked(&self, utf16: u32) {
        let query = self.query(utf16);
        for provider in self.editors.providers.get_value().click {
            untrack(|| provider(&query));
        }
    }

    #[wasm_bindgen(js_name = goToDefinition)]
    pub fn go_to_definition(&self, utf16: u32) -> bool {
        let query = self.query(utf16);
        let providers = self.editors.providers.get_value().definition;
        let found = untrack(|| providers.iter().find_map(|provider| provider(&query)));
        found.inspect(|span| self.editors.select(self.pane, *span)).is_some()
    }

    #[wasm_bindgen(js_name = toggleBreakpoint)]
    pub fn toggle_breakpoint(&self, line: u32) {
        self.editors.breakpoints.update(|list| {
            match list.binary_search_by_key(&line, |breakpoint| breakpoint.line) {
                Ok(at) => _ = list.remove(at),
                Err(at) => list.insert(at, Breakpoint { line, condition: String::new() }),
            }
        });
    }

    #[wasm_bindgen(js_name = breakpointsMoved)]
    pub fn breakpoints_moved(&self, lines: &[u32]) {
        let old = self.editors.breakpoints.get_untracked();
        let mut moved = old.clone();
        for (breakpoint, line) in moved.iter_mut().zip(lines) {
            breakpoint.line = *line;
        }
        moved.dedup_by_key(|breakpoint| breakpoint.line);
        if moved != old {
            self.editors.breakpoints.set(moved);
        }
    }

    pub fn complete(&self, utf16: u32) -> Option<String> {
        let query = self.query(utf16);
        let providers = self.editors.providers.get_value().complete;
        let found = untrack(|| providers.iter().find_map(|provider| provider(&query)))?;
        let from = to_utf16(&query.text, found.from.min(query.offset));
        Some(to_json(&CompletionList { from, items: found.items }))
    }

    pub fn ask(&self, kind: String, utf16: u32, reply: js_sys::Function) {
        let text = untrack(|| self.editors.query(self.pane)).text;
        let question = Question { kind, text, utf16, reply };
        match self.editors.providers.get_value().question.filter(|_| self.pane == Pane::Source) {
            Some(answerer) => untrack(|| answerer(question)),
            None => question.answer(None),
        }
    }

    pub fn hover(&self, utf16: u32) -> String {
        let query = self.query(utf16);
        let providers = self.editors.providers.get_value().hover;
        let cards = providers.iter().filter_map(|provider| untrack(|| provider(&query)));
        let cards = cards.map(|hover| HoverCard {
            from: to_utf16(&query.text, hover.span.start as usize),
            to: to_utf16(&query.text, hover.span.end as usize),
            code: hover.code,
            text: hover.text,
            link: hover.link,
        });
        to_json(&cards.collect::<Vec<_>>())
    }
}

/// What was set up in the old document and is not in the new one, in words.
fn left_behind(old: &Document, new: &Document) -> Option<String> {
    let files = old.files.iter().filter(|file| !new.files.contains(file));
    let mut parts: Vec<_> = files.map(|file| file.name.clone()).collect();
    if old.read.defines != new.read.defines {
        parts.push(counted(old.read.defines.len() as u32, "macro"));
    }
    if old.sliders != new.sliders {
        parts.push("the sliders' positions".into());
    }
    (!parts.is_empty()).then(|| parts.join(" and "))
}
