//! The core built to wasm.
