//! Run, Stop and the run settings, in the toolbar.

use crate::browser::mode::Mode;
use crate::runner::{AutoRun, Runner};
use crate::state::{Activity, Pane, Tab};
use crate::ui::{Icon, Popover, Select, Switch, icons};
use gloo_events::{EventListener, EventListenerOptions, EventListenerPhase};
use leptos::prelude::*;
use shaderlens_link::RunOption;
use wasm_bindgen::JsCast;
use web_sys::KeyboardEvent;

const STOP: &str = "M4 4h8v8H4Z";

const SUBGROUP_SIZES: [(&str, &str); 7] = [
    ("", "Default"),
    ("4", "4"),
    ("8", "8"),
    ("16", "16"),
    ("32", "32"),
    ("64", "64"),
    ("128", "128"),
];
const STEP_BUDGETS: [(&str, &str); 4] = [
    ("", "Default"),
    ("1000000000", "1 billion"),
    ("10000000000", "10 billion"),
    ("1000000000000", "1 trillion"),
];

#[component]
pub fn RunControls() -> impl IntoView {
    let runner = Runner::get();
    let auto: AutoRun = expect_context();
    let value_of = move |option: RunOption| option.of(&runner.state.document.get()).to_owned();
    let select = move |option: RunOption, label: &'static str, choices: &[(&str, &str)]| {
        let options: Vec<_> =
            choices.iter().map(|(id, title)| (id.to_string(), title.to_string())).collect();
        view! {
            <Select
                label=label
                options=options
                value=Signal::derive(move || value_of(option))
                on_change=move |value: String| runner.run_with(option, &value)
            />
        }
    };
    let switch = move |option: RunOption, label: &'static str| {
        view! {
            <Switch
                label=label
                checked=Signal::derive(move || value_of(option) == RunOption::ON)
                on_change=move |on| runner.run_with(option, if on { RunOption::ON } else { "" })
            />
        }
    };
    let engine = move || {
        select(RunOption::Engine, "Engine", &RunOption::ENGINES.map(|(_, id, title)| (id, title)))
    };
    let idle = move || runner.state.activity.get() == Activity::Idle;
    view! {
        <div class="run-controls" role="group" aria-label="Running">
            <button type="button" class="button primary" title="Run (Ctrl+Enter)" on:click=move |_| run_and_show(runner)>
                <Icon path=icons::PLAY />
                <span>"Run"</span>
            </button>
            <button type="button" class="button stop" aria-label="Stop" disabled=idle on:click=move |_| runner.stop()>
                <Icon path=STOP />
                <span class="wide-only">"Stop"</span>
            </button>
            <span class="wide-only">{engine()}</span>
            <Popover icon=icons::SLIDERS label="Run settings">
                <div class="field narrow-only">"Engine" {engine()}</div>
                <Switch
                    label="Auto-run"
                    checked=Signal::derive(move || auto.is_on())
                    on_change=move |on| auto.set(on)
                />
                <hr /><p class="popover-title">"CPU engine"</p>
                {switch(RunOption::Checks, "Checks")}
                <p class="muted">"Finds races, stray indices and the first NaN."</p>
                {switch(RunOption::HeatMap, "Heat map")}
                <p class="muted">"Shows how often each line ran."</p>
                <div class="field">"Subgroup size" {select(RunOption::SubgroupSize, "Subgroup size", &SUBGROUP_SIZES)}</div>
                <div class="field">"Step budget" {select(RunOption::StepBudget, "Step budget", &STEP_BUDGETS)}</div>
            </Popover>
        </div>
    }
}

/// Ctrl+Enter, ahead of the editor, which would insert a line.
pub fn listen_for_shortcut() {
    if !Mode::get().shows(Pane::Bottom) {
        return;
    }
    let runner = Runner::get();
    let options = EventListenerOptions { phase: EventListenerPhase::Capture, passive: false };
    let listener = EventListener::new_with_options(&window(), "keydown", options, move |event| {
        let Some(key) = event.dyn_ref::<KeyboardEvent>() else { return };
        if key.key() == "Enter" && (key.ctrl_key() || key.meta_key()) {
            key.prevent_default();
            key.stop_propagation();
            run_and_show(runner);
        }
    });
    listener.forget();
}

fn run_and_show(runner: Runner) {
    runner.state.panes.show_tab(Tab::Results);
    runner.run();
}
