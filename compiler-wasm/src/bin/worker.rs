//! The page's workers. One module serves both roles, so that it is downloaded once.

use shaderlens_compiler_wasm::{compile, port, run};
use wasm_bindgen::prelude::*;

fn main() {
    std::panic::set_hook(Box::new(|panic| port::report_failure(&panic.to_string())));
}

/// Called by `app/glue/worker.ts` for each message.
#[wasm_bindgen]
pub fn receive(role: &str, json: &str, attachments: Vec<JsValue>) {
    match role {
        "run" => run::receive(json, attachments),
        _ => compile::receive(json),
    }
}
