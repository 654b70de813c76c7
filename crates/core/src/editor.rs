//! What an editor asks of the checkers: completion, hovers, definitions, uses and signatures.

pub use shaderlens_assist::{Analysis, Descriptions};

use shaderlens_model::Language;
use shaderlens_model::symbols::Indexer;

/// The checker that an [`Analysis`] of this language needs.
pub fn indexer(language: Language) -> Indexer {
    match language {
        Language::Wgsl => shaderlens_wgsl::index,
        Language::Hlsl | Language::Slang | Language::Glsl => shaderlens_front::index,
    }
}
