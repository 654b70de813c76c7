//! Writes and disassembles SPIR-V.
//!
//! naga writes a first module. We read that back, repair it for Vulkan, and put native instructions
//! in place of intrinsics.

mod disassemble;
mod grammar;
mod limits;
mod marks;
mod module;
mod native;
mod overrides;
mod prepare;
mod repair;

pub use overrides::keep_overrides;

use module::Module;
use naga::back::spv;
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use shaderlens_model::options::{Version, WriteOptions};
use shaderlens_model::output::{Output, OutputBinding};
use shaderlens_model::{Diagnostic, Language, Reflection};

/// What Vulkan 1.2 takes.
pub const DEFAULT_VERSION: Version = Version(1, 5);

/// Where a module came from.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub reflection: &'a Reflection,
    /// Where the module's spans lead.
    pub sources: &'a shaderlens_model::SourceMap,
}

/// Writes the binary and its disassembly. `ir` is valid, and its overrides are resolved.
pub fn write(
    ir: naga::Module,
    input: Input<'_>,
    options: &WriteOptions,
) -> Result<Output, Vec<Diagnostic>> {
    let (module, mut output) = translate(ir, input, options).map_err(|error| vec![error])?;
    let listing = disassemble::disassemble(&module);
    output.text = listing.text;
    if options.line_map {
        output.lines = listing.lines;
    }
    Ok(output)
}

/// Writes the binary alone, leaving `Output::text` and `Output::lines` empty.
pub fn write_binary(
    ir: naga::Module,
    input: Input<'_>,
    options: &WriteOptions,
) -> Result<Output, Vec<Diagnostic>> {
    Ok(translate(ir, input, options).map_err(|error| vec![error])?.1)
}

/// The name of every instruction that [`write`] can emit, with extended ones such as `Sqrt`.
pub fn instruction_names() -> impl Iterator<Item = String> {
    let core = grammar::Op::ALL.iter().map(|op| format!("Op{}", op.name()));
    core.chain(grammar::enumerants::names(b'x').map(String::from))
}

/// The kind and name of every built-in, decoration, execution mode and model, and storage class.
pub fn enumerant_names() -> impl Iterator<Item = (&'static str, &'static str)> {
    let kinds = [
        (b'B', "BuiltIn"),
        (b'D', "Decoration"),
        (b'E', "Mode"),
        (b'X', "Execution Model"),
        (b'S', "Storage Class"),
    ];
    let named = |(code, kind)| grammar::enumerants::names(code).map(move |name| (kind, name));
    kinds.into_iter().flat_map(named)
}

fn translate(
    mut ir: naga::Module,
    input: Input<'_>,
    options: &WriteOptions,
) -> Result<(Module, Output), Diagnostic> {
    let version @ Version(major, minor) = options.spirv_version.unwrap_or(DEFAULT_VERSION);
    if major != 1 || minor > 6 {
        let message = format!("there is no SPIR-V {major}.{minor}; pick one from 1.0 to 1.6");
        return Err(Diagnostic::error(message, None));
    }
    limits::check(&ir)?;
    let mut notes = Vec::new();
    let info = prepare::prepare(&mut ir, version, &mut notes)?;
    let marks = marks::Marks::place(&mut ir, input, options.line_map);

    let entry = options.entry.as_ref().map(|name| {
        let entry = ir.entry_points.iter().find(|entry| entry.name == *name);
        let missing = || Diagnostic::error(format!("there is no entry point `{name}`"), None);
        let shader_stage = entry.ok_or_else(missing)?.stage;
        Ok(spv::PipelineOptions { shader_stage, entry_point: name.clone() })
    });
    let entry = entry.transpose()?;
    let naga_options = naga_options(options, version, input.reflection.language);
    let words = spv::write_vec(&ir, &info, &naga_options, entry.as_ref()).map_err(writer_error)?;

    // What follows can use their memory.
    drop((ir, info));
    let mut module = Module::read(&words)?;
    marks.collect(&mut module);
    native::replace_intrinsics(&mut module, input.reflection);
    repair::repair(&mut module, entry.is_some())?;

    let vulkan = ["1.0", "1.1", "1.1", "1.1", "1.1spv1.4", "1.2", "1.3"][usize::from(minor)];
    let output = Output {
        binary: Some(module.to_bytes()?),
        commands: vec![format!("spirv-val --target-env vulkan{vulkan} shader.spv")],
        bindings: bindings(input.reflection, options.entry.as_deref()),
        notes,
        ..Output::default()
    };
    Ok((module, output))
}

fn naga_options(
    options: &WriteOptions,
    Version(major, minor): Version,
    language: Language,
) -> spv::Options<'static> {
    let safety = options.safety;
    let policy = match safety.clamp_indices {
        true => BoundsCheckPolicy::Restrict,
        false => BoundsCheckPolicy::Unchecked,
    };
    spv::Options {
        lang_version: (major, minor),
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
        // Only WGSL gives division by zero a result.
        emit_int_div_checks: language == Language::Wgsl || safety.clamp_indices,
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
