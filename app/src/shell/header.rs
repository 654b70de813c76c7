//! The bar at the top.

use super::Mode;
use super::preferences::{Preferences, Theme};
use crate::documents::Documents;
use crate::extras::{Extra, Extras, nothing, waiting};
use crate::site;
use crate::state::State;
use crate::ui::{Icon, Popover, Select, Switch, icons};
use leptos::prelude::*;

/// Whether each dialog is open.
#[derive(Clone, Copy, Default)]
pub struct Dialogs {
    pub drafts: RwSignal<bool>,
    pub gallery: RwSignal<bool>,
    pub lessons: RwSignal<bool>,
    pub help: RwSignal<bool>,
    pub share: RwSignal<bool>,
}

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
            {run_slot()}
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

fn opener(
    class: &'static str,
    icon: &'static str,
    label: &'static str,
    open: RwSignal<bool>,
) -> impl IntoView {
    action(class, icon, label, Box::new(move || open.set(true)))
}

fn action(
    class: &'static str,
    icon: &'static str,
    label: &'static str,
    act: Box<dyn Fn()>,
) -> impl IntoView {
    view! {
        <button type="button" class=class on:click=move |_| act()>
            <Icon path=icon />
            {label}
        </button>
    }
}

pub fn menu(dialogs: Dialogs) -> impl IntoView {
    let (preferences, documents) = (Preferences::get(), Documents::get());
    let themes = Theme::ALL.map(|theme| (theme.id().to_owned(), theme.title().to_owned()));
    let choose_theme =
        move |id: String| preferences.choose_theme(Theme::from_id(&id).unwrap_or_default());
    view! {
        {action("menu-item", icons::PLUS, "New draft", Box::new(move || documents.start_draft()))}
        {action("menu-item", icons::UPLOAD, "Open file…", Box::new(move || documents.pick_file()))}
        {action("menu-item", icons::DOWNLOAD, "Save file", Box::new(move || documents.save_file()))}
        {opener("menu-item narrow-only", icons::GRID, "Examples", dialogs.gallery)}
        {opener("menu-item narrow-only", icons::BOOK, "Lessons", dialogs.lessons)}
        <hr />
        <div class="field">
            <span>"Theme"</span>
            <Select
                label="Theme"
                options=themes.to_vec()
                value=Signal::derive(move || preferences.theme.get().id().to_owned())
                on_change=choose_theme
            />
        </div>
        <Switch
            label="Colour linked lines"
            checked=preferences.bands
            on_change=move |on| preferences.choose_bands(on)
        />
        <Switch
            label="Wrap long lines"
            checked=preferences.wraps
            on_change=move |on| preferences.choose_wrapping(on)
        />
        <Switch
            label="Presentation mode"
            checked=preferences.presenting
            on_change=move |on| preferences.presenting.set(on)
        />
        <hr />
        {opener("menu-item", icons::INFO, "Keys and run script", dialogs.help)}
    }
}
