//! Plain data shared by every part of Shaderlens. Nothing here knows naga, wgpu or the browser.

pub mod debug;
pub mod diagnostic;
pub mod file_format;
pub mod file_name;
pub mod language;
pub mod limits;
pub mod messages;
pub mod offsets;
pub mod options;
pub mod output;
pub mod packing;
pub mod pasted;
pub mod printf;
pub mod reflection;
pub mod results;
pub mod scalar;
pub mod sources;
mod spelling;
pub mod symbols;
pub mod texel;
pub mod types;
pub mod values;

pub use diagnostic::{Diagnostic, Severity, Span};
pub use file_format::FileFormat;
pub use language::{Language, Stage};
pub use reflection::Reflection;
pub use scalar::Scalar;
pub use sources::SourceMap;
pub use spelling::suggest;
pub use texel::TexelFormat;
pub use types::Type;
