//! What is particular to HLSL, and shared with Slang.
