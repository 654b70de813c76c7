//! Which memories each of a kernel's slots stands for in one dispatch.

use super::World;
use crate::code::{Kernel, Slot};
use shaderlens_ir::intrinsics::tensor::TensorLayout;
use shaderlens_model::Scalar;
use shaderlens_model::reflection::{self, BufferSpace, Resource, ResourceKind};
use shaderlens_model::results::{Layout, MemoryId, TextureLayout};
use shaderlens_run::{Dispatch, SamplerState};

#[derive(Default)]
pub struct Binding {
    /// One, or one for each element of an array. Never empty.
    pub memories: Vec<MemoryId>,
    /// The size of each in bytes, without padding.
    sizes: Vec<usize>,
    pub textures: Vec<TextureLayout>,
    pub sampler: Option<SamplerState>,
    pub shared: bool,
    pub tensors: Option<Tensors>,
}

/// The shader sees one buffer of a header and elements, which lie in memories of their own.
pub struct Tensors {
    pub header: MemoryId,
    /// Where each tensor begins in that buffer.
    pub starts: Vec<usize>,
}

impl Binding {
    /// The memory, when there is just one and its offsets are the shader's.
    #[inline]
    pub fn plain(&self) -> Option<MemoryId> {
        match (&self.memories[..], &self.tensors) {
            (&[memory], None) => Some(memory),
            _ => None,
        }
    }

    pub fn position(&self, element: u32) -> usize {
        (element as usize).min(self.memories.len() - 1)
    }

    /// How many elements fit after `offset`.
    pub fn length(&self, element: u32, offset: u32, stride: u32) -> u32 {
        (self.sizes[self.position(element)].saturating_sub(offset as usize)
            / stride.max(1) as usize) as u32
    }
}

pub fn bind(kernel: &Kernel, dispatch: &Dispatch, world: &mut World) -> Vec<Binding> {
    world.memories.truncate(world.job.memories.len());
    kernel.slots.iter().map(|slot| bind_slot(kernel, slot, dispatch, world)).collect()
}

fn bind_slot(kernel: &Kernel, slot: &Slot, dispatch: &Dispatch, world: &mut World) -> Binding {
    let mut binding = Binding { shared: slot.shared_size.is_some(), ..Binding::default() };
    if !binding.shared {
        find_resource(&kernel.module.global_variables[slot.global], dispatch, world, &mut binding);
    }
    let mut add_memory = |bytes: Vec<u8>| {
        world.memories.push(bytes);
        world.memories.len() - 1
    };
    if binding.memories.is_empty() {
        let size = slot.shared_size.unwrap_or(0) as usize;
        binding.memories.push(add_memory(vec![0; size.next_multiple_of(4)]));
        binding.sizes.push(size);
        return binding;
    }
    let (mut shapes, mut element) = (Vec::new(), Scalar::U32);
    for memory in binding.memories.iter().map(|&memory| &world.job.memories[memory]) {
        binding.sizes.push(memory.size);
        match &memory.layout {
            Layout::Buffer { .. } => {}
            Layout::Texture(layout) => binding.textures.push(*layout),
            Layout::Tensor { element: scalar, shape } => {
                shapes.push(&shape[..]);
                element = *scalar;
            }
        }
    }
    if let Some(layout) = TensorLayout::new(element, &shapes).filter(|_| !shapes.is_empty()) {
        binding.sizes.fill(layout.size);
        let starts = layout.data.iter().map(|range| range.start).collect();
        binding.tensors = Some(Tensors { header: add_memory(layout.header), starts });
    }
    binding
}

fn find_resource(
    global: &naga::GlobalVariable,
    dispatch: &Dispatch,
    world: &World,
    binding: &mut Binding,
) {
    let reflection = &world.job.lowered.reflection;
    let wanted =
        global.binding.map(|at| reflection::Binding { group: at.group, binding: at.binding });
    // Entry points may give one binding to different resources, so those that this one uses go first.
    let used =
        reflection.entry_points.get(dispatch.entry).map_or(&[][..], |entry| &entry.resources);
    for index in used.iter().copied().chain(0..reflection.resources.len()) {
        let (Some(resource), Some(bound)) =
            (reflection.resources.get(index), dispatch.bindings.get(index))
        else {
            continue;
        };
        let memories = match &resource.kind {
            _ if is_at(resource, wanted) => &bound.memories[..],
            ResourceKind::Buffer(buffer) if wanted.is_some() && buffer.counter == wanted => {
                &bound.counters
            }
            ResourceKind::Texture(texture) if wanted.is_some() && texture.sampler == wanted => &[],
            _ => continue,
        };
        binding.memories = memories.into();
        binding.sampler = bound.sampler;
        return;
    }
}

fn is_at(resource: &Resource, wanted: Option<reflection::Binding>) -> bool {
    match &resource.kind {
        ResourceKind::Buffer(buffer) if buffer.space == BufferSpace::Immediate => wanted.is_none(),
        _ => wanted.is_some() && resource.binding == wanted,
    }
}
