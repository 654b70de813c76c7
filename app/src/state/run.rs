//! What came of running a document.

use shaderlens_link::{Document, Product};
use shaderlens_model::results::{Progress, Summary};
use std::sync::Arc;

#[derive(Debug, PartialEq)]
pub struct Outcome {
    pub summary: Summary,
    /// What ran.
    pub document: Arc<Document>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Activity {
    Idle,
    Running(Option<Progress>),
    Playing,
}

impl Outcome {
    pub fn product(&self) -> Product {
        if self.summary.animated { Product::Demo } else { Product::Results }
    }
}
