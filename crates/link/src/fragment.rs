//! The permalink format.

use crate::document::Document;
use crate::files::LoadedFile;
use crate::version1;
use base64::{Engine as _, engine::general_purpose::URL_SAFE_NO_PAD};
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use std::fmt;

/// The most that a link may hold once inflated.
pub const INFLATED_BYTES: usize = 8 << 20;
/// The longest fragment that every current browser opens.
pub const FRAGMENT_BYTES: usize = 1_000_000;
/// The most that the loaded files in one link may hold together.
pub const FILE_BYTES: usize = 64 << 10;

/// What a URL fragment asks the page to open.
#[derive(Clone, Debug, PartialEq)]
pub enum Link {
    Document(Box<Document>),
    /// An example from the gallery, by its id.
    Example(String),
    /// A lesson, by its id.
    Lesson(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// The document does not fit in a link.
    TooLong,
    NotALink,
    NewerVersion,
    CutOff,
    Damaged,
    InflatesTooFar,
}

/// Writes a document as a fragment without its `#`, with as many of its loaded files as fit.
pub fn encode(document: &Document) -> Result<String, Error> {
    let mut travelling = document.clone();
    let mut fits = files_that_fit(&document.files).into_iter();
    travelling.keep_files(|_| fits.next() == Some(true));
    let json = serde_json::to_string(&travelling).expect("a document has only string keys");
    if json.len() > INFLATED_BYTES {
        return Err(Error::TooLong);
    }
    let deflated = miniz_oxide::deflate::compress_to_vec_zlib(json.as_bytes(), 8);
    let fragment = format!("v2.{}", URL_SAFE_NO_PAD.encode(deflated));
    if fragment.len() > FRAGMENT_BYTES {
        return Err(Error::TooLong);
    }
    Ok(fragment)
}

/// For each file, whether those before it leave it room in [`FILE_BYTES`].
pub fn files_that_fit(files: &[LoadedFile]) -> Vec<bool> {
    let mut room = FILE_BYTES;
    let fits = |file: &LoadedFile| {
        room.checked_sub(file.bytes.len()).inspect(|rest| room = *rest).is_some()
    };
    files.iter().map(fits).collect()
}

/// Reads a fragment, with or without its `#`.
pub fn decode(fragment: &str) -> Result<Link, Error> {
    // Chat and mail programs take the punctuation after a link to be part of it.
    let fragment = fragment.trim_start_matches('#').trim_end_matches([')', '>', ',', ';', '.']);
    if let Some(id) = fragment.strip_prefix("example=") {
        return content_id(id).map(Link::Example);
    }
    if let Some(id) = fragment.strip_prefix("lesson=") {
        return content_id(id).map(Link::Lesson);
    }
    let (version, payload) = fragment.split_once('.').unwrap_or((fragment, ""));
    let document = match version.strip_prefix('v').and_then(|number| number.parse::<u32>().ok()) {
        Some(1) => version1::document(&inflate(payload)?),
        Some(2) => serde_json::from_str(&inflate(payload)?).ok(),
        Some(3..) => return Err(Error::NewerVersion),
        _ => return Err(Error::NotALink),
    };
    document.map(|document| Link::Document(Box::new(document))).ok_or(Error::Damaged)
}

fn inflate(payload: &str) -> Result<String, Error> {
    let is_base64 = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_';
    if !payload.bytes().all(is_base64) {
        return Err(Error::Damaged);
    }
    // Base64 of the right alphabet can only be wrong at its end.
    let deflated = URL_SAFE_NO_PAD.decode(payload).map_err(|_| Error::CutOff)?;
    let json =
        decompress_to_vec_zlib_with_limit(&deflated, INFLATED_BYTES).map_err(
            |error| match error.status {
                TINFLStatus::HasMoreOutput => Error::InflatesTooFar,
                TINFLStatus::FailedCannotMakeProgress | TINFLStatus::NeedsMoreInput => {
                    Error::CutOff
                }
                _ => Error::Damaged,
            },
        )?;
    String::from_utf8(json).map_err(|_| Error::Damaged)
}

/// An id becomes part of a path, so it has only letters, digits and hyphens.
fn content_id(id: &str) -> Result<String, Error> {
    let plain = id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    if plain && (1..=64).contains(&id.len()) { Ok(id.to_owned()) } else { Err(Error::Damaged) }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLong => write!(
                formatter,
                "this shader is too big for a link, which holds {FRAGMENT_BYTES} characters"
            ),
            Self::NotALink => formatter.write_str("this is not a link to a shader"),
            Self::NewerVersion => {
                formatter.write_str("this link was made by a newer version of Shaderlens")
            }
            Self::CutOff => formatter.write_str("this link is cut off: its end is missing"),
            Self::Damaged => formatter.write_str("this link is damaged and cannot be read"),
            Self::InflatesTooFar => write!(
                formatter,
                "this link holds more than the limit of {} MiB",
                INFLATED_BYTES >> 20
            ),
        }
    }
}

impl std::error::Error for Error {}
