//! Rewrites of a module that front ends, targets and engines share, and the tools to write more.

mod bind_arguments;
mod builder;
mod rewrite;
mod specialize;
pub mod testing;
mod validate;
pub mod visit;

pub use bind_arguments::{bind_arguments, bind_global_arguments, is_global_pointer};
pub use builder::{Builder, Value, is_result};
pub use rewrite::{Rewrite, retarget_calls, rewrite, rewrite_function, without_blocks};
pub use specialize::{Specialized, specialize};
pub use validate::{sentence, validate};
