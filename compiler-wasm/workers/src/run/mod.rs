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

pub use files::Formats;

use crate::port;
use inbox::Letter;
use runner::Runner;
use shaderlens_model::messages::run::Numbered;
use std::cell::Cell;
use wasm_bindgen::JsValue;

thread_local! {
    /// Taken out while it works.
    static IDLE_RUNNER: Cell<Option<Runner>> = Cell::new(Some(Runner::default()));
}

pub fn receive(json: &str, attachments: Vec<JsValue>) {
    match serde_json::from_str(json) {
        Ok(Numbered { id, body }) => inbox::push(Letter { id, request: body, attachments }),
        Err(error) => return port::report_failure(&error.to_string()),
    }
    wake();
}

/// Sets the runner to work, unless it is at work already.
fn wake() {
    let Some(mut runner) = IDLE_RUNNER.take() else { return };
    wasm_bindgen_futures::spawn_local(async move {
        loop {
            if let Some(letter) = inbox::pop() {
                runner.serve(letter).await;
            } else if live::take_due_frame() {
                runner.play_frame().await;
            } else {
                break;
            }
        }
        IDLE_RUNNER.set(Some(runner));
    });
}
