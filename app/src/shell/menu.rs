//! The menu at the right of the top bar.

use crate::browser::mode::Theme;
use crate::documents::{Arrivals, Documents};
use crate::editor::Editors;
use crate::state::{Dialogs, Preferences};
use crate::ui::{Icon, Select, Switch, icons};
use leptos::prelude::*;

pub fn opener(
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
    let (editors, arrivals) = (Editors::get(), Arrivals::get());
    let themes = Theme::ALL.map(|theme| (theme.id().to_owned(), theme.title().to_owned()));
    let choose_theme =
        move |id: String| preferences.choose_theme(Theme::from_id(&id).unwrap_or_default());
    view! {
        {action("menu-item", icons::PLUS, "New draft", Box::new(move || documents.start_draft()))}
        {action("menu-item", icons::UPLOAD, "Open file…", Box::new(move || documents.pick_file(arrivals)))}
        {action("menu-item", icons::DOWNLOAD, "Save file", Box::new(move || documents.save_file()))}
        {opener("menu-item narrow-only", icons::GRID, "Examples", dialogs.gallery)}
        {opener("menu-item narrow-only", icons::BOOK, "Lessons", dialogs.lessons)}
        <hr />
        {action("menu-item", icons::UNDO, "Undo", Box::new(move || editors.undo()))}
        {action("menu-item", icons::REDO, "Redo", Box::new(move || editors.redo()))}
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
