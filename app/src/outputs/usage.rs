//! How to use an output in a real project: its commands, what the host must change, and its bindings.

use crate::state::{Outdated, State};
use crate::ui::{self, IconButton, Notices, icons};
use leptos::prelude::*;
use shaderlens_model::output::{Output, OutputBinding};

#[component]
pub fn Usage(index: usize) -> impl IntoView {
    let (notices, output) = (Notices::get(), State::get().outputs[index]);
    let outdated = State::get().outdated.outputs[index];
    let usage = Memo::new(move |_| {
        let good = output.with(|output| output.good.clone());
        good.map(|good| Foot::of(&good.output)).unwrap_or_default()
    });
    let title = move || {
        usage.with(|foot| match (foot.commands.is_empty(), foot.bindings.is_empty()) {
            _ if *foot == Foot::default() => "",
            (true, true) => "Using this output",
            (true, false) => "Bindings",
            (false, true) => "Command line",
            (false, false) => "Command line and bindings",
        })
    };
    let badge = move || {
        let count = usage.with(|foot| foot.host_changes.len()) as u64;
        (count > 0).then(|| view! { <span class="host-count">"· " {ui::counted(count, "change")} " for the host"</span> })
    };
    // There may be thousands of rows, which are not drawn until someone looks.
    let opened = RwSignal::new(false);
    let command = move |text: String| {
        let own = text.clone();
        let copy =
            move |_| notices.copy(&own, "Command", outdated.get_untracked().map(Outdated::caveat));
        view! {
            <div class="command">
                <code>{text}</code>
                <IconButton icon=icons::COPY label="Copy the command" on_click=copy />
            </div>
        }
    };
    let body = move || {
        let Foot { commands, peer_commands, host_changes, bindings } =
            if opened.get() { usage.get() } else { Foot::default() };
        let heading = |text: &'static str, list: &[String]| {
            (!list.is_empty()).then(|| view! { <p class="usage-heading">{text}</p> })
        };
        let change = |text: &String| view! { <li>{ui::with_code(text)}</li> };
        let changes = (!host_changes.is_empty())
            .then(|| view! { <ul class="host-changes">{host_changes.iter().map(change).collect_view()}</ul> });
        let peers = heading("The same interface, from the source", &peer_commands);
        view! {
            {commands.into_iter().map(command).collect_view()}
            {peers}
            {peer_commands.into_iter().map(command).collect_view()}
            {heading("What the host must do differently", &host_changes)}
            {changes}
            {Some(bindings).filter(|rows| !rows.is_empty()).map(table)}
        }
    };
    view! {
        <details class="usage" hidden=move || title().is_empty() on:toggle=move |_| opened.set(true)>
            <summary>{title} {badge}</summary>
            <div class="usage-body" tabindex="0">{body}</div>
        </details>
    }
}

#[derive(Clone, Default, PartialEq)]
struct Foot {
    commands: Vec<String>,
    peer_commands: Vec<String>,
    host_changes: Vec<String>,
    bindings: Vec<OutputBinding>,
}

impl Foot {
    fn of(output: &Output) -> Self {
        Self {
            commands: output.commands.clone(),
            peer_commands: output.peer_commands.clone(),
            host_changes: output.host_changes.clone(),
            bindings: output.bindings.clone(),
        }
    }
}

fn table(bindings: Vec<OutputBinding>) -> impl IntoView {
    let row = |binding: OutputBinding| {
        let cells = [binding.name, binding.source_slot, binding.output_slot, binding.type_name];
        view! { <tr>{cells.into_iter().map(|text| view! { <td>{text}</td> }).collect_view()}</tr> }
    };
    let heads = ["Name", "In the source", "In the output", "Type"];
    view! {
        <table class="table">
            <thead>
                <tr>{heads.into_iter().map(|text| view! { <th>{text}</th> }).collect_view()}</tr>
            </thead>
            <tbody>{bindings.into_iter().map(row).collect_view()}</tbody>
        </table>
    }
}
