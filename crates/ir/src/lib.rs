//! A program in naga's IR, as the targets and engines read it.

pub mod intrinsics;
mod lowered;
pub mod passes;
mod source_lines;
pub mod variables;

pub use lowered::{Lowered, entry_point_span, from_naga_span, to_naga_span};
pub use source_lines::SourceLines;
