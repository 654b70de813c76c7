//! The Diff tab: what has changed since the outputs and results were pinned.

use super::counted;
use super::pinned_run::{PinnedRun, RunChanges};
use crate::outputs::target_title;
use crate::state::{Pane, State, Tab};
use leptos::prelude::*;
use shaderlens_explain::diff::{Change, Line, TextDiff, diff_text};
use shaderlens_model::options::Target;
use shaderlens_model::output::Output;
use std::sync::Arc;

/// Of each output's diff.
const SHOWN_LINES: usize = 1000;

type Pinned = Vec<(Target, Arc<Output>)>;

#[component]
pub fn DiffTab() -> impl IntoView {
    let state = State::get();
    let (pinned, run) = (RwSignal::new(Pinned::new()), PinnedRun::new());
    let current =
        move || state.outputs.iter().filter_map(|it| it.read().good.clone()).collect::<Pinned>();
    let pin = move |_| {
        pinned.set(untrack(current));
        run.pin();
    };
    let unpin = move |_| {
        pinned.set(Pinned::new());
        run.clear();
    };
    let is_pinned = Memo::new(move |_| !pinned.read().is_empty());
    let in_view =
        Memo::new(move |_| state.tab.get() == Tab::Diff && state.is_visible(Pane::Bottom));
    let body = move || {
        match (is_pinned.get(), in_view.get()) {
        (true, true) => view! {
            <div class="diffs">
                {[0, 1].map(|index| move || output_changes(state, index, &pinned.read()))}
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
                disabled=move || current().is_empty()
                on:click=pin
            >
                {move || if is_pinned.get() { "Pin again" } else { "Pin" }}
            </button>
            <button type="button" class="button quiet" hidden=move || !is_pinned.get() on:click=unpin>
                "Unpin"
            </button>
        </div>
        {body}
    }
}

fn output_changes(state: State, index: usize, pinned: &Pinned) -> AnyView {
    let (target, output) = (state.targets.get()[index], state.outputs[index].get());
    let title = target_title(target);
    let old = pinned.iter().find(|(pinned, _)| *pinned == target);
    let (old, new) = match (old, &output.good) {
        (Some((_, old)), Some((_, new))) => (old, new),
        (None, _) => {
            return section(
                title,
                String::new(),
                remark("This target was not showing when you pinned."),
            );
        }
        (_, None) => {
            return section(title, String::new(), remark("There is no output to compare."));
        }
    };
    let TextDiff { hunks, added, removed, renumbered } = diff_text(&old.text, &new.text);
    let mut summary = Vec::new();
    summary.extend((added + removed > 0).then(|| format!("+{added} −{removed}")));
    summary.extend(
        (renumbered > 0).then(|| format!("{} only renumbered", counted(renumbered as u64, "line"))),
    );
    summary.extend(output.stale.then(|| "last good output".into()));
    if hunks.is_empty() {
        return section(title, summary.join(" · "), remark("No changes."));
    }
    let total: usize = hunks.iter().map(Vec::len).sum();
    let lines = hunks.into_iter().flat_map(|hunk| hunk.into_iter().enumerate()).take(SHOWN_LINES);
    let rest = (total > SHOWN_LINES)
        .then(|| remark(&format!("{} more are not shown.", total - SHOWN_LINES)));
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

pub(super) fn section(title: &'static str, summary: String, body: AnyView) -> AnyView {
    view! {
        <section class="diff" aria-label=format!("Changes in {title}")>
            <div class="diff-title">
                <b>{title}</b>
                <span class="muted">{summary}</span>
            </div>
            <div class="diff-body" tabindex="0">{body}</div>
        </section>
    }
    .into_any()
}

pub(super) fn remark(text: &str) -> AnyView {
    view! { <p class="muted diff-remark">{text.to_owned()}</p> }.into_any()
}
