//! HLSL 2021.

mod inputs;
mod noise;
mod operations;
mod registers;
mod shader_model;

use super::Translation;
use crate::passes::layout::fits_registers;
use crate::passes::{buffer_arrays, continuing, matrix_columns, storage_loops, uniform_words};
use naga::TypeInner;
use naga::back::hlsl;
use registers::Registers;
use shaderlens_ir::passes::{drop_unused, retype};
use shaderlens_model::Diagnostic;
use shaderlens_model::output::Output;

/// naga declares a member for every word of a struct's padding.
const PADDING_BYTES: u32 = 64 << 10;

pub fn write(mut translation: Translation) -> Result<Output, Diagnostic> {
    translation.resolve_overrides()?;
    check_padding(&translation)?;
    let model = shader_model::choose(&translation)?;
    translation.simplify();
    inputs::adapt(&mut translation);
    operations::adapt(&mut translation, model.version);

    let module = &mut translation.module;
    let types_before = module.types.len();
    let arrays = buffer_arrays::run(module, registers::BUFFER_INDEX);
    // Both read whole matrices out of structs, so they come before those change.
    uniform_words::run(module, &fits_registers);
    storage_loops::run(module);
    let registers = Registers::assign(module, &arrays);
    if module.types.len() != types_before {
        // The types that uniform buffers had would be declared, and changed, for nothing.
        drop_unused(module);
    }
    matrix_columns::run(module);
    swap_mistyped_formats(module);
    continuing::run(module);

    let safety = translation.options.safety;
    let options = hlsl::Options {
        shader_model: model.for_naga(),
        immediates_target: Some(registers.immediates()),
        zero_initialize_workgroup_memory: safety.zero_workgroup_memory,
        restrict_indexing: safety.clamp_indices,
        force_loop_bounding: safety.bound_loops,
        ..hlsl::Options::default()
    };
    let mut entry_names = Vec::new();
    let mut listing =
        translation.run_writer(hlsl::supported_capabilities(), &mut |module, info| {
            let (mut text, pipeline) = (String::new(), hlsl::PipelineOptions::default());
            let written =
                hlsl::Writer::new(&mut text, &options, &pipeline).write(module, info, None);
            entry_names = written
                .map_err(|it| it.to_string())?
                .entry_point_names
                .into_iter()
                .flatten()
                .collect();
            Ok(text)
        })?;
    let bindings = registers.restore(&mut listing, &translation);
    inputs::restore_semantics(&mut listing);
    operations::define_helpers(&mut listing);
    listing.remove_unused_helpers();
    if translation.is_for_reading() {
        noise::remove(&mut listing);
    }
    let stages = translation.module.entry_points.iter().map(|entry| entry.stage);
    let commands =
        stages.zip(&entry_names).map(|(stage, name)| model.command(stage, name)).collect();
    Ok(translation.finish(listing, commands, bindings))
}

fn check_padding(translation: &Translation) -> Result<(), Diagnostic> {
    let module = &translation.module;
    for (handle, ty) in module.types.iter() {
        let TypeInner::Struct { members, span } = &ty.inner else { continue };
        let used: u32 =
            members.iter().map(|it| module.types[it.ty].inner.size(module.to_ctx())).sum();
        if span.saturating_sub(used) > PADDING_BYTES {
            let what = format!("a struct with over the limit of {PADDING_BYTES} bytes of padding");
            return Err(translation.lacks(&what, module.types.get_span(handle)));
        }
    }
    Ok(())
}

/// naga declares `rg32uint` as `int4` and `rg32sint` as `uint4`. Their four-channel relatives have
/// the right types, and HLSL says no more of a format than that.
fn swap_mistyped_formats(module: &mut naga::Module) {
    use naga::StorageFormat::{Rg32Sint, Rg32Uint, Rgba32Sint, Rgba32Uint};
    let is_mistyped = |inner: &TypeInner| {
        matches!(
            inner,
            TypeInner::Image {
                class: naga::ImageClass::Storage { format: Rg32Sint | Rg32Uint, .. },
                ..
            }
        )
    };
    if module.types.iter().any(|(_, ty)| is_mistyped(&ty.inner)) {
        retype(module, &mut |_, ty| match &mut ty.inner {
            TypeInner::Image { class: naga::ImageClass::Storage { format, .. }, .. }
                if *format == Rg32Sint =>
            {
                *format = Rgba32Sint
            }
            TypeInner::Image { class: naga::ImageClass::Storage { format, .. }, .. }
                if *format == Rg32Uint =>
            {
                *format = Rgba32Uint
            }
            _ => {}
        });
    }
}
