//! Texture formats and shapes in wgpu's terms.

use shaderlens_model::TexelFormat;
use shaderlens_model::reflection::{Access, Dimension, StorageTexture};
use shaderlens_model::results::TextureLayout;
use wgpu::{TextureFormat, TextureViewDimension};

pub fn texture_format(texture: &TextureLayout) -> TextureFormat {
    if texture.is_depth { TextureFormat::Depth32Float } else { format(texture.format) }
}

pub fn format(format: TexelFormat) -> TextureFormat {
    macro_rules! same_names {
        ($($name:ident)*) => { match format { $(TexelFormat::$name => TextureFormat::$name,)* } };
    }
    same_names! {
        R8Unorm R8Snorm R8Uint R8Sint R16Uint R16Sint R16Float Rg8Unorm Rg8Snorm Rg8Uint Rg8Sint
        R32Uint R32Sint R32Float Rg16Uint Rg16Sint Rg16Float Rgba8Unorm Rgba8Snorm Rgba8Uint Rgba8Sint
        Bgra8Unorm Rgb10a2Uint Rgb10a2Unorm Rg11b10Ufloat R64Uint Rg32Uint Rg32Sint Rg32Float
        Rgba16Uint Rgba16Sint Rgba16Float Rgba32Uint Rgba32Sint Rgba32Float
        R16Unorm R16Snorm Rg16Unorm Rg16Snorm Rgba16Unorm Rgba16Snorm
    }
}

/// Whether every WebGPU can write this format from a shader.
pub fn is_storable(format: TexelFormat) -> bool {
    use TexelFormat as F;
    format.channel_bits()[0] == 32
        || matches!(
            format,
            F::Rgba8Unorm
                | F::Rgba8Snorm
                | F::Rgba8Uint
                | F::Rgba8Sint
                | F::Rgba16Uint
                | F::Rgba16Sint
                | F::Rgba16Float
        )
}

/// Whether every WebGPU has this storage texture.
pub fn is_native(texture: &StorageTexture) -> bool {
    let access_exists =
        texture.access != Access::ReadWrite || texture.format.channel_bits() == [32];
    let shape_exists = match texture.dimension {
        Dimension::Cube => false,
        Dimension::D2 => true,
        Dimension::D1 | Dimension::D3 => !texture.arrayed,
    };
    is_storable(texture.format) && access_exists && shape_exists
}

pub fn view_dimension(dimension: Dimension, arrayed: bool) -> TextureViewDimension {
    match (dimension, arrayed) {
        (Dimension::D1, _) => TextureViewDimension::D1,
        (Dimension::D2, false) => TextureViewDimension::D2,
        (Dimension::D2, true) => TextureViewDimension::D2Array,
        (Dimension::D3, _) => TextureViewDimension::D3,
        (Dimension::Cube, false) => TextureViewDimension::Cube,
        (Dimension::Cube, true) => TextureViewDimension::CubeArray,
    }
}

pub fn one_layer(mip: u32, layer: u32) -> wgpu::TextureViewDescriptor<'static> {
    wgpu::TextureViewDescriptor {
        dimension: Some(TextureViewDimension::D2),
        base_mip_level: mip,
        mip_level_count: Some(1),
        base_array_layer: layer,
        array_layer_count: Some(1),
        ..Default::default()
    }
}
