//! Reads the documents and drafts of format version 1.

use crate::document::Document;
use crate::draft::{Draft, Revision};
use serde::Deserialize;
use shaderlens_model::FileFormat;

/// Version 2 lacks only this: a picture was RGBA8 pixels with a `size`. Any other file was raw
/// bytes whatever its name, as one with no `format` still is.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Retired {
    files: Vec<RetiredFile>,
}

#[derive(Deserialize)]
struct RetiredFile {
    size: Option<[u32; 2]>,
}

pub fn document(json: &str) -> Option<Document> {
    let mut document: Document = serde_json::from_str(json).ok()?;
    let retired: Retired = serde_json::from_str(json).ok()?;
    for (file, RetiredFile { size }) in document.files.iter_mut().zip(retired.files) {
        file.format = size.map_or(FileFormat::Raw, FileFormat::Pixels);
    }
    Some(document)
}

impl Draft {
    /// `stored` is the time of saving, a space, and the document.
    pub fn from_version_1(id: &str, stored: &str) -> Option<Self> {
        let (saved, json) = stored.split_once(' ')?;
        let saved: u64 = saved.parse().ok()?;
        Some(Self {
            id: id.into(),
            saved,
            // A tab of version 1 that is still open may save the draft again.
            revision: Revision { writer: format!("v1-{id}"), number: (saved / 1000) as u32 },
            base: None,
            document: document(json)?,
        })
    }
}
