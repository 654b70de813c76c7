//! The frame of the page: it makes the shared state and lays the features out.

mod bottom;
mod header;
mod help;
mod mode;
mod preferences;
mod splitter;
mod workspace;

pub use header::{Dialogs, menu};
pub use help::HelpDialog;
pub use mode::Mode;
pub use preferences::Preferences;
pub use workspace::CollapseButton;

use crate::compile::Compiler;
use crate::documents::Documents;
use crate::editor::Editors;
use crate::extras::Extras;
use crate::problems::Problems;
use crate::state::{State, Status};
use crate::ui::{NoticeList, Notices};
use gloo_events::EventListener;
use leptos::prelude::*;

/// Below this width the panes are tabs.
const NARROW: &str = "(max-width: 760px)";

#[component]
pub fn App() -> impl IntoView {
    Preferences::provide();
    Notices::provide();
    let state = State::provide();
    follow_window_width(state);
    let problems = Problems::provide(state);
    Editors::provide(state, problems);
    Compiler::provide(state);
    let documents = Documents::provide();
    let extras = Extras::provide(state, documents);
    documents.follow_address();
    keep_offline_once_loaded(state);
    Effect::new(move || match state.title.get().trim() {
        "" => document().set_title("Shaderlens"),
        title => document().set_title(&format!("{title} · Shaderlens")),
    });

    let status = move || match state.status.get() {
        Status::Loading => "loading",
        Status::Compiling => "compiling",
        Status::Good => "good",
        Status::Errors => "errors",
        Status::Failed(_) => "failed",
    };
    view! {
        <div
            class="app"
            class:embed=Mode::get().embed
            class:narrow=state.narrow
            class:whole=move || extras.are_here()
            data-status=status
        >
            <header::Header />
            <workspace::Workspace />
            <NoticeList />
        </div>
    }
}

fn follow_window_width(state: State) {
    let Ok(Some(query)) = window().match_media(NARROW) else { return };
    state.narrow.set(query.matches());
    EventListener::new(&query.clone(), "change", move |_| state.narrow.set(query.matches()))
        .forget();
}

/// Waits for the compiler, so that the lessons do not compete with it for the network.
fn keep_offline_once_loaded(state: State) {
    Effect::new(move |done: Option<bool>| {
        if done == Some(true) || Mode::get().embed {
            return true;
        }
        let loaded = matches!(state.status.get(), Status::Good | Status::Errors);
        if loaded {
            crate::site::keep_offline();
        }
        loaded
    });
}
