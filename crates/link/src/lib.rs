//! The document, and the formats that hold it, which `docs/links.md` specifies. Every link and
//! draft ever made must keep opening.

pub mod backup;
mod document;
mod draft;
mod files;
mod fragment;
mod replacement;
mod run_options;
mod version1;
mod view;

pub use document::{Document, Product};
pub use draft::{Draft, Record, Revision, Saving};
pub use files::{Contents, LoadedFile};
pub use fragment::{
    Error, FILE_BYTES, FRAGMENT_BYTES, INFLATED_BYTES, Link, decode, encode, files_that_fit,
};
pub use replacement::{Replacement, Rewrite};
pub use run_options::RunOption;
pub use view::{Card, ChosenView, LayoutChoice, Pane, View};

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
