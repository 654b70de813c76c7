//! An output pane: one target's text, its options, and how to use it.

mod controls;
mod options;
mod pane;
mod usage;

pub use controls::OutputControls;
pub use options::forget_missing_entry;
pub use pane::OutputPane;
pub use usage::Usage;
