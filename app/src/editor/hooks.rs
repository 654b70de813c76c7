//! What features can add to the editors. Offsets and spans count bytes; lines count from 1.

use crate::state::Pane;
use serde::Serialize;
use shaderlens_model::options::Target;
use shaderlens_model::{Language, Span};
use std::rc::Rc;
use std::sync::Arc;
use wasm_bindgen::JsValue;

/// What an editor holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Source(Language),
    Output(Target),
}

/// A place in an editor that a provider is asked about.
#[derive(Clone)]
pub struct Query {
    pub pane: Pane,
    pub syntax: Syntax,
    /// The same allocation until the text changes, so `Arc::ptr_eq` can key a cache.
    pub text: Arc<str>,
    pub offset: usize,
}

/// What the source editor wants to know from the checker. It waits until `answer` is called.
pub struct Question {
    /// A key of `Answers` in `app/glue/editor/host.ts`.
    pub kind: String,
    pub text: Arc<str>,
    /// The place, as the editor counts.
    pub utf16: u32,
    pub(super) reply: js_sys::Function,
}

impl Question {
    pub fn answer(self, json: Option<String>) {
        _ = self.reply.call1(&JsValue::NULL, &json.into());
    }
}

pub struct Completions {
    /// Where the word being completed starts. The editor filters the items by it.
    pub from: usize,
    pub items: Vec<Completion>,
}

#[derive(Default, Serialize)]
pub struct Completion {
    pub label: String,
    /// Picks the icon: `keyword`, `type`, `function`, `method`, `variable`, `constant` or `property`.
    pub kind: &'static str,
    /// Shown after the label, such as a type.
    pub detail: String,
    /// Shown beside the list.
    pub info: String,
}

/// The hovers of all providers are stacked. Everything is shown as plain text.
#[derive(Default)]
pub struct Hover {
    pub span: Span,
    /// Coloured in the pane's language.
    pub code: String,
    /// Line breaks are kept.
    pub text: String,
    pub link: Option<HoverLink>,
}

#[derive(Serialize)]
pub struct HoverLink {
    pub label: String,
    pub url: String,
}

/// Folding hides the lines after `first`, up to and including `last`.
#[derive(Clone, Copy)]
pub struct Fold {
    pub first: u32,
    pub last: u32,
}

pub type Folder = fn(&Query) -> Vec<Fold>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Breakpoint {
    pub line: u32,
    /// Empty for none.
    pub condition: String,
}

/// A cell of the heat gutter.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Heat {
    pub line: u32,
    /// A few characters, such as `12k`.
    pub label: String,
    pub title: String,
    /// From 0 to 1.
    pub level: f32,
}

pub(super) type Provider<T> = Rc<dyn Fn(&Query) -> T>;

#[derive(Clone, Default)]
pub(super) struct Providers {
    pub complete: Vec<Provider<Option<Completions>>>,
    pub hover: Vec<Provider<Option<Hover>>>,
    pub definition: Vec<Provider<Option<Span>>>,
    pub click: Vec<Provider<()>>,
    pub question: Option<Rc<dyn Fn(Question)>>,
}
