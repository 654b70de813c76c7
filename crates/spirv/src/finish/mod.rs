//! What can be worked out only from a whole module.

mod capabilities;
mod flow;
mod lines;
mod non_uniform;
mod precise;
mod sweep;

pub use lines::add_debug_info;

use crate::module::{Id, Module};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Descriptors {
    UniformBuffer,
    StorageBuffer,
    PushConstant,
    /// Samplers too.
    SampledImage,
    StorageImage,
    InputAttachment,
    UniformTexelBuffer,
    StorageTexelBuffer,
    Tensor,
}

/// What the emitter knows and the instructions do not say.
#[derive(Default)]
pub struct Marks {
    /// Values, variables and functions that are declared `precise`.
    pub precise: Vec<Id>,
    /// Those that are said to differ between invocations.
    pub non_uniform: Vec<Id>,
    /// The variable of each resource, with its kind and how many arrays are around it.
    pub resources: FxHashMap<Id, (Descriptors, u32)>,
}

/// With `all_differ`, any index that is not a constant may differ between invocations.
pub fn finish(module: &mut Module, marks: &Marks, all_differ: bool) {
    sweep::run(module);
    precise::run(module, marks);
    non_uniform::run(module, marks, all_differ);
    capabilities::run(module, marks);
}
