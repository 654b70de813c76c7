//! Passes that rewrite the typed tree into what a target can say. Each target lists the ones it needs.
//!
//! Every pass keeps these promises:
//! - It gives a tree that means the same, and that other passes take, unless it names what must
//!   come first. It changes nothing that it need not, since people read the result.
//! - Ids stay as they are. What is no longer wanted stays in its list, and [`Reach`] leaves it out.
//! - It may leave a `Sequence` anywhere: [`flow::hoist`] turns those into statements at the end.
//! - What it rewrites keeps its span. A function or global that it adds has an empty one, and so
//!   counts as a helper. Each temporary and helper is named for what it holds or does.

pub mod boundary;
mod build;
pub mod flow;
pub mod guards;
pub mod memory;
mod pin;
mod reach;
pub mod values;

pub use build::{Builder, Helpers, rewrite_functions};
pub use reach::{Item, Reach, select};
