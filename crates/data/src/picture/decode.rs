//! From a file's bytes to pixels.

use super::{Levels, Picture};
use crate::Result;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};
use shaderlens_run::check_image_size;
use std::io::Cursor;
use std::rc::Rc;

impl Picture {
    /// The bytes say which format it is, as pictures often have another's extension.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let format = image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled);
        let format = format
            .ok_or("it is not a PNG, JPEG, WebP, GIF or BMP picture, whatever its name says")?;
        let unreadable = |error: ImageError| {
            format!("it is damaged or cut short ({})", error.to_string().trim())
        };
        let mut decoder = ImageReader::with_format(Cursor::new(bytes), format)
            .into_decoder()
            .map_err(unreadable)?;
        check_size(decoder.dimensions().into())?;
        if format == ImageFormat::Jpeg && !is_whole_jpeg(bytes) {
            return Err("it is damaged or cut short".into());
        }
        let orientation = decoder.orientation().ok();
        let mut image = DynamicImage::from_decoder(decoder).map_err(unreadable)?;
        orientation.into_iter().for_each(|orientation| image.apply_orientation(orientation));
        let (size, colour) = ([image.width(), image.height()], image.color());
        let levels = match colour.bytes_per_pixel() == colour.channel_count() {
            true => Levels::Eight(image.into_rgba8().into_raw().into()),
            false => Levels::Sixteen(image.into_rgba16().into_raw()),
        };
        Ok(Self { size, levels })
    }

    pub fn of_pixels(size: [u32; 2], pixels: Rc<Vec<u8>>) -> Result<Self> {
        check_size(size)?;
        if pixels.len() != 4 * size[0] as usize * size[1] as usize {
            return Err(format!(
                "its {} bytes are not {} × {} pixels",
                pixels.len(),
                size[0],
                size[1]
            ));
        }
        Ok(Self { size, levels: Levels::Eight(pixels) })
    }
}

fn check_size(size: [u32; 2]) -> Result<()> {
    if size.contains(&0) { Err("it has no pixels".into()) } else { check_image_size(size) }
}

/// The decoder would fill what is missing with grey. Segments are stepped over, as a thumbnail
/// inside one has an end marker of its own.
fn is_whole_jpeg(bytes: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    let mut rest = bytes.get(2..).unwrap_or_default();
    while let &[0xff, marker @ ..=0xfe, high, low, ..] = rest
        && marker != START_OF_SCAN
    {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    rest.windows(2).any(|pair| pair == [0xff, 0xd9])
}
