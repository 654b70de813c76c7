//! Tests through the `shaderlens` command.

mod commands;
mod glsl;
mod hlsl;
mod intrinsics;
mod kernels;
mod language;
mod script;
mod session;
mod slang_tests;
mod support;
mod webgpu;
