//! Carries a plan out on an engine, and answers questions about the results.

mod compare;
mod engine;
mod export;
mod image;
mod lane;
mod plot;
mod session;

pub use engine::{Advance, Engine, EngineError, EngineReport, Job, Pending, ready};
pub use export::EXPORTED_VALUES;
pub use image::{Picture, SHADES};
pub use lane::Host;
pub use session::{Session, Window};
pub use shaderlens_script::{AddressMode, Bound, CompareFunction, Dispatch, SamplerState};
