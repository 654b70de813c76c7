//! What each target is called.

use shaderlens_model::options::Target;

pub const TARGETS: [Target; 6] =
    [Target::Hlsl, Target::Spirv, Target::Msl, Target::Glsl, Target::Wgsl, Target::Reflection];

pub fn target_id(target: Target) -> &'static str {
    match target {
        Target::Hlsl => "hlsl",
        Target::Spirv => "spirv",
        Target::Msl => "msl",
        Target::Glsl => "glsl",
        Target::Wgsl => "wgsl",
        Target::Reflection => "reflection",
    }
}

/// Of its text.
pub fn target_extension(target: Target) -> &'static str {
    match target {
        Target::Spirv => "spvasm",
        Target::Msl => "metal",
        Target::Reflection => "json",
        _ => target_id(target),
    }
}
