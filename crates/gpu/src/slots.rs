//! What stands behind each binding of a compiled entry point.

use crate::Result;
use shaderlens_model::Diagnostic;
use shaderlens_model::reflection::{Access, Binding, BufferSpace, Resource, ResourceKind, Sampled};
use shaderlens_model::results::MemoryId;
use shaderlens_script::Dispatch;

#[derive(Clone, Debug, PartialEq)]
pub struct Slot {
    pub binding: Binding,
    pub role: Role,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    Uniform(Source),
    Storage {
        source: Source,
        writable: bool,
    },
    Texture(Source),
    /// The index of a sampler, or of a texture that is combined with one.
    Sampler(usize),
    /// A buffer of its own that tensors, or textures that WebGPU lacks, are copied in and out of.
    Staged {
        parts: Vec<Source>,
        writable: bool,
    },
    Printed,
    /// One word, which a loop sets when it runs out of turns.
    Cut,
}

/// One of the memories that a dispatch binds to a resource.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Source {
    pub resource: usize,
    /// Its place in an array of resources.
    pub element: usize,
    pub counter: bool,
}

impl Source {
    pub fn memory(self, dispatch: &Dispatch) -> MemoryId {
        let bound = &dispatch.bindings[self.resource];
        let memories = if self.counter { &bound.counters } else { &bound.memories };
        memories[self.element.min(memories.len() - 1)]
    }
}

impl Slot {
    pub fn is_storage_buffer(&self) -> bool {
        matches!(self.role, Role::Storage { .. } | Role::Staged { .. } | Role::Printed | Role::Cut)
    }
}

impl Role {
    /// For another element of the same array.
    pub fn for_element(&self, element: usize) -> Self {
        let mut role = self.clone();
        if let Self::Uniform(source) | Self::Storage { source, .. } | Self::Texture(source) =
            &mut role
        {
            source.element = element;
        }
        role
    }
}

/// The slots that a resource declares. `immediates` is the binding that those get.
pub fn declared(index: usize, resource: &Resource, immediates: Binding) -> Result<Vec<Slot>> {
    let source = Source { resource: index, element: 0, counter: false };
    let (role, second) = match &resource.kind {
        ResourceKind::Buffer(buffer) if buffer.space == BufferSpace::Uniform => {
            (Role::Uniform(source), None)
        }
        ResourceKind::Buffer(buffer) => {
            let writable = buffer.space == BufferSpace::Storage && buffer.access != Access::Read;
            let counter =
                Role::Storage { source: Source { counter: true, ..source }, writable: true };
            (Role::Storage { source, writable }, buffer.counter.zip(Some(counter)))
        }
        ResourceKind::Texture(texture) if texture.sampled == Sampled::External => {
            return Err(Diagnostic::error(
                "WebGPU makes external textures only from video",
                resource.span,
            )
            .into());
        }
        ResourceKind::Texture(texture) => {
            (Role::Texture(source), texture.sampler.zip(Some(Role::Sampler(index))))
        }
        ResourceKind::StorageTexture(_) => (Role::Texture(source), None),
        ResourceKind::Sampler { .. } => (Role::Sampler(index), None),
        ResourceKind::Tensor(tensor) => {
            (Role::Staged { parts: vec![source], writable: tensor.access != Access::Read }, None)
        }
    };
    let first = (resource.binding.unwrap_or(immediates), role);
    Ok([first].into_iter().chain(second).map(|(binding, role)| Slot { binding, role }).collect())
}
