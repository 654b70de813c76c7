//! SPIR-V as naga writes it: what wgpu emits, and wgpu's extensions that the typed tree cannot hold.
//! Nothing here is reached from [`write`](crate::write), so naga's writer is a download of its own.

mod limits;
mod read;

use naga::back::spv;
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use shaderlens_ir::passes::validate_with;
use shaderlens_model::options::WriteOptions;
use shaderlens_model::output::{Output, OutputBinding};
use shaderlens_model::{Diagnostic, Reflection, SourceMap};

/// Writes the binary and its disassembly. naga has read `module` from the first file of `sources`,
/// and its overrides are resolved.
pub fn write(
    module: &naga::Module,
    reflection: &Reflection,
    sources: &SourceMap,
    options: &WriteOptions,
) -> Result<Output, Diagnostic> {
    let minor_version = crate::minor_version(options)?;
    limits::check(module)?;
    let info =
        validate_with(module, spv::supported_capabilities()).map_err(|error| Diagnostic {
            message: format!("naga cannot write this as SPIR-V: {}", error.message),
            ..error
        })?;
    let entry = options.entry.as_ref().map(|name| {
        let entry = module.entry_points.iter().find(|entry| entry.name == *name);
        let missing = || Diagnostic::error(format!("there is no entry point named `{name}`"), None);
        Ok(spv::PipelineOptions {
            shader_stage: entry.ok_or_else(missing)?.stage,
            entry_point: name.clone(),
        })
    });
    let naga_options = naga_options(options, minor_version, &sources.files()[0].text);
    let words = spv::write_vec(module, &info, &naga_options, entry.transpose()?.as_ref());
    let written = read::read(&words.map_err(writer_error)?, sources, options.debug_info)?;
    let output = Output {
        binary: Some(written.to_bytes()?),
        commands: vec![crate::host::validation_command(minor_version, "")],
        bindings: bindings(reflection, options.entry.as_deref()),
        ..Output::default()
    };
    Ok(crate::with_listing(output, &written, sources, options))
}

fn naga_options<'a>(
    options: &WriteOptions,
    minor_version: u8,
    source: &'a str,
) -> spv::Options<'a> {
    let safety = options.safety.for_language(shaderlens_model::Language::Wgsl);
    let policy = match safety.clamp_indices {
        true => BoundsCheckPolicy::Restrict,
        false => BoundsCheckPolicy::Unchecked,
    };
    let language = spv::SourceLanguage::WGSL;
    spv::Options {
        lang_version: (1, minor_version),
        flags: spv::WriterFlags::DEBUG | spv::WriterFlags::LABEL_VARYINGS,
        bounds_check_policies: BoundsCheckPolicies {
            index: policy,
            buffer: policy,
            image_load: policy,
            ..Default::default()
        },
        zero_initialize_workgroup_memory: match safety.zero_workgroup_memory {
            true => spv::ZeroInitializeWorkgroupMemoryMode::Polyfill,
            false => spv::ZeroInitializeWorkgroupMemoryMode::None,
        },
        force_loop_bounding: safety.bound_loops,
        ray_query_initialization_tracking: safety.clamp_indices,
        trace_ray_argument_validation: safety.clamp_indices,
        // The line map is made from these.
        debug_info: Some(spv::DebugInfo {
            source_code: source,
            file_name: "shader.wgsl",
            language,
        }),
        ..Default::default()
    }
}

fn writer_error(error: spv::Error) -> Diagnostic {
    let message = match error {
        spv::Error::SpirvVersionTooLow(major, minor) => {
            format!("this shader needs SPIR-V {major}.{minor} or later")
        }
        spv::Error::FeatureNotImplemented(what) | spv::Error::Validation(what) => {
            format!("this cannot be written as SPIR-V: {what}")
        }
        spv::Error::Override | spv::Error::ResolveArraySizeError(_) => {
            "every override needs a value before SPIR-V can be written".into()
        }
        _ => "internal error: the SPIR-V writer refused its options".into(),
    };
    Diagnostic::error(message, None)
}

fn bindings(reflection: &Reflection, entry: Option<&str>) -> Vec<OutputBinding> {
    let used = entry.and_then(|name| reflection.entry_point_named(name));
    let resources = reflection.resources.iter().enumerate();
    resources
        .filter(|(index, _)| used.is_none_or(|entry| entry.resources.contains(index)))
        .map(|(_, resource)| {
            let slot = |group: &str, otherwise: &str| match resource.binding {
                Some(at) => format!("{group} {}, binding {}", at.group, at.binding),
                None => otherwise.into(),
            };
            OutputBinding {
                name: resource.name.clone(),
                type_name: resource.type_name.clone(),
                source_slot: slot("group", "immediate"),
                output_slot: slot("set", "push constant"),
            }
        })
        .collect()
}
