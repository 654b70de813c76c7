//! A copy of one run's results, and how the latest run differs from it.

use super::changes::{remark, section};
use crate::runner::Runner;
use crate::state::Outdated;
use crate::ui::counted;
use js_sys::Uint8Array;
use leptos::prelude::*;
use shaderlens_explain::diff::{ValueDiff, diff_memories};
use shaderlens_model::messages::run::RunRequest;
use shaderlens_model::results::Memory;
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

/// Copied from the start of each memory, for this many memories.
const BYTES: usize = 1 << 20;
const MEMORIES: usize = 32;
const EXAMPLES: usize = 20;

type Snapshot = Arc<Vec<(Memory, Vec<u8>)>>;

#[derive(Clone, Copy)]
pub struct PinnedRun {
    runner: Runner,
    pinned: RwSignal<Option<Snapshot>>,
}

impl PinnedRun {
    pub fn new() -> Self {
        Self { runner: Runner::get(), pinned: RwSignal::new(None) }
    }

    /// Results that are out of date do not belong with the outputs that are pinned beside them.
    pub fn pin(self) {
        match self.runner.state.outdated.results.get_untracked() {
            Some(Outdated::Changed | Outdated::Errors) => self.clear(),
            _ => copy_results(self.runner, self.pinned),
        }
    }

    pub fn clear(self) {
        self.pinned.set(None);
    }
}

/// Fetches what the last run could write. The worker answers in order, so the last answer ends it.
fn copy_results(runner: Runner, into: RwSignal<Option<Snapshot>>) {
    let outcome = runner.state.outcome.get_untracked();
    let memories = outcome.iter().flat_map(|it| it.summary.memories.iter().cloned().enumerate());
    let memories: Vec<_> = memories.filter(|(_, memory)| memory.writable).take(MEMORIES).collect();
    if memories.is_empty() {
        into.set(None);
    }
    let (count, copies) = (memories.len(), Rc::new(RefCell::new(Vec::new())));
    for (id, memory) in memories {
        let (request, copies) =
            (RunRequest::Window { memory: id, bytes: 0..memory.size.min(BYTES) }, copies.clone());
        runner.ask(request, Vec::new(), move |_, blobs| {
            let Some(bytes) = blobs.first() else {
                into.try_set(None);
                return;
            };
            copies.borrow_mut().push((memory.clone(), Uint8Array::new(bytes).to_vec()));
            if copies.borrow().len() == count {
                into.try_set(Some(Arc::new(copies.take())));
            }
        });
    }
}

#[component]
pub fn RunChanges(run: PinnedRun) -> impl IntoView {
    let latest = RwSignal::new(None);
    Effect::new(move || {
        run.runner.revision.track();
        run.runner.state.outcome.track();
        copy_results(run.runner, latest);
    });
    move || {
        let body = match (run.pinned.get(), latest.get()) {
            (None, _) => remark(
                "There were no current results when you pinned. Run the shader, and pin again.",
            ),
            _ if run.runner.state.outdated.results.get().is_some() => remark(
                "Out of date: the shader has not run since it changed. Run it to compare its results.",
            ),
            (_, None) => remark("Run the shader to compare its results."),
            (Some(old), Some(new)) => {
                let gone =
                    old.iter().filter(|(old, _)| new.iter().all(|(new, _)| new.name != old.name));
                let gone = gone.map(|(memory, _)| {
                    memory_changes(&memory.name, "no longer written".into(), None)
                });
                new.iter().map(|new| compare(&old, new)).chain(gone).collect_view().into_any()
            }
        };
        section("Results", String::new(), body)
    }
}

fn compare(pinned: &Snapshot, (memory, bytes): &(Memory, Vec<u8>)) -> AnyView {
    let Some((old, old_bytes)) = pinned.iter().find(|(old, _)| old.name == memory.name) else {
        return memory_changes(&memory.name, "new".into(), None);
    };
    let Some(diff) = diff_memories((old, old_bytes), (memory, bytes), EXAMPLES) else {
        return memory_changes(&memory.name, "its type or shape has changed".into(), None);
    };
    let mut summary = match diff.changed {
        0 => format!("no changes in {}", counted(diff.compared as u64, "value")),
        changed => format!("{changed} of {} changed", counted(diff.compared as u64, "value")),
    };
    if old.size != memory.size {
        summary += &format!("; it was {} and is {}", counted(old.size as u64, "byte"), memory.size);
    }
    if old.size.min(memory.size) > BYTES {
        summary += &format!("; only the first {} MiB is compared", BYTES >> 20);
    }
    memory_changes(&memory.name, summary, Some(diff).filter(|diff| diff.changed > 0))
}

fn memory_changes(name: &str, summary: String, diff: Option<ValueDiff>) -> AnyView {
    let table = diff.map(|diff| {
        let row = |value: shaderlens_explain::diff::ChangedValue| {
            let cells = [format!("{name}{}", value.path), value.old, value.new];
            view! { <tr>{cells.map(|text| view! { <td>{text}</td> })}</tr> }
        };
        view! {
            <table class="table changed-values">
                <thead>
                    <tr>{["Value", "Pinned", "Now"].map(|title| view! { <th>{title}</th> })}</tr>
                </thead>
                <tbody>{diff.examples.into_iter().map(row).collect_view()}</tbody>
            </table>
        }
    });
    view! {
        <p class="diff-remark">
            <code>{name.to_owned()}</code> " " <span class="muted">{summary}</span>
        </p>
        {table}
    }
    .into_any()
}
