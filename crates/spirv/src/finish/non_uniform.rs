//! Declares how arrays of resources are indexed, and marks what differs between invocations.

use super::flow::{Direction, reached};
use super::{Descriptors, Marks};
use crate::grammar::{Op, class, word};
use crate::module::{Id, Module};
use rustc_hash::FxHashSet;

/// For an index that is known only at run time, and for one that differs too.
fn capabilities(kind: Descriptors) -> [u32; 2] {
    macro_rules! table {
        ($($kind:pat => $dynamic:ident $differing:ident,)*) => {
            match kind { $($kind => [word!(CAPABILITY, $dynamic), word!(CAPABILITY, $differing)],)* }
        };
    }
    use Descriptors::*;
    table!(
        UniformBuffer | PushConstant
            => UniformBufferArrayDynamicIndexing UniformBufferArrayNonUniformIndexing,
        StorageBuffer => StorageBufferArrayDynamicIndexing StorageBufferArrayNonUniformIndexing,
        SampledImage => SampledImageArrayDynamicIndexing SampledImageArrayNonUniformIndexing,
        StorageImage => StorageImageArrayDynamicIndexing StorageImageArrayNonUniformIndexing,
        InputAttachment
            => InputAttachmentArrayDynamicIndexing InputAttachmentArrayNonUniformIndexing,
        UniformTexelBuffer
            => UniformTexelBufferArrayDynamicIndexing UniformTexelBufferArrayNonUniformIndexing,
        StorageTexelBuffer
            => StorageTexelBufferArrayDynamicIndexing StorageTexelBufferArrayNonUniformIndexing,
        Tensor => StorageTensorArrayDynamicIndexingARM StorageTensorArrayNonUniformIndexingARM,
    )
}

pub fn run(module: &mut Module, marks: &Marks, all_differ: bool) {
    if marks.resources.values().all(|&(_, depth)| depth == 0) {
        return;
    }
    let differs = reached(module, &marks.non_uniform, Direction::Forward);
    let (mut needed, mut marked, mut decorated) = (Vec::new(), FxHashSet::default(), Vec::new());
    let is_handle = |pointer: Id| {
        module.globals.get(pointer).is_some_and(|it| it.word(0) == class::UNIFORM_CONSTANT)
    };
    let types = module.types();
    for instruction in module.code() {
        let first = instruction.word(0);
        let is_marked = match (instruction.op, marks.resources.get(&first)) {
            (Op::AccessChain, Some(&(kind, depth @ 1..))) => {
                let indices = instruction.words[1..].iter().take(depth as usize);
                let mut dynamic =
                    indices.filter(|&&index| module.globals.get(index).is_none()).peekable();
                let [is_dynamic, is_differing] = capabilities(kind);
                let Some(_) = dynamic.peek() else { continue };
                let is_marked = all_differ
                    || is_handle(instruction.ty) && differs[instruction.id as usize]
                    || dynamic.any(|&index| differs[index as usize]);
                needed.extend([is_dynamic].into_iter().chain(is_marked.then_some(is_differing)));
                is_marked
            }
            (Op::Load, _) => marked.contains(&first) && is_handle(types[first as usize]),
            (Op::Image | Op::ImageTexelPointer, _) => marked.contains(&first),
            (Op::SampledImage, _) => instruction.words.iter().any(|id| marked.contains(id)),
            _ => false,
        };
        if is_marked {
            marked.insert(instruction.id);
            decorated.push((instruction.id, instruction.origin));
        }
    }
    needed.into_iter().for_each(|capability| module.require(capability));
    for (id, origin) in decorated {
        module.require(word!(CAPABILITY, ShaderNonUniform));
        module.decorate(id, &[word!(DECORATION, NonUniform)], origin);
    }
}
