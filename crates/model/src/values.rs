//! Reads and writes bytes as values of a reflected type.

mod minifloat;
mod sections;
mod value;

pub use sections::{Axis, Leaf, MAX_COLUMNS, Section, sections};
pub use value::Value;
