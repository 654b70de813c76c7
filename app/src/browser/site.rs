//! The files of this build, and the page's last resort, from `app/glue/`.

use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

#[wasm_bindgen(raw_module = "glue/site.ts")]
extern "C" {
    #[wasm_bindgen(js_name = buildId)]
    pub fn build_id() -> String;

    /// The address of a file from `public/`, or of one that the build made.
    #[wasm_bindgen(js_name = buildUrl)]
    pub fn build_url(path: &str) -> String;

    #[wasm_bindgen(js_name = workerModule)]
    pub fn worker_module() -> js_sys::Promise;

    #[wasm_bindgen(js_name = fetchText)]
    fn fetch_text_promise(path: &str) -> js_sys::Promise;

    #[wasm_bindgen(js_name = keepOffline)]
    pub fn keep_offline();
}

#[wasm_bindgen(raw_module = "glue/rescue.ts")]
extern "C" {
    #[wasm_bindgen(js_name = reportCrash)]
    pub fn report_crash();
}

pub async fn fetch_text(path: &str) -> Result<String, String> {
    let text = JsFuture::from(fetch_text_promise(path)).await.map_err(|error| describe(&error))?;
    Ok(text.as_string().unwrap_or_default())
}

/// The message of a JavaScript exception.
pub fn describe(error: &JsValue) -> String {
    match error.dyn_ref::<js_sys::Error>() {
        Some(error) => error.message().into(),
        None => error.as_string().unwrap_or_else(|| "unknown error".into()),
    }
}
