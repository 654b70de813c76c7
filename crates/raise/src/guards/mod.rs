//! Code that keeps a promise of the source language where a target makes none. A guard that is
//! provably idle is left out.

mod bit_fields;
mod buffers;
mod conversions;
mod division;
mod indices;
mod loops;
mod ranges;
mod shifts;
mod texels;
mod wrapping;
mod zeroing;

pub use division::divide_as_direct3d;
pub use indices::clamp_indices_of;
pub use loops::limit_turns;
pub use wrapping::wrap_signed_arithmetic;

use crate::Reach;
use shaderlens_model::Language::{Glsl, Hlsl, Slang, Wgsl};
use shaderlens_model::options::{Safety, Target};
use shaderlens_tree::{BufferKind, Program, Type};

/// Adds what the source language promises, or `safety` asks for, and the target does not give. It
/// comes early, while buffers and entry points are as written, and after `flow::expand_definitions`,
/// `flow::remove_aliases` and `flow::remove_references`. It gives what is left to the host.
pub fn guard(program: &mut Program, target: Target, safety: Safety) -> Vec<String> {
    let is_khronos = matches!(target, Target::Spirv | Target::Glsl);
    let clamps = safety.for_language(program.language).clamp_indices;
    if clamps && is_khronos && program.language == Wgsl {
        texels::clamp_texels(program);
    }
    guard_but_texels(program, target, safety)
}

/// [`guard`] for WebGL, which gives zero for a texel outside, and cannot ask how many levels there are.
pub fn guard_but_texels(program: &mut Program, target: Target, safety: Safety) -> Vec<String> {
    let is_khronos = matches!(target, Target::Spirv | Target::Glsl);
    let leaves_wgsl = program.language == Wgsl && target != Target::Wgsl;
    let is_promised = leaves_wgsl && !safety.unguarded;
    let is_direct3d = matches!(program.language, Hlsl | Slang);
    // What changes a value comes first: the ranges of the rest then take that in.
    if leaves_wgsl {
        conversions::saturate_conversions(program);
        division::define_division(program, target);
    }
    if is_khronos && program.language != Glsl {
        shifts::mask_shifts(program);
        bit_fields::clamp_bit_fields(program);
    }
    if is_promised || safety.clamp_indices {
        clamp_indices_of(program, &|_| true);
    }
    if is_direct3d && target == Target::Wgsl && !safety.unguarded
        || program.language != Wgsl && target != Target::Hlsl && safety.clamp_indices
    {
        texels::zero_outside_textures(program);
    }
    if safety.bound_loops {
        loops::bound_loops(program);
    }
    if leaves_wgsl || program.language == Hlsl && is_khronos {
        zeroing::zero_private_variables(program);
    }
    if leaves_wgsl || safety.zero_workgroup_memory && target != Target::Wgsl {
        zeroing::zero_workgroup_memory(program, is_promised || safety.zero_workgroup_memory);
    }
    let is_left = is_direct3d && is_khronos && !safety.clamp_indices && has_bounds(program);
    let sentence = "enable robust buffer and image access if the shader counts on Direct3D's zeros \
                    and dropped writes outside a resource";
    is_left.then(|| sentence.into()).into_iter().collect()
}

/// Gives zero for a read past the end of a buffer, and drops a write there, where Direct3D promises
/// that or `safety` asks for it. It follows `memory::to_words`, since that holds for each word, and
/// precedes `flow::copy_arguments`.
pub fn guard_buffers(program: &mut Program, target: Target, safety: Safety) {
    let is_promised = matches!(program.language, Hlsl | Slang) && !safety.unguarded;
    if program.language != Wgsl
        && target != Target::Hlsl
        && (safety.clamp_indices || is_promised && target == Target::Wgsl)
    {
        buffers::drop_outside_buffers(program);
    }
}

/// Whether it uses a resource that a shader can index past the end of.
fn has_bounds(program: &Program) -> bool {
    use BufferKind::{Constant, ParameterBlock, PushConstant};
    Reach::of(program).types().any(|ty| match program.types[ty] {
        Type::Buffer(buffer) => !matches!(buffer.kind, Constant | ParameterBlock | PushConstant),
        Type::Texture(texture) => texture.storage.is_some(),
        _ => false,
    })
}
