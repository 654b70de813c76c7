//! `[WaveSize]`, which WebGPU cannot ask an adapter for.

use crate::Engine;
use shaderlens_model::diagnostic::Origin;
use shaderlens_model::{Diagnostic, Reflection};

/// A warning, if an entry point states a size that the engine may not have.
pub fn unfit(reflection: &Reflection, engine: &dyn Engine) -> Option<Diagnostic> {
    let own = engine.subgroup_size();
    let entry = reflection.entry_points.iter().find(|entry| entry.subgroup_size(own) != own)?;
    let message = format!(
        "`{}` asks for {} lanes with `WaveSize`, which this adapter does not promise",
        entry.name,
        entry.subgroup_size(own)?
    );
    Some(Diagnostic::warning(message, entry.span).with_origin(Origin::Run))
}
