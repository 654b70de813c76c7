//! The course: its list, and the lesson beside the panes.

use super::exercise::{Exercise, ExerciseStatus, StartOver};
use super::index::{opens_here, with_index};
use crate::browser::site;
use crate::content::{Entry, fetch, lesson_shader};
use crate::documents::Documents;
use crate::documents::progress::is_solved;
use crate::state::{Home, Pane, State};
use crate::ui::{Dialog, IconButton, Notices, icons};
use leptos::prelude::*;
use leptos::task::spawn_local;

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
    let state = State::get();
    let lesson = Memo::new(move |_| state.lesson.get());
    move || {
        let id = lesson.get()?;
        let content = with_index("lessons", move |entries| {
            let at = entries.iter().position(|entry| entry.id == id);
            at.map(|at| view! { <Lesson entries at /> }).into_any()
        });
        let behind = move || state.panes.narrow.get() && state.panes.front.get().is_some();
        Some(
            view! { <section class="pane lesson" aria-label="Lesson" hidden=behind>{content}</section> },
        )
    }
}

#[component]
fn Lesson(entries: Vec<Entry>, at: usize) -> impl IntoView {
    let (state, documents, notices) = (State::get(), Documents::get(), Notices::get());
    let entry = StoredValue::new(entries[at].clone());
    let exercise = Exercise::new(entries[at].clone());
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
                Ok(_) if file == entry.file => {
                    documents.open_exercise(entry.id, Some(Pane::Source))
                }
                Ok(mut shader) => {
                    shader.title = format!("{}: {file}", entry.title);
                    documents.open(shader, Home::Nowhere);
                }
                Err(reason) => return notices.error(format!("Nothing was opened: {reason}.")),
            }
            state.panes.show(Pane::Source);
        });
    };
    let step = |icon, label: &'static str, to: Option<&Entry>| {
        let fragment = to.map(|entry| format!("lesson={}", entry.id));
        let disabled = fragment.is_none();
        let go = move |_| fragment.iter().for_each(|fragment| documents.visit(fragment));
        view! { <IconButton icon label disabled on_click=go /> }
    };
    view! {
        <div class="pane-header">
            <span class="lesson-count">{format!("Lesson {} of {}", at + 1, entries.len())}</span>
            <span class="spacer"></span>
            <StartOver exercise />
            {step(icons::CHEVRON_LEFT, "Previous lesson", entries[..at].last())}
            {step(icons::CHEVRON_RIGHT, "Next lesson", entries.get(at + 1))}
            <IconButton icon=icons::CLOSE label="Close the lesson" on_click=move |_| documents.visit("") />
        </div>
        <article class="prose" tabindex="0">
            <h2>{entries[at].title.clone()}</h2>
            // The site's own text, rendered when the site was built. Never a user's.
            <div inner_html=html on:click=open_shader></div>
        </article>
        <ExerciseStatus exercise />
    }
}
