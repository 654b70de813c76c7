//! Why Auto passes over an adapter that is not a GPU.

use crate::{Engine, EngineError};

/// Some of these do not say what they are, as when a browser is told to use one.
const NAMES: [&str; 5] = ["swiftshader", "llvmpipe", "lavapipe", "basic render", "warp"];

/// A software adapter has no step budget, and some give wrong results: Debian's lavapipe ends a
/// loop after 65,535 turns without a word.
pub fn refuse(engine: &dyn Engine) -> Result<(), EngineError> {
    let adapter = engine.info().adapter;
    let lowercase = adapter.to_lowercase();
    if !engine.has_fallback_adapter() && !NAMES.iter().any(|name| lowercase.contains(name)) {
        return Ok(());
    }
    let name = if adapter.is_empty() { "the one here" } else { &adapter };
    Err(EngineError::new(format!(
        "the CPU engine is preferred to a software adapter such as {name}"
    )))
}
