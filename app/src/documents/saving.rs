//! Saves the open document as it changes.

use super::drafts::{self, Event};
use crate::browser::{address, storage};
use crate::state::{Home, State};
use crate::ui::Notices;
use gloo_events::{EventListener, EventListenerOptions};
use leptos::prelude::*;
use shaderlens_link::{Document, Draft, Revision};
use std::sync::Arc;

/// The draft that this tab last had open.
pub const CURRENT_DRAFT: &str = "draft";

#[derive(Clone, Copy)]
pub struct Saver {
    state: State,
    notices: Notices,
    known: StoredValue<Known>,
}

/// The document as this tab last opened or saved it.
#[derive(Clone, Default)]
struct Known {
    document: Arc<Document>,
    /// With the time of saving. `None` for what is not stored.
    revision: Option<(Revision, u64)>,
}

impl Saver {
    pub fn new() -> Self {
        Self { state: State::get(), notices: Notices::get(), known: StoredValue::default() }
    }

    pub fn start(self) {
        drafts::listen(move |event| untrack(|| self.hear(event)));
        Effect::new(move || {
            self.state.document.get();
            untrack(|| self.save(false));
        });
        let keep = |_: &web_sys::Event| _ = drafts::keep_for_next_load();
        EventListener::new(&window(), "pagehide", keep).forget();
        EventListener::new(&document(), "visibilitychange", keep).forget();
        let options = EventListenerOptions::enable_prevent_default();
        EventListener::new_with_options(&window(), "beforeunload", options, |event| {
            if !drafts::keep_for_next_load() {
                event.prevent_default();
            }
        })
        .forget();
    }

    /// Takes the open document as unchanged.
    pub fn opened(self, revision: Option<(Revision, u64)>) {
        self.known.set_value(Known { document: self.state.document.now(), revision });
        self.remember_draft();
    }

    pub fn revision(self) -> Option<Revision> {
        self.known.read_value().revision.clone().map(|(revision, _)| revision)
    }

    /// `even_unchanged` stores a document that is nowhere else, such as a file that was just opened.
    pub fn save(self, even_unchanged: bool) {
        let (open, known) = (self.state.document, self.known.get_value());
        let document = open.now();
        let base = known.revision.as_ref().map(|(revision, _)| revision.clone());
        let (revision, saved) = match known.revision {
            _ if even_unchanged || !document.is_same_work(&known.document) => {
                (drafts::new_revision(), js_sys::Date::now() as u64)
            }
            Some(unchanged) if document.view != known.document.view => unchanged,
            _ => return,
        };
        let id = match open.home.get_untracked() {
            Home::Draft(id) => id,
            _ => drafts::new_id(),
        };
        let is_new = |file| base.is_none() || !known.document.files.contains(file);
        let has_new_files = document.files.iter().any(is_new);
        if base.is_none() {
            ask_to_persist();
        }
        self.known.set_value(Known {
            document: document.clone(),
            revision: Some((revision.clone(), saved)),
        });
        self.move_to(&id);
        let document = Document::clone(&document);
        drafts::save(Draft { id, saved, revision, base, document }, has_new_files);
    }

    fn move_to(self, id: &str) {
        let home = Home::Draft(id.into());
        if self.state.document.home.get_untracked() != home {
            self.state.document.home.set(home);
            self.remember_draft();
            // The address names the document as it was, which a reload must not bring back.
            if self.state.lesson.with_untracked(Option::is_none) {
                address::clear();
            }
        }
    }

    fn remember_draft(self) {
        if let Home::Draft(id) = self.state.document.home.get_untracked()
            && drafts::is_listed(&id)
        {
            storage::set_for_tab(CURRENT_DRAFT, Some(&id));
        }
    }

    fn hear(self, event: Event) {
        match event {
            Event::Copied { from, copy } => {
                // After a reload, the work that was in conflict is this tab's own.
                if storage::get_for_tab(CURRENT_DRAFT).as_ref() == Some(&from) {
                    storage::set_for_tab(CURRENT_DRAFT, Some(&copy.id));
                }
                let title = copy.document.title;
                self.notices.error(format!(
                    "Another tab changed this draft, so these changes are saved as “{title}”."
                ));
                if self.state.document.home.get() == Home::Draft(from) {
                    self.move_to(&copy.id);
                    self.state.document.amend(|document| document.title = title);
                }
            }
            Event::SetAside { title } => self.notices.error(format!(
                "Another tab changed this exercise. Its answer is kept as the draft “{title}”."
            )),
            Event::Refused => self.notices.error(
                "Your draft could not be saved: this browser's storage is full or blocked. \
                 It is kept while this tab is open. Use Save file or Share to keep it longer.",
            ),
        }
    }
}

/// Otherwise the browser may clear the drafts when it is short of space. It remembers its answer.
fn ask_to_persist() {
    let manager = window().navigator().storage();
    // A page served over plain HTTP has none.
    if !manager.is_undefined()
        && let Ok(answer) = manager.persist()
    {
        leptos::task::spawn_local(async { _ = wasm_bindgen_futures::JsFuture::from(answer).await });
    }
}
