//! What the checks found in the last run, grouped by line.

use super::session::Debugger;
use super::toolbar::BUG;
use super::wording::sentence;
use crate::editor::Editors;
use crate::state::Pane;
use crate::ui::{Icon, icons, with_code};
use leptos::prelude::*;
use shaderlens_model::debug::{Event, Finding};

#[component]
pub fn Findings() -> impl IntoView {
    let (debugger, editors) = (Debugger::get(), Editors::get());
    move || {
        let outcome =
            debugger.state.outcome.get().filter(|outcome| outcome.summary.observations.checked)?;
        let findings = &outcome.summary.observations.findings;
        if findings.is_empty() {
            let text = if outcome.summary.finished {
                "The checks found nothing in this run."
            } else {
                "The checks found nothing in the part that ran."
            };
            return Some(view! { <p class="banner good findings-none"><Icon path=icons::CHECK /><span>{text}</span></p> }.into_any());
        }
        let group = |findings: &[Finding]| {
            let at = findings[0].at.clone();
            let code = outcome
                .document
                .source
                .lines()
                .nth((at.line as usize).wrapping_sub(1))
                .unwrap_or("")
                .trim()
                .to_owned();
            let select =
                move |_| at.span.into_iter().for_each(|span| editors.select(Pane::Source, span));
            view! {
                <li>
                    <button type="button" class="finding-line" disabled=move || !debugger.run_is_current() on:click=select>
                        <strong>{format!("Line {}", at.line)}</strong>
                        <code>{code}</code>
                    </button>
                    <ul>{findings.iter().map(|finding| entry(debugger, finding)).collect_view()}</ul>
                </li>
            }
        };
        let title = if findings.len() == 1 {
            "1 finding".into()
        } else {
            format!("{} findings", findings.len())
        };
        let groups = findings.chunk_by(|a, b| a.at.line == b.at.line).map(group).collect_view();
        Some(
            view! {
                <section class="findings" aria-label="Findings">
                    <h3><Icon path=icons::WARNING />{title}</h3>
                    <ul>{groups}</ul>
                </section>
            }
            .into_any(),
        )
    }
}

fn entry(debugger: Debugger, finding: &Finding) -> impl IntoView + use<> {
    let times =
        if finding.count > 1 { format!(", {} times in all", finding.count) } else { String::new() };
    view! {
        <li class="finding">
            <span class="badge warning">{finding.kind.title()}</span>
            <span class="finding-message">
                {with_code(&sentence(&finding.message))}
                <span class="muted">{format!(" Dispatch {}{times}.", finding.at.moment.dispatch)}</span>
            </span>
            {debug_button(debugger, finding.at.clone(), "Debug")}
            {finding.other.clone().map(|other| debug_button(debugger, other, "Debug the other"))}
        </li>
    }
}

/// Opens the debugger just before the event.
pub fn debug_button(debugger: Debugger, event: Event, label: &'static str) -> impl IntoView {
    view! {
        <button
            type="button"
            class="button quiet debug-open"
            title=format!("Open the debugger on line {} in invocation {}", event.line, event.moment.invocation_text())
            disabled=move || !debugger.run_is_current()
            on:click=move |_| debugger.open(event.moment)
        >
            <Icon path=BUG />
            {label}
        </button>
    }
}
