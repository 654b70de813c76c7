//! The tab that lists the problems.

use crate::editor::Editors;
use crate::state::{MOST_PROBLEMS, Pane, Problem, Problems, State, Status};
use crate::ui::{Icon, icons, with_code};
use leptos::prelude::*;
use shaderlens_model::Severity;

#[component]
pub fn ProblemsTab() -> impl IntoView {
    let (state, problems, editors) = (State::get(), Problems::get(), Editors::get());
    let rows = move || {
        problems.with(|all| all.iter().map(|problem| entry(problem, editors)).collect_view())
    };
    let remark = move || match (problems.with(<[_]>::len), state.status.get()) {
        (0, Status::Loading | Status::Failed(_)) => {
            Some("The source has not been compiled.".into())
        }
        (0, _) => Some("No problems.".into()),
        (MOST_PROBLEMS, _) => Some(format!("Only the {MOST_PROBLEMS} gravest are listed.")),
        _ => None,
    };
    view! {
        <ul class="problems" aria-label="Problems">{rows}</ul>
        {move || remark().map(|text| view! { <p class="empty">{text}</p> })}
    }
}

fn entry(problem: &Problem, editors: Editors) -> impl IntoView + use<> {
    let Problem { diagnostic, reporter, places, .. } = problem;
    let mut rows = vec![(Some(diagnostic.severity), &diagnostic.message, diagnostic.span)];
    rows.extend(diagnostic.notes.iter().map(|note| (None, &note.message, note.span)));
    let rows = rows.into_iter().zip(places).map(|((severity, message, span), place)| {
        let (class, icon) = match severity {
            Some(Severity::Error) => ("error", icons::ERROR),
            Some(Severity::Warning) => ("warning", icons::WARNING),
            Some(Severity::Note) => ("note", icons::INFO),
            None => ("related", icons::CORNER),
        };
        let reporter = Some(*reporter).filter(|name| severity.is_some() && !name.is_empty());
        let go = move |_| span.into_iter().for_each(|span| editors.select(Pane::Source, span));
        view! {
            <button type="button" class=format!("problem {class}") on:click=go>
                <Icon path=icon />
                <span class="visually-hidden">{class}</span>
                <span class="problem-place">{place.clone()}</span>
                <span class="problem-message">{with_code(message)}</span>
                {reporter.map(|name| view! { <span class="badge">{name}</span> })}
            </button>
        }
    });
    view! { <li>{rows.collect_view()}</li> }
}
