//! The examples and lessons under `public/`, fetched when they are first needed.
//! `docs/content.md` describes their files.

use crate::browser::site;
use serde::Deserialize;
use shaderlens_link::{Document, Pane, RunOption, View};
use shaderlens_model::{Language, Stage};

/// What a first visit opens on. It is built in, so that the page need not wait for it.
pub const FIRST_EXAMPLE: &str = "julia";

/// A row of either index.
#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Entry {
    pub id: String,
    pub title: String,
    pub summary: String,
    /// The example's shader, or the lesson's exercise.
    pub file: String,
    pub picture: Option<String>,
    pub tags: Vec<String>,
    /// Whether the exercise is solved only if Checks finds nothing.
    pub checks: bool,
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

pub async fn lesson_shader(lesson: &Entry, file: &str) -> Result<Document, String> {
    let source = fetch(&format!("lessons/{}/{file}", lesson.id)).await?;
    // The lesson takes the room of a pane.
    let beside_lesson = View { collapsed: vec![Pane::Second], ..View::default() };
    let view = lesson.view.clone().unwrap_or(beside_lesson);
    let mut shader = Document { view, ..document(&lesson.title, file, source) };
    if lesson.checks {
        RunOption::Checks.set(&mut shader, RunOption::ON);
    }
    Ok(shader)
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

pub async fn index(folder: &str) -> Result<Vec<Entry>, String> {
    let json = fetch(&format!("{folder}/index.json")).await?;
    serde_json::from_str(&json)
        .map_err(|error| format!("the list of {folder} is damaged ({error})"))
}

pub async fn fetch(path: &str) -> Result<String, String> {
    site::fetch_text(path).await.map_err(|reason| format!("{path} did not download ({reason})"))
}
