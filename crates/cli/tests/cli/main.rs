//! Tests through the `shaderlens` command.

mod checks;
mod commands;
mod content;
mod differential;
mod engines;
mod glsl;
mod hlsl;
mod intrinsics;
mod kernels;
mod language;
mod limits;
mod lowering;
mod mutations;
mod script;
mod session;
mod shipped;
mod slang_tests;
mod support;
mod webgpu;
mod wgsl;
