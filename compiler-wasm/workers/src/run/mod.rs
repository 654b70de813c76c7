//! The run worker. Requests wait in a queue and are served one at a time, between frames.
//! Long work looks at that queue to see whether it should stop.

mod canvases;
mod debug;
mod files;
mod gpu;
mod host;
mod inbox;
mod live;
mod runner;
mod stuck;

pub use files::Formats;

use crate::port;
use inbox::Letter;
use runner::Runner;
use shaderlens_model::messages::run::{Numbered, RunResponse};
use std::cell::Cell;
use stuck::Shift;
use wasm_bindgen::JsValue;

thread_local! {
    /// Taken out while it works.
    static IDLE_RUNNER: Cell<Option<Runner>> = Cell::new(Some(Runner::default()));
}

pub fn receive(json: &str, attachments: Vec<JsValue>) {
    let Numbered { id, body } = match serde_json::from_str(json) {
        Ok(request) => request,
        Err(error) => return port::report_failure(&error.to_string()),
    };
    if host::interrupts(&body) {
        inbox::answer(id, RunResponse::Heard, &[]);
        let is_abandoned = stuck::abandon_unless_served(id, &body);
        wasm_bindgen_futures::spawn_local(async {
            if is_abandoned.await {
                IDLE_RUNNER.set(Some(Runner::default()));
                wake();
            }
        });
    }
    inbox::push(Letter { id, request: body, attachments });
    wake();
}

/// Sets the runner to work, unless it is at work already.
fn wake() {
    let Some(mut runner) = IDLE_RUNNER.take() else { return };
    let shift = Shift::present();
    wasm_bindgen_futures::spawn_local(async move {
        while !shift.is_abandoned() {
            if let Some(letter) = inbox::pop() {
                stuck::note_owed([Some(letter.id), runner.playing()]);
                runner.serve(letter).await;
            } else if live::take_due_frame() {
                stuck::note_owed([None, runner.playing()]);
                runner.play_frame().await;
            } else {
                return IDLE_RUNNER.set(Some(runner));
            }
        }
        stuck::note_abandoned_runner_ended();
    });
}
