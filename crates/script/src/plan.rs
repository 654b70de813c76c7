//! A script with its loops unrolled and its names resolved.

use crate::{Assignment, Expectation, FrameInputs, PlanOptions, Planner};
use shaderlens_model::results::{LoadedFile, Memory, MemoryId, Show, Slider, Verdict};
use shaderlens_model::{Reflection, Span};
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

#[derive(Clone)]
pub struct Plan {
    pub memories: Vec<Memory>,
    /// For each memory, what is written over zeros before the first step.
    pub fills: Vec<Vec<Fill>>,
    /// The steps before the `frame` block, or all of them when there is none.
    pub setup: Vec<Step>,
    /// The steps after the `frame` block.
    pub closing: Vec<Step>,
    pub shows: Vec<Show>,
    pub sliders: Vec<Slider>,
    pub loaded: Vec<LoadedFile>,
    /// The size of the loaded picture that defaults follow.
    pub picture: Option<[u32; 2]>,
    /// Every check as it stands if the run never makes it: failed, with the reason.
    pub unmade_checks: Vec<Verdict>,
    /// Makes the steps of each frame.
    pub planner: Planner,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Set(Assignment),
    Swap(MemoryId, MemoryId),
    Dispatch(Dispatch),
    Expect(Expectation),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Fill {
    Bytes { offset: usize, bytes: Rc<Vec<u8>> },
    Values(Assignment),
}

/// A memory, or a member of a block.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub memory: MemoryId,
    pub offset: usize,
    /// The part as if it were a memory by itself.
    pub described: Memory,
}

impl Part {
    pub fn bytes(&self) -> Range<usize> {
        self.offset..self.offset + self.described.size
    }
}

impl Plan {
    /// What a memory holds before the first step.
    pub fn initial_contents(&self, memory: MemoryId) -> Vec<u8> {
        let mut contents = vec![0; self.memories[memory].size];
        for fill in &self.fills[memory] {
            match fill {
                Fill::Values(assignment) => assignment.apply(&mut contents, 0),
                Fill::Bytes { offset, bytes } => copy(bytes, &mut contents, *offset),
            }
        }
        contents
    }

    /// What a name stands for.
    pub fn locate(&self, name: &str) -> Option<Part> {
        self.planner.locate(name)
    }
}

fn copy(bytes: &[u8], contents: &mut [u8], offset: usize) {
    let length = bytes.len().min(contents.len() - offset);
    contents[offset..offset + length].copy_from_slice(&bytes[..length]);
}

#[derive(Clone, Debug, PartialEq)]
pub struct Dispatch {
    /// An index into the reflection's entry points, which is always a compute one.
    pub entry: usize,
    /// Any may be 0.
    pub groups: [u32; 3],
    /// One for each of the reflection's resources, used or not. A memory that the entry point can
    /// write is bound to only one of the resources that it uses, or to blocks that share a binding.
    pub bindings: Arc<[Bound]>,
    /// One for each of the reflection's overrides. `None` keeps the shader's default.
    pub overrides: Arc<[Option<f64>]>,
    /// The `run` line, where there is one.
    pub span: Option<Span>,
}

/// What one resource of the shader stands for during a dispatch.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bound {
    /// One, or one for each element of an array of resources. None for a sampler.
    pub memories: Vec<MemoryId>,
    /// The hidden counter of each of `memories`, where the buffer has one.
    pub counters: Vec<MemoryId>,
    /// For a sampler, and for a texture that is combined with one.
    pub sampler: Option<SamplerState>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SamplerState {
    /// Filters linearly, within and between mip levels. Otherwise takes the nearest texel.
    pub linear: bool,
    pub address: AddressMode,
    /// Set for a comparison sampler.
    pub compare: Option<CompareFunction>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AddressMode {
    Clamp,
    Repeat,
    Mirror,
}

/// Passes when `reference OP texel` holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CompareFunction {
    Never,
    Less,
    Equal,
    LessEqual,
    Greater,
    NotEqual,
    GreaterEqual,
    Always,
}

/// How much a script asks for, so that a page can let a heavy one wait for Run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    pub bytes: u64,
    /// With one turn of a `frame` block.
    pub dispatches: u64,
    pub invocations: u64,
}

/// `None` when the script has an error.
pub fn cost(source: &str, reflection: &Reflection) -> Option<Cost> {
    let mut plan = crate::plan(source, reflection, &PlanOptions::default()).plan?;
    let frame = plan.planner.frame(FrameInputs::default()).ok()?;
    let mut cost = Cost {
        bytes: plan.memories.iter().map(|memory| memory.size as u64).sum(),
        ..Cost::default()
    };
    for step in plan.setup.iter().chain(&frame).chain(&plan.closing) {
        if let Step::Dispatch(dispatch) = step {
            let size = reflection.entry_points[dispatch.entry].workgroup_size;
            cost.dispatches += 1;
            cost.invocations += dispatch
                .groups
                .iter()
                .chain(&size)
                .fold(1u64, |count, &n| count.saturating_mul(n.into()));
        }
    }
    Some(cost)
}
