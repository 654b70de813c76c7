//! Remembers, across a reload, a shader that hung or crashed a worker, so that it does not do so
//! again unasked.

use super::storage;
use std::hash::{DefaultHasher, Hash, Hasher};

#[derive(Clone, Copy)]
pub enum Guard {
    Compile,
    Run,
}

impl Guard {
    /// Call when the work fails, or has taken so long that the user may give up and reload.
    pub fn suspect(self, source: &str) {
        storage::set_for_tab(self.key(), Some(&fingerprint(source)));
    }

    /// Call when the work ends well.
    pub fn clear(self) {
        storage::set_for_tab(self.key(), None);
    }

    pub fn suspects(self, source: &str) -> bool {
        storage::get_for_tab(self.key()).is_some_and(|marked| marked == fingerprint(source))
    }

    fn key(self) -> &'static str {
        match self {
            Self::Compile => "suspect-compile",
            Self::Run => "suspect-run",
        }
    }
}

fn fingerprint(source: &str) -> String {
    let mut hasher = DefaultHasher::new();
    source.hash(&mut hasher);
    hasher.finish().to_string()
}
