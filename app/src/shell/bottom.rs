//! The tabs of the bottom pane.

use crate::browser::mode::Mode;
use crate::state::{Extra, Extras, Outdated, Pane, Problems, State, Tab, waiting};
use crate::ui::{IconButton, icons, move_among_tabs};
use leptos::prelude::*;
use shaderlens_model::Severity;

#[component]
pub fn BottomPane() -> impl IntoView {
    let state = State::get();
    let open = move || state.panes.is_visible(Pane::Bottom);
    let toggle = move |_| match untrack(open) {
        true => state.panes.collapse(Pane::Bottom),
        false => state.panes.show(Pane::Bottom),
    };
    let label = move || if open() { "Collapse the bottom pane" } else { "Expand the bottom pane" };
    view! {
        <div class="pane-header">
            <div class="tabs" role="tablist" aria-label="Results and tools" on:keydown=move_among_tabs>
                {Tab::ALL.map(|it| tab(state, it)).into_iter().collect_view()}
            </div>
            <span class="spacer"></span>
            <Show when=move || !state.panes.narrow.get() && !Mode::get().embed>
                <IconButton
                    icon=icons::CHEVRON_DOWN
                    label=Signal::derive(move || label().to_owned())
                    attr:data-flips=""
                    on_click=toggle
                />
            </Show>
        </div>
        {Tab::ALL.map(|it| panel(state, it)).into_iter().collect_view()}
    }
}

fn tab(state: State, tab: Tab) -> impl IntoView {
    let problems = Problems::get();
    let selected = move || state.panes.tab.get() == tab;
    let outdated = move || match tab {
        Tab::Results => state.outdated.results.get(),
        Tab::Layout => state.outdated.layout.get(),
        // A debugger ends at an edit, and the diff marks each of its parts.
        Tab::Problems | Tab::Diff | Tab::Debug => None,
    };
    let count = move || {
        let count = if tab == Tab::Problems { problems.with(<[_]>::len) } else { 0 };
        let errors = problems.count(Severity::Error) > 0;
        (count > 0).then(|| view! { <span class="badge" class:error=errors>{count}</span> })
    };
    view! {
        <button
            type="button"
            class="tab"
            role="tab"
            data-outdated=move || Outdated::attribute(outdated())
            title=move || outdated().map(|_| "Out of date")
            id=format!("tab-{}", tab.id())
            aria-controls=format!("panel-{}", tab.id())
            aria-selected=move || selected().to_string()
            tabindex=move || if selected() { "0" } else { "-1" }
            on:click=move |_| state.panes.show_tab(tab)
        >
            {tab.title()}
            {count}
        </button>
    }
}

/// A panel is made when it is first shown, and then kept.
fn panel(state: State, tab: Tab) -> impl IntoView {
    let wanted = Memo::new(move |was: Option<&bool>| {
        was == Some(&true) || tab == Tab::Results || state.panes.tab.get() == tab
    });
    let content = move || Extras::get().show(Extra::Tab(tab), waiting);
    view! {
        <div
            class="tab-panel"
            role="tabpanel"
            tabindex="0"
            id=format!("panel-{}", tab.id())
            aria-labelledby=format!("tab-{}", tab.id())
            hidden=move || state.panes.tab.get() != tab || !state.panes.is_visible(Pane::Bottom)
        >
            {move || wanted.get().then(|| untrack(content))}
        </div>
    }
}
