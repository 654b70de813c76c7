//! Which engine ran and how it went: times, errors, `expect` lines, and where two engines differ.

use super::format::{counted, duration};
use crate::editor::Editors;
use crate::runner::Runner;
use crate::state::{Activity, Outdated, OutdatedLabel, Pane, State};
use crate::ui::{Icon, icons, with_code};
use leptos::prelude::*;
use shaderlens_model::results::{Comparison, EngineInfo, Summary, Verdict};
use shaderlens_model::{Diagnostic, Severity};

const MOST_VERDICTS: usize = 100;
const MOST_BANNERS: usize = 5;

#[component]
pub fn RunStatus() -> impl IntoView {
    let runner = Runner::get();
    let ran = move || {
        let outcome = runner.state.outcome.get()?;
        let summary = &outcome.summary;
        Some(view! {
            <span class="badge engine">{engine_name(summary.engine.as_ref()?)}</span>
            <span class="timing">{timing(summary)}</span>
        })
    };
    let fallback = move || runner.state.outcome.get()?.summary.fallback.clone();
    let progress = move || match runner.state.activity.get() {
        Activity::Running(progress) => Some(progress),
        _ => None,
    };
    let running = Memo::new(move |_| progress().is_some());
    let fraction = move || progress().flatten().map(|progress| progress.fraction.to_string());
    let dispatch = move || {
        let progress = progress().flatten().filter(|progress| progress.dispatches > 1)?;
        Some(format!("dispatch {} of {}", progress.dispatch + 1, progress.dispatches))
    };
    view! {
        <div class="run-status" role="status" aria-label="Run status">
            {ran}
            <OutdatedLabel outdated=runner.state.outdated.results />
            {move || running.get().then(|| view! {
                <span class="running">
                    <progress aria-label="Running" value=fraction></progress>
                    <span aria-hidden="true">{dispatch}</span>
                </span>
            })}
        </div>
        {move || fallback().map(|why| view! { <span class="fallback" title=why.clone()>{why.clone()}</span> })}
    }
}

fn engine_name(engine: &EngineInfo) -> String {
    match engine.adapter.as_str() {
        "" => engine.kind.title().into(),
        adapter => format!("{} · {adapter}", engine.kind.title()),
    }
}

fn timing(summary: &Summary) -> String {
    let dispatches = counted(summary.dispatches.into(), "dispatch", "dispatches");
    let on_gpu = summary.gpu_milliseconds.map(|time| format!(", {} on the GPU", duration(time)));
    format!("{dispatches} in {}{}", duration(summary.milliseconds), on_gpu.unwrap_or_default())
}

#[component]
pub fn Report() -> impl IntoView {
    let runner = Runner::get();
    let trouble = move || {
        let lines = runner.trouble.get().into_iter().take(MOST_BANNERS);
        lines.map(|text| view! { <p class="banner error" role="alert"><Icon path=icons::ERROR /><span>{text}</span></p> }).collect_view()
    };
    let findings = move || {
        let outcome = runner.state.outcome.get()?;
        let summary = &outcome.summary;
        // Such as a file that does not fit, or Checks that were skipped. No line is underlined for them.
        let is_remark = |it: &&Diagnostic| it.severity == Severity::Warning && it.span.is_none();
        let remarks = summary.diagnostics.iter().filter(is_remark);
        let verdicts = worth_showing(&summary.verdicts);
        let rest = (summary.verdicts.len() > MOST_VERDICTS).then(|| {
            let failed = summary.verdicts.iter().filter(|verdict| !verdict.passed).count();
            let text = format!(
                "{MOST_VERDICTS} of {} are shown; {failed} failed in all.",
                summary.verdicts.len()
            );
            view! { <p class="muted">{text}</p> }
        });
        let verdicts = verdicts.map(|verdict| view! { <VerdictChip verdict=verdict.clone() /> });
        Some(view! {
            {remarks.map(|it| warning(&it.message)).take(MOST_BANNERS).collect_view()}
            {summary.comparison.as_ref().map(|comparison| compared(summary, comparison))}
            {(!summary.verdicts.is_empty()).then(|| view! {
                <ul class="verdicts" aria-label="Expectations">{verdicts.collect_view()}</ul>
            })}
            {rest}
        })
    };
    view! { <div class="report" data-outdated=move || Outdated::attribute(runner.state.outdated.results.get())>{trouble} {findings}</div> }
}

fn warning(text: &str) -> impl IntoView + use<> {
    view! { <p class="banner warning"><Icon path=icons::WARNING /><span>{with_code(text)}</span></p> }
}

/// In order. Where there are too many, those that passed make way for those that failed.
fn worth_showing(verdicts: &[Verdict]) -> impl Iterator<Item = &Verdict> {
    let failed = verdicts.iter().filter(|verdict| !verdict.passed).count();
    let (room, mut passed) = (MOST_VERDICTS.saturating_sub(failed), 0);
    let fits = move |verdict: &&Verdict| {
        if verdict.passed {
            passed += 1;
        }
        !verdict.passed || passed <= room
    };
    verdicts.iter().filter(fits).take(MOST_VERDICTS)
}

fn compared(summary: &Summary, comparison: &Comparison) -> AnyView {
    let other = format!(
        "the {} engine ({})",
        comparison.other.kind.title(),
        duration(comparison.other_milliseconds)
    );
    if comparison.differences.is_empty() {
        let text = format!("Every value is the same on {other}.");
        return view! { <p class="banner good"><Icon path=icons::CHECK /><span>{text}</span></p> }
            .into_any();
    }
    let lines = comparison.differences.iter().map(|difference| {
        let name = summary.memories.get(difference.memory).map_or("", |memory| &memory.name);
        let values = counted(difference.values, "value differs", "values differ");
        let ulps =
            difference.max_ulps.map(|ulps| format!(", by up to {}", counted(ulps, "ULP", "ULPs")));
        let text = format!(
            "In {name}, {values} on {other}{}. First: {}.",
            ulps.unwrap_or_default(),
            difference.first
        );
        warning(&text)
    });
    lines.collect_view().into_any()
}

#[component]
fn VerdictChip(verdict: Verdict) -> impl IntoView {
    let (editors, runner, state) = (Editors::get(), Runner::get(), State::get());
    let Verdict { text, passed, detail, span } = verdict;
    let reveal = move |_| {
        if runner
            .state
            .outcome
            .get_untracked()
            .is_some_and(|outcome| outcome.document.source == state.source.get_untracked())
        {
            editors.select(Pane::Source, span);
        }
    };
    view! {
        <li>
            <button type="button" class="verdict" class:passed=passed class:failed=!passed on:click=reveal>
                <Icon path=if passed { icons::CHECK } else { icons::CLOSE } />
                <span class="visually-hidden">{if passed { "Passed: " } else { "Failed: " }}</span>
                <code>{text}</code>
                {(!passed).then(|| view! { <span>{detail}</span> })}
            </button>
        </li>
    }
}
