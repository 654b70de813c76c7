//! Statements, calls and the order of evaluation.

mod aliases;
mod arguments;
mod chains;
pub(crate) mod control;
mod definitions;
pub(crate) mod effects;
mod fall_through;
mod hoist;
mod initialisers;
mod labels;
mod overrides;
mod references;
mod returns;
pub(crate) mod saving;
mod stages;

pub use aliases::remove_aliases;
pub use arguments::{Outputs, copy_arguments};
pub use chains::shorten_chains;
pub use control::{breaks, ends};
pub use definitions::expand_definitions;
pub(crate) use effects::{Analysis, Use};
pub use fall_through::remove_fall_through;
pub use hoist::{Grammar, Position, hoist};
pub(crate) use initialisers::own_entry_functions;
pub use initialisers::{forget_written, run_initialisers};
pub use labels::remove_labels;
pub use overrides::{fix_overrides, set_overrides};
pub use references::{Pointers, remove_references};
pub use returns::add_returns;
pub use stages::{fence_outside_compute, split_by_stage};
