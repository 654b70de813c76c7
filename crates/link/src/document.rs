//! What links and saved drafts hold. Fields may be added, with a default, but never renamed.

use serde::{Deserialize, Serialize};
use shaderlens_model::Language;
use shaderlens_model::options::{ReadOptions, Target, WriteOptions};
use std::collections::BTreeMap;

/// A shader with everything needed to show it as its author saw it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Document {
    #[serde(skip_serializing_if = "is_default")]
    pub title: String,
    pub source: String,
    pub read: ReadOptions,
    #[serde(skip_serializing_if = "is_default")]
    pub write: WriteOptions,
    #[serde(skip_serializing_if = "is_default")]
    pub view: View,
    /// Run options that the source does not hold, such as `engine`.
    #[serde(skip_serializing_if = "is_default")]
    pub run: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "is_default")]
    pub files: Vec<LoadedFile>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct View {
    /// What the two output panes show.
    pub targets: [Target; 2],
    pub collapsed: Vec<Pane>,
    /// The open tab of the bottom pane; empty for the first.
    pub tab: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Pane {
    Source,
    /// The first output pane.
    First,
    /// The second output pane.
    Second,
    Bottom,
}

/// Contents that the user loaded into a buffer or texture.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct LoadedFile {
    /// The buffer or texture that it fills.
    pub resource: String,
    /// The file's own name.
    pub name: String,
    /// The width and height of an image, whose bytes are then RGBA with 8 bits a channel.
    #[serde(skip_serializing_if = "is_default")]
    pub size: Option<[u32; 2]>,
    #[serde(with = "base64_text")]
    pub bytes: Vec<u8>,
}

impl Document {
    pub fn new(source: impl Into<String>, language: Language) -> Self {
        let read = ReadOptions { language, ..ReadOptions::default() };
        Self { source: source.into(), read, ..Self::default() }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a document has only string keys")
    }

    pub fn from_json(json: &str) -> Option<Self> {
        serde_json::from_str(json).ok()
    }

    pub(crate) fn with_files(&self, files: Vec<LoadedFile>) -> Self {
        Self {
            title: self.title.clone(),
            source: self.source.clone(),
            read: self.read.clone(),
            write: self.write.clone(),
            view: self.view.clone(),
            run: self.run.clone(),
            files,
        }
    }
}

impl Default for View {
    fn default() -> Self {
        Self { targets: [Target::Hlsl, Target::Spirv], collapsed: Vec::new(), tab: String::new() }
    }
}

impl Pane {
    pub const ALL: [Self; 4] = [Self::Source, Self::First, Self::Second, Self::Bottom];
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

mod base64_text {
    use base64::{Engine as _, engine::general_purpose::URL_SAFE_NO_PAD};
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&URL_SAFE_NO_PAD.encode(bytes))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
        URL_SAFE_NO_PAD.decode(String::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}
