//! Writes pixels as PNG, with no colour profile.

use super::PixelArray;
use crate::{Exported, Result};
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType as Colour, ImageEncoder};
use shaderlens_model::results::TextureLayout;
use shaderlens_model::{TexelFormat, Type};

/// One layer of one level.
pub fn of_texels(texture: &TextureLayout, size: [u32; 2], bytes: &[u8]) -> Result<Exported> {
    let (format, stride) = (texture.format, (texture.texel_bytes * texture.samples) as usize);
    of_array(
        &PixelArray { length: None, stride, format, channels: format.channels() as usize },
        size,
        bytes,
    )
}

/// A buffer read as a picture would have been loaded into it. `None` if it cannot hold this one.
pub fn of_buffer(ty: &Type, size: [u32; 2], bytes: &[u8]) -> Option<Result<Exported>> {
    let array = PixelArray::of(ty).filter(|array| array.length >= Some(size[0] * size[1]))?;
    Some(of_array(&array, size, bytes))
}

pub fn of_rgba8(size: [u32; 2], pixels: &[u8]) -> Result<Exported> {
    Ok(Exported { bytes: encode(size, Colour::Rgba8, pixels)?, remarks: Vec::new() })
}

fn of_array(array: &PixelArray, size: [u32; 2], bytes: &[u8]) -> Result<Exported> {
    let (format, count) = (array.format, size[0] as usize * size[1] as usize);
    let pixels =
        || bytes.chunks(array.stride).take(count).map(|texel| format.decode_numbers(texel));
    let channels = if array.channels == 2 { 3 } else { array.channels };
    let is_float = format.scalar().is_float();
    let is_deep = match format.channel_bits()[0] {
        8 => false,
        bits if is_float || bits <= 16 => true,
        _ => pixels().any(|pixel| pixel[..channels].iter().any(|&level| level > 255.0)),
    };
    let full = if is_deep { 65535.0 } else { 255.0 };
    let (mut levels, mut clamped) =
        (Vec::with_capacity(count * channels * (1 + usize::from(is_deep))), 0);
    if (format, array.stride) == (TexelFormat::Rgba8Unorm, 4) {
        levels.extend_from_slice(&bytes[..4 * count]);
    } else {
        for number in pixels().flat_map(|pixel| pixel.into_iter().take(channels)) {
            let level = if is_float { (number * full).round() } else { number };
            match ((0.0..=full).contains(&level), is_float) {
                (true, _) => {}
                (false, true) => clamped += 1,
                (false, false) => {
                    return Err(format!(
                        "it holds {number}, and a PNG holds only 0 to {full}; save it as .npy"
                    ));
                }
            }
            match is_deep {
                true => levels.extend((level as u16).to_ne_bytes()),
                false => levels.push(level as u8),
            }
        }
    }
    let colours = match channels {
        1 => [Colour::L8, Colour::L16],
        3 => [Colour::Rgb8, Colour::Rgb16],
        _ => [Colour::Rgba8, Colour::Rgba16],
    };
    let mut remarks = Vec::new();
    if clamped > 0 {
        remarks.push(format!(
            "{clamped} of its values are not from 0 to 1, and were clamped; .npy would keep them"
        ));
    }
    if channels == 4 && pixels().all(|[.., alpha]| alpha == 0.0) {
        remarks.push("its alpha is 0 everywhere, so the picture will look empty".into());
    }
    Ok(Exported { bytes: encode(size, colours[usize::from(is_deep)], &levels)?, remarks })
}

fn encode([width, height]: [u32; 2], colour: Colour, levels: &[u8]) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    PngEncoder::new(&mut file)
        .write_image(levels, width, height, colour)
        .map_err(|error| error.to_string())?;
    Ok(file)
}
