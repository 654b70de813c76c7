//! Runs a shader without being asked, where that is safe.

use super::session::Runner;
use crate::browser::mode::Mode;
use crate::browser::storage;
use crate::state::{Activity, Compiled, Home, Pane, Status};
use gloo_timers::callback::Timeout;
use leptos::prelude::*;
use shaderlens_link::Product;

const STORAGE_KEY: &str = "auto-run";
/// A pause in typing.
const PAUSE_MS: u32 = 300;

/// Past any of these, someone else's link waits for Run.
const LIGHT_BYTES: u64 = 32 << 20;
const LIGHT_DISPATCHES: u64 = 1000;
const LIGHT_INVOCATIONS: u64 = 1 << 22;

/// The auto-run switch, which belongs to the visitor and so stays out of links.
#[derive(Clone, Copy)]
pub struct AutoRun(RwSignal<bool>);

impl AutoRun {
    pub fn is_on(self) -> bool {
        self.0.get()
    }

    pub fn set(self, on: bool) {
        storage::set(STORAGE_KEY, &on.to_string());
        self.0.set(on);
    }
}

pub(super) fn run_after_changes(runner: Runner) {
    let state = runner.state;
    let auto = AutoRun(RwSignal::new(storage::get(STORAGE_KEY).as_deref() != Some("false")));
    provide_context(auto);

    // A document runs once when it opens, whatever the switch says.
    let fresh = StoredValue::new(true);
    Effect::new(move || {
        state.document.opened.track();
        fresh.set_value(true);
    });
    // Another shader must not go on from this one's demo.
    Effect::new(move || {
        state.document.shader.track();
        runner.forget();
    });

    // Each pass of the effect drops the timer that the pass before it returned.
    Effect::new(move |_: Option<Option<Timeout>>| {
        let compiled = state.compiled.get().filter(|_| state.status.get() == Status::Good)?;
        // Undo can change a file or a setting, with nothing to compile.
        state.document.get();
        let on = auto.is_on();
        let opening = fresh.get_value();
        fresh.set_value(false);
        if opening && state.from_link.get_untracked() && is_heavy(&compiled) {
            state.waits_for_run.set(true);
        }
        let computes = compiled.computes() && Mode::get().shows(Pane::Bottom);
        let playing = runner.state.activity.get_untracked() == Activity::Playing;
        if !computes || state.waits_for_run.get_untracked() || !(on || opening || playing) {
            return None;
        }
        if opening {
            let is_example = matches!(state.document.home.get_untracked(), Home::Example(_));
            if is_example && !prefers_stillness() {
                runner.run_and_play()
            } else {
                runner.run_unasked()
            }
            return None;
        }
        Some(Timeout::new(PAUSE_MS, move || {
            if !runner.has_run(Product::Demo) {
                runner.run_unasked();
            }
        }))
    });
}

fn prefers_stillness() -> bool {
    let query = window().match_media("(prefers-reduced-motion: reduce)");
    query.is_ok_and(|query| query.is_some_and(|query| query.matches()))
}

fn is_heavy(compiled: &Compiled) -> bool {
    let cost = shaderlens_script::cost(&compiled.document.source, compiled.reflection());
    compiled.document.run_settings().step_budget.is_some()
        || cost.is_some_and(|cost| {
            cost.bytes > LIGHT_BYTES
                || cost.dispatches > LIGHT_DISPATCHES
                || cost.invocations > LIGHT_INVOCATIONS
        })
}
