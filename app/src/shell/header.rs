//! The bar at the top.

use super::menu::opener;
use crate::browser::mode::Mode;
use crate::browser::site;
use crate::state::{Dialogs, Extra, Extras, Pane, State, nothing, waiting};
use crate::ui::{Icon, Popover, icons};
use leptos::prelude::*;

#[component]
pub fn Header() -> impl IntoView {
    if Mode::get().embed { embed_header().into_any() } else { full_header().into_any() }
}

fn brand() -> impl IntoView {
    view! {
        <h1 class="brand">
            <img src=site::build_url("icon.svg") alt="" width="24" height="24" />
            <span>"Shaderlens"</span>
        </h1>
    }
}

fn run_slot() -> impl IntoView {
    let not_yet = || {
        view! {
            <div class="run-controls">
                <button type="button" class="button primary" disabled>
                    <Icon path=icons::PLAY />
                    <span>"Run"</span>
                </button>
            </div>
        }
        .into_any()
    };
    view! { <div class="run-slot">{Extras::get().show(Extra::RunControls, not_yet)}</div> }
}

fn embed_header() -> impl IntoView {
    let state = State::get();
    view! {
        <header class="top-bar">
            {brand()} <span class="embed-title">{state.title}</span>
            {Mode::get().shows(Pane::Bottom).then(run_slot)}
            {Extras::get().show(Extra::OpenLink, nothing)}
        </header>
    }
}

fn full_header() -> impl IntoView {
    let (state, dialogs) = (State::get(), Dialogs::default());
    let title = move || Some(state.title.get()).filter(|it| !it.trim().is_empty());
    view! {
        <header class="top-bar">
            {brand()}
            <nav aria-label="Library">
                <button
                    type="button"
                    class="button quiet document-name"
                    title="Your drafts"
                    on:click=move |_| dialogs.drafts.set(true)
                >
                    <span class="visually-hidden">"Drafts: "</span>
                    <span class="ellipsis">{move || title().unwrap_or("Untitled".into())}</span>
                    <Icon path=icons::CHEVRON_DOWN />
                </button>
                {opener("button quiet wide-only", icons::GRID, "Examples", dialogs.gallery)}
                {opener("button quiet wide-only", icons::BOOK, "Lessons", dialogs.lessons)}
            </nav>
            {run_slot()}
            <button type="button" class="button" on:click=move |_| dialogs.share.set(true)>
                <Icon path=icons::LINK />
                <span class="wide-only-label">"Share"</span>
            </button>
            <Popover icon=icons::MENU label="Menu">
                {Extras::get().show(Extra::Menu(dialogs), waiting)}
            </Popover>
            {Extras::get().show(Extra::Dialogs(dialogs), nothing)}
        </header>
    }
}
