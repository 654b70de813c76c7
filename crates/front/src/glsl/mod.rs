//! What is particular to GLSL.
