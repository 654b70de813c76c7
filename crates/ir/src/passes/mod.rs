//! Rewrites of a module that front ends, targets and engines share.

mod specialize;
mod validate;

pub use specialize::{Specialized, specialize};
pub use validate::{sentence, validate};
