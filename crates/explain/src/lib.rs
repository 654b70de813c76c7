//! Explains shaders: memory layouts, SPIR-V listings, differences and source symbols.
