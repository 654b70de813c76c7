//! The program that every front end makes and every target and engine reads.

pub mod intrinsics;
pub mod passes;
mod program;
mod source_lines;
pub mod variables;

pub use program::{Program, entry_point_span, from_naga_span, to_naga_span};
pub use source_lines::SourceLines;
