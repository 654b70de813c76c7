//! The kinds of data file, told by their names. `shaderlens-data` reads and writes them.

use serde::{Deserialize, Serialize};

/// Links and drafts store these, so none may be renamed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FileFormat {
    /// Bytes in the source language's layout.
    #[default]
    Raw,
    Png,
    Jpeg,
    Gif,
    Webp,
    Bmp,
    /// Bare RGBA8 of this width and height, as version 1 links and drafts hold pictures.
    Pixels([u32; 2]),
    Npy,
    /// With commas, semicolons or tabs.
    Csv,
    Json,
    /// A picture that is refused by name, so that it is not taken for raw bytes.
    OtherPicture,
    /// A workbook or an archive of arrays, refused likewise.
    OtherTable,
}

impl FileFormat {
    /// By extension, in any letter case.
    pub fn of_name(name: &str) -> Self {
        let Some((_, extension)) = name.rsplit_once('.') else { return Self::Raw };
        match extension.to_ascii_lowercase().as_str() {
            "png" | "apng" => Self::Png,
            "jpg" | "jpeg" | "jpe" | "jfif" => Self::Jpeg,
            "gif" => Self::Gif,
            "webp" => Self::Webp,
            "bmp" => Self::Bmp,
            "npy" => Self::Npy,
            "csv" | "tsv" => Self::Csv,
            "json" => Self::Json,
            "avif" | "heic" | "heif" | "jxl" | "jp2" | "exr" | "hdr" | "tif" | "tiff" | "tga"
            | "dds" | "ktx" | "ktx2" | "psd" | "ico" | "svg" | "qoi" | "pbm" | "pgm" | "ppm"
            | "pfm" | "dng" => Self::OtherPicture,
            "npz" | "xls" | "xlsx" | "ods" => Self::OtherTable,
            _ => Self::Raw,
        }
    }

    pub fn is_picture(self) -> bool {
        !matches!(self, Self::Raw | Self::Npy | Self::Csv | Self::Json | Self::OtherTable)
    }
}

#[cfg(test)]
mod tests {
    use super::FileFormat::{self, *};

    #[test]
    fn the_last_extension_counts_in_any_letter_case() {
        let names = ["IMG_1.JPG", "a.png.bin", "png", "x.Npy", "a.b/c", "scan.HEIC", "t.tsv"];
        assert_eq!(names.map(FileFormat::of_name), [Jpeg, Raw, Raw, Npy, Raw, OtherPicture, Csv]);
    }
}
