//! What an editor asks of the checkers: completion, hovers, definitions, uses and signatures.

pub use shaderlens_assist::{Analysis, Descriptions};

use shaderlens_model::Language;
use shaderlens_model::symbols::Indexer;

/// The checker that an [`Analysis`] of this language needs. Called in a constant, it links in that
/// checker alone.
pub const fn indexer(language: Language) -> Indexer {
    match language {
        Language::Wgsl => shaderlens_wgsl::index,
        Language::Hlsl | Language::Slang | Language::Glsl => shaderlens_front::index,
    }
}
