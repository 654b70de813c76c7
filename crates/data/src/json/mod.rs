//! JSON: objects for structs, and nested arrays for all else.

mod read;
mod write;

pub use read::Json;
pub use write::write;
