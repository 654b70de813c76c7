//! The list of drafts, and moving them all between browsers.

mod backup;
mod dialog;

pub use dialog::DraftsDialog;
