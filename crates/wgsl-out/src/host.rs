//! What the host has to know.

use crate::Consumer;
use crate::needs::{Feature, Needs};
use shaderlens_interface::{Bindings, Bound};
use shaderlens_model::output::{Output, OutputBinding};
use shaderlens_model::reflection::Access;
use shaderlens_model::{Diagnostic, Language, TexelFormat};
use shaderlens_print::Names;
use shaderlens_raise::Reach;
use shaderlens_tree::{BufferKind, GlobalId, Program, Storage, Type};

pub fn binding_table(program: &Program, reach: &Reach, bindings: &Bindings) -> Vec<OutputBinding> {
    let slot = |id: GlobalId| program[id].binding.group.zip(program[id].binding.binding);
    // Blocks that share a binding have become one variable.
    let is_used = |bound: &Bound| {
        let shares = |&id: &GlobalId| slot(id).is_some() && slot(id) == slot(bound.global);
        reach.has_global(bound.global)
            || program.language != Language::Wgsl && reach.globals.iter().any(shares)
    };
    bindings.rows(&|bound| {
        is_used(bound).then(|| match slot(bound.global) {
            Some((group, binding)) => format!("@group({group}) @binding({binding})"),
            None => "var<immediate>".into(),
        })
    })
}

/// `names` are the source's, for the entry points and then for the overrides that a host can set.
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

/// A compiler of WGSL may fuse and reorder any arithmetic.
pub fn note_precise(program: &Program, output: &mut Output) {
    let reach = Reach::of(program);
    let functions = reach.functions.iter().map(|&id| &program[id]);
    let members = reach.structs.iter().flat_map(|&id| &program.types[id].members);
    let mut declared =
        (functions.clone().flat_map(|it| &it.locals).map(|it| (it.qualifiers, it.span)))
            .chain(functions.map(|it| (it.result_qualifiers, it.span)))
            .chain(members.map(|it| (it.qualifiers, it.span)))
            .chain(reach.globals.iter().map(|&id| (program[id].qualifiers, program[id].span)));
    if let Some((_, span)) = declared.find(|(qualifiers, _)| qualifiers.precise) {
        let message = "WGSL has no `precise`, so a GPU may fuse or reorder what computes this";
        output.notes.push(Diagnostic::warning(message, span));
    }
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
