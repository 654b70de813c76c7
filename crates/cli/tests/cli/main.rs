//! Tests through the `shaderlens` command.

mod checks;
mod command_traps;
mod commands;
mod content;
mod data;
mod differential;
mod engines;
mod form;
mod glsl;
mod hlsl;
mod includes;
mod intrinsics;
mod kernels;
mod language;
mod limits;
mod lowering;
mod mutations;
mod outside;
mod script;
mod session;
mod shipped;
mod slang_tests;
mod support;
mod webgpu;
mod wgsl;
mod wgsl_constants;
