//! Run scripts: parses the `//!` lines of a shader, edits them, and expands them to a plan.

mod plan;

pub use plan::{AddressMode, Bound, CompareFunction, Dispatch, SamplerState};
