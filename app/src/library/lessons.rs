//! The course: its list, and the lesson beside the panes.

use super::{Entry, exercise, fetch, lesson_shader, opens_here, with_index};
use crate::documents::{Documents, Home};
use crate::editor::Editors;
use crate::state::{Checks, Pane, State};
use crate::ui::{Dialog, Icon, IconButton, Notices, icons};
use crate::{site, storage};
use leptos::prelude::*;
use leptos::task::spawn_local;

fn progress_key(lesson: &str) -> String {
    format!("solved:{lesson}")
}

fn is_solved(lesson: &str) -> bool {
    storage::get(&progress_key(lesson)).is_some()
}

#[component]
pub fn LessonsDialog(open: RwSignal<bool>) -> impl IntoView {
    let documents = Documents::get();
    let row = move |(index, entry): (usize, Entry)| {
        let solved = is_solved(&entry.id);
        let fragment = format!("lesson={}", entry.id);
        let address = format!("#{fragment}");
        let choose = move |event| {
            if opens_here(&event) {
                documents.visit(&fragment);
                open.set(false);
            }
        };
        view! {
            <li>
                <a href=address class:solved=solved on:click=choose>
                    <span class="lesson-number">{index + 1}</span>
                    <strong>{entry.title}</strong>
                    <span class="muted">{entry.summary}</span>
                    {solved.then(|| view! { <span class="badge good">"Solved"</span> })}
                </a>
            </li>
        }
    };
    let course = move |entries: Vec<Entry>| {
        let solved = entries.iter().filter(|entry| is_solved(&entry.id)).count();
        view! {
            <p class="muted">
                "A short course in GPU compute. "
                {format!("You have solved {solved} of {}.", entries.len())}
            </p>
            <ol class="course">{entries.into_iter().enumerate().map(row).collect_view()}</ol>
        }
        .into_any()
    };
    view! {
        <Dialog title="Lessons" open>
            {with_index("lessons", course)}
        </Dialog>
    }
}

#[component]
pub fn LessonPanel() -> impl IntoView {
    let (state, documents) = (State::get(), Documents::get());
    let lesson = Memo::new(move |_| documents.lesson.get());
    move || {
        let id = lesson.get()?;
        let content = with_index("lessons", move |entries| {
            let at = entries.iter().position(|entry| entry.id == id);
            at.map(|at| view! { <Lesson entries at /> }).into_any()
        });
        let behind = move || state.narrow.get() && state.front.get().is_some();
        Some(
            view! { <section class="pane lesson" aria-label="Lesson" hidden=behind>{content}</section> },
        )
    }
}

#[component]
fn Lesson(entries: Vec<Entry>, at: usize) -> impl IntoView {
    let (state, documents, notices) = (State::get(), Documents::get(), Notices::get());
    let entry = StoredValue::new(entries[at].clone());
    let html = RwSignal::new(String::new());
    let path = format!("lessons/{}/lesson.html", entries[at].id);
    spawn_local(async move {
        match fetch(&path).await {
            Ok(text) => _ = html.try_set(text.replace("BUILD_FOLDER/", &site::build_url("."))),
            Err(reason) => notices.error(format!("The lesson could not be shown: {reason}.")),
        }
    });
    let open_shader = move |event: web_sys::MouseEvent| {
        let button = event_target::<web_sys::Element>(&event).closest("[data-shader]");
        let Some(file) = button.ok().flatten().and_then(|it| it.get_attribute("data-shader"))
        else {
            return;
        };
        let entry = entry.get_value();
        spawn_local(async move {
            match lesson_shader(&entry, &file).await {
                Ok(shader) if file == entry.file => documents.open_exercise(&entry.id, shader),
                Ok(mut shader) => {
                    shader.title = format!("{}: {file}", entry.title);
                    documents.open(shader, Home::Nowhere);
                }
                Err(reason) => return notices.error(format!("Nothing was opened: {reason}.")),
            }
            state.show(Pane::Source);
        });
    };
    let step = |icon, label: &'static str, to: Option<&Entry>| {
        let fragment = to.map(|entry| format!("lesson={}", entry.id));
        let disabled = fragment.is_none();
        let go = move |_| fragment.iter().for_each(|fragment| documents.visit(fragment));
        view! { <IconButton icon label disabled on:click=go /> }
    };
    view! {
        <div class="pane-header">
            <span class="lesson-count">{format!("Lesson {} of {}", at + 1, entries.len())}</span>
            <span class="spacer"></span>
            {step(icons::CHEVRON_LEFT, "Previous lesson", entries[..at].last())}
            {step(icons::CHEVRON_RIGHT, "Next lesson", entries.get(at + 1))}
            <IconButton icon=icons::CLOSE label="Close the lesson" on:click=move |_| documents.visit("") />
        </div>
        <article class="prose" tabindex="0">
            <h2>{entries[at].title.clone()}</h2>
            // The site's own text, rendered when the site was built. Never a user's.
            <div inner_html=html on:click=open_shader></div>
        </article>
        <ExerciseStatus lesson=entries[at].id.clone() />
    }
}

#[component]
fn ExerciseStatus(lesson: String) -> impl IntoView {
    let (state, documents) = (State::get(), Documents::get());
    let (editors, notices) = (Editors::get(), Notices::get());
    let solved = RwSignal::new(is_solved(&lesson));
    let lesson = StoredValue::new(lesson);
    let on_exercise = move || lesson.with_value(|lesson| documents.is_on_exercise(lesson));
    let passes = move || matches!(state.checks.get(), Some(Checks { passed: 1.., failed: 0 }));
    Effect::new(move || {
        if on_exercise() && passes() && !solved.get_untracked() {
            storage::set(&progress_key(&lesson.get_value()), "1".into());
            solved.set(true);
        }
    });
    let status = move || match state.checks.get() {
        _ if !on_exercise() => "Your work on the exercise is kept.".to_owned(),
        _ if passes() => "Solved: every check passes.".to_owned(),
        Some(Checks { passed, failed: failed @ 1.. }) => {
            format!("Not yet: {passed} of {} checks pass.", passed + failed)
        }
        _ if solved.get() => "You have solved this one before.".to_owned(),
        _ => "Run the shader to check your work.".to_owned(),
    };
    let restore = move |_| {
        let (lesson, start_over) = (lesson.get_value(), untrack(on_exercise));
        spawn_local(async move {
            match exercise(&lesson).await {
                Ok(exercise) if start_over => editors.replace_source(&exercise.source),
                Ok(exercise) => documents.open_exercise(&lesson, exercise),
                Err(reason) => notices.error(format!("Nothing was opened: {reason}.")),
            }
        });
    };
    view! {
        <div class="exercise-status" class:solved=move || on_exercise() && passes()>
            <Icon path=icons::CHECK />
            <span role="status">{status}</span>
            <button type="button" class="button" on:click=restore>
                {move || if on_exercise() { "Start over" } else { "Back to the exercise" }}
            </button>
        </div>
    }
}
