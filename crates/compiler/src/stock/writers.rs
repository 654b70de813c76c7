//! naga's writers, with options like wgpu's. Their text is shown as they give it.

use crate::msl;
use crate::translation::Translation;
use naga::back::{glsl, hlsl, wgsl};
use naga::valid::{Capabilities, ModuleInfo};
use naga::{AddressSpace, GlobalVariable, ImageClass, ShaderStage, StorageAccess, TypeInner};
use shaderlens_ir::passes::validate_with;
use shaderlens_model::Diagnostic;
use shaderlens_model::options::{Target, Version};
use shaderlens_model::output::{Output, OutputBinding};

pub fn write(mut translation: Translation) -> Result<Output, Diagnostic> {
    if translation.target == Target::Msl {
        return msl::write(translation);
    }
    translation.resolve_overrides()?;
    let output = match translation.target {
        Target::Hlsl => write_hlsl(&translation)?,
        Target::Glsl => write_glsl(&translation)?,
        Target::Spirv => {
            let Translation { module, lowered, options, .. } = &translation;
            shaderlens_spirv::stock::write(module, &lowered.reflection, &lowered.sources, options)?
        }
        _ => write_wgsl(&translation)?,
    };
    Ok(Output { notes: [translation.notes, output.notes].concat(), ..output })
}

/// A writer panics on a kind of array that it lacks.
fn validate(translation: &Translation, supported: Capabilities) -> Result<ModuleInfo, Diagnostic> {
    let arrays = Capabilities::TEXTURE_AND_SAMPLER_BINDING_ARRAY
        | Capabilities::BUFFER_BINDING_ARRAY
        | Capabilities::STORAGE_TEXTURE_BINDING_ARRAY
        | Capabilities::STORAGE_BUFFER_BINDING_ARRAY;
    let info = translation.validate(supported)?;
    match validate_with(&translation.module, !arrays | supported) {
        Ok(_) => Ok(info),
        Err(error) => {
            Err(Diagnostic { message: "wgpu cannot write this array of resources".into(), ..error })
        }
    }
}

fn rows(
    translation: &Translation,
    slot: &dyn Fn(&GlobalVariable, naga::ResourceBinding) -> String,
) -> Vec<OutputBinding> {
    let globals = translation.module.global_variables.iter();
    let row = |(_, global): (_, &GlobalVariable)| {
        Some(translation.binding_row(
            global,
            global.name.as_deref()?,
            slot(global, global.binding?),
        ))
    };
    globals.filter_map(row).collect()
}

fn write_wgsl(translation: &Translation) -> Result<Output, Diagnostic> {
    let info = translation
        .validate(Capabilities::TEXTURE_EXTERNAL | Capabilities::SHADER_FLOAT32_ATOMIC)?;
    let text = wgsl::write_string(&translation.module, &info, wgsl::WriterFlags::empty())
        .map_err(|error| translation.writer_failed(&error))?;
    let bindings =
        rows(translation, &|_, at| format!("@group({}) @binding({})", at.group, at.binding));
    Ok(Output { text, bindings, ..Output::default() })
}

fn write_hlsl(translation: &Translation) -> Result<Output, Diagnostic> {
    use hlsl::ShaderModel::*;
    let (module, safety) = (&translation.module, translation.safety());
    let info = validate(translation, hlsl::supported_capabilities())?;
    let uses =
        |feature: Capabilities| validate_with(module, Capabilities::all() - feature).is_err();
    let has_16_bits = uses(Capabilities::SHADER_FLOAT16 | Capabilities::SHADER_INT16);
    let wide_atomics = Capabilities::SHADER_INT64_ATOMIC_MIN_MAX
        | Capabilities::SHADER_INT64_ATOMIC_ALL_OPS
        | Capabilities::TEXTURE_INT64_ATOMIC;
    let least = match () {
        () if uses(wide_atomics) => 6,
        () if uses(Capabilities::RAY_QUERY | Capabilities::MESH_SHADER) => 5,
        () if has_16_bits => 2,
        () => uses(Capabilities::MULTIVIEW | Capabilities::SHADER_BARYCENTRICS).into(),
    };
    let model @ Version(major, minor) =
        translation.options.shader_model.unwrap_or(Version(6, least));
    let Some(index) = Version::SHADER_MODELS.iter().position(|&it| it == model) else {
        return Err(Diagnostic::error(format!("there is no shader model {major}.{minor}"), None));
    };
    let groups = module.global_variables.iter().filter_map(|(_, it)| Some(it.binding?.group));
    let free_space = groups.max().map_or(0, |last| last.saturating_add(1));
    let options = hlsl::Options {
        shader_model: [V5_1, V6_0, V6_1, V6_2, V6_3, V6_4, V6_5, V6_6, V6_7, V6_8, V6_9][index],
        immediates_target: Some(hlsl::BindTarget {
            space: free_space.try_into().unwrap_or(u8::MAX),
            ..Default::default()
        }),
        zero_initialize_workgroup_memory: safety.zero_workgroup_memory,
        restrict_indexing: safety.clamp_indices,
        force_loop_bounding: safety.bound_loops,
        ..hlsl::Options::default()
    };
    let (mut text, pipeline) = (String::new(), hlsl::PipelineOptions::default());
    let written = hlsl::Writer::new(&mut text, &options, &pipeline).write(module, &info, None);
    let names = written.map_err(|error| translation.writer_failed(&error))?.entry_point_names;

    let mut commands = Vec::new();
    for (entry, name) in module.entry_points.iter().zip(names) {
        let name = name.map_err(|error| translation.writer_failed(&error))?;
        let profile = format!("{}_{major}_{minor}", hlsl::shader_stage_to_hlsl_str(entry.stage));
        let narrow = if has_16_bits { " -enable-16bit-types" } else { "" };
        commands.push(match major {
            5 => format!("fxc /T {profile} /E {name} shader.hlsl"),
            _ => format!("dxc -T {profile} -E {name} -HV 2018{narrow} shader.hlsl"),
        });
    }
    let bindings = rows(translation, &|global, at| {
        let class = match (global.space, &module.types[global.ty].inner) {
            (_, TypeInner::Sampler { .. }) => return "an index into the sampler heap".into(),
            (AddressSpace::Uniform, _) => 'b',
            (AddressSpace::Storage { access }, _) if access.contains(StorageAccess::STORE) => 'u',
            (_, TypeInner::Image { class: ImageClass::Storage { .. }, .. }) => 'u',
            _ => 't',
        };
        format!("{class}{}, space{}", at.binding, at.group)
    });
    Ok(Output { text, commands, bindings, ..Output::default() })
}

/// A file has one `main`, so macros choose between entry points.
fn write_glsl(translation: &Translation) -> Result<Output, Diagnostic> {
    let (module, info) =
        (&translation.module, validate(translation, glsl::supported_capabilities())?);
    let mut binding_map = glsl::BindingMap::default();
    for binding in module.global_variables.iter().filter_map(|(_, global)| global.binding) {
        let next = u8::try_from(binding_map.len());
        let next =
            next.map_err(|_| translation.lacks("over 256 resources", naga::Span::UNDEFINED))?;
        binding_map.entry(binding).or_insert(next);
    }
    let bindings = rows(translation, &|_, at| format!("binding {}", binding_map[&at]));
    let options = glsl::Options {
        version: glsl::Version::Desktop(460),
        writer_flags: glsl::WriterFlags::DRAW_PARAMETERS | glsl::WriterFlags::TEXTURE_SHADOW_LOD,
        binding_map,
        zero_initialize_workgroup_memory: translation.safety().zero_workgroup_memory,
    };
    let (mut texts, mut commands) = (Vec::new(), Vec::new());
    for (index, entry) in module.entry_points.iter().enumerate() {
        let pipeline = glsl::PipelineOptions {
            shader_stage: entry.stage,
            entry_point: entry.name.clone(),
            multiview: None,
        };
        let (mut text, checks) = (String::new(), translation.bounds_checks());
        let writer = glsl::Writer::new(&mut text, module, &info, &options, &pipeline, checks);
        writer.and_then(|mut it| it.write()).map_err(|error| translation.writer_failed(&error))?;
        texts.push(text);
        let stage = match entry.stage {
            ShaderStage::Vertex => "vert",
            ShaderStage::Fragment => "frag",
            _ => "comp",
        };
        let define = if index == 0 { String::new() } else { format!(" -l -DENTRY_POINT_{index}") };
        commands.push(format!("glslang -S {stage}{define} shader.glsl"));
    }
    let parts: Vec<_> = texts.iter().filter_map(|text| text.split_once('\n')).collect();
    let text = match &parts[..] {
        [] => {
            return Err(Diagnostic::error(
                "GLSL needs an entry point, and the shader has none",
                None,
            ));
        }
        [_] => texts.concat(),
        [(version, first), rest @ ..] => {
            let others = (1..).zip(rest).map(|(index, (_, body))| {
                format!(
                    "#{}if defined(ENTRY_POINT_{index})\n{body}",
                    if index > 1 { "el" } else { "" }
                )
            });
            format!("{version}\n{}#else\n{first}#endif\n", others.collect::<String>())
        }
    };
    Ok(Output { text, commands, bindings, ..Output::default() })
}
