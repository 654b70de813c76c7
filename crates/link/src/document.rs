//! Everything that decides what a user sees. Fields may be added, with a default, but never renamed.

use crate::files::LoadedFile;
use crate::is_default;
use crate::view::{Card, View};
use serde::{Deserialize, Serialize};
use shaderlens_model::Language;
use shaderlens_model::options::{ReadOptions, WriteOptions};
use shaderlens_model::results::SliderPosition;
use std::collections::BTreeMap;
use std::sync::Arc;

/// A shader as its author saw it. Cheap to clone, since texts and files are shared.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Document {
    #[serde(skip_serializing_if = "is_default")]
    pub title: String,
    /// The main source file.
    pub source: Arc<str>,
    /// The other source files, by path.
    #[serde(skip_serializing_if = "is_default")]
    pub sources: BTreeMap<String, Arc<str>>,
    pub read: ReadOptions,
    #[serde(skip_serializing_if = "is_default")]
    pub write: WriteOptions,
    /// Run options that the source does not hold, such as `engine`.
    #[serde(skip_serializing_if = "is_default")]
    pub run: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "is_default")]
    pub sliders: Vec<SliderPosition>,
    #[serde(skip_serializing_if = "is_default")]
    pub files: Vec<LoadedFile>,
    /// The buffers and textures whose loaded files did not come along.
    #[serde(skip_serializing_if = "is_default")]
    pub absent: Vec<String>,
    /// By the memory's name, with `#2` after it for its second card.
    #[serde(skip_serializing_if = "is_default")]
    pub cards: BTreeMap<String, Card>,
    #[serde(skip_serializing_if = "is_default")]
    pub view: View,
}

/// What is made from a document. Each depends on its own part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Product {
    /// The compiler's verdict, and the reflection.
    Reading,
    Output,
    /// A run whose sliders move it as it goes.
    Demo,
    Results,
}

impl Document {
    pub fn new(source: impl Into<Arc<str>>, language: Language) -> Self {
        let read = ReadOptions { language, ..ReadOptions::default() };
        Self { source: source.into(), read, ..Self::default() }
    }

    /// Whether the two documents give the same of this product.
    pub fn gives_same(&self, product: Product, other: &Self) -> bool {
        let runs_alike = || self.run == other.run && self.files == other.files;
        let options_agree = match product {
            Product::Reading => true,
            Product::Output => self.write == other.write,
            Product::Demo => runs_alike(),
            Product::Results => runs_alike() && self.sliders == other.sliders,
        };
        let same_text = || Arc::ptr_eq(&self.source, &other.source) || self.source == other.source;
        options_agree && self.read == other.read && same_text() && self.sources == other.sources
    }

    /// Whether the two differ at most in the view. Changing that is only looking.
    pub fn is_same_work(&self, other: &Self) -> bool {
        Self { view: other.view.clone(), ..self.clone() } == *other
    }

    /// Takes the place of any file that its buffer or texture had.
    pub fn load(&mut self, file: LoadedFile) {
        self.unload(&file.resource);
        self.files.push(file);
    }

    pub fn unload(&mut self, resource: &str) {
        self.files.retain(|file| file.resource != resource);
        self.absent.retain(|name| name != resource);
    }

    /// Drops the files that fail the test, and keeps a record that they were there.
    pub fn keep_files(&mut self, mut is_kept: impl FnMut(&mut LoadedFile) -> bool) {
        let dropped = self.files.extract_if(.., |file| !is_kept(file));
        self.absent.extend(dropped.map(|file| file.resource));
    }

    /// Makes a text from outside the editor what the editor would make of it.
    pub fn normalise_source(&mut self) {
        let text = self.source.trim_start_matches('\u{feff}');
        self.source = text.replace("\r\n", "\n").replace('\r', "\n").into();
    }
}
