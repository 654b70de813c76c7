//! Runs a source and its raised trees on the CPU engine, over the same random bytes.

use crate::targets::{TARGETS, raise};
use shaderlens_cpu::CpuEngine;
use shaderlens_ir::Lowered;
use shaderlens_model::Language;
use shaderlens_model::options::ReadOptions;
use shaderlens_model::reflection::ResourceKind;
use shaderlens_model::results::{EngineChoice, Progress, RunSettings};
use shaderlens_run::{Engine, EngineError, Host, Pending, Session, ready};
use shaderlens_script::{Contents, Input, PlanOptions};
use shaderlens_tree::Program;
use std::rc::Rc;

pub const GLSL_HEADER: &str = "#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_bfloat16 : require
#extension GL_EXT_float_e5m2 : require
#extension GL_EXT_float_e4m3 : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_ARM_tensors : require
";

pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % count
    }

    pub fn pick<T: Copy>(&mut self, list: &[T]) -> T {
        list[self.below(list.len())]
    }
}

#[derive(Clone, Copy)]
pub enum Bytes {
    Any,
    /// Whatever float they are read as is finite, and not far from 1.
    Finite,
}

struct CpuOnly;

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
        ready(Ok(true))
    }
}

#[track_caller]
pub fn read(language: Language, source: &str) -> Lowered {
    let options = ReadOptions { language, ..ReadOptions::default() };
    let reading = shaderlens_compiler::read(source, &options, None);
    reading.lowered.unwrap_or_else(|| panic!("{:#?}\n{source}", reading.diagnostics))
}

/// The name and the bytes of each memory after a run.
#[track_caller]
fn run(source: &str, lowered: Lowered, bytes: Bytes) -> Vec<(String, Vec<u8>)> {
    let mut random = Random(source.len() as u64);
    let inputs = lowered.reflection.resources.iter().filter_map(|resource| {
        let ResourceKind::Buffer(buffer) = &resource.kind else { return None };
        let size = if buffer.ty.size < 16 { 384 } else { buffer.ty.size.next_multiple_of(16) };
        let contents = (0..size).map(|_| match bytes {
            Bytes::Any => {
                random.pick(&[0, 0xff, 0x80, 0x7f, 1, 0, 0, 0, 0, 0])
                    ^ (random.below(256) * random.below(2)) as u8
            }
            Bytes::Finite => (0x3c + random.below(6) + 0x80 * random.below(2)) as u8,
        });
        let contents = Contents::Raw(Rc::new(contents.collect()));
        let is_scripted = source.contains(&format!("//! buffer {} ", resource.name));
        (!is_scripted).then(|| Input {
            name: resource.name.clone(),
            file_name: "random".into(),
            contents,
        })
    });
    let options =
        PlanOptions { inputs: inputs.collect(), groups: Some([1; 3]), ..PlanOptions::default() };
    let settings = RunSettings { engine: EngineChoice::Cpu, ..RunSettings::default() };
    let session = Session::run(source.into(), Rc::new(lowered), settings, options, &CpuOnly);
    let mut session = pollster::block_on(session).unwrap_or_else(|it| panic!("{it:#?}\n{source}"));
    assert!(session.summary().succeeded(), "{:#?}\n{source}", session.summary().diagnostics);
    let names: Vec<_> = session.summary().memories.iter().map(|it| it.name.clone()).collect();
    let memory =
        |(index, name)| (name, pollster::block_on(session.read(index, 0..usize::MAX)).unwrap());
    names.into_iter().enumerate().map(memory).collect()
}

#[track_caller]
pub fn agrees(language: Language, bytes: Bytes, source: &str) {
    let source =
        if language == Language::Glsl { &format!("{GLSL_HEADER}{source}") } else { source };
    let expected = run(source, read(language, source), bytes);
    for target in TARGETS {
        let original = read(language, source);
        let mut program = Program::clone(original.program.as_ref().unwrap());
        raise(&mut program, target).unwrap_or_else(|it| panic!("{target:?}: {it:?}\n{source}"));
        crate::types::check(&program).unwrap_or_else(|it| panic!("{target:?}: {it}\n{source}"));
        crate::targets::check_lacks(&program, target);
        let lowering = shaderlens_lower::lower(&program);
        let raised = lowering
            .lowered
            .unwrap_or_else(|| panic!("{target:?}: {:#?}\n{source}", lowering.diagnostics));
        let found = run(
            source,
            Lowered { module: raised.module, variables: raised.variables, ..original },
            bytes,
        );
        for ((name, expected), (_, found)) in expected.iter().zip(&found) {
            if let Some(at) = expected.iter().zip(found).position(|(a, b)| a != b) {
                let word = at / 4 * 4..(at / 4 * 4 + 4).min(found.len());
                let (expected, found) = (&expected[word.clone()], &found[word]);
                panic!(
                    "{target:?}: `{name}` at byte {at} has {found:x?}, not {expected:x?}\n{source}"
                );
            }
        }
    }
}
