//! The Diff tab: what has changed since the outputs and results were pinned.

use super::changes::{remark, section};
use super::differ::Differ;
use super::pinned_run::{PinnedRun, RunChanges};
use crate::state::{Outdated, Pane, State, Tab};
use crate::ui::counted;
use leptos::prelude::*;
use shaderlens_explain::diff::{Change, Line, TextDiff};
use shaderlens_model::messages::diff::Response;
use shaderlens_model::options::Target;
use shaderlens_model::output::Output;
use std::sync::Arc;

type Pinned = Vec<(Target, Arc<Output>)>;

#[component]
pub fn DiffTab() -> impl IntoView {
    let state = State::get();
    let (pinned, run) = (RwSignal::new(Pinned::new()), PinnedRun::new());
    let current = move || {
        let fresh =
            (0..2).filter(|index| state.outdated.outputs[*index].get() != Some(Outdated::Errors));
        let written = fresh.filter_map(|index| state.outputs[index].read().good.clone());
        written.map(|it| (it.target, it.output)).collect::<Pinned>()
    };
    let differ = Differ::new();
    let pin = move |_| {
        (0..2).for_each(|index| differ.forget(index));
        pinned.set(untrack(current));
        run.pin();
    };
    let unpin = move || {
        pinned.set(Pinned::new());
        run.clear();
    };
    Effect::new(move || {
        state.document.shader.track();
        unpin();
    });
    let is_pinned = Memo::new(move |_| !pinned.read().is_empty());
    let in_view = Memo::new(move |_| {
        state.panes.tab.get() == Tab::Diff && state.panes.is_visible(Pane::Bottom)
    });
    for index in 0..2 {
        Effect::new(move || match in_view.get().then(|| sides(state, index, &pinned.read())) {
            Some(Ok([old, new])) => differ.compare(index, &old.text, &new.text),
            _ => differ.forget(index),
        });
    }
    let is_busy = move || (0..2).any(|index| differ.pane(index).awaited.get().is_some());
    let body = move || {
        match (is_pinned.get(), in_view.get()) {
        (true, true) => view! {
            <div class="diffs" aria-busy=move || is_busy().to_string()>
                {[0, 1].map(|index| move || output_changes(state, index, &pinned.read(), differ))}
                <RunChanges run />
            </div>
        }
        .into_any(),
        _ => view! {
            <p class="empty">"Pin the outputs and results. Then edit the shader or change an option, and see what changed."</p>
        }
        .into_any(),
    }
    };
    view! {
        <div class="toolbar">
            <button
                type="button"
                class="button"
                class:primary=move || !is_pinned.get()
                disabled=move || current().is_empty() || state.outdated.results.get() == Some(Outdated::Pending)
                on:click=pin
            >
                {move || if is_pinned.get() { "Pin again" } else { "Pin" }}
            </button>
            <button type="button" class="button quiet" hidden=move || !is_pinned.get() on:click=move |_| unpin()>
                "Unpin"
            </button>
        </div>
        {body}
    }
}

/// The pinned output and the present one, or why there are not both.
fn sides(state: State, index: usize, pinned: &Pinned) -> Result<[Arc<Output>; 2], &'static str> {
    let target = state.panes.targets.get()[index];
    let old = pinned.iter().find(|(pinned, _)| *pinned == target);
    let (_, old) = old.ok_or("This target was not showing when you pinned.")?;
    if state.outdated.outputs[index].get() == Some(Outdated::Errors) {
        return Err("Out of date: there is no output to compare until the errors are mended.");
    }
    let new = state.outputs[index].read().good.clone().ok_or("There is no output to compare.")?;
    Ok([old.clone(), new.output])
}

fn output_changes(state: State, index: usize, pinned: &Pinned, differ: Differ) -> AnyView {
    let title = state.panes.targets.get()[index].title();
    let found = sides(state, index, pinned)
        .map_err(String::from)
        .and_then(|_| differ.pane(index).found.get().unwrap_or_else(|| Err("Comparing…".into())));
    let Response { diff: TextDiff { hunks, added, removed, renumbered }, left_out, .. } =
        match found {
            Ok(response) => response,
            Err(reason) => return section(title, String::new(), remark(&reason)),
        };
    let mut summary = Vec::new();
    summary.extend((added + removed > 0).then(|| format!("+{added} −{removed}")));
    summary.extend(
        (renumbered > 0).then(|| format!("{} only renumbered", counted(renumbered as u64, "line"))),
    );
    if hunks.is_empty() {
        return section(title, summary.join(" · "), remark("No changes."));
    }
    let lines = hunks.into_iter().flat_map(|hunk| hunk.into_iter().enumerate());
    let rest = (left_out > 0).then(|| remark(&format!("{left_out} more are not shown.")));
    let lines = lines.map(|(index, line)| diff_line(line, index == 0)).collect_view();
    section(
        title,
        summary.join(" · "),
        view! { <div class="diff-lines">{lines}</div> {rest} }.into_any(),
    )
}

fn diff_line(Line { change, number, text }: Line, starts_hunk: bool) -> impl IntoView {
    let (class, sign) = match change {
        Change::Same => ("diff-line", " "),
        Change::Removed => ("diff-line removed", "−"),
        Change::Added => ("diff-line added", "+"),
    };
    view! {
        <div class=class class:first=starts_hunk>
            <span class="diff-number">{number.to_string()}</span>
            {format!("{sign} {text}")}
        </div>
    }
}
