//! The compile worker.

use crate::{parts, port};
use js_sys::{Int32Array, Uint8Array};
use shaderlens_compiler::Reading;
use shaderlens_model::messages::compile::{Request, Response};
use shaderlens_model::options::Target;
use shaderlens_model::output::{LineOrigin, Output};
use std::mem::take;
use wasm_bindgen::JsValue;

/// The page sends one request at a time.
pub fn receive(json: &str, _: Vec<JsValue>) {
    match serde_json::from_str(json) {
        Ok(request) => wasm_bindgen_futures::spawn_local(answer(request)),
        Err(error) => port::report_failure(&error.to_string()),
    }
}

async fn answer(request: Request) {
    let Reading { lowered, diagnostics, declarations, .. } =
        parts::reader(request.read.language).await(&request.source, &request.read, None);
    let [reflection, declarations] =
        [lowered.as_ref().map(|it| &it.reflection), declarations.as_ref()]
            .map(|found| serde_json::to_string(found?).ok());
    port::post(&Response::Read { diagnostics, reflection, declarations }, &[]);
    let Some(lowered) = lowered else { return };
    for &target in &request.targets {
        let (writer, options) = (parts::writer(target).await, &request.write);
        let mut result = match options.safety.as_wgpu && target != Target::Reflection {
            true => parts::as_wgpu().await(writer, &lowered, options),
            false => writer(&lowered, options),
        };
        let attachments = result.as_mut().map(detach).unwrap_or_default();
        port::post(&Response::Written(result), &attachments);
    }
}

fn detach(output: &mut Output) -> Vec<JsValue> {
    let bytes = |bytes: &[u8]| Uint8Array::from(bytes).into();
    let codes: Vec<i32> = take(&mut output.lines).into_iter().map(LineOrigin::code).collect();
    let mut attachments =
        vec![bytes(take(&mut output.text).as_bytes()), Int32Array::from(&codes[..]).into()];
    attachments.extend(output.binary.take().as_deref().map(bytes));
    attachments
}
