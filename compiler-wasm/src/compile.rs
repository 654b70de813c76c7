//! The compile worker.

use crate::port;
use shaderlens_compiler::Reading;
use shaderlens_model::messages::compile::{Request, Response};

pub fn receive(json: &str) {
    match serde_json::from_str(json) {
        Ok(request) => answer(&request),
        Err(error) => port::report_failure(&error.to_string()),
    }
}

fn answer(request: &Request) {
    let Reading { program, diagnostics, declarations, .. } =
        shaderlens_compiler::read(&request.source, &request.read, None);
    let reflection = program.as_ref().map(|program| program.reflection.clone());
    port::post(&Response::Read { diagnostics, reflection, declarations }, &[]);
    let Some(program) = program else { return };
    for &target in &request.targets {
        let mut result =
            shaderlens_compiler::write(&program, &request.source, target, &request.write);
        let binary = result.as_mut().ok().and_then(|output| output.binary.take());
        let attachment = binary.map(|bytes| js_sys::Uint8Array::from(bytes.as_slice()).into());
        port::post(&Response::Written(result), attachment.as_slice());
    }
}
