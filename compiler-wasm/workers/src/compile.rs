//! The compile worker.

use crate::{parts, port};
use js_sys::{Int32Array, Uint8Array};
use shaderlens_core::Program;
use shaderlens_model::messages::compile::{Request, Response};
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
    let mut reading = parts::read(&request.source, &request.read).await;
    let [reflection, declarations] =
        [reading.program.as_ref().map(Program::reflection), reading.declarations()]
            .map(|found| serde_json::to_string(found?).ok());
    let diagnostics = take(&mut reading.diagnostics);
    port::post(&Response::Read { diagnostics, reflection, declarations }, &[]);
    let Some(program) = reading.program else { return };
    for &target in &request.targets {
        let mut result = parts::write(&program, target, &request.write).await;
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
