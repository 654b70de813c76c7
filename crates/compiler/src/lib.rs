//! Reads a shader in any language and writes it for each target.
