//! Explains shaders and their translations. The page links this, so it knows nothing of naga.

pub mod diff;
pub mod layout;
pub mod spirv;
