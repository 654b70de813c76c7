//! Reads and writes data files: pictures, NumPy arrays, CSV and JSON. `docs/data-files.md` has the rules.
//!
//! A file is decoded once, knowing nothing of the shader. A plan then asks it for its size, and for
//! its values in a memory's layout.

mod csv;
mod export;
mod json;
mod npy;
mod numbers;
mod picture;
mod scalars;
mod shape;
mod texels;
mod text;
mod tree;

pub use export::{Exported, export, export_format, export_json};
pub use text::{Text, decode_text};

use numbers::Typed;
use shaderlens_model::FileFormat;
use shaderlens_script::{Contents, limits};
use std::rc::Rc;

/// The most values that CSV or JSON is made of. Other formats have no such limit.
pub const TEXT_VALUES: usize = 1 << 24;

/// The error is a lowercase sentence about the file, such as "it holds no numbers".
type Result<T> = std::result::Result<T, String>;

/// Decodes a file that is meant for the memory `name`.
pub fn read(format: FileFormat, name: &str, bytes: Rc<Vec<u8>>) -> Result<Contents> {
    if bytes.len() as u64 > limits::MEMORY_BYTES {
        return Err(format!("it is past the limit of {} MiB", limits::MEMORY_BYTES >> 20));
    }
    Ok(Contents::Decoded(match format {
        FileFormat::Raw => return Ok(Contents::Raw(bytes)),
        FileFormat::Png
        | FileFormat::Jpeg
        | FileFormat::Gif
        | FileFormat::Webp
        | FileFormat::Bmp => Rc::new(picture::Picture::decode(&bytes)?),
        FileFormat::Pixels(size) => Rc::new(picture::Picture::of_pixels(size, bytes)?),
        FileFormat::Npy => Rc::new(Typed(npy::Array::read(&bytes)?)),
        FileFormat::Csv => Rc::new(Typed(csv::Table::read(&bytes)?)),
        FileFormat::Json => Rc::new(Typed(json::Json::read(&bytes, name)?)),
        FileFormat::OtherPicture => {
            return Err(
                "pictures of this kind are not read; save it as PNG, JPEG, WebP, GIF or BMP".into(),
            );
        }
        FileFormat::OtherTable => {
            return Err(
                "workbooks and archives are not read; save one table as .csv or .npy".into()
            );
        }
    }))
}
