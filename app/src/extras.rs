//! Everything that the first output can do without: running, results, the debugger, explanations,
//! dialogs and options. It is downloaded after that output, or as soon as it is wanted.
//!
//! `app/build/wasm.ts` moves whatever only `download` reaches into a file of its own, so the rest
//! of the page must come here through `Extra` alone. A debug build is not split.

use crate::documents::{Documents, DraftsDialog};
use crate::library::{GalleryDialog, LessonPanel, LessonsDialog};
use crate::shell::{Dialogs, HelpDialog};
use crate::state::{State, Status, Tab};
use crate::{debug, explain, outputs, problems, results, run, share, shell, source};
use gloo_events::{EventListener, EventListenerOptions};
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_split_helpers::SplitLoaderError;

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

#[derive(Clone, Copy)]
pub struct Extras {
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

type Code = (fn(), fn(Extra) -> AnyView);

#[cfg(not(debug_assertions))]
#[wasm_split_helpers::wasm_split(extras, fallible)]
fn download() -> Result<Code, SplitLoaderError> {
    Ok((install, draw))
}

#[cfg(debug_assertions)]
async fn download() -> Result<Code, SplitLoaderError> {
    Ok((install, draw))
}

fn install() {
    outputs::forget_missing_entry(State::get());
    run::install();
    explain::install();
    debug::install();
}

fn draw(extra: Extra) -> AnyView {
    match extra {
        Extra::RunControls => run::RunControls().into_any(),
        Extra::OpenLink => share::OpenLink().into_any(),
        Extra::Menu(dialogs) => shell::menu(dialogs).into_any(),
        Extra::Dialogs(open) => view! {
            <DraftsDialog open=open.drafts />
            <GalleryDialog open=open.gallery />
            <LessonsDialog open=open.lessons />
            <HelpDialog open=open.help />
            <share::ShareDialog open=open.share />
        }
        .into_any(),
        Extra::Lesson => LessonPanel().into_any(),
        Extra::ReadControls => source::ReadControls().into_any(),
        Extra::OutputControls(index) => view! { <outputs::OutputControls index /> }.into_any(),
        Extra::Usage(index) => view! { <outputs::Usage index /> }.into_any(),
        Extra::Tab(Tab::Results) => results::ResultsTab().into_any(),
        Extra::Tab(Tab::Problems) => problems::ProblemsTab().into_any(),
        Extra::Tab(Tab::Layout) => explain::LayoutTab().into_any(),
        Extra::Tab(Tab::Diff) => explain::DiffTab().into_any(),
        Extra::Tab(Tab::Debug) => debug::DebugTab().into_any(),
    }
}

impl Extras {
    pub fn provide(state: State, documents: Documents) -> Self {
        let arrival = RwSignal::new(Arrival::Unasked);
        let extras = Self { arrival, owner: StoredValue::new(Owner::current()) };
        Effect::new(move || {
            let has_verdict = !matches!(state.status.get(), Status::Loading | Status::Compiling);
            if has_verdict || documents.lesson.with(Option::is_some) {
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
            let (Ok((install, draw)), Some(owner)) = (download().await, self.owner.get_value())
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
