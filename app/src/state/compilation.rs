//! What the compiler made of a document.

use crate::browser::worker::read_answer;
use shaderlens_link::Document;
use shaderlens_model::options::Target;
use shaderlens_model::output::Output;
use shaderlens_model::{Diagnostic, Reflection, Stage};
use std::sync::{Arc, OnceLock};

/// Where the compiler stands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    /// The compiler has not arrived yet.
    Loading,
    Compiling,
    Good,
    Errors,
    /// The compiler gave no verdict; this says why.
    Failed(String),
}

#[derive(Debug)]
pub struct Compiled {
    /// The spans in the reflection refer to its source.
    pub document: Arc<Document>,
    json: String,
    reflection: OnceLock<Reflection>,
}

impl Compiled {
    pub fn new(document: Arc<Document>, json: String) -> Arc<Self> {
        Arc::new(Self { document, json, reflection: OnceLock::new() })
    }

    /// Only the extras call this, which keeps its parser out of the first download.
    pub fn reflection(&self) -> &Reflection {
        self.reflection
            .get_or_init(|| read_answer(&self.json).expect("the worker is of this build"))
    }

    pub fn computes(&self) -> bool {
        self.reflection().entry_points.iter().any(|entry| entry.stage == Stage::Compute)
    }
}

#[derive(Clone, Debug, Default)]
pub struct OutputState {
    /// The last output that was written.
    pub good: Option<Written>,
    /// Why the target refused the present source.
    pub errors: Vec<Diagnostic>,
}

#[derive(Clone, Debug)]
pub struct Written {
    pub target: Target,
    pub output: Arc<Output>,
    /// What it was written from.
    pub document: Arc<Document>,
}
