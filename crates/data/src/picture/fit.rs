//! From pixels to a texture or a buffer.

use super::{Levels, Picture, PixelArray};
use crate::Result;
use shaderlens_model::reflection::Dimension;
use shaderlens_model::results::{Layout, TextureLayout};
use shaderlens_model::texel::ChannelKind;
use shaderlens_model::{Scalar, TexelFormat, Type};
use shaderlens_script::{Data, Fitted};

const NO_PLACE: &str = "a picture can fill a texture, or an array of packed RGBA words, of floats, or of vectors of 3 or 4";

impl Data for Picture {
    fn picture_size(&self) -> Option<[u32; 2]> {
        Some(self.size)
    }

    fn length(&self, ty: &Type, _: bool) -> Result<usize> {
        PixelArray::of(ty).map(|_| self.pixels()).ok_or_else(|| NO_PLACE.into())
    }

    fn tensor_shape(&self, _: usize) -> Result<Option<Vec<u32>>> {
        Err(NO_PLACE.into())
    }

    fn texture(&self, planned: &TextureLayout) -> Result<TextureLayout> {
        let format = match (planned.format.scalar(), &self.levels) {
            (Scalar::F32, Levels::Eight(_)) => TexelFormat::Rgba8Unorm,
            (Scalar::F32, Levels::Sixteen(_)) => TexelFormat::Rgba32Float,
            (Scalar::I32, _) => TexelFormat::Rgba32Sint,
            (_, Levels::Eight(_)) => TexelFormat::Rgba8Uint,
            (_, Levels::Sixteen(_)) => TexelFormat::Rgba16Uint,
        };
        let [width, height] = self.size;
        if planned.dimension == Dimension::D1 && height > 1 {
            return Err(format!("it is {height} pixels high, and the texture is 1D"));
        }
        Ok(TextureLayout { width, height, format, mips: 1, ..*planned })
    }

    fn fit(&self, layout: &Layout, size: usize) -> Result<Fitted> {
        let mut remarks = Vec::new();
        let (array, samples) = match layout {
            Layout::Texture(texture) => {
                if texture.layers > 1 {
                    remarks.push(format!("it fills only the first of {} layers", texture.layers));
                }
                let (format, stride) = (texture.format, texture.texel_bytes as usize);
                (
                    PixelArray {
                        length: None,
                        stride,
                        format,
                        channels: format.channels() as usize,
                    },
                    texture.samples,
                )
            }
            Layout::Buffer { ty, .. } => (PixelArray::of(ty).ok_or(NO_PLACE)?, 1),
            Layout::Tensor { .. } => return Err(NO_PLACE.into()),
        };
        if let Some(length) = array.length.filter(|&length| length as usize != self.pixels()) {
            return Err(format!(
                "it has {} pixels, but the array has {length} elements",
                self.pixels()
            ));
        }
        remarks.extend(self.losses(&array));
        let bytes = match (&self.levels, array.format) {
            (Levels::Eight(levels), TexelFormat::Rgba8Unorm | TexelFormat::Rgba8Uint)
                if levels.len() == size && array.channels == 4 =>
            {
                levels.clone()
            }
            _ => self.converted(&array, samples as usize, size).into(),
        };
        Ok(Fitted { bytes, remarks })
    }
}

impl Picture {
    fn pixels(&self) -> usize {
        self.size[0] as usize * self.size[1] as usize
    }

    fn pixel(&self, n: usize) -> [u16; 4] {
        std::array::from_fn(|channel| match &self.levels {
            Levels::Eight(levels) => levels[4 * n + channel].into(),
            Levels::Sixteen(levels) => levels[4 * n + channel],
        })
    }

    fn bits(&self) -> u32 {
        if matches!(self.levels, Levels::Eight(_)) { 8 } else { 16 }
    }

    fn losses(&self, array: &PixelArray) -> Vec<String> {
        let mut losses = Vec::new();
        let is_grey =
            |n| matches!(self.pixel(n), [red, green, blue, _] if red == green && red == blue);
        if array.channels < 3 && !(0..self.pixels()).all(is_grey) {
            let kept = if array.channels == 1 { "red is" } else { "red and green are" };
            losses.push(format!("it is in colour, and only its {kept} kept"));
        }
        if precision(array.format) < self.bits() {
            losses.push(format!(
                "its {} bits a channel are rounded to {}",
                self.bits(),
                array.format.name()
            ));
        }
        losses
    }

    /// Integer formats get the level itself where they can hold it, and the others a number from 0 to 1.
    fn converted(&self, array: &PixelArray, samples: usize, size: usize) -> Vec<u8> {
        let (format, full) = (array.format, |bits: u32| f64::from((1u32 << bits) - 1));
        let is_float = format.scalar().is_float();
        let top = if is_float { 1.0 } else { full(precision(format).min(self.bits())) };
        let number = |level: u16| {
            let scaled = f64::from(level) * top / full(self.bits());
            if is_float { scaled } else { scaled.round() }
        };
        let (mut bytes, mut texel, used) = (vec![0; size], [0; 16], array.pixel_size());
        for (n, place) in (0..self.pixels()).zip(bytes.chunks_mut(array.stride * samples)) {
            format.encode_numbers(self.pixel(n).map(number), &mut texel);
            place
                .chunks_mut(array.stride)
                .for_each(|it| it[..used].copy_from_slice(&texel[..used]));
        }
        bytes
    }
}

/// The bits that a format has for a level.
fn precision(format: TexelFormat) -> u32 {
    let bits = format.channel_bits()[0];
    match format.kind() {
        ChannelKind::Unorm | ChannelKind::Uint => bits,
        ChannelKind::Snorm | ChannelKind::Sint => bits - 1,
        ChannelKind::Float if bits == 32 => 24,
        ChannelKind::Float => 11,
        ChannelKind::Ufloat => 6,
    }
}
