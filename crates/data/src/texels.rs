//! Numbers as the texels of a texture.

use crate::numbers::Numbers;
use crate::scalars::{self, Sink};
use crate::{Result, shape};
use shaderlens_model::reflection::Dimension;
use shaderlens_model::results::TextureLayout;
use shaderlens_model::texel::{ChannelKind, Texel};
use shaderlens_model::values::Value;
use shaderlens_model::{Scalar, TexelFormat, Type};
use shaderlens_script::limits;

/// What a file holds of a texture.
#[derive(Clone, Copy, PartialEq)]
pub struct Extent {
    /// Layers, height and width.
    pub sides: [u32; 3],
    pub channels: u32,
    pub mips: u32,
}

/// A file that gives each texel with its place.
pub trait List {
    fn extent(&self) -> Result<Extent>;

    fn fill(&self, texture: &TextureLayout, sink: &mut Sink) -> Result<()>;
}

pub fn channels(texture: &TextureLayout, texel: &[u8]) -> impl Iterator<Item = Value> + use<> {
    let scalar = texture.format.scalar();
    texture
        .format
        .decode(texel)
        .into_iter()
        .take(texture.format.channels() as usize)
        .map(move |bits| Value { scalar, bits })
}

/// `planned` says only whether there are layers, unless the file is a flat list.
fn extent(numbers: &dyn Numbers, planned: &TextureLayout) -> Result<Extent> {
    if let Some(list) = numbers.texel_list() {
        return list.extent();
    }
    let found: Vec<u32> = numbers.shape()?.into_iter().map(|length| length as u32).collect();
    let (is_line, is_layered) = (planned.dimension == Dimension::D1, planned.layers > 1);
    let (sides, channels) = match found[..] {
        [width] if is_line => ([1, 1, width], 1),
        [layers, width] if is_line && is_layered => ([layers, 1, width], 1),
        [width, channels @ 1..=4] if is_line => ([1, 1, width], channels),
        [layers, width, channels @ 1..=4] if is_line => ([layers, 1, width], channels),
        [height, width] => ([1, height, width], 1),
        [layers, height, width] if is_layered => ([layers, height, width], 1),
        [height, width, channels @ 1..=4] => ([1, height, width], channels),
        [layers, height, width, channels @ 1..=4] => ([layers, height, width], channels),
        _ => {
            let wanted = match (is_line, is_layered) {
                (true, false) => "width",
                (true, true) => "layers, width",
                (false, false) => "height, width",
                (false, true) => "layers, height, width",
            };
            return Err(format!(
                "it has the shape {}, but this texture takes ({wanted}), or that and up to 4 channels",
                shape::describe(&numbers.shape()?)
            ));
        }
    };
    Ok(Extent { sides, channels, mips: 1 })
}

/// Bytes and 16-bit words are levels of brightness to a texture of floats, as in a picture.
fn full_level(numbers: &dyn Numbers, format: TexelFormat) -> Option<f32> {
    match numbers.scalar().filter(|_| format.scalar().is_float())? {
        Scalar::U8 => Some(u8::MAX.into()),
        Scalar::U16 => Some(u16::MAX.into()),
        _ => None,
    }
}

pub fn planned(numbers: &dyn Numbers, planned: &TextureLayout) -> Result<TextureLayout> {
    use TexelFormat::*;
    let Extent { sides: [layers, height, width], channels, mips } = extent(numbers, planned)?;
    if width == 0 || height == 0 || layers == 0 {
        return Err("it holds no values".into());
    }
    let formats = match (planned.format.scalar(), numbers.scalar()) {
        (Scalar::F32, Some(Scalar::U8)) => [R8Unorm, Rg8Unorm, Rgba8Unorm],
        (Scalar::F32, Some(Scalar::F16)) => [R16Float, Rg16Float, Rgba16Float],
        (Scalar::F32, _) => [R32Float, Rg32Float, Rgba32Float],
        (Scalar::I32, _) => [R32Sint, Rg32Sint, Rgba32Sint],
        _ => [R32Uint, Rg32Uint, Rgba32Uint],
    };
    let format = formats[channels.clamp(1, 3) as usize - 1];
    Ok(TextureLayout { width, height, layers, mips, format, ..*planned })
}

pub fn fill(numbers: &dyn Numbers, texture: &TextureLayout, sink: &mut Sink) -> Result<()> {
    let (found, format) = (extent(numbers, texture)?, texture.format);
    let sides = [texture.layers, texture.height, texture.width];
    if (found.sides, found.mips) != (sides, texture.mips) {
        let [found, wanted] =
            [found.sides, sides].map(|it| shape::describe(&it.map(|n| n as usize)));
        return Err(format!(
            "its layers, height and width are {found}, but the texture's are {wanted}"
        ));
    }
    if found.channels != format.channels() && (found.channels, format.channels()) != (3, 4) {
        return Err(format!(
            "its texels have {} values each, but those of {} have {}",
            found.channels,
            format.name(),
            format.channels()
        ));
    }
    if let Some(list) = numbers.texel_list() {
        return list.fill(texture, sink);
    }
    let scalar = format.scalar();
    let size = sides
        .iter()
        .fold(u64::from(found.channels * scalar.size()), |size, &side| size * u64::from(side));
    if size > limits::MEMORY_BYTES {
        return Err(format!("its values are past the limit of {} MiB", limits::MEMORY_BYTES >> 20));
    }
    let element = Type::scalar(scalars::name(scalar), scalar);
    let mut staged = Sink::new(size as usize, false);
    numbers
        .write(&shape::nested(element, &[&sides[..], &[found.channels]].concat()), &mut staged)?;
    (sink.remarks, sink.rounded) = (staged.remarks, staged.rounded);
    let full = full_level(numbers, format);
    let step = (texture.texel_bytes * texture.samples) as usize;
    for (n, values) in
        staged.bytes.chunks_exact((found.channels * scalar.size()) as usize).enumerate()
    {
        let texel = texel_of(values, format, full);
        store(texel, texture, &mut sink.bytes[n * step..][..step])?;
    }
    Ok(())
}

/// From channels in the type that a shader sees. Those that are missing are as in `decode`.
pub fn texel_of(values: &[u8], format: TexelFormat, full_level: Option<f32>) -> Texel {
    let scalar = format.scalar();
    std::array::from_fn(|channel| {
        match (Value::read(scalar, values, channel * scalar.size() as usize), full_level) {
            (Some(level), Some(full)) => (level.to_f64() as f32 / full).to_bits().into(),
            (Some(value), None) => value.bits,
            (None, _) => Value::from_integer(scalar, (channel == 3).into()).bits,
        }
    })
}

/// Writes every sample of a texel. A value that the format would clamp is an error.
pub fn store(texel: Texel, texture: &TextureLayout, samples: &mut [u8]) -> Result<()> {
    let format = texture.format;
    samples.chunks_exact_mut(texture.texel_bytes as usize).for_each(|it| format.encode(texel, it));
    for (stored, bits) in channels(texture, samples).zip(texel) {
        let given = Value { bits, ..stored };
        let number = given.to_f64();
        let fits = match format.kind() {
            ChannelKind::Unorm => (0.0..=1.0).contains(&number),
            ChannelKind::Snorm => (-1.0..=1.0).contains(&number),
            ChannelKind::Uint | ChannelKind::Sint => stored == given,
            ChannelKind::Float => stored.to_f64().is_finite() || !number.is_finite(),
            ChannelKind::Ufloat => !number.is_finite() || (0.0..65536.0).contains(&number),
        };
        if !fits {
            return Err(format!("{given} is outside the range of {}", format.name()));
        }
    }
    Ok(())
}
