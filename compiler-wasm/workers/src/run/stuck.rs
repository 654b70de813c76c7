//! Gives up on a runner that waits for a GPU which does not answer, as under an endless shader.
//!
//! The runner is left to wait, with its device. Destroying a busy device makes the browser wait for
//! it, which on a software adapter freezes the whole page.

use super::inbox;
use crate::parts;
use gloo_timers::future::TimeoutFuture;
use shaderlens_model::messages::run::{RunRequest, RunResponse};
use std::cell::Cell;

const TICK_MS: u32 = 50;
/// Counted in ticks, so that work which holds the thread for long is not taken for waiting.
const STOP_TICKS: u32 = 8;
const RUN_TICKS: u32 = 40;

thread_local! {
    /// How many runners have been given up on, and how many of those have ended since.
    static ABANDONED: Cell<u32> = const { Cell::new(0) };
    static ENDED: Cell<u32> = const { Cell::new(0) };
    /// The requests that the present runner has yet to answer.
    static OWED: Cell<[Option<u32>; 2]> = const { Cell::new([None; 2]) };
}

/// Stands for the runner that was at work when it was made.
#[derive(Clone, Copy)]
pub struct Shift(u32);

impl Shift {
    pub fn present() -> Self {
        Self(ABANDONED.get())
    }

    pub fn is_abandoned(self) -> bool {
        self.0 != ABANDONED.get()
    }
}

pub fn gpu_is_stuck() -> bool {
    ABANDONED.get() > ENDED.get()
}

pub fn note_owed(requests: [Option<u32>; 2]) {
    OWED.set(requests);
}

pub fn note_abandoned_runner_ended() {
    ENDED.set(ENDED.get() + 1);
}

/// Waits for an interrupting request to be taken up. If it is not, abandons the runner and says so.
pub fn abandon_unless_served(id: u32, request: &RunRequest) -> impl Future<Output = bool> + use<> {
    let mut ticks = if *request == RunRequest::Stop { STOP_TICKS } else { RUN_TICKS };
    let shift = Shift::present();
    async move {
        while ticks > 0 {
            TimeoutFuture::new(TICK_MS).await;
            if !parts::is_downloading() {
                ticks -= 1;
            }
            if !inbox::is_waiting(id) || shift.is_abandoned() {
                return false;
            }
        }
        ABANDONED.set(ABANDONED.get() + 1);
        for owed in OWED.take().into_iter().flatten() {
            inbox::answer(owed, RunResponse::Abandoned, &[]);
        }
        true
    }
}
