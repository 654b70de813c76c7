//! Checks HLSL, Slang and GLSL and lowers them to a program.
