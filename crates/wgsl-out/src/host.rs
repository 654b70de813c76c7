//! What the host has to know.

use crate::Consumer;
use crate::needs::{Feature, Needs};
use shaderlens_interface::{Api, Bindings, Bound};
use shaderlens_model::options::WriteOptions;
use shaderlens_model::output::{Output, OutputBinding};
use shaderlens_model::reflection::Access;
use shaderlens_model::{Diagnostic, Language, Stage, TexelFormat};
use shaderlens_print::Names;
use shaderlens_raise::boundary::bind_resources;
use shaderlens_raise::{Reach, select};
use shaderlens_tree::{BufferKind, EntryPoint, GlobalId, Program, Storage, Type};

pub fn binding_table(program: &Program, reach: &Reach, bindings: &Bindings) -> Vec<OutputBinding> {
    let slot = |id: GlobalId| program[id].binding.group.zip(program[id].binding.binding);
    // Blocks that share a binding have become one variable.
    let is_used = |bound: &Bound| {
        let shares = |&id: &GlobalId| slot(id).is_some() && slot(id) == slot(bound.global);
        reach.has_global(bound.global)
            || program.language != Language::Wgsl && reach.globals.iter().any(shares)
    };
    bindings.rows(&|bound| {
        is_used(bound).then(|| slot(bound.global).map_or("var<immediate>".into(), spelled_slot))
    })
}

/// `known` and `entries` have the source's names for the overrides and the entry points.
pub fn note_renamed(
    program: &Program,
    given: &Names,
    known: &[(GlobalId, String)],
    entries: &[String],
    output: &mut Output,
) {
    let entries = entries.iter().zip(&program.entry_points);
    let entries =
        entries.map(|(name, entry)| ("entry point", name, given.function(entry.function)));
    let is_named = |id: GlobalId| matches!(program[id].storage, Storage::Override { id: None, .. });
    let overrides = known.iter().filter(|(id, _)| is_named(*id));
    for (kind, old, new) in
        entries.chain(overrides.map(|(id, name)| ("override", name, given.global(*id))))
    {
        if old != new {
            output.host_changes.push(format!("the {kind} `{old}` is named `{new}` here"));
        }
    }
}

/// The features of WebGPU to ask for, which the host of a WGSL source does already.
pub fn note_features(program: &Program, reach: &Reach, needs: &Needs, output: &mut Output) {
    if program.language == Language::Wgsl {
        return;
    }
    for &(feature, _) in &needs.0 {
        output.host_changes.extend(match (feature, feature.extension(Consumer::Browser)) {
            (Feature::Immediates, _) => {
                Some("push constants are immediates, which `setImmediates` sets".into())
            }
            (Feature::F16, _) => Some(request("shader-f16")),
            (_, extension) => extension.map(|name| request(&name.replace('_', "-"))),
        });
    }
    for global in reach.globals.iter().map(|&id| &program[id]) {
        let name = &global.name;
        match program.types[global.ty] {
            Type::Buffer(buffer) if buffer.kind == BufferKind::Typed => {
                output.host_changes.push(format!(
                    "`{name}` is a storage buffer of tightly packed elements, with no format"
                ));
            }
            Type::Texture(texture)
                if let Some((format, access)) = texture.format.zip(texture.storage) =>
            {
                let declared =
                    format!("`{name}` is `{}` with `{}` access", format.name(), access.name());
                match storage_feature(format, access) {
                    Some("") if global.format.is_some() && !global.format_inferred => {}
                    Some("") => output
                        .host_changes
                        .push(format!("{declared}, and its texture must have that format")),
                    Some(feature) => {
                        output.host_changes.push(format!("{declared}, so {}", request(feature)))
                    }
                    None => {
                        let message = format!("{declared}, which no feature of WebGPU allows");
                        output.notes.push(Diagnostic::warning(message, global.span));
                    }
                }
            }
            _ => {}
        }
    }
}

/// slangc's commands, if its WGSL has these bindings, which are those that it gives for Vulkan. It
/// treats stage variables, storage textures and what WebGPU lacks in ways of its own.
pub fn peer_commands(
    source: &Program,
    options: &WriteOptions,
    output: &Output,
) -> Option<Vec<String>> {
    let mut program =
        select(Some(source).filter(|it| it.language == Language::Slang)?, None).ok()?;
    let bindings = bind_resources(&mut program, Api::Vulkan, &[]).ok()?;
    let is_alike = |row: &OutputBinding| {
        let bound = bindings.resources.iter().find(|bound| bound.name == row.name)?;
        let global = &program[bound.global];
        let is_plain = match program.types[global.ty] {
            Type::Buffer(buffer) => {
                buffer.kind != BufferKind::Typed && global.counter_binding.is_none()
            }
            Type::Texture(texture) => {
                !texture.combined && !texture.shadow && texture.storage.is_none()
            }
            _ => true,
        };
        Some(
            is_plain
                && row.output_slot
                    == spelled_slot(global.binding.group.zip(global.binding.binding)?),
        )
    };
    let entries = source
        .entry_points
        .iter()
        .filter(|it| options.entry.as_ref().is_none_or(|name| *name == it.name));
    let command = |entry: &EntryPoint| {
        let options = "-target wgsl -matrix-layout-row-major -entry";
        (entry.stage == Stage::Compute)
            .then(|| format!("slangc source.slang {options} {} -stage compute", entry.name))
    };
    output
        .bindings
        .iter()
        .all(|row| is_alike(row) == Some(true))
        .then(|| entries.map(command).collect())?
}

fn spelled_slot((group, binding): (u32, u32)) -> String {
    format!("@group({group}) @binding({binding})")
}

fn request(feature: &str) -> String {
    format!("request the feature `{feature}`")
}

/// The feature that a storage texture needs. It is empty for none, and `None` if there is none.
fn storage_feature(format: TexelFormat, access: Access) -> Option<&'static str> {
    use TexelFormat::*;
    let (bits, channels) = (format.channel_bits()[0], format.channels());
    let is_basic = matches!(
        format,
        Rgba8Unorm | Rgba8Uint | Rgba8Sint | Rgba16Uint | Rgba16Sint | Rgba16Float
    );
    match (format, access) {
        (R64Uint, _) => None,
        _ if (bits, channels) == (32, 1) => Some(""),
        (R8Unorm | R8Uint | R8Sint | R16Uint | R16Sint | R16Float, Access::ReadWrite) => {
            Some("texture-formats-tier2")
        }
        (_, Access::ReadWrite) => {
            (is_basic || (bits, channels) == (32, 4)).then_some("texture-formats-tier2")
        }
        (Bgra8Unorm, _) => (access == Access::Write).then_some("bgra8unorm-storage"),
        _ if is_basic || bits == 32 || format == Rgba8Snorm => Some(""),
        _ => Some("texture-formats-tier1"),
    }
}
