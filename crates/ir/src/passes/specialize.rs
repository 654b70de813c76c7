//! Narrows a program to one entry point and gives its overrides their values.

use super::validate::{describe, sentence, validate};
use crate::Program;
use naga::back::pipeline_constants::{PipelineConstantError, process_overrides};
use naga::compact::{KeepUnused, compact};
use naga::valid::ModuleInfo;
use shaderlens_model::Diagnostic;

/// A valid module in which no override is left, so every array has a known size.
#[derive(Clone, Debug)]
pub struct Specialized {
    pub module: naga::Module,
    pub info: ModuleInfo,
}

/// Keeps `entry` (every entry point when `None`) and only what it uses. `values` are overrides'
/// values by name; the others keep their defaults. Handles change; names, bindings and spans stay.
pub fn specialize(
    program: &Program,
    entry: Option<&str>,
    values: &[(String, f64)],
) -> Result<Specialized, Diagnostic> {
    let mut module = program.module.clone();
    if let Some(name) = entry {
        module.entry_points.retain(|entry| entry.name == name);
        if module.entry_points.is_empty() {
            return Err(Diagnostic::error(format!("there is no entry point named `{name}`"), None));
        }
    }
    let keep = if module.entry_points.is_empty() { KeepUnused::Yes } else { KeepUnused::No };
    compact(&mut module, keep);
    let info = validate(&module)?;
    if module.overrides.is_empty() {
        return Ok(Specialized { module, info });
    }
    let mut constants = naga::back::PipelineConstants::default();
    for (_, constant) in module.overrides.iter() {
        if let Some((name, value)) =
            values.iter().find(|(name, _)| constant.name.as_ref() == Some(name))
        {
            constants.insert(constant.id.map_or(name.clone(), |id| id.to_string()), *value);
        }
    }
    match process_overrides(&module, &info, None, &constants) {
        Ok((module, info)) => {
            Ok(Specialized { module: module.into_owned(), info: info.into_owned() })
        }
        Err(PipelineConstantError::ValidationError(error)) => Err(describe(&error)),
        Err(error) => Err(Diagnostic::error(sentence(&error.to_string()), None)),
    }
}
