//! The diff worker. Comparing long listings takes seconds, which the page cannot spare.

use crate::port;
use js_sys::Uint8Array;
use shaderlens_explain::diff::diff_text;
use shaderlens_model::messages::diff::{Request, Response};
use wasm_bindgen::JsValue;

pub fn receive(json: &str, attachments: Vec<JsValue>) {
    let (Ok(Request { id, most_lines }), [old, new]) =
        (serde_json::from_str(json), &attachments[..])
    else {
        return port::report_failure("a request for a diff could not be read");
    };
    let [old, new] =
        [old, new].map(|it| String::from_utf8(Uint8Array::new(it).to_vec()).unwrap_or_default());
    let mut diff = diff_text(&old, &new);
    let left_out = diff.shorten(most_lines);
    port::post(&Response { id, diff, left_out }, &[]);
}
