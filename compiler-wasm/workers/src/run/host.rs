//! The worker as the driver sees it, for the length of one request or frame.

use super::stuck::Shift;
use super::{gpu, inbox};
use shaderlens_core::run::{Engine, Host, Pending};
use shaderlens_model::messages::run::{LiveCommand, RunRequest, RunResponse};
use shaderlens_model::results::Progress;
use std::cell::Cell;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

/// How long work goes on before messages are let in.
const SLICE_MS: f64 = 8.0;
const PROGRESS_MS: f64 = 100.0;
/// A frame shorter than this is finished even if asked to stop, so that the demo's state stays whole.
const FRAME_GRACE_MS: f64 = 200.0;

#[wasm_bindgen(raw_module = "glue/schedule.ts")]
extern "C" {
    #[wasm_bindgen(js_name = nextTask)]
    fn next_task() -> js_sys::Promise;
    pub fn now() -> f64;
}

pub struct WorkerHost {
    /// The request that hears of progress. A frame has none.
    request: Option<u32>,
    shift: Shift,
    started: f64,
    last_pause: Cell<f64>,
    last_progress: Cell<f64>,
}

impl WorkerHost {
    pub fn for_request(id: u32) -> Self {
        Self { request: Some(id), ..Self::for_frame() }
    }

    pub fn for_frame() -> Self {
        let started = now();
        Self {
            request: None,
            shift: Shift::present(),
            started,
            last_pause: started.into(),
            last_progress: started.into(),
        }
    }

    /// Lets messages in and reports progress, if it is time to. Gives false when the work should stop.
    pub async fn breathe(&self, progress: Progress) -> bool {
        let time = now();
        if let Some(id) = self.request
            && time - self.last_progress.get() >= PROGRESS_MS
        {
            self.last_progress.set(time);
            inbox::answer(id, RunResponse::Progress(progress), &[]);
        }
        if time - self.last_pause.get() >= SLICE_MS {
            _ = JsFuture::from(next_task()).await;
            self.last_pause.set(now());
        }
        let in_grace = self.request.is_none() && time - self.started < FRAME_GRACE_MS;
        !self.shift.is_abandoned() && (in_grace || !inbox::holds(interrupts))
    }
}

pub fn interrupts(request: &RunRequest) -> bool {
    matches!(request, RunRequest::Run(_) | RunRequest::Stop | RunRequest::Live(LiveCommand::Reset))
}

impl Host for WorkerHost {
    fn cpu(&self) -> Box<dyn Engine> {
        Box::new(shaderlens_core::run::CpuEngine::default())
    }

    fn gpu(&self) -> Pending<'_, Box<dyn Engine>> {
        Box::pin(gpu::engine())
    }

    fn now(&self) -> f64 {
        now()
    }

    fn carry_on(&self, progress: Progress) -> Pending<'_, bool> {
        Box::pin(async move { Ok(self.breathe(progress).await) })
    }
}
