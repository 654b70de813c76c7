//! Blocks that share a binding. They have one memory, which each of their names sees as its own type.

use super::Planner;
use super::declarations::element_names;
use shaderlens_model::reflection::ResourceKind;
use shaderlens_model::results::{Layout, Memory, MemoryId};

impl Planner {
    /// The other resources at a resource's binding.
    pub(super) fn sharers(&self, index: usize) -> Vec<usize> {
        let others = (0..self.reflection.resources.len()).filter(|&other| other != index);
        others.filter(|&other| self.reflection.share_memory(index, other)).collect()
    }

    /// Lets the other blocks at its binding name a new memory, and makes it hold each of them.
    pub(super) fn share(&mut self, memory: MemoryId) {
        let (owner, reflection) = (self.templates[memory], self.reflection.clone());
        let name = &self.memories[memory].name;
        let Some(suffix) = name.strip_prefix(&reflection.resources[owner].name) else { return };
        let suffix = suffix.to_owned();
        if !suffix.is_empty() && !suffix.starts_with('[') {
            return;
        }
        for index in self.sharers(owner) {
            let resource = &reflection.resources[index];
            let is_first =
                element_names(resource, 1).first() == Some(&(resource.name.clone() + &suffix));
            let whole = [Some(&resource.name), resource.block_name.as_ref()].into_iter().flatten();
            for name in whole.filter(|_| is_first).cloned().chain([resource.name.clone() + &suffix])
            {
                self.by_name.insert(name.clone(), memory);
                self.views.insert(name, index);
            }
            if let ResourceKind::Buffer(buffer) = &resource.kind {
                let size = &mut self.memories[memory].size;
                *size = (*size).max(buffer.ty.size as usize);
            }
        }
    }

    /// A memory as this name sees it.
    pub(super) fn seen_by(&self, name: &str, memory: MemoryId) -> Memory {
        self.seen_as(self.views.get(name).copied().unwrap_or(self.templates[memory]), memory)
    }

    /// A memory as a resource that is bound to it sees it.
    pub(super) fn seen_as(&self, index: usize, memory: MemoryId) -> Memory {
        let (resource, own) = (&self.reflection.resources[index], self.memories[memory].clone());
        let ResourceKind::Buffer(buffer) = &resource.kind else { return own };
        if index == self.templates[memory] {
            return own;
        }
        let ty = match buffer.ty.runtime_array() {
            Some((offset, stride)) => {
                let length = own.size.saturating_sub(offset as usize) / stride.max(1) as usize;
                buffer.ty.with_runtime_length(length as u32)
            }
            None => buffer.ty.clone(),
        };
        let (name, type_name) = (resource.name.clone(), resource.type_name.clone());
        Memory { name, type_name, layout: Layout::Buffer { ty, untyped: buffer.untyped }, ..own }
    }
}
