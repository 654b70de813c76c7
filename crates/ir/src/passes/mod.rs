//! Rewrites of a module that front ends, targets and engines share, and the tools to write more.

mod builder;
mod retype;
mod rewrite;
mod specialize;
pub mod testing;
mod validate;
pub mod visit;

pub use builder::{Builder, Value, is_result};
pub use rewrite::{Rewrite, retarget_calls, rewrite, rewrite_function, without_blocks};
pub use specialize::{Specialized, drop_unused, narrow, resolve_overrides, specialize};
pub use validate::{analyze, sentence, validate, validate_with};
