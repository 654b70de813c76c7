//! The panes: side by side in a wide window, and tabs in a narrow one.

use super::Mode;
use super::bottom::BottomPane;
use super::splitter::Splitter;
use crate::documents::Documents;
use crate::extras::{Extra, Extras, nothing};
use crate::outputs::{OutputPane, target_title};
use crate::source::SourcePane;
use crate::state::{Pane, State};
use crate::storage;
use crate::ui::{Icon, IconButton, icons, move_among_tabs};
use leptos::prelude::*;

const TOP_PANES: [Pane; 3] = [Pane::Source, Pane::First, Pane::Second];
/// The weights of the three top panes, of their row, and of the bottom pane.
const DEFAULT_WEIGHTS: [u32; 5] = [1200, 1000, 1000, 1200, 800];
const TOP_ROW: usize = 3;
const BOTTOM: usize = 4;
const IDS: [&str; 5] = ["pane-source", "pane-first", "pane-second", "pane-row", "pane-bottom"];

#[derive(Clone, Copy)]
struct Weights(RwSignal<[u32; 5]>);

#[component]
pub fn Workspace() -> impl IntoView {
    let (state, weights) = (State::get(), Weights::stored());
    let row_visible = move || TOP_PANES.iter().any(|pane| state.is_visible(*pane));
    let row_splits = move || row_visible() && state.is_visible(Pane::Bottom);
    view! {
        <main class="workspace">
            <PaneTabs />
            {Extras::get().show(Extra::Lesson, nothing)}
            <div class="panes">
                <div
                    class="pane-row"
                    id=IDS[TOP_ROW]
                    class:folded=move || !row_visible()
                    style=("--weight", move || weights.css(TOP_ROW))
                >
                    {top_pane(state, weights, 0, SourcePane().into_any())}
                    {top_pane(state, weights, 1, view! { <OutputPane index=0 /> }.into_any())}
                    {top_pane(state, weights, 2, view! { <OutputPane index=1 /> }.into_any())}
                </div>
                <Show when=row_splits>
                    {weights.splitter("Resize the bottom pane", Signal::stored(TOP_ROW), BOTTOM)}
                </Show>
                <section
                    class="pane bottom-pane"
                    id=IDS[BOTTOM]
                    aria-label="Results and tools"
                    hidden=move || {
                        !state.is_visible(Pane::Bottom)
                            && (state.narrow.get() || !Mode::get().shows(Pane::Bottom))
                    }
                    class:folded=move || !state.is_visible(Pane::Bottom)
                    style=("--weight", move || weights.css(BOTTOM))
                >
                    <BottomPane />
                </section>
            </div>
        </main>
    }
}

fn top_pane(state: State, weights: Weights, index: usize, content: AnyView) -> impl IntoView {
    let pane = TOP_PANES[index];
    let before = Memo::new(move |_| (0..index).rfind(|other| state.is_visible(TOP_PANES[*other])));
    let splits = move || state.is_visible(pane) && before.get().is_some();
    let on_rail = move || Mode::get().shows(pane) && !state.narrow.get() && !state.is_visible(pane);
    let label = ["", "Resize the first output", "Resize the second output"][index];
    let name = ["Source pane", "First output pane", "Second output pane"][index];
    view! {
        <Show when=splits>
            {weights.splitter(label, Signal::derive(move || before.get().unwrap_or(0)), index)}
        </Show>
        <button
            type="button"
            class="rail"
            id=format!("{}-rail", IDS[index])
            hidden=move || !on_rail()
            on:click=move |_| {
                state.show(pane);
                focus_soon(format!("{}-collapse", IDS[index]));
            }
        >
            <Icon path=icons::PLUS />
            <span class="visually-hidden">"Expand "</span>
            <span class="rail-title">{move || title(state, pane)}</span>
        </button>
        <section
            class="pane"
            id=IDS[index]
            aria-label=name
            hidden=move || !state.is_visible(pane)
            style=("--weight", move || weights.css(index))
        >
            {content}
        </section>
    }
}

/// For the header of a top pane.
#[component]
pub fn CollapseButton(pane: Pane) -> impl IntoView {
    let (state, id) = (State::get(), IDS[pane as usize]);
    let collapse = move |_| {
        state.collapsed.update(|collapsed| collapsed.push(pane));
        focus_soon(format!("{id}-rail"));
    };
    view! {
        <Show when=move || !state.narrow.get() && !Mode::get().embed>
            <IconButton
                icon=icons::COLLAPSE
                label=Signal::derive(move || format!("Collapse {}", title(state, pane)))
                attr:id=format!("{id}-collapse")
                on:click=collapse
            />
        </Show>
    }
}

/// The button that had the focus is about to be hidden, so its counterpart takes over.
fn focus_soon(id: String) {
    use wasm_bindgen::JsCast;
    request_animation_frame(move || {
        if let Some(element) = document().get_element_by_id(&id) {
            _ = element.unchecked_into::<web_sys::HtmlElement>().focus();
        }
    });
}

#[component]
fn PaneTabs() -> impl IntoView {
    let (state, documents) = (State::get(), Documents::get());
    let panes = Memo::new(move |_| {
        let lesson = documents.lesson.with(|lesson| lesson.as_ref().map(|_| None));
        let shown = Pane::ALL.into_iter().filter(|pane| Mode::get().shows(*pane));
        lesson.into_iter().chain(shown.map(Some)).collect::<Vec<_>>()
    });
    let tab = move |pane: Option<Pane>| {
        let selected = move || state.front.get() == pane;
        view! {
            <button
                type="button"
                class="tab"
                role="tab"
                aria-selected=move || selected().to_string()
                tabindex=move || if selected() { "0" } else { "-1" }
                on:click=move |_| state.front.set(pane)
            >
                {move || pane.map_or("Lesson", |pane| title(state, pane))}
            </button>
        }
    };
    view! {
        <Show when=move || { state.narrow.get() && panes.with(Vec::len) > 1 }>
            <div class="tabs pane-tabs" role="tablist" aria-label="Panes" on:keydown=move_among_tabs>
                {move || panes.get().into_iter().map(tab).collect_view()}
            </div>
        </Show>
    }
}

fn title(state: State, pane: Pane) -> &'static str {
    match pane {
        Pane::Source => "Source",
        Pane::First => target_title(state.targets.get()[0]),
        Pane::Second => target_title(state.targets.get()[1]),
        Pane::Bottom => "Results",
    }
}

impl Weights {
    fn stored() -> Self {
        let stored = storage::get("panes").and_then(|text| {
            let weights = text.split(' ').filter_map(|it| it.parse().ok());
            weights.filter(|it| (1..10_000).contains(it)).collect::<Vec<u32>>().try_into().ok()
        });
        Self(RwSignal::new(stored.unwrap_or(DEFAULT_WEIGHTS)))
    }

    fn css(self, index: usize) -> String {
        self.0.get()[index].to_string()
    }

    fn splitter(self, label: &'static str, first: Signal<usize>, second: usize) -> impl IntoView {
        let share = move || {
            let weights = self.0.get();
            f64::from(weights[first.get()]) / f64::from(weights[first.get()] + weights[second])
        };
        let resize = move |share: f64| {
            let (mut weights, first) = (self.0.get_untracked(), first.get_untracked());
            let both = weights[first] + weights[second];
            weights[first] = (f64::from(both) * share).round() as u32;
            weights[second] = both - weights[first];
            self.0.set(weights);
            storage::set("panes", weights.map(|weight| weight.to_string()).join(" "));
        };
        view! {
            <Splitter
                label
                horizontal={second == BOTTOM}
                between=Signal::derive(move || [IDS[first.get()], IDS[second]])
                share=Signal::derive(share)
                on_resize=resize
            />
        }
    }
}
