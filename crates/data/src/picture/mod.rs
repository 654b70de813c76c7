//! Pictures: read from several formats, and written as PNG.

mod decode;
mod fit;
pub mod png;

use shaderlens_model::types::Shape;
use shaderlens_model::{Scalar, TexelFormat, Type};
use std::rc::Rc;

/// Upright, with its colours as the file has them: no profile is applied, and alpha is apart.
pub struct Picture {
    size: [u32; 2],
    levels: Levels,
}

/// Red, green, blue and alpha, row by row from the top.
enum Levels {
    Eight(Rc<Vec<u8>>),
    Sixteen(Vec<u16>),
}

/// A buffer as a row of pixels.
struct PixelArray {
    length: Option<u32>,
    stride: usize,
    format: TexelFormat,
    /// A `float3` is the first three channels of its format.
    channels: usize,
}

impl PixelArray {
    /// `None` unless it is an array of packed RGBA words, of floats, or of vectors.
    fn of(ty: &Type) -> Option<Self> {
        use TexelFormat::*;
        let Shape::Array { ref element, length, stride } = crate::shape::unwrapped(ty).shape else {
            return None;
        };
        let (format, channels) = match crate::shape::unwrapped(element).shape {
            Shape::Scalar(Scalar::U32 | Scalar::I32) => (Rgba8Unorm, 4),
            Shape::Scalar(Scalar::F32) => (R32Float, 1),
            Shape::Scalar(Scalar::F16) => (R16Float, 1),
            Shape::Vector { scalar, length: length @ (3 | 4) } => match scalar {
                Scalar::F32 => (Rgba32Float, length),
                Scalar::F16 => (Rgba16Float, length),
                Scalar::U32 => (Rgba32Uint, length),
                Scalar::I32 => (Rgba32Sint, length),
                Scalar::U8 => (Rgba8Uint, length),
                _ => return None,
            },
            _ => return None,
        };
        Some(Self { length, stride: stride as usize, format, channels: channels as usize })
    }

    /// The bytes of one pixel, without padding.
    fn pixel_size(&self) -> usize {
        self.format.channel_bits()[..self.channels].iter().sum::<u32>() as usize / 8
    }
}
