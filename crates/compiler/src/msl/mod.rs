//! Metal Shading Language, which naga writes from the lowered module.

mod continuing;
mod deep_expressions;
mod flatten;
mod polyfills;
mod text;

use crate::translation::Translation;
use naga::back::msl::{
    self, BindExternalTextureTarget, BindSamplerTarget, BindTarget, EntryPointResources,
};
use naga::{AddressSpace, ArraySize, ImageClass, Scalar, TypeInner};
use shaderlens_ir::intrinsics::is_conversion;
use shaderlens_ir::intrinsics::texel;
use shaderlens_ir::passes::visit;
use shaderlens_ir::to_naga_span;
use shaderlens_model::Diagnostic;
use shaderlens_model::output::{Output, OutputBinding};
use shaderlens_model::reflection::ResourceKind;
use shaderlens_raise::flow::fence_outside_compute;
use text::Marks;

pub fn write(mut translation: Translation) -> Result<Output, Diagnostic> {
    translation.resolve_overrides()?;
    if let Some(span) = translation.find_scalar(|it| it == Scalar::F64) {
        return Err(translation.lacks("a 64-bit float", span));
    }
    if translation.module.functions.iter().any(|(_, function)| texel::is_atomic(function)) {
        let what = "an atomic on a texture that exchanges, takes floats or gives the old value";
        return Err(translation.lacks(what, naga::Span::UNDEFINED));
    }
    let (program, entry) =
        (translation.lowered.program.as_deref(), translation.options.entry.as_deref());
    if let Some(span) = program.and_then(|program| fence_outside_compute(program, entry)) {
        return Err(translation.lacks("a fence outside a compute shader", to_naga_span(span)));
    }
    note_portable_forms(&mut translation);
    let (safety, module) = (translation.safety(), &mut translation.module);
    polyfills::run(module);
    if !safety.as_wgpu {
        flatten::run(module);
    }
    deep_expressions::run(module);
    continuing::run(module);

    let (resources, bindings) = assign_slots(&translation)?;
    let entry_points = translation.module.entry_points.iter();
    let lang_version = if translation.module.uses_debug_printf() { (3, 2) } else { (3, 1) };
    let options = msl::Options {
        lang_version,
        per_entry_point_map: entry_points
            .map(|entry| (entry.name.clone(), resources.clone()))
            .collect(),
        fake_missing_bindings: false,
        bounds_check_policies: translation.bounds_checks(),
        zero_initialize_workgroup_memory: safety.zero_workgroup_memory,
        force_loop_bounding: safety.bound_loops,
        ..msl::Options::default()
    };
    let pipeline = msl::PipelineOptions {
        allow_and_force_point_size: has_point_size(&translation.module),
        ..Default::default()
    };
    let marks = Marks::insert(&mut translation.module, translation.lowered);
    let info = translation.validate(msl::supported_capabilities())?;
    let (text, written) = msl::write_string(&translation.module, &info, &options, &pipeline)
        .map_err(|error| translation.writer_failed(&error))?;
    if let Some(error) = written.entry_point_names.into_iter().find_map(Result::err) {
        return Err(translation.writer_failed(&error));
    }
    let mut listing = marks.read(&text);
    if !safety.as_wgpu {
        listing.tidy();
    }
    let command =
        format!("xcrun metal -std=metal{}.{} -c shader.metal", lang_version.0, lang_version.1);
    let output = listing.into_output(translation.options.line_map);
    Ok(Output { commands: vec![command], bindings, notes: translation.notes, ..output })
}

fn note_portable_forms(translation: &mut Translation) {
    let mut resources = translation.lowered.reflection.resources.iter();
    if let Some(tensor) = resources.find(|it| matches!(it.kind, ResourceKind::Tensor(_))) {
        let message = "MSL has no tensors, so each is a buffer of words that holds its shape and then its elements";
        translation.note(message, tensor.span);
    }
    if visit::functions(&translation.module).any(is_conversion) {
        translation
            .note("MSL has no bfloat16 or 8-bit floats, so their bits are kept in integers", None);
    }
}

/// naga leaves a point size out unless it is told that points are drawn.
fn has_point_size(module: &naga::Module) -> bool {
    let point_size = Some(naga::Binding::BuiltIn(naga::BuiltIn::PointSize));
    module.types.iter().any(|(_, ty)| {
        matches!(&ty.inner, TypeInner::Struct { members, .. } if members.iter().any(|it| it.binding == point_size))
    })
}

/// Metal numbers buffers, textures and samplers separately, each from 0, and has no groups.
fn assign_slots(
    translation: &Translation,
) -> Result<(EntryPointResources, Vec<OutputBinding>), Diagnostic> {
    const KINDS: [&str; 3] = ["buffer", "texture", "sampler"];
    let module = &translation.module;
    let mut resources = EntryPointResources::default();
    let mut rows = Vec::new();
    let mut next = [0u8; 3];
    let mut take = |kind: usize, span| {
        let slot = next[kind];
        next[kind] = slot
            .checked_add(1)
            .ok_or_else(|| translation.lacks("over 255 resources of one kind", span))?;
        Ok::<_, Diagnostic>(slot)
    };
    let mut globals: Vec<_> = module.global_variables.iter().collect();
    globals.sort_by_cached_key(|(_, global)| (global.binding.is_none(), global.binding));
    for (handle, global) in globals {
        let span = module.global_variables.get_span(handle);
        let mut target =
            global.binding.and_then(|it| resources.resources.remove(&it)).unwrap_or_default();
        let kind = match (global.space, &module.types[global.ty].inner) {
            (AddressSpace::Handle, TypeInner::Sampler { .. }) => 2,
            (AddressSpace::Handle, TypeInner::Image { .. }) => 1,
            _ if global.binding.is_some() || global.space == AddressSpace::Immediate => 0,
            _ => continue,
        };
        // Entry points that share a binding share its slot.
        let shared = match (kind, &target) {
            (0, BindTarget { buffer: slot, .. }) | (1, BindTarget { texture: slot, .. }) => *slot,
            (_, BindTarget { sampler: Some(BindSamplerTarget::Resource(slot)), .. }) => Some(*slot),
            _ => None,
        };
        let slot = shared.or(resources.immediates_buffer.filter(|_| global.binding.is_none()));
        let slot = slot.map_or_else(|| take(kind, span), Ok)?;
        match (kind, &module.types[global.ty].inner) {
            (_, TypeInner::Image { class: ImageClass::External, .. }) => {
                let planes = [slot, take(1, span)?, take(1, span)?];
                target.external_texture =
                    Some(BindExternalTextureTarget { planes, params: take(0, span)? });
            }
            (0, _) => target.buffer = Some(slot),
            (1, _) => target.texture = Some(slot),
            _ => target.sampler = Some(BindSamplerTarget::Resource(slot)),
        }
        target.mutable = true;
        match global.binding {
            Some(binding) => _ = resources.resources.insert(binding, target),
            None => resources.immediates_buffer = Some(slot),
        }
        let name = global.name.as_deref().unwrap_or_default();
        rows.push(translation.binding_row(global, name, format!("{}({slot})", KINDS[kind])));
    }
    let sizes = take(0, naga::Span::UNDEFINED)?;
    resources.sizes_buffer = Some(sizes);
    if module
        .types
        .iter()
        .any(|(_, ty)| matches!(ty.inner, TypeInner::Array { size: ArraySize::Dynamic, .. }))
    {
        rows.push(OutputBinding {
            name: "_buffer_sizes".into(),
            type_name: "the size in bytes of each buffer that ends in an array".into(),
            source_slot: "none".into(),
            output_slot: format!("buffer({sizes})"),
        });
    }
    Ok((resources, rows))
}
