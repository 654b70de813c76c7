//! Carries a plan out on an engine, and answers questions about the results.

mod compare;
mod engine;
mod image;
mod lane;
mod plot;
mod session;
mod software;
mod wave_size;

pub use engine::{Advance, Engine, EngineError, EngineReport, Job, Pending, ready};
pub use image::{Picture, SHADES, check_image_size};
pub use lane::Host;
pub use session::{Session, Window};
pub use shaderlens_script::{AddressMode, Bound, CompareFunction, Dispatch, SamplerState};
