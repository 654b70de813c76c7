//! The Results tab: which cards there are, and what stands around them.

use super::card::Card;
use super::console::Console;
use super::report::{Report, RunStatus};
use super::viewer::{Selection, Shown, Viewer, change_card};
use crate::debug::{Findings, WhoWrote};
use crate::run::{LiveBar, LoadPictureButton, LoadedFiles, SetupForm};
use crate::runner::Runner;
use crate::state::{Activity, Outcome, Outdated, State, Status};
use crate::ui::{IconButton, Switch, icons};
use leptos::prelude::*;
use shaderlens_model::results::{Layout, Memory, MemoryId, Show, View};
use std::collections::BTreeMap;

/// More cards than this start hidden, so that an array of a thousand buffers cannot stall the page.
const MOST_CARDS: usize = 32;

#[component]
pub fn ResultsTab() -> impl IntoView {
    let (runner, state) = (Runner::get(), State::get());
    let hex = state.document.part(|document| document.view.hex);
    let viewer = Viewer { hex, selected: RwSignal::new(None) };
    provide_context(viewer);
    let setup = RwSignal::new(false);
    // The memories that the user has shown or hidden, by name.
    let chosen = state.document.part(|document| {
        document.cards.iter().filter_map(|(name, card)| Some((name.clone(), card.shown?))).collect()
    });
    Effect::new(move || {
        runner.revision.track();
        viewer.selected.set(None);
    });

    let cards = Memo::new(move |_| {
        runner
            .state
            .outcome
            .get()
            .map(|outcome| chosen.with(|chosen| cards_of(&outcome, chosen)))
            .unwrap_or_default()
    });
    let keys = move || cards.read().iter().map(|card| card.key.clone()).collect::<Vec<_>>();
    let card = move |key: String| {
        let shown = Memo::new(move |_| cards.read().iter().find(|card| card.key == key).cloned());
        // Keyed, so that another shape of memory gets a new card and not the old one redrawn.
        let versions = Memo::new_owning(move |old: Option<(u32, _)>| {
            ((old.map_or(0, |it| it.0 + 1), shown.get()), true)
        });
        let draw = |(_, shown): (u32, Option<Shown>)| shown.map(|shown| view! { <Card shown /> });
        view! { <For each=move || [versions.get()] key=|version| version.0 children=draw /> }
    };
    let running = move || matches!(runner.state.activity.get(), Activity::Running(_));

    view! {
        <div class="results" aria-busy=move || running().to_string()>
            <div class="results-main">
                <div class="toolbar results-bar">
                    <RunStatus />
                    <MemoryPicker cards />
                    <LoadPictureButton />
                    <Switch label="Hex" checked=viewer.hex on_change=move |on| state.document.look(|view| view.hex = on) />
                    <button
                        type="button"
                        class="button"
                        aria-expanded=move || setup.get().to_string()
                        on:click=move |_| setup.update(|open| *open = !*open)
                    >
                        "Setup"
                    </button>
                </div>
                <div class="toolbar inputs-bar">
                    <LiveBar />
                    <Show when=move || !setup.get()><LoadedFiles /></Show>
                </div>
                <Report />
                <Findings />
                <div class="cards" data-outdated=move || Outdated::attribute(state.outdated.results.get())>
                    <For each=keys key=String::clone children=card />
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
    let mut counts = BTreeMap::new();
    let card = |show: Show| {
        // Spans move with every edit, and are no reason to rebuild a card.
        let memory = Memory { span: None, ..summary.memories.get(show.memory)?.clone() };
        let key = match *counts.entry(show.memory).and_modify(|count| *count += 1).or_insert(1) {
            1 => memory.name.clone(),
            count => format!("{}#{count}", memory.name),
        };
        let files = summary.files_in(show.memory).map(|file| file.file_name.clone()).collect();
        Some(Shown {
            key,
            memory,
            show: Show { span: None, ..show },
            animated: summary.animated,
            files,
        })
    };
    shows.into_iter().filter_map(card).collect()
}

#[component]
fn MemoryPicker(cards: Memo<Vec<Shown>>) -> impl IntoView {
    let runner = Runner::get();
    let names = Memo::new(move |_| {
        let memories =
            |outcome: &Outcome| outcome.summary.memories.iter().map(|it| it.name.clone()).collect();
        runner.state.outcome.with(|outcome| outcome.as_deref().map_or(Vec::new(), memories))
    });
    let chip = move |name: String| {
        let own = name.clone();
        let shown = Memo::new(move |_| {
            cards.with(|cards| cards.iter().any(|card| card.memory.name == own))
        });
        let own = name.clone();
        let toggle = move |_| {
            let show = !shown.get_untracked();
            change_card(runner.state.document, own.clone(), |card| card.shown = Some(show));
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
        if let Some(outcome) = runner.state.outcome.get() {
            let silent =
                outcome.summary.shows.is_empty() && outcome.summary.printed.lines.is_empty();
            return silent.then_some("The shader ran, and has no buffer or texture to write to.");
        }
        if !runner.trouble.with(Vec::is_empty) || runner.state.activity.get() != Activity::Idle {
            return None;
        }
        Some(match state.status.get() {
            Status::Loading => "Loading the compiler…",
            Status::Errors => "Results appear here once the errors are mended.",
            _ if state.compiled.get().is_some_and(|compiled| !compiled.computes()) => {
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
            <IconButton icon=icons::CLOSE label="Clear the selection" on_click=move |_| viewer.selected.set(None) />
        </div>
    }
}
