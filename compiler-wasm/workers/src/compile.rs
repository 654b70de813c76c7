//! The compile worker.

use crate::{parts, port};
use shaderlens_compiler::Reading;
use shaderlens_model::messages::compile::{Request, Response};
use wasm_bindgen::JsValue;

/// The page sends one request at a time.
pub fn receive(json: &str, _: Vec<JsValue>) {
    match serde_json::from_str(json) {
        Ok(request) => wasm_bindgen_futures::spawn_local(answer(request)),
        Err(error) => port::report_failure(&error.to_string()),
    }
}

async fn answer(request: Request) {
    let Reading { program, diagnostics, declarations, .. } =
        parts::reader(request.read.language).await(&request.source, &request.read, None);
    let [reflection, declarations] =
        [program.as_ref().map(|it| &it.reflection), declarations.as_ref()]
            .map(|found| serde_json::to_string(found?).ok());
    port::post(&Response::Read { diagnostics, reflection, declarations }, &[]);
    let Some(program) = program else { return };
    for &target in &request.targets {
        let mut result = parts::writer(target).await(&program, &request.source, &request.write);
        let binary = result.as_mut().ok().and_then(|output| output.binary.take());
        let attachment = binary.map(|bytes| js_sys::Uint8Array::from(bytes.as_slice()).into());
        port::post(&Response::Written(result), attachment.as_slice());
    }
}
