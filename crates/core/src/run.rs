//! What a run needs and gives: a host with engines, options for its plan, and a session.

pub use shaderlens_cpu::{CpuEngine, Debugger, Recording, WriterSearch};
pub use shaderlens_gpu::GpuEngine;
pub use shaderlens_run::{Engine, EngineError, Host, Pending, Picture, Session, Window, ready};
pub use shaderlens_script::{Contents, FrameInputs, Input, Part, Passage, PlanOptions, limits};

use shaderlens_model::results::Progress;

/// A host with no GPU, which never stops a run. Nothing that it is asked for has to be waited for.
pub struct CpuOnly {
    /// In milliseconds, from any start.
    pub clock: fn() -> f64,
}

impl Host for CpuOnly {
    fn cpu(&self) -> Box<dyn Engine> {
        Box::new(CpuEngine::default())
    }

    fn gpu(&self) -> Pending<'_, Box<dyn Engine>> {
        ready(Err(EngineError::new("there is only the CPU engine here")))
    }

    fn now(&self) -> f64 {
        (self.clock)()
    }

    fn carry_on(&self, _: Progress) -> Pending<'_, bool> {
        ready(Ok(true))
    }
}
