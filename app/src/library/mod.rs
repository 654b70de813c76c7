//! The examples and lessons under `public/`, fetched when they are first needed.
//! `docs/content.md` describes their files.

mod gallery;
mod lessons;

pub use gallery::GalleryDialog;
pub use lessons::{LessonPanel, LessonsDialog};

use crate::site;
use leptos::prelude::*;
use leptos::task::spawn_local;
use serde::Deserialize;
use shaderlens_link::{Document, Pane, View};
use shaderlens_model::{Language, Stage};

/// What a first visit opens on. It is built in, so that the page need not wait for it.
pub const FIRST_EXAMPLE: &str = "julia";

/// A row of either index.
#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
struct Entry {
    id: String,
    title: String,
    summary: String,
    /// The example's shader, or the lesson's exercise.
    file: String,
    picture: Option<String>,
    tags: Vec<String>,
    view: Option<View>,
}

pub fn first_example() -> Document {
    document("Julia set", "julia.wgsl", include_str!("../../../public/examples/julia.wgsl").into())
}

/// What a new draft starts as.
pub fn starter(language: Language) -> Document {
    let source = match language {
        Language::Wgsl => include_str!("starters/starter.wgsl"),
        Language::Hlsl | Language::Slang => include_str!("starters/starter.hlsl"),
        Language::Glsl => include_str!("starters/starter.comp"),
    };
    Document::new(source, language)
}

pub async fn example(id: &str) -> Result<Document, String> {
    let entry = find("examples", "example", id).await?;
    let source = fetch(&format!("examples/{}", entry.file)).await?;
    let view = entry.view.unwrap_or_default();
    Ok(Document { view, ..document(&entry.title, &entry.file, source) })
}

pub async fn exercise(lesson: &str) -> Result<Document, String> {
    let entry = find("lessons", "lesson", lesson).await?;
    lesson_shader(&entry, &entry.file).await
}

async fn lesson_shader(lesson: &Entry, file: &str) -> Result<Document, String> {
    let source = fetch(&format!("lessons/{}/{file}", lesson.id)).await?;
    // The lesson takes the room of a pane.
    let beside_lesson = View { collapsed: vec![Pane::Second], ..View::default() };
    let view = lesson.view.clone().unwrap_or(beside_lesson);
    Ok(Document { view, ..document(&lesson.title, file, source) })
}

fn document(title: &str, file: &str, source: String) -> Document {
    let mut document = Document::new(source, Language::from_path(file).unwrap_or_default());
    document.read.stage = Stage::from_path(file);
    document.title = title.into();
    document
}

async fn find(folder: &str, noun: &str, id: &str) -> Result<Entry, String> {
    let found = index(folder).await?.into_iter().find(|entry| entry.id == id);
    found.ok_or_else(|| format!("there is no {noun} named {id}"))
}

async fn index(folder: &str) -> Result<Vec<Entry>, String> {
    let json = fetch(&format!("{folder}/index.json")).await?;
    serde_json::from_str(&json)
        .map_err(|error| format!("the list of {folder} is damaged ({error})"))
}

async fn fetch(path: &str) -> Result<String, String> {
    site::fetch_text(path).await.map_err(|reason| format!("{path} did not download ({reason})"))
}

/// Fetches an index, and shows it once it has arrived.
fn with_index(
    folder: &'static str,
    show: impl Fn(Vec<Entry>) -> AnyView + Send + 'static,
) -> impl IntoView {
    let loaded = RwSignal::new(None);
    spawn_local(async move { _ = loaded.try_set(Some(index(folder).await)) });
    move || match loaded.get() {
        None => view! { <p class="empty">"Loading…"</p> }.into_any(),
        Some(Err(reason)) => view! { <p class="empty" role="alert">{reason}</p> }.into_any(),
        Some(Ok(entries)) => untrack(|| show(entries)),
    }
}

/// Whether a click on a link is meant to open it here, rather than in another tab.
fn opens_here(event: &web_sys::MouseEvent) -> bool {
    let here = !(event.ctrl_key() || event.meta_key() || event.shift_key());
    if here {
        event.prevent_default();
    }
    here
}
