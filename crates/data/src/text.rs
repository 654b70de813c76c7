//! Turns a file's bytes into text, for shaders and scripts as well as data.

use encoding_rs::{Encoding, UTF_8};

pub struct Text {
    /// With its byte order mark, so that offsets into UTF-8 are those of the file.
    pub text: String,
    /// Set when bytes had to be replaced: the encoding that they are not valid in.
    pub invalid_as: Option<&'static str>,
}

/// UTF-8, unless a byte order mark says UTF-16.
pub fn decode_text(bytes: &[u8]) -> Result<Text, String> {
    let encoding = Encoding::for_bom(bytes).map_or(UTF_8, |(encoding, _)| encoding);
    let (text, is_invalid) = encoding.decode_without_bom_handling(bytes);
    if text.trim_end_matches('\0').contains('\0') {
        return Err("it holds NUL bytes, so it is not text, or is UTF-16 without a byte order mark; save it as UTF-8".into());
    }
    Ok(Text { text: text.into_owned(), invalid_as: is_invalid.then_some(encoding.name()) })
}
