//! WGSL that Chrome accepts.

mod declarations;
mod statements;

use super::translation::{Translation, scalar_name};
use crate::Consumer;
use crate::passes::fall_through::FallThrough;
use crate::passes::layout::{NaturalLayout, is_buffer};
use crate::passes::reshaping_bitcasts::ReshapingBitcasts;
use crate::passes::run_time_constants::RunTimeConstants;
use crate::passes::{result_structs, uniform_words};
use crate::text::Listing;
use naga::back::wgsl;
use naga::valid::Capabilities;
use naga::{AddressSpace, BuiltIn, FunctionArgument, Scalar, ScalarKind, TypeInner};
use shaderlens_ir::passes::{leaves, rewrite};
use shaderlens_ir::to_naga_span;
use shaderlens_model::Diagnostic;
use shaderlens_model::output::Output;

pub fn write(translation: Translation) -> Result<Output, Diagnostic> {
    write_for(translation, Consumer::Browser)
}

pub fn write_for(mut translation: Translation, consumer: Consumer) -> Result<Output, Diagnostic> {
    if !declarations::can_keep_overrides(&translation.module) {
        translation
            .note("overrides that are worked out from others have their default values here", None);
        translation.resolve_overrides()?;
    }
    let listing = listing(&mut translation, consumer)?;
    let bound = translation.module.global_variables.iter().filter_map(|(_, global)| {
        let slot =
            format!("@group({}) @binding({})", global.binding?.group, global.binding?.binding);
        Some(translation.binding_row(global, global.name.as_deref()?, slot))
    });
    let bindings = bound.collect();
    Ok(translation.finish(listing, Vec::new(), bindings))
}

pub fn listing(translation: &mut Translation, consumer: Consumer) -> Result<Listing, Diagnostic> {
    if consumer == Consumer::Browser {
        check_browser_has_types(translation)?;
        check_browser_has_built_ins(translation)?;
        // WGSL's storage buffers are coherent, and it has no attribute for either.
        translation
            .module
            .global_variables
            .iter_mut()
            .for_each(|(_, it)| it.memory_decorations = naga::MemoryDecorations::empty());
    }
    keep_strides(translation)?;
    translation.simplify();
    rewrite(&mut translation.module, &mut FallThrough);
    rewrite(&mut translation.module, &mut ReshapingBitcasts);
    rewrite(&mut translation.module, &mut RunTimeConstants::default());
    result_structs::run(&mut translation.module);
    statements::adapt(translation, consumer);

    let lengths = declarations::hide_override_lengths(&mut translation.module);
    let supported = match consumer {
        Consumer::Browser => Capabilities::TEXTURE_EXTERNAL,
        Consumer::Native => Capabilities::TEXTURE_EXTERNAL | Capabilities::SHADER_FLOAT32_ATOMIC,
    };
    let mut listing = translation.run_writer(supported, &mut |module, info| {
        wgsl::write_string(module, info, wgsl::WriterFlags::empty()).map_err(|it| it.to_string())
    })?;
    declarations::restore_overrides(&mut listing, &translation.module, &lengths);
    declarations::restore_member_sizes(&mut listing, &translation.module);
    declarations::add_directives(&mut listing, consumer);
    Ok(listing)
}

fn check_browser_has_types(translation: &Translation) -> Result<(), Diagnostic> {
    let is_missing = |it: Scalar| it.width == 8 || it.width == 2 && it.kind != ScalarKind::Float;
    if let Some((scalar, span)) = translation.find_scalar(is_missing) {
        return Err(translation.lacks(&scalar_name(scalar), span));
    }
    let module = &translation.module;
    for (handle, global) in module.global_variables.iter() {
        let what = match module.types[global.ty].inner {
            TypeInner::BindingArray { .. } => "an array of resources",
            TypeInner::Image { dim: naga::ImageDimension::D1, arrayed: true, .. } => {
                "an array of 1D textures"
            }
            TypeInner::Image { arrayed: true, class, .. } if class.is_multisampled() => {
                "an array of multisampled textures"
            }
            TypeInner::Image { class: naga::ImageClass::Storage { access, .. }, .. }
                if access.contains(naga::StorageAccess::ATOMIC) =>
            {
                "a texture with atomics"
            }
            _ => continue,
        };
        return Err(translation.lacks(what, module.global_variables.get_span(handle)));
    }
    Ok(())
}

fn check_browser_has_built_ins(translation: &Translation) -> Result<(), Diagnostic> {
    let module = &translation.module;
    for entry in &module.entry_points {
        let result = entry.function.result.clone().map(|it| FunctionArgument {
            name: None,
            ty: it.ty,
            binding: it.binding,
        });
        for leaf in entry.function.arguments.iter().chain(&result).flat_map(|it| leaves(module, it))
        {
            let what = match leaf.binding.and_then(|it| it.to_built_in()) {
                Some(BuiltIn::PointSize | BuiltIn::PointCoord) => "a point's size or coordinates",
                Some(BuiltIn::CullDistance) => "a cull distance",
                Some(BuiltIn::ViewIndex) => "the view index",
                Some(BuiltIn::Barycentric { .. }) => "a barycentric input",
                Some(BuiltIn::DrawIndex | BuiltIn::BaseVertex | BuiltIn::BaseInstance) => {
                    "a parameter of the draw"
                }
                _ => continue,
            };
            let reflected = translation.lowered.reflection.entry_point_named(&entry.name);
            return Err(translation
                .lacks(what, reflected.map_or(naga::Span::UNDEFINED, |it| to_naga_span(it.span))));
        }
    }
    Ok(())
}

/// WGSL cannot state an array's stride.
fn keep_strides(translation: &mut Translation) -> Result<(), Diagnostic> {
    let module = &translation.module;
    let Some(layout) = NaturalLayout::new(module) else { return Ok(()) };
    let mut misfits = Vec::new();
    for (handle, global) in module.global_variables.iter() {
        if is_buffer(global.space) && !layout.has_natural_strides(global.ty) {
            if global.space != AddressSpace::Uniform {
                return Err(translation.lacks(
                    "this buffer's array stride",
                    module.global_variables.get_span(handle),
                ));
            }
            misfits.push(global.ty);
        }
    }
    uniform_words::run(&mut translation.module, &|_, ty| !misfits.contains(&ty));
    Ok(())
}
