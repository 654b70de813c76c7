//! Choosing an invocation, and the buttons and keys that step.

use super::session::Debugger;
use super::wording::triple;
use crate::ui::{Icon, IconButton, Switch};
use leptos::prelude::*;
use shaderlens_model::debug::{Moment, PauseReason, Step};

pub const BUG: &str = "M5 6.5h6V10a3 3 0 0 1-6 0ZM6 6.5V5a2 2 0 0 1 4 0v1.5M8 9v4M2 9h3m6 0h3M2.75 5 5 6.75M13.25 5 11 6.75M3 13.25l2.3-1.9m7.7 1.9-2.3-1.9";
const PAUSE: &str = "M5.5 3v10m5-10v10";
const STOP: &str = "M3.75 3.75h8.5v8.5h-8.5Z";

/// Each step with its icon, name and key.
const STEPS: [(Step, &str, &str, &str); 5] = [
    (Step::Continue, "M3.5 3v10M6.5 3l7 5-7 5Z", "Continue", "F8"),
    (Step::Over, "M2.25 9a6 6 0 0 1 11.25-2M13.75 3v4.25H9.5M8 12.4v.2", "Step over", "F10"),
    (Step::Into, "M8 2v7.5M4.75 6.5 8 9.75l3.25-3.25M8 13.4v.2", "Step into", "F11"),
    (Step::Out, "M8 10V2.5M4.75 5.5 8 2.25l3.25 3.25M8 13.4v.2", "Step out", "Shift+F11"),
    (Step::Back, "M13.75 9A6 6 0 0 0 2.5 7M2.25 3v4.25H6.5M8 12.4v.2", "Step back", "Shift+F8"),
];

/// The keys keep their usual meaning unless the debugger has been started.
pub fn listen_for_keys(debugger: Debugger) {
    window_event_listener(leptos::ev::keydown, move |event| {
        let pressed = format!("{}{}", if event.shift_key() { "Shift+" } else { "" }, event.key());
        let step = STEPS.iter().find(|(.., key)| *key == pressed);
        if let Some((step, ..)) = step.filter(|_| debugger.paused.with_untracked(Option::is_some)) {
            event.prevent_default();
            debugger.step(*step);
        }
    });
}

#[component]
pub fn Toolbar() -> impl IntoView {
    let debugger = Debugger::get();
    let started = move || debugger.paused.with(Option::is_some);
    let start = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        debugger.open(Moment { tick: 0, ..debugger.target.get_untracked() });
    };
    let button = move |(step, icon, name, key): (Step, &'static str, &str, &'static str)| {
        view! {
            <IconButton
                icon=icon
                label=format!("{name} ({key})")
                attr:aria-keyshortcuts=key
                disabled=Signal::derive(move || !debugger.can_step(step))
                on_click=move |_| debugger.step(step)
            />
        }
    };
    let dispatches = move || {
        let count = debugger.state.outcome.get().map_or(0, |outcome| outcome.summary.dispatches);
        (count > 1).then(|| format!("of 0–{}", count - 1))
    };
    view! {
        <form class="toolbar debug-toolbar" on:submit=start>
            <span class="debug-target">
                <span>"Dispatch"</span>
                <Number label="Dispatch" field=|moment| &mut moment.dispatch />
                {dispatches}
            </span>
            <span class="debug-target">
                <span>"Invocation"</span>
                <Number label="Invocation x" field=|moment| &mut moment.invocation[0] />
                <Number label="Invocation y" field=|moment| &mut moment.invocation[1] />
                <Number label="Invocation z" field=|moment| &mut moment.invocation[2] />
            </span>
            <button type="submit" class="button" class:primary=move || !started()>
                <Icon path=BUG />
                {move || if started() { "Restart" } else { "Debug" }}
            </button>
            <span class="debug-steps" role="group" aria-label="Steps">
                {STEPS.map(button).into_iter().collect_view()}
                <IconButton
                    icon=PAUSE
                    label="Pause"
                    disabled=Signal::derive(move || !(debugger.busy.get() && started()))
                    on_click=move |_| debugger.pause()
                />
                <IconButton
                    icon=STOP
                    label="Stop debugging"
                    disabled=Signal::derive(move || !(debugger.busy.get() || started()))
                    on_click=move |_| debugger.end()
                />
            </span>
            <Switch label="Break in any invocation" checked=debugger.any_invocation on_change=move |on| debugger.any_invocation.set(on) />
            <span class="debug-status" role="status">{move || status(debugger)}</span>
        </form>
    }
}

#[component]
fn Number(label: &'static str, field: fn(&mut Moment) -> &mut u32) -> impl IntoView {
    let target = Debugger::get().target;
    let change = move |event| {
        if let Ok(number) = event_target_value(&event).parse() {
            target.update(|moment| *field(moment) = number);
        }
    };
    view! {
        <input
            class="input"
            type="number"
            min="0"
            max=u32::MAX
            required
            aria-label=label
            title=label
            prop:value=move || field(&mut target.get()).to_string()
            on:input=change
        />
    }
}

fn status(debugger: Debugger) -> String {
    let (Some(paused), false) = (debugger.paused.get(), debugger.busy.get()) else {
        return if debugger.busy.get() { "Running…".into() } else { String::new() };
    };
    let place = match (&paused.reason, paused.stack.first()) {
        (PauseReason::Breakpoint, Some(frame)) => format!("Breakpoint on line {}", frame.line),
        (_, Some(frame)) => format!("Paused on line {}", frame.line),
        (PauseReason::Finished, _) => "Finished".into(),
        _ => "Stopped".into(),
    };
    format!("{place} · workgroup {}, local index {}", triple(paused.workgroup), paused.local_index)
}
