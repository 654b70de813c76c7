//! A script with its loops unrolled and its names resolved.

use crate::{Assignment, Expectation, FrameInputs, PlanOptions, Planner};
use shaderlens_model::results::{Layout, Memory, MemoryId, Show, Slider};
use shaderlens_model::{Reflection, Span, TexelFormat};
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
    Bytes {
        offset: usize,
        bytes: Rc<Vec<u8>>,
    },
    /// RGBA8 pixels for the first layer of a texture, or for a buffer of words.
    Pixels(Rc<Vec<u8>>),
    Values(Assignment),
}

/// A file that gives a memory its length and starting contents.
#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    pub name: String,
    pub bytes: Rc<Vec<u8>>,
    /// Width and height when the bytes are RGBA8 pixels.
    pub image: Option<[u32; 2]>,
}

impl Plan {
    /// What a memory holds before the first step.
    pub fn initial_contents(&self, memory: MemoryId) -> Vec<u8> {
        let mut contents = vec![0; self.memories[memory].size];
        for fill in &self.fills[memory] {
            match (fill, &self.memories[memory].layout) {
                (Fill::Values(assignment), _) => assignment.apply(&mut contents, 0),
                (Fill::Pixels(pixels), Layout::Texture(texture)) => {
                    let texels = contents.chunks_exact_mut(texture.texel_bytes as usize);
                    for (texel, pixel) in texels.zip(pixels.chunks_exact(4)) {
                        texture.format.encode_numbers(pixel_numbers(pixel, texture.format), texel);
                    }
                }
                (Fill::Pixels(bytes), _) => copy(bytes, &mut contents, 0),
                (Fill::Bytes { offset, bytes }, _) => copy(bytes, &mut contents, *offset),
            }
        }
        contents
    }

    /// The bytes that a name stands for: a memory, or a member of a block.
    pub fn locate(&self, name: &str) -> Option<(MemoryId, Range<usize>)> {
        self.planner.locate(name)
    }
}

/// Integer formats get the byte itself, and the others a number from 0 to 1.
fn pixel_numbers(pixel: &[u8], format: TexelFormat) -> [f64; 4] {
    let scale = if format.scalar().is_float() { 255.0 } else { 1.0 };
    std::array::from_fn(|channel| f64::from(pixel[channel]) / scale)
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
    /// write is bound to only one of the resources that it uses.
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
