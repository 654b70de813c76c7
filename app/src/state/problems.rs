//! Every diagnostic of every origin, with its place.

use super::page::{ORIGINS, State};
use leptos::prelude::*;
use shaderlens_model::diagnostic::Origin;
use shaderlens_model::offsets::Positions;
use shaderlens_model::{Diagnostic, Severity, Span};

/// More than anyone reads, and few enough to draw on every key press.
pub const MOST_PROBLEMS: usize = 200;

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
    pub places: Vec<String>,
}

type Reported = Vec<(Diagnostic, &'static str)>;

impl Problems {
    pub fn provide(state: State) -> Self {
        let reported = Memo::new(move |_| collect(state));
        let problems = Self(Memo::new(move |_| {
            let placed = place_all(&reported.read(), &state.source.get_untracked());
            (state.document.opened.get(), placed)
        }));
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

/// In the order of the source. Where there are too many, the gravest are kept.
fn collect(state: State) -> Reported {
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
    for (output, target) in state.outputs.into_iter().zip(state.panes.targets.get()) {
        for error in output.with(|output| output.errors.clone()) {
            let problem = (error, target.title());
            if !all.contains(&problem) {
                all.push(problem);
            }
        }
    }
    let by_severity = [Severity::Error, Severity::Warning, Severity::Note]
        .into_iter()
        .flat_map(|severity| all.iter().filter(move |(it, _)| it.severity == severity));
    let start = |diagnostic: &Diagnostic| diagnostic.span.map(|span| span.start);
    let mut kept = Reported::new();
    for problem in by_severity.take(MOST_PROBLEMS) {
        let at = kept.partition_point(|(other, _)| start(other) <= start(&problem.0));
        kept.insert(at, problem.clone());
    }
    kept
}

fn place_all(reported: &Reported, source: &str) -> Vec<Problem> {
    if reported.is_empty() {
        return Vec::new();
    }
    let positions = Positions::new(source);
    let problem = |(diagnostic, reporter): &(Diagnostic, &'static str)| {
        let spans = [diagnostic.span].into_iter().chain(diagnostic.notes.iter().map(|it| it.span));
        Problem {
            utf16: diagnostic.span.map(|span| positions.range(span)),
            places: spans.map(|span| place(&positions, span)).collect(),
            diagnostic: diagnostic.clone(),
            reporter,
        }
    };
    reported.iter().map(problem).collect()
}

fn place(positions: &Positions, span: Option<Span>) -> String {
    let place = span.map(|span| positions.place(span.start));
    place.map(|place| format!("{}:{}", place.line + 1, place.column + 1)).unwrap_or_default()
}
