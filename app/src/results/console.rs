//! What the shader printed.

use super::format::{counted, grouped};
use crate::runner::Runner;
use leptos::prelude::*;
use shaderlens_model::results::PrintedLine;
use shaderlens_model::sources::LineIndex;

/// Lines added to the page at a time.
const BATCH: usize = 200;

#[component]
pub fn Console() -> impl IntoView {
    let runner = Runner::get();
    move || {
        let outcome = runner
            .state
            .outcome
            .get()
            .filter(|outcome| !outcome.summary.printed.lines.is_empty())?;
        let (total, dropped) =
            (outcome.summary.printed.lines.len(), outcome.summary.printed.dropped);
        let lines = LineIndex::new(&outcome.document.source);
        let batches = RwSignal::new(1);
        let batch = move |batch: usize| {
            let row =
                |PrintedLine { text, dispatch, invocation: [x, y, z], span, .. }: &PrintedLine| {
                    let line = span.map(|span| lines.line(span.start));
                    view! {
                        <tr>
                            <td class="offset">{*dispatch}</td>
                            <td class="offset">{format!("({x}, {y}, {z})")}</td>
                            <td class="offset">{line}</td>
                            <td class="printed">{text.trim_end_matches('\n').to_owned()}</td>
                        </tr>
                    }
                };
            outcome
                .summary
                .printed
                .lines
                .iter()
                .skip(batch * BATCH)
                .take(BATCH)
                .map(row)
                .collect_view()
        };
        let cut = (dropped > 0).then(|| format!(", cut off before {} more", grouped(dropped)));
        Some(view! {
            <section class="card console" aria-label="Console">
                <div class="card-header">
                    <h3>"Console"</h3>
                    <span class="card-type">{counted(total as u64, "line", "lines")} {cut}</span>
                </div>
                <div class="table-scroll" tabindex="0" role="log" aria-label="Printed lines">
                    <table class="values">
                        <thead>
                            <tr><th>"dispatch"</th><th>"invocation"</th><th>"line"</th><th class="printed">"text"</th></tr>
                        </thead>
                        <tbody><For each=move || 0..batches.get() key=|batch| *batch children=batch /></tbody>
                    </table>
                    <button
                        type="button"
                        class="button more"
                        hidden=move || { batches.get() * BATCH >= total }
                        on:click=move |_| batches.update(|count| *count += 1)
                    >
                        "Show more"
                    </button>
                </div>
            </section>
        })
    }
}
