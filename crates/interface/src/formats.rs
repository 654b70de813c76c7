//! The formats of storage textures that state none.

use shaderlens_model::{Scalar, TexelFormat};

/// The format that holds every value of a texel type.
pub fn fitting_format(scalar: Scalar, components: u32) -> TexelFormat {
    use TexelFormat::*;
    let formats = match scalar {
        Scalar::F16 => [R16Float, Rg16Float, Rgba16Float],
        Scalar::I8 => [R8Sint, Rg8Sint, Rgba8Sint],
        Scalar::U8 => [R8Uint, Rg8Uint, Rgba8Uint],
        Scalar::I16 => [R16Sint, Rg16Sint, Rgba16Sint],
        Scalar::U16 => [R16Uint, Rg16Uint, Rgba16Uint],
        Scalar::I32 => [R32Sint, Rg32Sint, Rgba32Sint],
        Scalar::U32 | Scalar::Bool => [R32Uint, Rg32Uint, Rgba32Uint],
        Scalar::I64 | Scalar::U64 => [R64Uint; 3],
        _ => [R32Float, Rg32Float, Rgba32Float],
    };
    formats[components.clamp(1, 3) as usize - 1]
}
