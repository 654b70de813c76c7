//! Which document is open, and where its edits go. A link or an example is only looked at until it
//! is edited; then it becomes a new draft. So opening something never destroys anything.

mod dialog;
mod drafts;
mod files;

pub use dialog::DraftsDialog;
pub use files::file_stem;

use crate::editor::Editors;
use crate::library;
use crate::shell::Mode;
use crate::state::{Pane, State};
use crate::storage;
use crate::ui::Notices;
use gloo_events::{EventListener, EventListenerOptions};
use gloo_timers::callback::Timeout;
use leptos::prelude::*;
use leptos::task::spawn_local;
use shaderlens_link::{Document, Link, LoadedFile};
use shaderlens_model::options::ReadOptions;
use shaderlens_model::pasted;
use std::sync::Arc;
use wasm_bindgen::JsValue;

const SAVE_DELAY_MS: u32 = 300;
/// How much of an example is looked for in its edited text, to tell whether it was replaced.
const TITLE_SAMPLE_LINES: usize = 24;
/// The draft that this tab last had open.
const CURRENT_DRAFT: &str = "draft";

#[derive(Clone, Copy)]
pub struct Documents {
    pub home: RwSignal<Home>,
    /// The lesson that is open beside the panes.
    pub lesson: RwSignal<Option<String>>,
    state: State,
    editors: Editors,
    notices: Notices,
    /// As this tab last opened or saved it.
    baseline: StoredValue<Work>,
    /// The example as it was opened.
    example: StoredValue<Option<Document>>,
    pending_save: StoredValue<Option<Timeout>, LocalStorage>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Home {
    /// A link, or anything else that is saved nowhere.
    Nowhere,
    Example(String),
    Draft(String),
}

/// The part of a document that it would hurt to lose. Changing anything else is only looking.
#[derive(Clone, Default, PartialEq)]
struct Work {
    source: Arc<str>,
    read: ReadOptions,
    files: Vec<LoadedFile>,
}

impl Work {
    fn of(state: State) -> Self {
        let files = state.files.with_untracked(|files| shaderlens_link::files_that_fit(files).0);
        Self { source: state.source.get_untracked(), read: state.read.get_untracked(), files }
    }
}

impl Documents {
    pub fn provide() -> Self {
        let documents = Self {
            home: RwSignal::new(Home::Nowhere),
            lesson: RwSignal::new(None),
            state: State::get(),
            editors: Editors::get(),
            notices: Notices::get(),
            baseline: StoredValue::default(),
            example: StoredValue::new(None),
            pending_save: StoredValue::new_local(None),
        };
        EventListener::new(&window(), "hashchange", move |_| documents.follow_address()).forget();
        if !Mode::get().embed {
            documents.save_as_it_changes();
            documents.accept_files();
        }
        provide_context(documents);
        documents
    }

    pub fn get() -> Self {
        expect_context()
    }

    /// Opens what the address names, or else the last draft.
    pub fn follow_address(self) {
        let fragment = fragment();
        let link =
            Some(&fragment).filter(|it| !it.is_empty()).map(|it| shaderlens_link::decode(it));
        if !matches!(link, Some(Ok(Link::Lesson(_)))) {
            self.close_lesson();
        }
        match link {
            None => self.open_last_draft(),
            Some(Ok(Link::Document(document))) => self.open_link(*document),
            Some(Ok(Link::Example(id))) => spawn_local(async move {
                match library::example(&id).await {
                    _ if fragment != self::fragment() => {}
                    Ok(document) => self.open_example(id, document),
                    Err(reason) => self.refuse(&reason),
                }
            }),
            Some(Ok(Link::Lesson(id))) => spawn_local(async move {
                match library::exercise(&id).await {
                    _ if fragment != self::fragment() => {}
                    Ok(exercise) => {
                        self.open_exercise(&id, exercise);
                        self.lesson.set(Some(id));
                        self.state.front.set(None);
                    }
                    Err(reason) => self.refuse(&reason),
                }
            }),
            Some(Err(error)) => self.refuse(&error.to_string()),
        }
    }

    /// Goes to a fragment, even if the address already has it.
    pub fn visit(self, target: &str) {
        untrack(|| self.save());
        set_address(target, true);
        self.follow_address();
    }

    /// Puts a link to the open document in the address bar, unless that names a lesson.
    pub fn show_in_address(self, fragment: &str) {
        if self.lesson.with_untracked(Option::is_none) {
            set_address(fragment, false);
        }
    }

    /// The example that is open, if nothing about it has been changed.
    pub fn untouched_example(self) -> Option<String> {
        let Home::Example(id) = self.home.get() else { return None };
        self.example.with_value(|it| *it == Some(self.state.document().0)).then_some(id)
    }

    /// Opens a document. Unless its home is a draft, editing it makes a new one.
    pub fn open(self, document: Document, home: Home) {
        untrack(|| self.save());
        self.state.from_link.set(false);
        self.editors.open(document);
        self.baseline.set_value(Work::of(self.state));
        self.settle(home);
    }

    /// Opens the visitor's work on an exercise, or the exercise itself if there is none.
    pub fn open_exercise(self, lesson: &str, exercise: Document) {
        untrack(|| self.save());
        let id = drafts::exercise_id(lesson);
        self.open(drafts::load(&id).map_or(exercise, |draft| draft.document), Home::Draft(id));
    }

    pub fn is_on_exercise(self, lesson: &str) -> bool {
        self.home.get() == Home::Draft(drafts::exercise_id(lesson))
    }

    pub fn start_draft(self) {
        let language = self.state.read.with_untracked(|read| read.language);
        self.open_draft(drafts::new_id(), library::starter(language));
    }

    fn open_draft(self, id: String, document: Document) {
        self.open(document, Home::Draft(id));
        self.close_lesson();
        set_address("", true);
        self.state.front.set(Some(Pane::Source));
    }

    fn open_last_draft(self) {
        untrack(|| self.save());
        let of_this_tab = storage::get_for_tab(CURRENT_DRAFT).and_then(|id| drafts::load(&id));
        match of_this_tab.or_else(|| drafts::list().into_iter().next()) {
            Some(draft) => self.open(draft.document, Home::Draft(draft.id)),
            None => self.open_example(library::FIRST_EXAMPLE.into(), library::first_example()),
        }
    }

    fn open_example(self, id: String, document: Document) {
        self.open(document, Home::Example(id));
        self.example.set_value(Some(untrack(|| self.state.document().0)));
    }

    fn open_link(self, document: Document) {
        // Sharing puts the link in the address bar, and a reload should still be the same draft.
        let draft = storage::get_for_tab(CURRENT_DRAFT).and_then(|id| drafts::load(&id));
        match draft.filter(|draft| draft.document == document) {
            Some(draft) => self.open(document, Home::Draft(draft.id)),
            None => {
                self.open(document, Home::Nowhere);
                self.state.from_link.set(true);
            }
        }
    }

    fn refuse(self, reason: &str) {
        self.notices.error(format!("The link could not be opened: {reason}."));
        if self.state.opened.get_untracked() > 0 {
            return;
        }
        if Mode::get().embed {
            self.open(Document::default(), Home::Nowhere)
        } else {
            self.open_last_draft()
        }
    }

    fn close_lesson(self) {
        self.lesson.set(None);
        if self.state.front.get_untracked().is_none() {
            self.state.front.set(Some(Pane::Source));
        }
    }

    fn settle(self, home: Home) {
        if let Home::Draft(id) = &home
            && drafts::is_listed(id)
            && !Mode::get().embed
        {
            storage::set_for_tab(CURRENT_DRAFT, Some(id));
        }
        self.home.set(home);
    }

    fn save_as_it_changes(self) {
        let state = self.state;
        Effect::new(move || {
            state.track_document();
            let edited = self.baseline.with_value(|old| *old != Work::of(state));
            if edited && self.lesson.with_untracked(Option::is_none) && !fragment().is_empty() {
                // The address names the text as it was, which a reload must not bring back.
                untrack(|| self.save());
                set_address("", false);
            } else {
                let save = Timeout::new(SAVE_DELAY_MS, move || untrack(|| self.save()));
                self.pending_save.set_value(Some(save));
            }
        });
        let save = move |_: &web_sys::Event| untrack(|| self.save());
        EventListener::new(&window(), "pagehide", save).forget();
        EventListener::new(&document(), "visibilitychange", save).forget();
        let options = EventListenerOptions::enable_prevent_default();
        EventListener::new_with_options(&window(), "beforeunload", options, move |event| {
            save(event);
            if drafts::any_unsaved() {
                event.prevent_default();
            }
        })
        .forget();
    }

    pub fn save(self) {
        if Mode::get().embed {
            return;
        }
        let (work, before) = (Work::of(self.state), self.baseline.get_value());
        let edited = work != before;
        let (source, baseline) = (work.source.clone(), before.source);
        let own = match self.home.get() {
            Home::Draft(id) => Some((drafts::load(&id).map(|draft| draft.document), id)),
            _ => None,
        };
        let id = match own {
            Some((Some(stored), id))
                if *stored.source == *baseline || *stored.source == *source =>
            {
                if !edited && stored == self.state.document().0 {
                    return;
                }
                id
            }
            _ if !edited => return,
            Some((None, id)) => id,
            Some((Some(_), _)) => {
                self.state.title.update(|title| title.push_str(" (copy)"));
                self.notices.error(
                    "Another tab changed this draft, so your edits here are saved as a copy.",
                );
                drafts::new_id()
            }
            None => {
                self.retitle_if_replaced(&baseline, &source);
                drafts::new_id()
            }
        };
        self.store(&id);
        self.baseline.set_value(work);
        if self.home.get() != Home::Draft(id.clone()) {
            self.settle(Home::Draft(id));
        }
    }

    /// A shader pasted over an example is not that example. It may bring its own file name along.
    fn retitle_if_replaced(self, old: &str, new: &str) {
        let kept = |line: &&str| line.len() > 3 && new.contains(*line);
        let sample: Vec<_> = old.lines().take(TITLE_SAMPLE_LINES).collect();
        if old != new && sample.iter().copied().filter(kept).count() * 4 < sample.len() {
            let path = pasted::clean(new).path.unwrap_or_default();
            self.state.title.set(path.rsplit(['/', '\\']).next().unwrap_or_default().into());
        }
    }

    fn store(self, id: &str) {
        let was_saving = !drafts::any_unsaved();
        drafts::store(id, &self.state.document().0);
        if was_saving && drafts::any_unsaved() {
            self.notices.error(
                "Your draft could not be saved: this browser's storage is full or blocked. \
                 It is kept while this tab is open. Use Save file or Share to keep it longer.",
            );
        }
    }
}

fn fragment() -> String {
    window().location().hash().unwrap_or_default().trim_start_matches('#').to_owned()
}

/// Changes the fragment without opening it, as a new entry in the history or in place.
fn set_address(target: &str, new_entry: bool) {
    let (Ok(history), location) = (window().history(), window().location()) else { return };
    if target == fragment() {
        return;
    }
    let mut address = location.pathname().unwrap_or_default();
    address += &location.search().unwrap_or_default();
    if !target.is_empty() {
        address = format!("{address}#{target}");
    }
    _ = match new_entry {
        true => history.push_state_with_url(&JsValue::NULL, "", Some(&address)),
        false => history.replace_state_with_url(&JsValue::NULL, "", Some(&address)),
    };
}
