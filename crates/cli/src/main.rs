//! Compiles and runs WGSL, HLSL, Slang and GLSL shaders.

fn main() {}
