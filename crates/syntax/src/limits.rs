//! The limits of the preprocessor and the parser, beside those in `shaderlens_model::limits`.

/// Tokens that all the macro calls of one compile read and write.
pub const MACRO_TOKENS: usize = 2_000_000;
/// A token counts once more for each this many bytes of its length.
pub const TOKEN_BYTES: usize = 32;
/// Conditions in one chain of `?:`, which takes more of a browser's stack than other chains do.
pub const CONDITIONS: usize = 600;
pub const MACRO_PARAMETERS: usize = 256;
pub const INCLUDE_DEPTH: usize = 64;
/// The user's text and every inclusion together.
pub const INCLUDED_BYTES: usize = 16 << 20;
/// After this many diagnostics, reading stops.
pub const DIAGNOSTICS: usize = 100;
