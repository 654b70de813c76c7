//! The files that a source includes.

/// Finds the files that `#include` names.
pub trait Includes {
    /// `from` is the name of the including file, or `None` for the user's own text. An error is
    /// a whole message for the user.
    fn read(&self, path: &str, from: Option<&str>) -> Result<IncludedFile, String>;
}

pub struct IncludedFile {
    /// Shown in diagnostics, and the same for every path that leads to this file.
    pub name: String,
    pub text: String,
}
