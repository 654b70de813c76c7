//! Runs source text on the CPU engine.

use shaderlens_compiler::Reading;
use shaderlens_cpu::CpuEngine;
use shaderlens_model::Language;
use shaderlens_model::options::ReadOptions;
use shaderlens_model::results::{EngineChoice, Progress, RunSettings};
use shaderlens_run::{Engine, EngineError, Host, Pending, Session, ready};
use std::cell::Cell;
use std::rc::Rc;

/// Says Stop once it has been asked this many times whether to carry on.
struct CpuOnly(Cell<u32>);

impl Host for CpuOnly {
    fn cpu(&self) -> Box<dyn Engine> {
        Box::new(CpuEngine::default())
    }

    fn gpu(&self) -> Pending<'_, Box<dyn Engine>> {
        ready(Err(EngineError::new("there is no GPU")))
    }

    fn now(&self) -> f64 {
        0.0
    }

    fn carry_on(&self, _: Progress) -> Pending<'_, bool> {
        ready(Ok(self.0.replace(self.0.get().saturating_sub(1)) > 1))
    }
}

#[track_caller]
pub fn run_with(source: &str, settings: RunSettings) -> Session {
    run_until(source, settings, u32::MAX)
}

#[track_caller]
pub fn run_until(source: &str, settings: RunSettings, slices: u32) -> Session {
    run_reading(
        source,
        shaderlens_compiler::read(source, &Default::default(), None),
        settings,
        slices,
    )
}

/// HLSL, in which `header` is the text of `a.h`.
#[track_caller]
pub fn run_including(source: &str, header: &str, settings: RunSettings) -> Session {
    let options = ReadOptions { language: Language::Hlsl, ..ReadOptions::default() };
    let includes = |name: &str, _: Option<&str>| Ok((name.to_owned(), header.to_owned()));
    run_reading(
        source,
        shaderlens_compiler::read(source, &options, Some(&includes)),
        settings,
        u32::MAX,
    )
}

#[track_caller]
fn run_reading(source: &str, mut reading: Reading, settings: RunSettings, slices: u32) -> Session {
    let mut settings = RunSettings { engine: EngineChoice::Cpu, ..settings };
    let lowered = reading.take_runnable(&mut settings);
    let lowered = lowered.unwrap_or_else(|| panic!("{:#?}", reading.diagnostics));
    pollster::block_on(Session::run(
        source.into(),
        Rc::new(lowered),
        settings,
        Default::default(),
        &CpuOnly(slices.into()),
    ))
    .unwrap()
}

#[track_caller]
pub fn run(source: &str) -> Session {
    let session = run_with(source, RunSettings::default());
    assert!(session.summary().succeeded(), "{:#?}", session.summary().diagnostics);
    session
}

pub fn memory(session: &Session, name: &str) -> usize {
    session.summary().memories.iter().position(|memory| memory.name == name).unwrap()
}

pub fn words(session: &mut Session, name: &str) -> Vec<u32> {
    let bytes = pollster::block_on(session.read(memory(session, name), 0..usize::MAX)).unwrap();
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

/// One workgroup of `size` with `out`, a word for each invocation. The body has `i`, and begins on line 5.
pub fn shader(size: u32, declarations: &str, body: &str) -> String {
    format!(
        "//! buffer out {size}
        enable f16; enable subgroups; {declarations}
        @group(0) @binding(0) var<storage, read_write> out: array<u32>;
        @compute @workgroup_size({size}) fn main(@builtin(local_invocation_index) i: u32) {{
        {body}
        }}"
    )
}

pub fn kernel(name: &str) -> String {
    std::fs::read_to_string(format!(
        "{}/../../tests/shaders/kernels/{name}.wgsl",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap()
}
