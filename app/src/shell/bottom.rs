//! The tabs of the bottom pane.

use super::Mode;
use crate::extras::{Extra, Extras, waiting};
use crate::problems::Problems;
use crate::state::{Pane, State, Tab};
use crate::ui::{IconButton, icons, move_among_tabs};
use leptos::prelude::*;
use shaderlens_model::Severity;

#[component]
pub fn BottomPane() -> impl IntoView {
    let state = State::get();
    let open = move || state.is_visible(Pane::Bottom);
    let toggle = move |_| match untrack(open) {
        true => state.collapsed.update(|collapsed| collapsed.push(Pane::Bottom)),
        false => state.show(Pane::Bottom),
    };
    let label = move || if open() { "Collapse the bottom pane" } else { "Expand the bottom pane" };
    view! {
        <div class="pane-header">
            <div class="tabs" role="tablist" aria-label="Results and tools" on:keydown=move_among_tabs>
                {Tab::ALL.map(|it| tab(state, it)).into_iter().collect_view()}
            </div>
            <span class="spacer"></span>
            <Show when=move || !state.narrow.get() && !Mode::get().embed>
                <IconButton
                    icon=icons::CHEVRON_DOWN
                    label=Signal::derive(move || label().to_owned())
                    attr:data-flips=""
                    on:click=toggle
                />
            </Show>
        </div>
        {Tab::ALL.map(|it| panel(state, it)).into_iter().collect_view()}
    }
}

fn tab(state: State, tab: Tab) -> impl IntoView {
    let problems = Problems::get();
    let selected = move || state.tab.get() == tab;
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
            id=format!("tab-{}", tab.id())
            aria-controls=format!("panel-{}", tab.id())
            aria-selected=move || selected().to_string()
            tabindex=move || if selected() { "0" } else { "-1" }
            on:click=move |_| state.show_tab(tab)
        >
            {tab.title()}
            {count}
        </button>
    }
}

/// A panel is made when it is first shown, and then kept.
fn panel(state: State, tab: Tab) -> impl IntoView {
    let wanted = Memo::new(move |was: Option<&bool>| {
        was == Some(&true) || tab == Tab::Results || state.tab.get() == tab
    });
    let content = move || Extras::get().show(Extra::Tab(tab), waiting);
    view! {
        <div
            class="tab-panel"
            role="tabpanel"
            tabindex="0"
            id=format!("panel-{}", tab.id())
            aria-labelledby=format!("tab-{}", tab.id())
            hidden=move || state.tab.get() != tab || !state.is_visible(Pane::Bottom)
        >
            {move || wanted.get().then(|| untrack(content))}
        </div>
    }
}
