//! The WebGPU engine, through wgpu: in the browser, and on Vulkan, Metal or Direct3D 12.
//!
//! `docs/webgpu-engine.md` says which of WebGPU's limits it lifts, and which remain.

mod bind;
mod depth;
mod device;
mod engine;
mod formats;
mod kernel;
mod memory;
mod passes;
#[cfg(target_arch = "wasm32")]
mod picture;
mod shader;
mod slots;
mod timer;

pub use engine::GpuEngine;

type Result<T> = std::result::Result<T, shaderlens_run::EngineError>;
