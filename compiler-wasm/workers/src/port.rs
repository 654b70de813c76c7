//! A worker's line to the page.

use serde::Serialize;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "glue/port.ts")]
extern "C" {
    #[wasm_bindgen(js_name = postToPage)]
    fn post_to_page(json: &str, attachments: Vec<JsValue>);

    /// Tells the page that this worker is broken. The page ends it.
    #[wasm_bindgen(js_name = reportFailure)]
    pub fn report_failure(reason: &str);

    #[wasm_bindgen(js_name = reportReady)]
    pub fn report_ready();

    /// The worker is not ready until it says so again.
    #[wasm_bindgen(js_name = reportDownload)]
    pub fn report_download();

    #[wasm_bindgen(js_name = reportFailedDownload)]
    pub fn report_failed_download();
}

/// Sends a message. Array buffers, typed arrays, bitmaps and canvases among the attachments are
/// moved rather than copied, so none may be a view of wasm memory.
pub fn post(message: &impl Serialize, attachments: &[JsValue]) {
    match serde_json::to_string(message) {
        Ok(json) => post_to_page(&json, attachments.to_vec()),
        Err(error) => report_failure(&error.to_string()),
    }
}
