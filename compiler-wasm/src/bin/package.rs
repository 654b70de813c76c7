//! The npm package's module. `package/index.ts` is its only caller.
//!
//! Each function takes a request as JSON, and returns its answer as JSON followed by any bytes.

use js_sys::Uint8Array;
use serde::Deserialize;
use serde_json::json;
use shaderlens_core::run::{Contents, CpuOnly, EngineError, Input, PlanOptions, Session};
use shaderlens_core::{Program, Reading};
use shaderlens_model::options::{ReadOptions, Safety, Target, WriteOptions};
use shaderlens_model::results::{EngineChoice, RunSettings, Summary};
use shaderlens_model::{Diagnostic, Language, Stage, pasted};
use std::collections::BTreeMap;
use std::task::{Context, Poll, Waker};
use wasm_bindgen::prelude::*;

fn main() {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Request {
    source: String,
    language: Option<Language>,
    stage: Option<Stage>,
    entry: Option<String>,
    defines: BTreeMap<String, String>,
    includes: BTreeMap<String, String>,
    target: Option<Target>,
    write: WriteOptions,
    guards: Guards,
    settings: RunSettings,
    groups: Option<[u32; 3]>,
    sliders: BTreeMap<String, f64>,
    /// The names of the byte arrays that come with it.
    inputs: Vec<String>,
    values: bool,
}

/// `None` leaves a guard to the language.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Guards {
    bound_loops: bool,
    clamp_indices: Option<bool>,
    zero_workgroup_memory: Option<bool>,
    as_wgpu: bool,
    unguarded: bool,
}

impl Guards {
    fn safety(&self, language: Language) -> Safety {
        if self.as_wgpu {
            return Safety::WGPU;
        }
        let promised =
            Safety { unguarded: self.unguarded, ..Safety::default() }.for_language(language);
        Safety {
            bound_loops: self.bound_loops,
            clamp_indices: self.clamp_indices.unwrap_or(promised.clamp_indices),
            zero_workgroup_memory: self
                .zero_workgroup_memory
                .unwrap_or(promised.zero_workgroup_memory),
            ..promised
        }
        .exactly(language)
    }
}

impl Request {
    fn parse(json: &str) -> Result<Self, JsValue> {
        serde_json::from_str(json)
            .map_err(|error| js_sys::TypeError::new(&error.to_string()).into())
    }

    fn read(&self) -> Reading {
        let options = ReadOptions {
            language: self
                .language
                .or_else(|| pasted::clean(&self.source).language())
                .unwrap_or_default(),
            stage: self.stage,
            entry: self.entry.clone(),
            defines: self.defines.clone().into_iter().collect(),
        };
        let include = |name: &str, _: Option<&str>| {
            let text = self
                .includes
                .get(name)
                .ok_or_else(|| format!("`{name}` is not among the includes that were passed"))?;
            Ok((name.to_owned(), text.clone()))
        };
        shaderlens_core::read(&self.source, &options, Some(&include))
    }
}

fn answer(json: &serde_json::Value, bytes: impl IntoIterator<Item = Uint8Array>) -> Vec<JsValue> {
    [json.to_string().into()].into_iter().chain(bytes.into_iter().map(JsValue::from)).collect()
}

#[wasm_bindgen]
pub fn reflect(request: &str) -> Result<Vec<JsValue>, JsValue> {
    let Reading { program, diagnostics, .. } = Request::parse(request)?.read();
    Ok(answer(
        &json!({ "reflection": program.as_ref().map(Program::reflection), "diagnostics": diagnostics }),
        [],
    ))
}

#[wasm_bindgen]
pub fn compile(request: &str) -> Result<Vec<JsValue>, JsValue> {
    let request = Request::parse(request)?;
    let target = request.target.ok_or_else(|| js_sys::TypeError::new("`target` is missing"))?;
    let Reading { program, mut diagnostics, .. } = request.read();
    let written = program.map(|program| {
        let safety = request.guards.safety(program.reflection().language);
        let options = WriteOptions { entry: request.entry, safety, ..request.write };
        program.write(target, &options)
    });
    let mut output =
        written.and_then(|written| written.map_err(|errors| diagnostics.extend(errors)).ok());
    let binary = output.as_mut().and_then(|output| {
        diagnostics.append(&mut output.notes);
        output.binary.take().map(|bytes| bytes.as_slice().into())
    });
    Ok(answer(&json!({ "output": output, "diagnostics": diagnostics }), binary))
}

/// The bytes are those of each memory in turn, then the JSON text of each of `shown`.
#[wasm_bindgen]
pub fn run(request: &str, inputs: Vec<Uint8Array>) -> Result<Vec<JsValue>, JsValue> {
    let request = Request::parse(request)?;
    let running = std::pin::pin!(run_on_cpu(request, inputs));
    match running.poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(Ok(answer)) => Ok(answer),
        Poll::Ready(Err(diagnostics)) => Ok(answer(
            &json!({ "summary": Summary { diagnostics, ..Summary::default() }, "shown": [] }),
            [],
        )),
        Poll::Pending => Err(JsError::new("the CPU engine waited for something").into()),
    }
}

async fn run_on_cpu(
    request: Request,
    inputs: Vec<Uint8Array>,
) -> Result<Vec<JsValue>, Vec<Diagnostic>> {
    let reading = request.read();
    let settings = RunSettings { engine: EngineChoice::Cpu, ..request.settings };
    let inputs = request.inputs.into_iter().zip(inputs).map(|(name, bytes)| Input {
        name,
        file_name: "the input".into(),
        contents: Contents::Raw(bytes.to_vec().into()),
    });
    let options = PlanOptions {
        groups: request.groups,
        inputs: inputs.collect(),
        sliders: request.sliders.into_iter().collect(),
        ..PlanOptions::default()
    };
    let mut session = reading.run(settings, options, &CpuOnly { clock: js_sys::Date::now }).await?;

    let mut summary = session.summary().clone();
    summary
        .diagnostics
        .extend(summary.observations.findings.iter().map(|finding| finding.diagnostic()));
    let shown = if request.values { summary.shown_memories() } else { Vec::new() };
    let bytes = blobs(&mut session, &shown).await.map_err(|error| error.diagnostics)?;
    Ok(answer(&json!({ "ok": summary.succeeded(), "summary": summary, "shown": shown }), bytes))
}

async fn blobs(session: &mut Session, shown: &[usize]) -> Result<Vec<Uint8Array>, EngineError> {
    let mut blobs = Vec::new();
    for memory in 0..session.summary().memories.len() {
        blobs.push(session.read(memory, 0..usize::MAX).await?.as_slice().into());
    }
    for &memory in shown {
        let part = session.part(memory)?;
        blobs.push(
            shaderlens_core::data::export_json(session, &part, None).await?.as_slice().into(),
        );
    }
    Ok(blobs)
}
