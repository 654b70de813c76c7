//! Saved drafts. Each has a key of its own, so two tabs never write over each other's list.

use crate::storage;
use shaderlens_link::Document;

const PREFIX: &str = "draft:";
const EXERCISE_PREFIX: &str = "lesson-";

pub struct Draft {
    pub id: String,
    /// In milliseconds since 1970.
    pub saved: u64,
    pub document: Document,
}

pub fn new_id() -> String {
    format!("{:x}-{:x}", js_sys::Date::now() as u64, (js_sys::Math::random() * 1e9) as u32)
}

/// The draft that holds the work on a lesson's exercise.
pub fn exercise_id(lesson: &str) -> String {
    format!("{EXERCISE_PREFIX}{lesson}")
}

pub fn load(id: &str) -> Option<Draft> {
    let stored = storage::get(&format!("{PREFIX}{id}"))?;
    let (saved, json) = stored.split_once(' ')?;
    Some(Draft { id: id.into(), saved: saved.parse().ok()?, document: Document::from_json(json)? })
}

pub fn store(id: &str, document: &Document) {
    let stored = format!("{} {}", js_sys::Date::now() as u64, document.to_json());
    storage::set(&format!("{PREFIX}{id}"), stored);
}

pub fn delete(id: &str) {
    storage::remove(&format!("{PREFIX}{id}"));
}

/// Work on an exercise is reached through its lesson instead.
pub fn is_listed(id: &str) -> bool {
    !id.starts_with(EXERCISE_PREFIX)
}

/// The newest first.
pub fn list() -> Vec<Draft> {
    let ids = storage::keys(PREFIX);
    let mut drafts: Vec<Draft> = Vec::new();
    for draft in ids.iter().filter(|id| is_listed(id)).filter_map(|id| load(id)) {
        drafts.insert(drafts.partition_point(|other| other.saved > draft.saved), draft);
    }
    drafts
}

/// Whether a draft exists only in this tab's memory.
pub fn any_unsaved() -> bool {
    storage::any_refused(PREFIX)
}
