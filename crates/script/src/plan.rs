//! A script with its loops unrolled and its names resolved.

use shaderlens_model::Span;
use shaderlens_model::results::MemoryId;
use std::sync::Arc;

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
