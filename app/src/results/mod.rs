//! What a run left in its buffers and textures.

mod bytes;
mod card;
mod console;
mod format;
mod picture;
mod plot;
mod report;
mod rows;
mod table;

use crate::debug::{Findings, WhoWrote};
use crate::run::{Activity, LiveBar, Outcome, Runner, SetupForm};
use crate::state::{State, Status};
use crate::ui::{IconButton, Switch, icons};
use card::Card;
use console::Console;
use leptos::prelude::*;
use report::{Report, RunStatus};
use shaderlens_model::Stage;
use shaderlens_model::results::{Layout, Memory, MemoryId, Show, View};
use std::collections::BTreeMap;

/// More cards than this start hidden, so that an array of a thousand buffers cannot stall the page.
const MOST_CARDS: usize = 32;

/// What the views of all memories share.
#[derive(Clone, Copy)]
struct Viewer {
    hex: RwSignal<bool>,
    selected: RwSignal<Option<Selection>>,
}

/// The value or texel that was last clicked.
#[derive(Clone, Debug, PartialEq)]
struct Selection {
    memory: MemoryId,
    offset: usize,
    /// Such as `bodies[3].mass`.
    name: String,
    /// Its value, and what else is known of it.
    details: String,
}

/// A card stays in place from run to run for as long as these are the same.
#[derive(Clone, PartialEq)]
struct Shown {
    memory: Memory,
    show: Show,
    animated: bool,
}

#[component]
pub fn ResultsTab() -> impl IntoView {
    let (runner, state) = (Runner::get(), State::get());
    let viewer = Viewer { hex: RwSignal::new(false), selected: RwSignal::new(None) };
    provide_context(viewer);
    let setup = RwSignal::new(false);
    // The memories that the user has shown or hidden, by name.
    let chosen = RwSignal::new(BTreeMap::<String, bool>::new());
    Effect::new(move || {
        state.opened.track();
        chosen.set(BTreeMap::new());
    });
    Effect::new(move || {
        runner.revision.track();
        viewer.selected.set(None);
    });

    let cards = Memo::new(move |_| {
        runner
            .outcome
            .get()
            .map(|outcome| chosen.with(|chosen| cards_of(&outcome, chosen)))
            .unwrap_or_default()
    });
    let count = Memo::new(move |_| cards.with(Vec::len));
    let card = move |index: usize| {
        let shown = Memo::new(move |_| cards.with(|cards| cards.get(index).cloned()));
        move || shown.get().map(|shown| view! { <Card shown=shown /> })
    };
    let stale = move || {
        runner.outcome.with(|it| it.as_ref().is_some_and(|it| it.source != state.source.get()))
    };
    let running = move || matches!(runner.activity.get(), Activity::Running(_));

    view! {
        <div class="results" aria-busy=move || running().to_string()>
            <div class="results-main">
                <div class="toolbar results-bar">
                    <RunStatus stale=Signal::derive(stale) />
                    <MemoryPicker cards=cards chosen=chosen />
                    <Switch label="Hex" checked=viewer.hex on_change=move |on| viewer.hex.set(on) />
                    <button
                        type="button"
                        class="button"
                        aria-expanded=move || setup.get().to_string()
                        on:click=move |_| setup.update(|open| *open = !*open)
                    >
                        "Setup"
                    </button>
                </div>
                <LiveBar />
                <Report />
                <Findings />
                <div class="cards" class:stale=stale>
                    <For each=move || 0..count.get() key=|index| *index children=card />
                    <Console />
                    <Placeholder />
                </div>
                {move || viewer.selected.get().map(|selection| view! { <SelectionBar selection=selection /> })}
            </div>
            {move || setup.get().then(SetupForm)}
        </div>
    }
}

fn cards_of(outcome: &Outcome, chosen: &BTreeMap<String, bool>) -> Vec<Shown> {
    let summary = &outcome.summary;
    let choice = |id: MemoryId| chosen.get(&summary.memories.get(id)?.name).copied();
    let scripted = summary.shows.iter().take(MOST_CARDS);
    let mut shows: Vec<Show> =
        scripted.filter(|show| choice(show.memory) != Some(false)).cloned().collect();
    for (id, memory) in summary.memories.iter().enumerate() {
        if choice(id) == Some(true) && !shows.iter().any(|show| show.memory == id) {
            let view =
                if matches!(memory.layout, Layout::Texture(_)) { View::Image } else { View::Table };
            shows.push(Show { memory: id, view, field: None, span: None });
        }
    }
    let card = |show: Show| {
        // Spans move with every edit, and are no reason to rebuild a card.
        let memory = Memory { span: None, ..summary.memories.get(show.memory)?.clone() };
        Some(Shown { memory, show: Show { span: None, ..show }, animated: summary.animated })
    };
    shows.into_iter().filter_map(card).collect()
}

#[component]
fn MemoryPicker(
    cards: Memo<Vec<Shown>>,
    chosen: RwSignal<BTreeMap<String, bool>>,
) -> impl IntoView {
    let runner = Runner::get();
    let names = Memo::new(move |_| {
        let memories =
            |outcome: &Outcome| outcome.summary.memories.iter().map(|it| it.name.clone()).collect();
        runner.outcome.with(|outcome| outcome.as_deref().map_or(Vec::new(), memories))
    });
    let chip = move |name: String| {
        let own = name.clone();
        let shown = Memo::new(move |_| {
            cards.with(|cards| cards.iter().any(|card| card.memory.name == own))
        });
        let own = name.clone();
        let toggle = move |_| {
            let show = !shown.get_untracked();
            chosen.update(|chosen| _ = chosen.insert(own.clone(), show));
        };
        view! {
            <button type="button" class="memory-chip" aria-pressed=move || shown.get().to_string() on:click=toggle>
                {name}
            </button>
        }
    };
    view! {
        <div class="memory-picker" role="group" aria-label="Buffers and textures to show">
            {move || names.get().into_iter().map(chip).collect_view()}
        </div>
    }
}

/// Says why there is nothing to see.
#[component]
fn Placeholder() -> impl IntoView {
    let (runner, state) = (Runner::get(), State::get());
    let text = Memo::new(move |_| {
        if let Some(outcome) = runner.outcome.get() {
            let silent =
                outcome.summary.shows.is_empty() && outcome.summary.printed.lines.is_empty();
            return silent.then_some("The shader ran, and has no buffer or texture to write to.");
        }
        if !runner.trouble.with(Vec::is_empty) || runner.activity.get() != Activity::Idle {
            return None;
        }
        let computes = |compiled: &crate::state::Compiled| {
            compiled.reflection().entry_points.iter().any(|entry| entry.stage == Stage::Compute)
        };
        Some(match state.status.get() {
            Status::Loading => "Loading the compiler…",
            Status::Errors => "Results appear here once the errors are mended.",
            _ if state.compiled.get().is_some_and(|compiled| !computes(&compiled)) => {
                "Only compute shaders can run, and this source has none."
            }
            _ if state.waits_for_run.get() => {
                "This shader may be heavy, so it waits for you to press Run."
            }
            _ => "Press Run, or Ctrl+Enter.",
        })
    });
    move || text.get().map(|text| view! { <p class="empty">{text}</p> })
}

#[component]
fn SelectionBar(selection: Selection) -> impl IntoView {
    let viewer: Viewer = expect_context();
    let Selection { name, details, memory, offset } = selection;
    view! {
        <div class="selection-bar" role="status">
            <code>{name}</code>
            <span>{details}</span>
            <WhoWrote memory=memory offset=offset />
            <IconButton icon=icons::CLOSE label="Clear the selection" on:click=move |_| viewer.selected.set(None) />
        </div>
    }
}
