//! Gives storage images the formats that the language's own compiler gives them.

use super::buffers::Atomics;
use shaderlens_interface::fitting_format;
use shaderlens_model::Language;
use shaderlens_model::reflection::Access;
use shaderlens_tree::{BufferKind, GlobalId, Program, Type};

/// Where the source states none, dxc takes the format from the texel type. slangc and glslang leave it
/// unknown, except that atomics need one.
pub fn choose(
    program: &mut Program,
    used: &[GlobalId],
    atomics: &Atomics,
    changes: &mut Vec<String>,
) {
    for &id in used {
        let texel = match program.types[super::innermost(&program.types, program[id].ty)] {
            Type::Texture(texture) if texture.storage.is_some() && texture.format.is_none() => {
                texture.texel
            }
            Type::Buffer(buffer)
                if buffer.kind == BufferKind::Typed && buffer.access != Access::Read =>
            {
                let Type::Array(texel, _) = program.types[buffer.contents] else { continue };
                texel
            }
            _ => continue,
        };
        let (scalar, count) = (program.types.scalar_of(texel), program.types.components(texel));
        let (is_hlsl, is_atomic) = (program.language == Language::Hlsl, atomics.all.contains(&id));
        let global = &mut program[id];
        let (Some(scalar), Some(count)) = (scalar, count) else { continue };
        if global.format.is_some() && !global.format_inferred {
            continue;
        }
        global.format = match count {
            _ if is_atomic => Some(fitting_format(scalar, 1)),
            1 | 2 | 4 if is_hlsl => global.format.or(Some(fitting_format(scalar, count))),
            _ => None,
        };
        if let (Some(format), false) = (global.format, is_atomic) {
            let (name, format) = (&global.name, format.name());
            changes.push(format!(
                "`{name}` must have the format {format}, as with dxc; `[[vk::image_format]]` states another"
            ));
        }
    }
}
