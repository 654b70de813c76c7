//! The CPU engine, and the checks and the debugger that stand on it.
//!
//! An entry point is compiled to flat register code (`compile`, `code`), which runs for a whole
//! workgroup at once under a mask of active lanes (`machine`, `lanes`). `docs/cpu-engine.md` has
//! the method and the limits.

mod code;
mod compile;
mod debug;
mod describe;
mod engine;
mod halves;
mod lanes;
mod layout;
pub mod limits;
mod machine;
mod observe;
mod quick_math;

pub use debug::{Debugger, Recording, WriterSearch};
pub use engine::CpuEngine;
