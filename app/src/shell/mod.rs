//! The frame of the page: it makes the shared state and lays the features out.

mod bottom;
mod extras;
mod header;
mod help;
mod menu;
mod splitter;
mod workspace;

use crate::browser::mode::Mode;
use crate::browser::site;
use crate::compile::Compiler;
use crate::state::{Extras, Preferences, Problems, State, Status};
use crate::ui::{NoticeList, Notices};
use crate::{documents, editor};
use leptos::prelude::*;

#[component]
pub fn App() -> impl IntoView {
    Preferences::provide();
    Notices::provide();
    let state = State::provide();
    editor::provide(state, Problems::provide(state));
    Compiler::provide(state);
    documents::provide();
    let extras = Extras::provide(state, extras::download);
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
            class:narrow=state.panes.narrow
            class:whole=move || extras.are_here()
            data-status=status
        >
            <header::Header />
            // Whatever was typed before a document is open would be lost when it opens.
            <Show when=move || { state.document.opened.get() > 0 }>
                <workspace::Workspace />
            </Show>
            <NoticeList />
        </div>
    }
}

/// Waits for the compiler, so that the lessons do not compete with it for the network.
fn keep_offline_once_loaded(state: State) {
    Effect::new(move |done: Option<bool>| {
        if done == Some(true) || Mode::get().embed {
            return true;
        }
        let loaded = matches!(state.status.get(), Status::Good | Status::Errors);
        if loaded {
            site::keep_offline();
        }
        loaded
    });
}
