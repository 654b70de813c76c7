//! Every diagnostic of every origin, with its place, and the tab that lists them.

use crate::editor::{Editors, Positions};
use crate::outputs::target_title;
use crate::state::{ORIGINS, Pane, State, Status};
use crate::ui::{Icon, icons, with_code};
use leptos::prelude::*;
use shaderlens_model::diagnostic::Origin;
use shaderlens_model::{Diagnostic, Severity, Span};

/// More than anyone reads, and few enough to draw on every key press.
const MOST_SHOWN: usize = 200;

#[derive(Clone, Copy)]
pub struct Problems(Memo<(u32, Vec<Problem>)>);

#[derive(Clone, PartialEq)]
pub struct Problem {
    pub diagnostic: Diagnostic,
    /// Who found it; empty for the compiler.
    pub reporter: &'static str,
    /// Its span in the editor's units.
    pub utf16: Option<[u32; 2]>,
    /// `line:column` of the diagnostic, then of each note; empty where there is no span.
    places: Vec<String>,
}

impl Problems {
    pub fn provide(state: State) -> Self {
        let problems = Self(Memo::new(move |_| (state.opened.get(), collect(state))));
        provide_context(problems);
        problems
    }

    pub fn get() -> Self {
        expect_context()
    }

    pub fn with<R>(self, read: impl FnOnce(&[Problem]) -> R) -> R {
        self.0.with(|(_, problems)| read(problems))
    }

    pub fn count(self, severity: Severity) -> usize {
        self.with(|all| all.iter().filter(|it| it.diagnostic.severity == severity).count())
    }
}

fn collect(state: State) -> Vec<Problem> {
    let mut all = Vec::new();
    for origin in ORIGINS {
        let reporter = match origin {
            Origin::Compiler => "",
            Origin::Script => "run script",
            Origin::Browser => "browser",
            Origin::Run => "run",
        };
        all.extend(state.diagnostics(origin).into_iter().map(|it| (it, reporter)));
    }
    for (output, target) in state.outputs.into_iter().zip(state.targets.get()) {
        for error in output.with(|output| output.errors.clone()) {
            let problem = (error, target_title(target));
            if !all.contains(&problem) {
                all.push(problem);
            }
        }
    }
    if all.is_empty() {
        return Vec::new();
    }
    let source = state.source.get_untracked();
    let positions = Positions::new(&source);
    let by_severity = [Severity::Error, Severity::Warning, Severity::Note]
        .into_iter()
        .flat_map(|severity| all.iter().filter(move |(it, _)| it.severity == severity));
    let problem = |(diagnostic, reporter): &(Diagnostic, &'static str)| {
        let spans = [diagnostic.span].into_iter().chain(diagnostic.notes.iter().map(|it| it.span));
        Problem {
            utf16: diagnostic.span.map(|span| positions.range(span)),
            places: spans.map(|span| place(&positions, span)).collect(),
            diagnostic: diagnostic.clone(),
            reporter,
        }
    };
    by_severity.take(MOST_SHOWN).map(problem).collect()
}

fn place(positions: &Positions, span: Option<Span>) -> String {
    let place = span.map(|span| positions.place(span.start));
    place.map(|place| format!("{}:{}", place.line + 1, place.column + 1)).unwrap_or_default()
}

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
        (MOST_SHOWN, _) => Some(format!("Only the first {MOST_SHOWN} are listed.")),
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
