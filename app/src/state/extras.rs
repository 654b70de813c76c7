//! The places for everything that the first output can do without: running, results, the debugger,
//! explanations, dialogs and options. It is downloaded after that output, or as soon as it is wanted.

use super::compilation::Status;
use super::page::State;
use super::panes::Tab;
use gloo_events::{EventListener, EventListenerOptions};
use leptos::prelude::*;
use leptos::task::spawn_local;
use std::pin::Pin;

#[derive(Clone, Copy)]
pub enum Extra {
    RunControls,
    OpenLink,
    Menu(Dialogs),
    Dialogs(Dialogs),
    Lesson,
    ReadControls,
    OutputControls(usize),
    Usage(usize),
    Tab(Tab),
}

/// Whether each dialog is open.
#[derive(Clone, Copy, Default)]
pub struct Dialogs {
    pub drafts: RwSignal<bool>,
    pub gallery: RwSignal<bool>,
    pub lessons: RwSignal<bool>,
    pub help: RwSignal<bool>,
    pub share: RwSignal<bool>,
}

#[derive(Clone, Copy)]
pub struct Extras {
    download: Download,
    arrival: RwSignal<Arrival>,
    /// Where the features' contexts go, for the whole page to see.
    owner: StoredValue<Option<Owner>>,
}

#[derive(Clone, Copy)]
enum Arrival {
    Unasked,
    Downloading,
    Failed,
    Here(fn(Extra) -> AnyView),
}

/// The code that comes in the download.
pub struct Parts {
    /// Provides the features' contexts.
    pub install: fn(),
    pub draw: fn(Extra) -> AnyView,
}

type Download = fn() -> Pin<Box<dyn Future<Output = Option<Parts>>>>;

impl Extras {
    pub fn provide(state: State, download: Download) -> Self {
        let arrival = RwSignal::new(Arrival::Unasked);
        let extras = Self { download, arrival, owner: StoredValue::new(Owner::current()) };
        Effect::new(move || {
            let has_verdict = !matches!(state.status.get(), Status::Loading | Status::Compiling);
            if has_verdict || state.lesson.with(Option::is_some) {
                extras.fetch();
            }
        });
        for event in ["pointerdown", "keydown"] {
            let options = EventListenerOptions::run_in_capture_phase();
            EventListener::new_with_options(&window(), event, options, move |_| extras.fetch())
                .forget();
        }
        provide_context(extras);
        extras
    }

    pub fn get() -> Self {
        expect_context()
    }

    pub fn are_here(self) -> bool {
        matches!(self.arrival.get(), Arrival::Here(_))
    }

    /// Shows `extra` once it has arrived, and `meanwhile` until then.
    pub fn show(self, extra: Extra, meanwhile: fn() -> AnyView) -> impl IntoView {
        let draw = Memo::new_owning(move |old| match self.arrival.get() {
            Arrival::Here(draw) => (Some(draw), true),
            _ => (None, old.is_none()),
        });
        move || match draw.get() {
            Some(draw) => untrack(|| draw(extra)),
            None => meanwhile(),
        }
    }

    fn fetch(self) {
        if !matches!(self.arrival.get_untracked(), Arrival::Unasked | Arrival::Failed) {
            return;
        }
        self.arrival.set(Arrival::Downloading);
        spawn_local(async move {
            let (Some(Parts { install, draw }), Some(owner)) =
                ((self.download)().await, self.owner.get_value())
            else {
                return self.arrival.set(Arrival::Failed);
            };
            owner.with(install);
            self.arrival.set(Arrival::Here(draw));
        });
    }
}

pub fn nothing() -> AnyView {
    ().into_any()
}

/// Stands in for a panel that has not arrived.
pub fn waiting() -> AnyView {
    let extras = Extras::get();
    let failed = move || matches!(extras.arrival.get(), Arrival::Failed);
    view! {
        <p class="empty" hidden=failed>"Loading…"</p>
        <p class="empty" role="alert" hidden=move || !failed()>
            "Part of the page could not be downloaded. Your text is safe. "
            <button type="button" class="link" on:click=move |_| extras.fetch()>"Try again"</button>
        </p>
    }
    .into_any()
}
