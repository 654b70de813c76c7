//! Opens links, examples, lessons and drafts.

use super::drafts::{self, Listing};
use super::saving::{CURRENT_DRAFT, Saver};
use crate::browser::mode::Mode;
use crate::browser::{address, storage};
use crate::content;
use crate::editor::Editors;
use crate::state::{Home, Pane, State};
use crate::ui::Notices;
use gloo_events::EventListener;
use gloo_timers::future::TimeoutFuture;
use leptos::prelude::*;
use leptos::task::spawn_local;
use shaderlens_link::{Document, Draft, Link};

/// A tab that was left a moment ago may still be saving.
const SECOND_LOOK_MS: u32 = 700;

#[derive(Clone, Copy)]
pub struct Documents {
    pub(super) state: State,
    pub(super) notices: Notices,
    pub(super) saver: Saver,
    editors: Editors,
    /// The example as it was opened.
    example: StoredValue<Option<Document>>,
    /// Counts what was asked for, so that something which arrives late is not opened.
    requests: StoredValue<u32>,
}

impl Documents {
    pub(super) fn new() -> Self {
        Self {
            state: State::get(),
            notices: Notices::get(),
            saver: Saver::new(),
            editors: Editors::get(),
            example: StoredValue::new(None),
            requests: StoredValue::new(0),
        }
    }

    pub fn get() -> Self {
        expect_context()
    }

    /// Opens what the address names, or else the last draft.
    pub(super) fn follow_address(self) {
        let fragment = address::fragment();
        let link = (!fragment.is_empty()).then(|| shaderlens_link::decode(&fragment));
        if !matches!(link, Some(Ok(Link::Lesson(_)))) {
            self.close_lesson();
        }
        let is_wanted = self.request();
        match link {
            None => self.open_last_draft(),
            Some(Ok(Link::Document(document))) => {
                self.open(*document, Home::Nowhere);
                self.state.from_link.set(true);
            }
            Some(Ok(Link::Example(id))) => spawn_local(async move {
                match content::example(&id).await {
                    _ if !is_wanted() => {}
                    Ok(document) => self.open_example(id, document),
                    Err(reason) => self.refuse(&reason),
                }
            }),
            Some(Ok(Link::Lesson(id))) => self.open_exercise(id, None),
            Some(Err(error)) => self.refuse(&error.to_string()),
        }
    }

    /// Goes to a fragment, even if the address already has it.
    pub fn visit(self, fragment: &str) {
        address::push(fragment);
        self.follow_address();
    }

    /// The example that is open, if nothing about it has been changed.
    pub fn untouched_example(self) -> Option<String> {
        let Home::Example(id) = self.state.document.home.get() else { return None };
        (self.example.read_value().as_ref() == Some(&self.state.document.get())).then_some(id)
    }

    /// Opens a document that is not stored. Changing it makes a draft.
    pub fn open(self, document: Document, home: Home) {
        _ = self.request();
        self.editors.open(document, home);
        self.saver.opened(None);
    }

    /// Opens a lesson with the visitor's work on its exercise, or the exercise itself if there is
    /// none. `front` is the pane for a narrow window, or `None` for the lesson's text.
    pub fn open_exercise(self, lesson: String, front: Option<Pane>) {
        let is_wanted = self.request();
        spawn_local(async move {
            let id = drafts::exercise_id(&lesson);
            let exercise = content::exercise(&lesson).await;
            let work = if Mode::get().embed { None } else { drafts::load(&id).await };
            match (exercise, work) {
                _ if !is_wanted() => return,
                (Err(reason), _) => return self.refuse(&reason),
                (Ok(_), Some(draft)) => self.open_stored(draft),
                (Ok(exercise), None) => self.open(exercise, Home::Draft(id)),
            }
            self.state.lesson.set(Some(lesson));
            self.state.panes.front.set(front);
        });
    }

    pub fn is_on_exercise(self, lesson: &str) -> bool {
        self.state.document.home.get() == Home::Draft(drafts::exercise_id(lesson))
    }

    pub fn start_draft(self) {
        self.open_new_draft(content::starter(self.state.language.get_untracked()));
    }

    pub fn open_draft(self, id: String) {
        let is_wanted = self.request();
        spawn_local(async move {
            match drafts::load(&id).await {
                _ if !is_wanted() => {}
                Some(draft) => {
                    self.open_stored(draft);
                    self.leave_for_draft();
                }
                None => self
                    .notices
                    .error("That draft could not be read. Another tab may have deleted it."),
            }
        });
    }

    pub async fn delete_draft(self, id: &str) {
        let is_open = self.state.document.home.get_untracked() == Home::Draft(id.into());
        drafts::delete(id).await;
        if is_open {
            address::clear();
            self.follow_address();
        }
    }

    /// A tab that the user comes back to takes up what another tab has saved meanwhile.
    pub(super) fn follow_other_tabs(self) {
        let catch_up = move |_: &web_sys::Event| {
            if !document().hidden() {
                spawn_local(async move {
                    self.catch_up().await;
                    TimeoutFuture::new(SECOND_LOOK_MS).await;
                    self.catch_up().await;
                });
            }
        };
        EventListener::new(&window(), "focus", catch_up).forget();
        EventListener::new(&document(), "visibilitychange", catch_up).forget();
    }

    async fn catch_up(self) -> Option<()> {
        let Home::Draft(id) = self.state.document.home.get_untracked() else { return None };
        let before = (self.requests.get_value(), self.saver.revision());
        drafts::stored_revision(&id).await.filter(|stored| Some(stored) != before.1.as_ref())?;
        let mut draft = drafts::load(&id).await?;
        if before == (self.requests.get_value(), self.saver.revision()) {
            draft.document.view = self.state.document.now().view.clone();
            self.open_stored(draft);
            self.notices.info("This draft now has the changes that another tab made.");
        }
        Some(())
    }

    pub(super) fn open_new_draft(self, document: Document) {
        self.open(document, Home::Draft(drafts::new_id()));
        self.leave_for_draft();
    }

    fn leave_for_draft(self) {
        self.close_lesson();
        address::push("");
        self.state.panes.front.set(Some(Pane::Source));
    }

    fn open_stored(self, Draft { id, saved, revision, document, .. }: Draft) {
        self.open(document, Home::Draft(id));
        self.saver.opened(Some((revision, saved)));
    }

    fn open_last_draft(self) {
        let first_example =
            move || self.open_example(content::FIRST_EXAMPLE.into(), content::first_example());
        if Mode::get().embed {
            return first_example();
        }
        let is_wanted = self.request();
        spawn_local(async move {
            // First, since listing settles conflicts, and that can change which draft is this tab's.
            let Listing { drafts: all, is_whole } = drafts::list().await;
            let newest = all.into_iter().map(|draft| draft.id).find(|id| drafts::is_listed(id));
            let mut found = None;
            for id in storage::get_for_tab(CURRENT_DRAFT).into_iter().chain(newest) {
                if found.is_none() {
                    found = drafts::load(&id).await;
                }
            }
            if !is_whole {
                self.notices.warning("Saved drafts could not be read: this browser's storage is blocked or does not answer.");
            }
            if is_wanted() {
                found.map_or_else(first_example, |draft| self.open_stored(draft));
            }
        });
    }

    fn open_example(self, id: String, document: Document) {
        self.open(document, Home::Example(id));
        self.example.set_value(Some(Document::clone(&self.state.document.now())));
    }

    fn refuse(self, reason: &str) {
        self.notices.error(format!("The link could not be opened: {reason}."));
        if self.state.document.opened.get_untracked() > 0 {
            return;
        }
        if Mode::get().embed {
            self.open(Document::default(), Home::Nowhere)
        } else {
            address::clear();
            self.open_last_draft()
        }
    }

    fn close_lesson(self) {
        self.state.lesson.set(None);
        if self.state.panes.front.get_untracked().is_none() {
            self.state.panes.front.set(Some(Pane::Source));
        }
    }

    /// Gives a test of whether nothing else has been asked for or opened since.
    fn request(self) -> impl Fn() -> bool {
        *self.requests.write_value() += 1;
        let request = self.requests.get_value();
        move || self.requests.get_value() == request
    }
}
