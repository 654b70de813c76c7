//! Turns textures and grids of numbers into pixels.

use crate::lane::PIECE_BYTES;
use crate::{EngineError, Session, plot};
use shaderlens_model::TexelFormat;
use shaderlens_model::messages::run::{Image, ImageRequest, ImageSource};
use shaderlens_model::results::{Layout, MemoryId, TextureLayout};
use shaderlens_model::values::{Section, Value};
use shaderlens_script::limits::TEXTURE_SIDE;

/// Evenly spaced colours from the least value to the greatest. They grow steadily lighter.
pub const SHADES: [[u8; 3]; 5] =
    [[13, 17, 38], [48, 70, 140], [32, 145, 150], [130, 205, 95], [253, 240, 150]];
/// For NaN and infinity.
const NOT_FINITE: [u8; 4] = [255, 0, 255, 255];
/// The most pixels in one image.
const PIXELS: usize = 1 << 26;

/// What an image is made from. An engine that draws it without reading it back does as `image` does.
#[derive(Clone, Debug, PartialEq)]
pub enum Picture {
    /// Floats are a colour from 0 to 1, and one channel is grey. Integers are shaded.
    Texture { memory: MemoryId, texture: TextureLayout, mip: u32, layer: u32 },
    /// Three or four columns are a colour from 0 to 1. Otherwise the first is shaded.
    Grid { memory: MemoryId, section: Section, width: u32 },
}

impl Picture {
    pub fn size(&self) -> [u32; 2] {
        match self {
            Self::Texture { texture, mip, .. } => [0, 1].map(|axis| texture.extent(*mip)[axis]),
            Self::Grid { section, width, .. } => {
                [*width, section.rows().div_ceil(*width as usize) as u32]
            }
        }
    }

    pub fn is_shaded(&self) -> bool {
        match self {
            Self::Texture { texture, .. } => {
                !texture.format.scalar().is_float() && texture.format.channel_bits() != [8; 4]
            }
            Self::Grid { section, .. } => {
                !matches!(section.columns.len(), 3 | 4) || !section.columns[0].scalar.is_float()
            }
        }
    }
}

/// The limit on an image that is shown, saved or loaded.
pub fn check_image_size([width, height]: [u32; 2]) -> Result<(), String> {
    if width.max(height) > TEXTURE_SIDE || width as usize * height as usize > PIXELS {
        let limit = format!("{TEXTURE_SIDE} a side and {PIXELS} in all");
        return Err(format!("an image of {width} × {height} pixels is past the limit of {limit}"));
    }
    Ok(())
}

impl Session {
    pub fn picture(&self, request: &ImageRequest) -> Result<Picture, EngineError> {
        let (memory, described) = (request.memory, self.memory(request.memory)?);
        let picture = match (&request.source, &described.layout) {
            (&ImageSource::Texture { mip, layer }, &Layout::Texture(texture)) => {
                let mip = mip.min(texture.mips - 1);
                Picture::Texture {
                    memory,
                    texture,
                    mip,
                    layer: layer.min(texture.extent(mip)[2] - 1),
                }
            }
            (ImageSource::Texture { .. }, _) => {
                return Err(EngineError::new(format!("`{}` is not a texture", described.name)));
            }
            (ImageSource::Grid { width, field, view_as }, _) => Picture::Grid {
                memory,
                section: plot::chosen(&described, field.as_ref(), *view_as)?,
                width: (*width).max(1),
            },
        };
        check_image_size(picture.size()).map_err(EngineError::new)?;
        Ok(picture)
    }

    /// The image, and its pixels as RGBA8. They are opaque, as shaders often leave alpha at 0.
    pub async fn image(&mut self, request: &ImageRequest) -> Result<(Image, Vec<u8>), EngineError> {
        let picture = self.picture(request)?;
        let [width, height] = picture.size();
        if let Picture::Texture { memory, texture, mip, layer } = picture
            && (texture.format, texture.samples) == (TexelFormat::Rgba8Unorm, 1)
        {
            let [start, end] = [layer, layer + 1].map(|it| texture.texel_offset(mip, [0, 0, it]));
            let mut pixels = self.read(memory, start..end).await?;
            pixels.chunks_exact_mut(4).for_each(|pixel| pixel[3] = u8::MAX);
            return Ok((Image { width, height, range: None }, pixels));
        }
        let mut range = None;
        if picture.is_shaded() {
            let mut widen = |[number, ..]: [f64; 3]| {
                if number.is_finite() {
                    range = Some(range.map_or((number, number), |(least, greatest)| {
                        (number.min(least), number.max(greatest))
                    }));
                }
            };
            self.each_pixel(&picture, &mut widen).await?;
        }
        let mut pixels = Vec::with_capacity(4 * width as usize * height as usize);
        self.each_pixel(&picture, &mut |numbers| pixels.extend(pixel(numbers, range))).await?;
        pixels.resize(4 * width as usize * height as usize, 0);
        Ok((Image { width, height, range }, pixels))
    }

    async fn each_pixel(
        &mut self,
        picture: &Picture,
        visit: &mut dyn FnMut([f64; 3]),
    ) -> Result<(), EngineError> {
        match *picture {
            Picture::Grid { memory, ref section, .. } => {
                let used = if picture.is_shaded() { 1 } else { 3 };
                let mut decode = |_, bytes: &[u8]| {
                    let mut numbers = [0.0; 3];
                    for (number, column) in numbers.iter_mut().zip(&section.columns[..used]) {
                        *number = Value::read(column.scalar, bytes, column.offset)
                            .map_or(f64::NAN, Value::to_f64);
                    }
                    visit(numbers);
                };
                self.main.each_row(memory, section, 0..section.rows(), &mut decode).await
            }
            Picture::Texture { memory, texture, mip, layer } => {
                let (format, end) = (texture.format, texture.texel_offset(mip, [0, 0, layer + 1]));
                let scale = if format.scalar().is_float() || picture.is_shaded() {
                    1.0
                } else {
                    1.0 / 255.0
                };
                for start in (texture.texel_offset(mip, [0, 0, layer])..end).step_by(PIECE_BYTES) {
                    let bytes = self.read(memory, start..end.min(start + PIECE_BYTES)).await?;
                    for texel in
                        bytes.chunks_exact((texture.texel_bytes * texture.samples) as usize)
                    {
                        let [red, green, blue, _] =
                            format.decode_numbers(texel).map(|number| number * scale);
                        visit(if format.channels() == 1 { [red; 3] } else { [red, green, blue] });
                    }
                }
                Ok(())
            }
        }
    }
}

fn pixel(numbers: [f64; 3], range: Option<(f64, f64)>) -> [u8; 4] {
    let [red, green, blue] = match range {
        _ if !numbers.iter().all(|number| number.is_finite()) => return NOT_FINITE,
        None => numbers.map(|number| number * 255.0),
        Some((least, greatest)) => {
            let share =
                if greatest > least { (numbers[0] - least) / (greatest - least) } else { 0.0 };
            let place = share * (SHADES.len() - 1) as f64;
            let below = (place as usize).min(SHADES.len() - 2);
            let [from, to] = [SHADES[below], SHADES[below + 1]].map(|shade| shade.map(f64::from));
            std::array::from_fn(|channel| {
                from[channel] + (to[channel] - from[channel]) * (place - below as f64)
            })
        }
    }
    .map(|level| (level + 0.5) as u8);
    [red, green, blue, 255]
}
