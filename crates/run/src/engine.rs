//! What the driver asks of an engine.

use shaderlens_compiler::specialise;
use shaderlens_ir::Lowered;
use shaderlens_model::Diagnostic;
use shaderlens_model::debug::Observations;
use shaderlens_model::reflection::Sizes;
use shaderlens_model::results::{EngineInfo, Memory, MemoryId, Printed, RunSettings};
use shaderlens_script::Dispatch;
use std::any::Any;
use std::ops::Range;
use std::pin::Pin;
use std::rc::Rc;

/// An answer that may have to wait for a GPU.
pub type Pending<'a, T> = Pin<Box<dyn Future<Output = Result<T, EngineError>> + 'a>>;

/// An answer that is there already.
pub fn ready<'a, T: 'a>(answer: Result<T, EngineError>) -> Pending<'a, T> {
    Box::pin(std::future::ready(answer))
}

/// What is to be run.
#[derive(Clone)]
pub struct Job {
    /// The text as pasted, which the program's spans point into.
    pub source: Rc<str>,
    /// As the compiler read it: valid, with overrides unresolved and intrinsics still calls.
    pub lowered: Rc<Lowered>,
    pub memories: Rc<[Memory]>,
    pub settings: RunSettings,
}

impl Job {
    /// The shader for a dispatch. Each override that sizes its variables has its value as its default.
    pub fn lowered_for(&self, dispatch: &Dispatch) -> Result<Rc<Lowered>, Diagnostic> {
        let special = specialise(&self.lowered, &dispatch.overrides, Sizes::Variables)?;
        Ok(special.map_or_else(|| self.lowered.clone(), Rc::new))
    }
}

/// Runs dispatches over memories that it owns.
///
/// The driver calls `load`, then for each dispatch `begin` and `advance` until that is done, with
/// `write`, `swap` and `read` in between. It stops a run by no longer calling `advance`; `read` and
/// `report` must still work then, and after an error.
pub trait Engine: Any {
    fn info(&self) -> EngineInfo;

    /// Whether its adapter says that it runs on the processor, or is a fallback.
    fn has_fallback_adapter(&self) -> bool {
        false
    }

    /// The lanes in a subgroup, where the hardware fixes them.
    fn subgroup_size(&self) -> Option<u32> {
        None
    }

    /// Forgets any earlier job. `contents` holds the starting bytes of each of `job.memories`.
    fn load<'a>(&'a mut self, job: &'a Job, contents: Vec<Vec<u8>>) -> Pending<'a, ()>;

    /// Starts a dispatch, abandoning any that is unfinished. Compiled code is worth keeping for
    /// each entry point and set of overrides.
    fn begin<'a>(&'a mut self, dispatch: &'a Dispatch) -> Pending<'a, ()>;

    /// Does a bounded slice of the dispatch: a few milliseconds, also inside an endless loop.
    fn advance(&mut self) -> Pending<'_, Advance>;

    /// The range lies inside the memory.
    fn write(&mut self, memory: MemoryId, offset: usize, bytes: &[u8]) -> Result<(), EngineError>;

    /// Exchanges the contents of two memories of the same layout.
    fn swap(&mut self, first: MemoryId, second: MemoryId);

    /// The range lies inside the memory.
    fn read(&mut self, memory: MemoryId, bytes: Range<usize>) -> Pending<'_, Vec<u8>>;

    /// Waits for all work, and hands over what has gathered since the last report.
    fn report(&mut self) -> Pending<'_, EngineReport>;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Advance {
    /// With the share of the dispatch that is done, from 0 to 1.
    Running(f32),
    Done,
}

/// Construct it with `..Default::default()`.
#[derive(Clone, Debug, Default)]
pub struct EngineReport {
    pub gpu_milliseconds: Option<f64>,
    pub printed: Printed,
    /// Warnings and notes. An error that ends the run is an `EngineError`.
    pub diagnostics: Vec<Diagnostic>,
    /// Over the whole run so far.
    pub observations: Observations,
}

/// Why an engine cannot go on. Under Auto, any error of WebGPU's hands the run to the CPU.
#[derive(Clone, Debug, PartialEq)]
pub struct EngineError {
    /// The first says what went wrong.
    pub diagnostics: Vec<Diagnostic>,
}

impl EngineError {
    pub fn new(message: impl Into<String>) -> Self {
        Diagnostic::error(message, None).into()
    }

    pub fn message(&self) -> &str {
        self.diagnostics.first().map_or("the engine failed", |first| &first.message)
    }
}

impl From<Diagnostic> for EngineError {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostics: vec![diagnostic] }
    }
}
