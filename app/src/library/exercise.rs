//! How the work on a lesson's exercise stands, and starting it again.

use crate::content::{Entry, lesson_shader};
use crate::documents::{Documents, progress};
use crate::editor::Editors;
use crate::state::{Pane, State};
use crate::ui::{Icon, Notices, icons, is_repeat};
use leptos::prelude::*;
use leptos::task::spawn_local;
use shaderlens_link::{Document, RunOption};
use shaderlens_script::Mark;

#[derive(Clone, Copy)]
pub struct Exercise {
    entry: StoredValue<Entry>,
    /// As the lesson gives it, once it has been fetched.
    given: RwSignal<Option<Document>>,
    is_open: Memo<bool>,
}

impl Exercise {
    pub fn new(entry: Entry) -> Self {
        let (state, documents) = (State::get(), Documents::get());
        let (given, own) = (RwSignal::new(None), entry.clone());
        spawn_local(async move { _ = given.try_set(lesson_shader(&own, &own.file).await.ok()) });
        let entry = StoredValue::new(entry);
        let is_open = Memo::new(move |_| documents.is_on_exercise(&entry.read_value().id));
        Effect::new(move || {
            state.document.opened.track();
            // An answer may have been saved without them.
            if is_open.get() && entry.read_value().checks {
                state.document.amend(|answer| RunOption::Checks.set(answer, RunOption::ON));
            }
        });
        Self { entry, given, is_open }
    }
}

/// Far from "Back to the exercise", which a second click must not turn into this.
#[component]
pub fn StartOver(exercise: Exercise) -> impl IntoView {
    let (state, editors, notices) = (State::get(), Editors::get(), Notices::get());
    let start_over = move |click| {
        if let Some(given) = exercise.given.get_untracked().filter(|_| !is_repeat(&click)) {
            editors.replace_document(given);
            state.panes.show(Pane::Source);
            notices.info("The exercise is as it began. Undo brings your answer back.");
        }
    };
    view! {
        <button
            type="button"
            class="button quiet"
            hidden=move || !exercise.is_open.get()
            disabled=move || exercise.given.read().is_none()
            on:click=start_over
        >
            "Start over"
        </button>
    }
}

#[component]
pub fn ExerciseStatus(exercise: Exercise) -> impl IntoView {
    let (state, documents) = (State::get(), Documents::get());
    let Exercise { entry, given, is_open } = exercise;
    let lesson = move || entry.read_value().id.clone();
    let mark = Memo::new(move |_| {
        let is_current = is_open.get() && state.outdated.results.get().is_none();
        let outcome = state.outcome.get().filter(|it| is_current && it.summary.finished)?;
        let (given, needs_checks) = (given.get()?, entry.read_value().checks);
        Some(Mark::of(&outcome.summary, &given.source, given.read.language, needs_checks))
    });
    let is_solved = move || mark.get() == Some(Mark::Solved);
    Effect::new(move || _ = is_solved().then(|| progress::mark_solved(&lesson())));
    let status = move || match mark.get() {
        _ if !is_open.get() => "Your work on the exercise is kept.".into(),
        Some(Mark::Solved) => "Solved: every check passes.".into(),
        Some(Mark::Missing(line)) => {
            format!("Not yet: the line “{line}” is missing. Put it back as it was.")
        }
        Some(Mark::Failed { passed, of }) => format!("Not yet: {passed} of {of} checks pass."),
        Some(Mark::Unchecked) => {
            "Not yet: this exercise needs Checks, under Run settings, on the CPU engine.".into()
        }
        Some(Mark::Findings) => {
            "Not yet: the values are right, but Checks found a fault. See Results.".into()
        }
        None if progress::is_solved(&lesson()) => "You have solved this one before.".into(),
        None => "Run the shader to check your work.".to_owned(),
    };
    view! {
        <div class="exercise-status" class:solved=is_solved>
            <Icon path=icons::CHECK />
            <span role="status">{status}</span>
            <button
                type="button"
                class="button"
                hidden=is_open
                on:click=move |_| documents.open_exercise(lesson(), Some(Pane::Source))
            >
                "Back to the exercise"
            </button>
        </div>
    }
}
