//! Carries a plan out on an engine.

mod engine;

pub use engine::{Advance, Engine, EngineError, EngineReport, Job, Pending, ready};
pub use shaderlens_script::{AddressMode, Bound, CompareFunction, Dispatch, SamplerState};
