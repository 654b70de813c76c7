//! Narrows a program to one entry point and gives its overrides their values.

use super::retype::retype;
use super::validate::{describe, sentence, validate};
use crate::{Lowered, from_naga_span};
use naga::back::PipelineConstants;
use naga::back::pipeline_constants::{PipelineConstantError, process_overrides};
use naga::compact::{KeepUnused, compact};
use naga::proc::IndexableLength;
use naga::valid::ModuleInfo;
use naga::{ArraySize, Module, TypeInner};
use shaderlens_model::Diagnostic;
use std::num::NonZeroU32;

/// A valid module in which no override is left, so every array has a known size.
#[derive(Clone, Debug)]
pub struct Specialized {
    pub module: Module,
    pub info: ModuleInfo,
}

/// Keeps `entry` (every entry point when `None`) and only what it uses. `values` are overrides'
/// values by name; the others keep their defaults. Handles change; names, bindings and spans stay.
pub fn specialize(
    lowered: &Lowered,
    entry: Option<&str>,
    values: &[(String, f64)],
) -> Result<Specialized, Diagnostic> {
    let mut module = narrow(&lowered.module, entry)?;
    resolve_overrides(&mut module, values)?;
    let info = validate(&module)?;
    Ok(Specialized { module, info })
}

/// A copy with only `entry`, or every entry point, and what that uses. A module without entry
/// points is kept whole.
pub fn narrow(module: &Module, entry: Option<&str>) -> Result<Module, Diagnostic> {
    let mut module = module.clone();
    if let Some(name) = entry {
        module.entry_points.retain(|entry| entry.name == name);
        if module.entry_points.is_empty() {
            return Err(Diagnostic::error(format!("there is no entry point named `{name}`"), None));
        }
    }
    drop_unused(&mut module);
    Ok(module)
}

pub fn drop_unused(module: &mut Module) {
    let keep = if module.entry_points.is_empty() { KeepUnused::Yes } else { KeepUnused::No };
    compact(module, keep);
}

/// Turns every override into a constant.
pub fn resolve_overrides(module: &mut Module, values: &[(String, f64)]) -> Result<(), Diagnostic> {
    if module.overrides.is_empty() {
        return Ok(());
    }
    let mut constants = PipelineConstants::default();
    for (_, constant, span) in module.overrides.iter_mut_span() {
        // An array's length is an override without a name, on which naga panics.
        let name = constant.name.get_or_insert_with(|| "array length".into());
        if let Some((_, value)) = values.iter().find(|(given, _)| given == name) {
            constants.insert(constant.id.map_or(name.clone(), |id| id.to_string()), *value);
        } else if constant.init.is_none() {
            let message = format!("the override `{name}` has no default, so it needs a value");
            return Err(Diagnostic::error(message, from_naga_span(*span)));
        }
    }
    let info = validate(module)?;
    let first_override =
        module.overrides.iter().next().map(|(it, _)| module.overrides.get_span(it));
    *module = match process_overrides(module, &info, None, &constants) {
        Ok((module, _)) => module.into_owned(),
        Err(PipelineConstantError::ValidationError(error)) => return Err(describe(module, &error)),
        Err(error) => {
            let message = format!("with these override values, {}", sentence(&error.to_string()));
            return Err(Diagnostic::error(message, first_override.and_then(from_naga_span)));
        }
    };

    let mut lengths = Vec::new();
    for (handle, _) in module.overrides.iter() {
        lengths.push(match ArraySize::Pending(handle).resolve(module.to_ctx()) {
            Ok(IndexableLength::Known(length)) => NonZeroU32::new(length),
            _ => None,
        });
    }
    let mut bad_length = None;
    retype(module, &mut |_, ty| {
        if let TypeInner::Array { size, .. } | TypeInner::BindingArray { size, .. } = &mut ty.inner
            && let ArraySize::Pending(handle) = *size
        {
            match lengths[handle.index()] {
                Some(length) => *size = ArraySize::Constant(length),
                None => bad_length = Some(handle),
            }
        }
    });
    if let Some(handle) = bad_length {
        let span = from_naga_span(module.overrides.get_span(handle));
        return Err(Diagnostic::error("an array's length must be greater than zero", span));
    }
    module.overrides.clear();
    for (_, constant) in module.constants.iter_mut() {
        constant.name.take_if(|name| name == "array length");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::passes::testing::{after, parse};

    const SOURCE: &str = "
        @id(7) override N = 4u;
        override scale: f32;
        var<workgroup> s: array<f32, N * 2>;
        @compute @workgroup_size(N) fn main() { s[1] = scale; }";

    #[test]
    fn values_reach_array_lengths_and_workgroup_sizes() {
        let values = [("N".to_owned(), 3.0), ("scale".to_owned(), 0.5)];
        let text = after(SOURCE, |module| resolve_overrides(module, &values).unwrap());
        assert!(text.contains("array<f32, 6>") && text.contains("size(3, 1, 1)"), "{text}");
    }

    #[test]
    fn a_missing_value_is_an_error_at_the_override() {
        let error = resolve_overrides(&mut parse(SOURCE), &[]).unwrap_err();
        assert!(SOURCE[error.span.unwrap().range()].contains("override scale"));
    }
}
