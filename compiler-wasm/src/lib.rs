//! The core built to wasm: thin adapters between messages and the crates that do the work.

pub mod compile;
pub mod port;
pub mod run;
mod start;
