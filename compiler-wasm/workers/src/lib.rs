//! The page's workers: thin adapters between messages and the crates that do the work.

mod assist;
mod compile;
mod diff;
mod parts;
mod port;
mod run;

use std::sync::OnceLock;
use wasm_bindgen::prelude::*;

/// Smaller and quicker than the standard library's.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

type Receiver = fn(&str, Vec<JsValue>);

static RECEIVER: OnceLock<Receiver> = OnceLock::new();

/// Called by `app/glue/worker.ts` once, before any message.
#[wasm_bindgen(js_name = takeRole)]
pub fn take_role(role: String) {
    wasm_bindgen_futures::spawn_local(async move {
        let receiver = match role.as_str() {
            "run" => parts::engines().await,
            "assist" => parts::assist().await,
            "diff" => parts::diff().await,
            _ => compile::receive,
        };
        RECEIVER.get_or_init(|| receiver);
        port::report_ready();
    });
}

#[wasm_bindgen]
pub fn receive(json: &str, attachments: Vec<JsValue>) {
    RECEIVER.get().expect("the page waits for the worker to be ready")(json, attachments);
}

pub fn report_panics() {
    std::panic::set_hook(Box::new(|panic| port::report_failure(&panic.to_string())));
}
