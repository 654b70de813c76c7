//! The clock of a live demo.

use super::host::now;
use shaderlens_core::run::FrameInputs;
use shaderlens_model::messages::run::FrameStatus;
use std::cell::Cell;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};

/// What a frame that is not played in real time lasts.
const STEP_SECONDS: f64 = 1.0 / 60.0;
/// After a longer gap, as in a hidden tab, the demo goes on where it was instead of jumping ahead.
const LONGEST_FRAME_SECONDS: f64 = 0.25;
/// The weight of the newest frame in the frame rate.
const SMOOTHING: f64 = 0.1;

#[wasm_bindgen(raw_module = "glue/schedule.ts")]
extern "C" {
    #[wasm_bindgen(js_name = nextFrame)]
    fn next_frame() -> js_sys::Promise;
}

#[derive(Clone, Copy, PartialEq)]
enum NextFrame {
    NotAskedFor,
    AskedFor,
    Due,
}

thread_local! {
    static NEXT_FRAME: Cell<NextFrame> = const { Cell::new(NextFrame::NotAskedFor) };
}

/// Wakes the runner when the display is ready for another frame.
pub fn ask_for_frame() {
    if NEXT_FRAME.get() != NextFrame::NotAskedFor {
        return;
    }
    NEXT_FRAME.set(NextFrame::AskedFor);
    spawn_local(async {
        _ = JsFuture::from(next_frame()).await;
        NEXT_FRAME.set(NextFrame::Due);
        super::wake();
    });
}

pub fn take_due_frame() -> bool {
    let due = NEXT_FRAME.get() == NextFrame::Due;
    if due {
        NEXT_FRAME.set(NextFrame::NotAskedFor);
    }
    due
}

#[derive(Default)]
pub struct Clock {
    /// The time of the next frame, and the mouse.
    pub inputs: FrameInputs,
    /// When the last frame of this spell of play began, in milliseconds.
    last_tick: Option<f64>,
    seconds_per_frame: Option<f64>,
}

impl Clock {
    /// For a run that has just carried out its first frames.
    pub fn start_after(&mut self, frames: u32) {
        self.inputs.time = f64::from(frames) * STEP_SECONDS;
    }

    pub fn step(&mut self) {
        self.inputs.time += STEP_SECONDS;
    }

    /// Moves on by the real time since the last tick.
    pub fn tick(&mut self) {
        let time = now();
        let Some(last) = self.last_tick.replace(time) else { return };
        let seconds = (time - last) / 1000.0;
        self.inputs.time += seconds.min(LONGEST_FRAME_SECONDS);
        let average = self.seconds_per_frame.get_or_insert(seconds);
        *average += (seconds - *average) * SMOOTHING;
    }

    pub fn pause(&mut self) {
        (self.last_tick, self.seconds_per_frame) = (None, None);
        self.step();
    }

    pub fn status(&self, frame: u32) -> FrameStatus {
        let rate = self.seconds_per_frame.filter(|seconds| *seconds > 0.0).map_or(0.0, f64::recip);
        FrameStatus { frame, time: self.inputs.time, frames_per_second: rate }
    }
}
