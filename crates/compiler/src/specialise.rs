//! Lowers a shader again for other values of the constants that size its memory.

use crate::Reading;
use shaderlens_ir::Lowered;
use shaderlens_model::Diagnostic;
use shaderlens_model::reflection::Sizes;
use shaderlens_tree::Program;

/// The shader with `values` as its defaults, which has one for each of its overrides. It is `None`
/// if each that sizes `least` or more keeps its default, so that the shader will do as it is.
pub fn specialise(
    lowered: &Lowered,
    values: &[Option<f64>],
    least: Sizes,
) -> Result<Option<Lowered>, Diagnostic> {
    let given = lowered.reflection.overrides.iter().zip(values);
    let changed = given.filter_map(|(declared, value)| {
        Some((
            declared,
            value.filter(|&it| declared.sizes > Sizes::Nothing && declared.default != Some(it))?,
        ))
    });
    let changed: Vec<_> = changed.collect();
    let is_needed = changed.iter().any(|(declared, _)| declared.sizes >= least);
    let Some(program) = lowered.program.as_deref().filter(|_| is_needed) else { return Ok(None) };
    let mut program = Program::clone(program);
    let settings: Vec<_> = changed.into_iter().map(|(it, value)| it.setting(value)).collect();
    shaderlens_raise::flow::set_overrides(&mut program, &settings)
        .map_err(|error| lowered.sources.trace(error))?;
    let reading = Reading::of(program, Vec::new());
    reading.diagnostics.into_iter().find(Diagnostic::is_error).map_or(Ok(reading.lowered), Err)
}
