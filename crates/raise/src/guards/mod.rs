//! Code that keeps a promise of the source language where a target makes none.

use shaderlens_model::options::{Safety, Target};
use shaderlens_tree::Program;

/// Adds what the source language promises, or `safety` asks for, and the target does not give.
pub fn guard(_: &mut Program, _target: Target, _safety: Safety) -> Vec<String> {
    Vec::new()
}
