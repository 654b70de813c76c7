//! The data files in a document.

use crate::is_default;
use base64::{Engine as _, engine::general_purpose::URL_SAFE_NO_PAD};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use shaderlens_model::FileFormat;
use std::hash::{DefaultHasher, Hasher};
use std::sync::Arc;

/// A file that the user loaded into a buffer or texture.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct LoadedFile {
    /// The buffer or texture that it fills.
    pub resource: String,
    /// The file's own name.
    pub name: String,
    #[serde(skip_serializing_if = "is_default")]
    pub format: FileFormat,
    /// As on disk.
    #[serde(skip_serializing_if = "is_default")]
    pub bytes: Contents,
}

/// Bytes that cost nothing to clone or compare, however many they are.
#[derive(Clone, Debug, Eq)]
pub struct Contents {
    pub(crate) digest: u64,
    pub(crate) bytes: Arc<Vec<u8>>,
}

impl From<Vec<u8>> for Contents {
    fn from(bytes: Vec<u8>) -> Self {
        let mut hasher = DefaultHasher::new();
        hasher.write(&bytes);
        Self { digest: hasher.finish(), bytes: bytes.into() }
    }
}

impl Default for Contents {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl PartialEq for Contents {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest && self.len() == other.len()
    }
}

impl std::ops::Deref for Contents {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Serialize for Contents {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&URL_SAFE_NO_PAD.encode(&**self))
    }
}

impl<'de> Deserialize<'de> for Contents {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = URL_SAFE_NO_PAD.decode(String::deserialize(deserializer)?);
        bytes.map(Self::from).map_err(D::Error::custom)
    }
}
