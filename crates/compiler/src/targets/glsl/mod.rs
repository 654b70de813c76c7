//! GLSL 4.60 for OpenGL. A file has one `main`, so several entry points are chosen between by macros.

mod declarations;
mod halves;
mod operations;

use super::translation::{Translation, scalar_name};
use crate::passes::layout::{fits_registers, leaves};
use crate::passes::reshaping_bitcasts::ReshapingBitcasts;
use crate::passes::{continuing, uniform_words, zero_loops};
use crate::text::{Line, Listing, Role};
use declarations::Resources;
use naga::back::glsl;
use naga::{ImageClass, ScalarKind, ShaderStage, StorageFormat, TypeInner};
use shaderlens_ir::passes::{drop_unused, rewrite};
use shaderlens_model::Diagnostic;
use shaderlens_model::options::WriteOptions;
use shaderlens_model::output::{Output, OutputBinding};

const VERSION: &str = "#version 460 core";
/// naga spells out a zero for each, before the loops replace that.
const VARIABLE_ELEMENTS: u32 = 1 << 20;

pub fn write(mut whole: Translation) -> Result<Output, Diagnostic> {
    let entry_points: Vec<_> =
        whole.module.entry_points.iter().map(|it| (it.name.clone(), it.stage)).collect();
    if entry_points.is_empty() {
        return Err(Diagnostic::error("GLSL needs an entry point, and the shader has none", None));
    }
    let mut lines = vec![Line::generated(VERSION)];
    let (mut commands, mut bindings) = (Vec::new(), Vec::<OutputBinding>::new());
    // The first entry point comes last, as the one that needs no macro.
    for (index, (name, stage)) in entry_points.iter().enumerate().rev() {
        let options = WriteOptions { entry: Some(name.clone()), ..whole.options.clone() };
        let mut part = Translation::new(whole.lowered, whole.target, &options)?;
        let (listing, rows) = entry_point(&mut part)?;
        let condition = match index {
            0 => "#else".to_owned(),
            _ if index + 1 == entry_points.len() => format!("#if defined(ENTRY_POINT_{index})"),
            _ => format!("#elif defined(ENTRY_POINT_{index})"),
        };
        if entry_points.len() > 1 {
            lines.extend(["", &format!("{condition} // {name}")].map(Line::generated));
        }
        lines.extend(listing.lines);
        let define = if index == 0 { String::new() } else { format!(" -DENTRY_POINT_{index}") };
        commands.insert(0, format!("glslang -S {}{define} shader.glsl", extension(*stage)));
        bindings.retain(|row| !rows.contains(row));
        bindings.splice(0..0, rows);
        whole.notes.retain(|note| !part.notes.contains(note));
        whole.notes.extend(part.notes);
    }
    lines.extend((entry_points.len() > 1).then(|| Line::generated("#endif")));
    Ok(whole.finish(Listing { lines }, commands, bindings))
}

fn extension(stage: ShaderStage) -> &'static str {
    match stage {
        ShaderStage::Vertex => "vert",
        ShaderStage::Fragment => "frag",
        _ => "comp",
    }
}

fn entry_point(translation: &mut Translation) -> Result<(Listing, Vec<OutputBinding>), Diagnostic> {
    translation.resolve_overrides()?;
    translation.clamp_indices();
    translation.simplify();
    uniform_words::run(&mut translation.module, &fits_registers);
    rewrite(&mut translation.module, &mut ReshapingBitcasts);
    check_types(translation)?;
    operations::adapt(translation);
    let module = &mut translation.module;
    zero_loops::run(module, translation.options.safety.zero_workgroup_memory);
    continuing::run(module);
    drop_unused(module);

    let resources = Resources::prepare(translation)?;
    let has_halves = halves::widen(translation)?;
    let options = glsl::Options {
        version: glsl::Version::Desktop(460),
        writer_flags: glsl::WriterFlags::DRAW_PARAMETERS
            | glsl::WriterFlags::TEXTURE_SHADOW_LOD
            | glsl::WriterFlags::INCLUDE_UNUSED_ITEMS,
        binding_map: resources.binding_map(),
        zero_initialize_workgroup_memory: false,
    };
    let bounds_checks = translation.bounds_checks();
    let mut listing =
        translation.run_writer(glsl::supported_capabilities(), &mut |module, info| {
            let entry = &module.entry_points[0];
            let pipeline = glsl::PipelineOptions {
                shader_stage: entry.stage,
                entry_point: entry.name.clone(),
                multiview: None,
            };
            let mut text = String::new();
            let writer =
                glsl::Writer::new(&mut text, module, info, &options, &pipeline, bounds_checks);
            writer.and_then(|mut writer| writer.write()).map_err(|it| it.to_string())?;
            Ok(text)
        })?;
    listing
        .lines
        .iter_mut()
        .filter(|line| line.text == VERSION)
        .for_each(|line| line.role = Role::Removed);
    let rows = resources.restore(&mut listing, translation);
    declarations::repair_zero_initializers(&mut listing);
    declarations::narrow_zero_parts(&mut listing);
    if has_halves {
        halves::narrow(&mut listing);
    }
    declarations::index_sample_masks(&mut listing);
    declarations::size_cull_distances(&mut listing, &translation.module);
    operations::drop_image_levels(&mut listing);
    declarations::add_extensions(&mut listing);
    listing.remove_unused_helpers();
    Ok((listing, rows))
}

fn check_types(translation: &Translation) -> Result<(), Diagnostic> {
    if let Some((scalar, span)) =
        translation.find_scalar(|it| it.width == 8 && it.kind != ScalarKind::Float)
    {
        return Err(translation.lacks(&scalar_name(scalar), span));
    }
    let module = &translation.module;
    for (handle, global) in module.global_variables.iter() {
        let what = match module.types[global.ty].inner {
            TypeInner::BindingArray { .. } => "an array of resources",
            TypeInner::Image { class: ImageClass::External, .. } => "an external texture",
            TypeInner::Image {
                class: ImageClass::Storage { format: StorageFormat::Bgra8Unorm, .. },
                ..
            } => "the format `bgra8unorm`",
            _ => continue,
        };
        return Err(translation.lacks(what, module.global_variables.get_span(handle)));
    }
    let locals = shaderlens_ir::passes::visit::functions(module).flat_map(|function| {
        function
            .local_variables
            .iter()
            .map(|(it, local)| (local.ty, function.local_variables.get_span(it)))
    });
    let private =
        module.global_variables.iter().filter(|(_, it)| it.space == naga::AddressSpace::Private);
    let mut variables =
        locals.chain(private.map(|(it, global)| (global.ty, module.global_variables.get_span(it))));
    match variables.find(|&(ty, _)| leaves(module, ty) > VARIABLE_ELEMENTS) {
        Some((_, span)) => Err(translation.lacks(
            &format!("a variable with over the limit of {VARIABLE_ELEMENTS} elements"),
            span,
        )),
        None => Ok(()),
    }
}
