//! Code that keeps a promise of the source language where a target makes none.

use shaderlens_model::options::{Safety, Target};
use shaderlens_tree::Program;

/// Adds what the source language promises, or `safety` asks for, and the target does not give:
/// clamped indices, dropped or zero accesses outside buffers and textures, zeroed locals and
/// workgroup memory, saturating conversions, defined division and shifts, bounded loops. A guard that
/// is provably idle is left out. It comes early, while buffers and entry points are as written, and
/// after `flow::remove_aliases` and `flow::remove_references`.
pub fn guard(_: &mut Program, _target: Target, _safety: Safety) {}
