//! HLSL 2021.

mod clip_distances;
mod double_bits;
mod helpers;
mod inputs;
mod noise;
mod operations;
mod registers;
mod shader_model;

use super::Translation;
use crate::passes::layout::fits_registers;
use crate::passes::reshaping_bitcasts::ReshapingBitcasts;
use crate::passes::{buffer_arrays, continuing, matrix_columns, storage_loops, uniform_words};
use naga::back::hlsl;
use naga::{ImageClass, StorageAccess, StorageFormat, TypeInner};
use registers::Registers;
use shaderlens_ir::passes::{drop_unused, retype, rewrite};
use shaderlens_model::Diagnostic;
use shaderlens_model::output::Output;

/// naga declares a member for every word of a struct's padding.
const PADDING_BYTES: u32 = 64 << 10;

pub fn write(mut translation: Translation) -> Result<Output, Diagnostic> {
    translation.resolve_overrides()?;
    check_padding(&translation)?;
    let model = shader_model::choose(&translation)?;
    translation.clamp_indices();
    translation.simplify();
    inputs::adapt(&mut translation);

    let module = &mut translation.module;

    let arrays = buffer_arrays::run(module, registers::BUFFER_INDEX);
    // Both read whole matrices out of structs, so they come before those change.
    let has_words = uniform_words::run(module, &fits_registers);
    storage_loops::run(module);
    rewrite(module, &mut ReshapingBitcasts);
    operations::adapt(&mut translation, model.version);
    let module = &mut translation.module;
    let registers = Registers::assign(module, &arrays);
    if has_words {
        // The types that uniform buffers had would be declared, and changed, for nothing.
        drop_unused(module);
    }
    matrix_columns::run(module);
    generalize_storage_textures(module);
    continuing::run(module);

    let safety = translation.options.safety;
    let options = hlsl::Options {
        shader_model: model.for_naga(),
        immediates_target: Some(registers.immediates()),
        zero_initialize_workgroup_memory: safety.zero_workgroup_memory,
        restrict_indexing: safety.clamp_indices && safety.as_wgpu,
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
    clip_distances::pack(&mut listing, &translation.module);
    double_bits::define_helper(&mut listing, &translation.stand_ins);
    if translation.is_for_reading() {
        noise::remove(&mut listing);
    }
    helpers::repair(&mut listing);
    listing.remove_unused_helpers();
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

/// HLSL says nothing of a storage texture's access, and of its format only the texel's type. naga
/// takes a texture in a stand-in for read, and has the types of `rg32uint` and `rg32sint` swapped.
fn generalize_storage_textures(module: &mut naga::Module) {
    let is_storage = |inner: &TypeInner| {
        matches!(inner, TypeInner::Image { class: ImageClass::Storage { .. }, .. })
    };
    if !module.types.iter().any(|(_, ty)| is_storage(&ty.inner)) {
        return;
    }
    retype(module, &mut |_, ty| {
        if let TypeInner::Image { class: ImageClass::Storage { format, access }, .. } =
            &mut ty.inner
        {
            *access |= StorageAccess::LOAD | StorageAccess::STORE;
            *format = match *format {
                StorageFormat::Rg32Sint => StorageFormat::Rgba32Sint,
                StorageFormat::Rg32Uint => StorageFormat::Rgba32Uint,
                other => other,
            };
        }
    });
}
