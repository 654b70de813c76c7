//! Tests through the `shaderlens` command.

mod commands;
mod hlsl;
mod intrinsics;
mod kernels;
mod script;
mod session;
mod slang_tests;
mod support;
mod webgpu;
