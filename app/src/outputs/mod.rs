//! An output pane: one target's text, its options, and how to use it.

mod controls;
mod more_options;
mod options;
mod pane;
mod usage;

pub use controls::OutputControls;
pub use options::forget_missing_names;
pub use pane::OutputPane;
pub use usage::Usage;
