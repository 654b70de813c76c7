//! Preprocessor and parser for HLSL, Slang and GLSL.
