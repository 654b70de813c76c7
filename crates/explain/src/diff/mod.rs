//! What changed between two outputs, or between two runs.

mod text;
mod values;

pub use text::{Change, Line, TextDiff, diff_text};
pub use values::{ChangedValue, ValueDiff, diff_memories};
