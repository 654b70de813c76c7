//! The one owner of the open document. Every change passes through here, and is a step of undo.
//!
//! The editor keeps the history of the text. Each entry in it names one of the steps kept here,
//! which holds all the rest, so that undo takes both back together.

use leptos::prelude::*;
use shaderlens_link::{Document, Replacement, Rewrite, View};
use std::sync::Arc;

const LONGEST_TITLE: usize = 200;
/// Changes of one kind that follow this closely, as in a drag, are one step.
const GESTURE_MS: f64 = 700.0;

#[derive(Clone, Copy)]
pub struct OpenDocument {
    pub home: RwSignal<Home>,
    /// Counts the documents opened so far. Track it to drop what belongs to the last one.
    pub opened: Memo<u32>,
    /// Likewise, but also counts each other shader that took the place of the text.
    pub shader: Memo<u32>,
    /// The step that the document is at.
    pub step: RwSignal<u32>,
    value: RwSignal<Arc<Document>>,
    counts: RwSignal<[u32; 2]>,
    history: StoredValue<History>,
}

/// Where a document came from, and so where its changes go.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Home {
    /// A link, or anything else that is saved nowhere.
    Nowhere,
    Example(String),
    Draft(String),
}

#[derive(Default)]
struct History {
    steps: Vec<Step>,
    /// When the present step was last added to, if it can be.
    changed_at: f64,
    /// The last text that was not blank.
    last_text: Arc<str>,
    language_is_chosen: bool,
}

#[derive(Clone)]
struct Step {
    /// Such as `a slider`. Empty where the text changes too.
    subject: &'static str,
    /// Without its source.
    document: Document,
    /// Tells the steps of one shader from those of another.
    shader: usize,
}

impl OpenDocument {
    pub(super) fn new() -> Self {
        let counts = RwSignal::new([0; 2]);
        let first = Step::new("", &Document::default(), 0);
        Self {
            home: RwSignal::new(Home::Nowhere),
            opened: Memo::new(move |_| counts.get()[0]),
            shader: Memo::new(move |_| counts.get()[1]),
            step: RwSignal::new(0),
            value: RwSignal::default(),
            counts,
            history: StoredValue::new(History { steps: vec![first], ..History::default() }),
        }
    }

    /// Tracked.
    pub fn get(self) -> Arc<Document> {
        self.value.get()
    }

    /// Not tracked.
    pub fn now(self) -> Arc<Document> {
        self.value.get_untracked()
    }

    /// One part of the document, which wakes its readers only when it changes.
    pub fn part<T: PartialEq + Send + Sync + 'static>(self, part: fn(&Document) -> T) -> Memo<T> {
        Memo::new(move |_| part(&self.value.read()))
    }

    /// Makes a change as a step of undo. `subject` completes "the change to".
    pub fn change(self, subject: &'static str, change: impl FnOnce(&mut Document)) {
        let mut document = Document::clone(&self.now());
        change(&mut document);
        self.take_step(subject, document);
    }

    /// Makes a change that is not the user's, as part of the present step.
    pub fn amend(self, change: impl FnOnce(&mut Document)) {
        let mut document = Document::clone(&self.now());
        change(&mut document);
        self.rewrite_step(document);
    }

    /// Changes the view, which undo leaves alone.
    pub fn look(self, change: impl FnOnce(&mut View)) {
        self.amend(|document| change(&mut document.view));
    }

    /// The user picked the language, so a paste should not second-guess it.
    pub fn note_chosen_language(self) {
        self.history.write_value().language_is_chosen = true;
    }

    pub(super) fn open(self, mut document: Document, home: Home) {
        document.title = document.title.chars().take(LONGEST_TITLE).collect();
        let (steps, last_text) = (vec![Step::new("", &document, 0)], document.source.clone());
        self.history.set_value(History { steps, last_text, ..History::default() });
        self.step.set(0);
        self.home.set(home);
        self.value.set(document.into());
        self.counts.update(|counts| *counts = counts.map(|count| count + 1));
    }

    /// For the editor, before an edit that replaces most of the text: what the document becomes.
    pub fn rewritten(self, new: &str, is_pasted: bool) -> Replacement {
        let history = self.history.read_value();
        self.now().rewritten(Rewrite {
            old: &history.last_text,
            new,
            is_pasted,
            language_is_chosen: history.language_is_chosen,
            title_is_own: matches!(self.home.get_untracked(), Home::Draft(_)),
        })
    }

    /// For the editor: makes the step that an edit is about to lead to.
    pub fn prepare(self, Replacement { document, is_another_shader }: &Replacement) -> u32 {
        let (present, mut history) = (self.present(), self.history.write_value());
        let step = history.steps.len();
        let shader = if *is_another_shader { step } else { present.shader };
        history.steps.push(Step::new("", document, shader));
        step as u32
    }

    /// For the editor, after an edit, an undo or a redo. Gives the subject of the later of the two
    /// steps, if it moved between two.
    pub fn arrive(self, step: u32, source: Arc<str>) -> Option<&'static str> {
        let (left, from) = (self.present(), self.step.get_untracked());
        // The editor also reports a step that was taken here, which may be a gesture that goes on.
        if step == from && source == self.now().source {
            return None;
        }
        let mut history = self.history.write_value();
        let reached = history.steps.get(step as usize)?.clone();
        history.changed_at = 0.0;
        history.language_is_chosen &= reached.shader == left.shader;
        if !source.trim_start().is_empty() {
            history.last_text = source.clone();
        }
        drop(history);
        if reached.shader != left.shader {
            self.counts.update(|counts| counts[1] += 1);
        }
        let view = self.now().view.clone();
        self.value.set(Document { source, view, ..reached.document }.into());
        (step != from).then(|| {
            self.step.set(step);
            if step < from { left.subject } else { reached.subject }
        })
    }

    fn present(self) -> Step {
        self.history.read_value().steps[self.step.get_untracked() as usize].clone()
    }

    fn take_step(self, subject: &'static str, document: Document) {
        if document == *self.now() {
            return;
        }
        let (present, time) = (self.present(), js_sys::Date::now());
        let last = std::mem::replace(&mut self.history.write_value().changed_at, time);
        if present.subject == subject && time - last < GESTURE_MS {
            return self.rewrite_step(document);
        }
        self.history.write_value().steps.push(Step::new(subject, &document, present.shader));
        self.step.set(self.history.read_value().steps.len() as u32 - 1);
        self.value.set(document.into());
    }

    fn rewrite_step(self, document: Document) {
        if document != *self.now() {
            let Step { subject, shader, .. } = self.present();
            let at = self.step.get_untracked() as usize;
            self.history.write_value().steps[at] = Step::new(subject, &document, shader);
            self.value.set(document.into());
        }
    }
}

impl Step {
    fn new(subject: &'static str, document: &Document, shader: usize) -> Self {
        Self { subject, document: Document { source: "".into(), ..document.clone() }, shader }
    }
}
