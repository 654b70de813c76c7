//! The run worker.

use wasm_bindgen::JsValue;

pub fn receive(_json: &str, _attachments: Vec<JsValue>) {
    crate::port::report_failure("running is not built yet");
}
