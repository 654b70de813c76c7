//! How to use an output in a real project: the command that compiles it, and its bindings.

use crate::state::{Outdated, State};
use crate::ui::{IconButton, Notices, icons};
use leptos::prelude::*;
use shaderlens_model::output::OutputBinding;

#[component]
pub fn Usage(index: usize) -> impl IntoView {
    let (notices, output) = (Notices::get(), State::get().outputs[index]);
    let outdated = State::get().outdated.outputs[index];
    let usage = Memo::new(move |_| {
        let good = output.with(|output| output.good.clone());
        good.map(|good| (good.output.commands.clone(), good.output.bindings.clone()))
            .unwrap_or_default()
    });
    let title = move || {
        usage.with(|(commands, bindings)| match (commands.is_empty(), bindings.is_empty()) {
            (true, true) => "",
            (true, false) => "Bindings",
            (false, true) => "Command line",
            (false, false) => "Command line and bindings",
        })
    };
    // There may be thousands of rows, which are not drawn until someone looks.
    let opened = RwSignal::new(false);
    let drawn = move || if opened.get() { usage.get() } else { Default::default() };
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
    view! {
        <details class="usage" hidden=move || title().is_empty() on:toggle=move |_| opened.set(true)>
            <summary>{title}</summary>
            <div class="usage-body" tabindex="0">
                {move || drawn().0.into_iter().map(command).collect_view()}
                {move || Some(drawn().1).filter(|rows| !rows.is_empty()).map(table)}
            </div>
        </details>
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
