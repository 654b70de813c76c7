//! The panes: side by side in a wide window, and tabs in a narrow one.

use super::bottom::BottomPane;
use super::splitter::Splitter;
use crate::browser::mode::Mode;
use crate::browser::storage;
use crate::outputs::OutputPane;
use crate::source::SourcePane;
use crate::state::{Extra, Extras, Outdated, Pane, State, nothing};
use crate::ui::{Icon, IconButton, icons, move_among_tabs};
use leptos::prelude::*;

const TOP_PANES: [Pane; 3] = [Pane::Source, Pane::First, Pane::Second];
/// The weights of the three top panes, of their row, and of the bottom pane.
const DEFAULT_WEIGHTS: [u32; 5] = [1200, 1000, 1000, 1200, 800];
/// An embed is low, and its results are most often what it is for.
const EMBED_WEIGHTS: [u32; 5] = [1200, 1000, 1000, 900, 1100];
const TOP_ROW: usize = 3;
const BOTTOM: usize = 4;
const IDS: [&str; 5] = ["pane-source", "pane-first", "pane-second", "pane-row", "pane-bottom"];

#[derive(Clone, Copy)]
struct Weights(RwSignal<[u32; 5]>);

#[component]
pub fn Workspace() -> impl IntoView {
    let (state, weights) = (State::get(), Weights::stored());
    let row_visible = move || TOP_PANES.iter().any(|pane| state.panes.is_visible(*pane));
    let row_splits = move || row_visible() && state.panes.is_visible(Pane::Bottom);
    // An embed is wide and low, so its results go beside a single other pane and not under it.
    let is_pair = TOP_PANES.iter().filter(|pane| Mode::get().shows(**pane)).count() == 1;
    let side_by_side = Mode::get().embed && is_pair;
    view! {
        <main class="workspace">
            <PaneTabs />
            {Extras::get().show(Extra::Lesson, nothing)}
            <div class="panes" class:side-by-side=side_by_side>
                <div
                    class="pane-row"
                    id=IDS[TOP_ROW]
                    class:folded=move || !row_visible()
                    style=("--weight", move || weights.css(TOP_ROW))
                >
                    {top_pane(state, weights, 0, view! { <SourcePane collapse=collapse_button(Pane::Source) /> }.into_any())}
                    {top_pane(state, weights, 1, view! { <OutputPane index=0 collapse=collapse_button(Pane::First) /> }.into_any())}
                    {top_pane(state, weights, 2, view! { <OutputPane index=1 collapse=collapse_button(Pane::Second) /> }.into_any())}
                </div>
                <Show when=row_splits>
                    {weights.splitter("Resize the bottom pane", Signal::stored(TOP_ROW), BOTTOM, !side_by_side)}
                </Show>
                <section
                    class="pane bottom-pane"
                    id=IDS[BOTTOM]
                    aria-label="Results and tools"
                    hidden=move || {
                        !state.panes.is_visible(Pane::Bottom)
                            && (state.panes.narrow.get() || !Mode::get().shows(Pane::Bottom))
                    }
                    class:folded=move || !state.panes.is_visible(Pane::Bottom)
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
    let before =
        Memo::new(move |_| (0..index).rfind(|other| state.panes.is_visible(TOP_PANES[*other])));
    let splits = move || state.panes.is_visible(pane) && before.get().is_some();
    let on_rail = move || {
        Mode::get().shows(pane) && !state.panes.narrow.get() && !state.panes.is_visible(pane)
    };
    let label = ["", "Resize the first output", "Resize the second output"][index];
    let name = ["Source pane", "First output pane", "Second output pane"][index];
    view! {
        <Show when=splits>
            {weights.splitter(label, Signal::derive(move || before.get().unwrap_or(0)), index, false)}
        </Show>
        <button
            type="button"
            class="rail"
            id=format!("{}-rail", IDS[index])
            hidden=move || !on_rail()
            on:click=move |_| {
                state.panes.show(pane);
                focus_soon(format!("{}-collapse", IDS[index]));
            }
        >
            <Icon path=icons::PLUS />
            <span class="visually-hidden">"Expand "</span>
            <span class="rail-title">{move || state.panes.title(pane)}</span>
        </button>
        <section
            class="pane"
            id=IDS[index]
            aria-label=name
            hidden=move || !state.panes.is_visible(pane)
            style=("--weight", move || weights.css(index))
        >
            {content}
        </section>
    }
}

/// For the header of a top pane.
fn collapse_button(pane: Pane) -> AnyView {
    let (state, id) = (State::get(), IDS[pane as usize]);
    let collapse = move |_| {
        state.panes.collapse(pane);
        focus_soon(format!("{id}-rail"));
    };
    view! {
        <Show when=move || !state.panes.narrow.get() && !Mode::get().embed>
            <IconButton
                icon=icons::COLLAPSE
                label=Signal::derive(move || format!("Collapse {}", state.panes.title(pane)))
                attr:id=format!("{id}-collapse")
                on_click=collapse
            />
        </Show>
    }
    .into_any()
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
    let state = State::get();
    let panes = Memo::new(move |_| {
        let lesson = state.lesson.with(|lesson| lesson.as_ref().map(|_| None));
        let shown = Pane::ALL.into_iter().filter(|pane| Mode::get().shows(*pane));
        lesson.into_iter().chain(shown.map(Some)).collect::<Vec<_>>()
    });
    let tab = move |pane: Option<Pane>| {
        let selected = move || state.panes.front.get() == pane;
        let outdated = move || match pane? {
            Pane::Source => None,
            Pane::First => state.outdated.outputs[0].get(),
            Pane::Second => state.outdated.outputs[1].get(),
            Pane::Bottom => state.outdated.results.get(),
        };
        view! {
            <button
                type="button"
                class="tab"
                role="tab"
                data-outdated=move || Outdated::attribute(outdated())
                title=move || outdated().map(|_| "Out of date")
                aria-selected=move || selected().to_string()
                tabindex=move || if selected() { "0" } else { "-1" }
                on:click=move |_| state.panes.front.set(pane)
            >
                {move || pane.map_or("Lesson", |pane| state.panes.title(pane))}
            </button>
        }
    };
    view! {
        <Show when=move || { state.panes.narrow.get() && panes.with(Vec::len) > 1 }>
            <div class="tabs pane-tabs" role="tablist" aria-label="Panes" on:keydown=move_among_tabs>
                {move || panes.get().into_iter().map(tab).collect_view()}
            </div>
        </Show>
    }
}

impl Weights {
    fn stored() -> Self {
        let stored = storage::get("panes").and_then(|text| {
            let weights = text.split(' ').filter_map(|it| it.parse().ok());
            weights.filter(|it| (1..10_000).contains(it)).collect::<Vec<u32>>().try_into().ok()
        });
        let default = if Mode::get().embed { EMBED_WEIGHTS } else { DEFAULT_WEIGHTS };
        Self(RwSignal::new(stored.unwrap_or(default)))
    }

    fn css(self, index: usize) -> String {
        self.0.get()[index].to_string()
    }

    fn splitter(
        self,
        label: &'static str,
        first: Signal<usize>,
        second: usize,
        horizontal: bool,
    ) -> impl IntoView {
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
            storage::set("panes", &weights.map(|weight| weight.to_string()).join(" "));
        };
        view! {
            <Splitter
                label
                horizontal
                between=Signal::derive(move || [IDS[first.get()], IDS[second]])
                share=Signal::derive(share)
                on_resize=resize
            />
        }
    }
}
