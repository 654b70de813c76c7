//! Which lessons are solved.

use crate::browser::storage;

const PREFIX: &str = "solved:";

pub fn is_solved(lesson: &str) -> bool {
    storage::get(&format!("{PREFIX}{lesson}")).is_some()
}

pub fn mark_solved(lesson: &str) {
    storage::set(&format!("{PREFIX}{lesson}"), "1");
}

pub fn solved() -> Vec<String> {
    storage::keys(PREFIX)
}
