//! Declares the shader's resources, wherever in its uniform globals they are.

use crate::memory::{Body, Memory, MemoryKey};
use crate::place::{Place, Root, Step};
use crate::stored::{Context, Form, Stored};
use crate::{Lowerer, Value, identifier};
use naga::{AddressSpace, GlobalVariable, Handle, StorageAccess, TypeInner};
use rustc_hash::FxHashMap;
use shaderlens_interface::held::{Held, HeldId};
use shaderlens_interface::resources::{self, Found, Holding, LOOSE_UNIFORMS, Resources, Site};
use shaderlens_interface::{Api, webgpu};
use shaderlens_model::reflection::{self, Access, Binding, BufferSpace, ResourceKind};
use shaderlens_model::{Diagnostic, Scalar};
use shaderlens_tree::{BufferKind, BufferType, Layout, Major, Type, TypeId};
use std::num::NonZeroU32;
use std::rc::Rc;

#[derive(Clone, Default)]
pub(crate) struct Resource {
    pub is_array: bool,
    pub is_writable: bool,
    pub is_read: bool,
    pub has_atomics: bool,
    /// A storage texture whose access stays as it was declared.
    pub keeps_access: bool,
    pub global: Option<Handle<GlobalVariable>>,
    /// The sampler of a combined texture, or the counter of a structured buffer.
    pub companion: Option<Handle<GlobalVariable>>,
    pub memory: usize,
    pub reflected: Option<usize>,
}

impl Lowerer<'_> {
    pub(crate) fn declare_resources(&mut self) {
        let found = resources::find(self.tree, self.types, &mut self.layouts, Api::WebGpu);
        self.settle_layouts();
        let Ok(Resources { mut list, sites }) = found.map_err(|error| self.report(error)) else {
            return;
        };
        for (index, found) in list.iter_mut().enumerate() {
            found.counts |= self.facts.contains(&crate::Fact::Counted(index));
        }
        for warning in webgpu::assign(&mut list, self.types, self.tree.language) {
            self.report(warning);
        }
        let mut sharers = FxHashMap::<_, Vec<_>>::default();
        for (index, found) in list.iter().enumerate() {
            if let Some(binding) = found.binding.filter(|_| !self.is_wgsl()) {
                sharers.entry(binding).or_default().push((index, found));
            }
        }
        for found in &list {
            let sharers = found.binding.and_then(|binding| sharers.get(&binding));
            let sharers = sharers.filter(|all| all.len() > 1).map_or(&[][..], Vec::as_slice);
            self.at(found.global.span, |this| this.declare(found, sharers));
        }
        for (id, _, site) in sites {
            let global = &self.tree[id];
            let place = match site {
                Site::Resource(index) => {
                    let held = self.holdings.intern(Held::One(index));
                    Place::new(Root::Bound { held, index: None }, global.ty)
                }
                Site::Member(buffer, index) => {
                    let is_applied = |it: &reflection::Attribute| {
                        it.name == reflection::Attribute::INITIAL_VALUE
                    };
                    if global.init.is_some() && !global.attributes.iter().any(is_applied) {
                        let message = format!(
                            "the initial value of the uniform '{0}' is not applied; set it with `//! set {0} = ...`",
                            global.name
                        );
                        self.report(Diagnostic::warning(message, global.span));
                    }
                    let memory = self.resources[buffer].memory;
                    let root = Root::Memory { memory, index: None, offset: None };
                    self.step(Place::new(root, self.memories[memory].ty), Step::Fixed(index))
                }
                Site::Loose(_) => continue,
            };
            self.globals.places.insert(id, place);
        }
    }

    fn held_in(&mut self, holding: &Holding) -> HeldId {
        match holding {
            Holding::Nothing | Holding::Each(_) => HeldId::NOTHING,
            Holding::Resource(index) => self.holdings.intern(Held::One(*index)),
            Holding::Parts(parts) => {
                let parts = parts.iter().map(|part| self.held_in(part)).collect();
                self.holdings.of_parts(parts)
            }
        }
    }

    /// `sharers` are all the blocks at its binding, if there are several.
    fn declare(&mut self, found: &Found, sharers: &[(usize, &Found)]) {
        let Found { binding, companion, .. } = *found;
        let index = self.resources.len();
        self.resources.push(Resource { is_array: found.count.is_some(), ..Resource::default() });
        let kind = match (self.types[found.ty], binding) {
            (Type::Buffer(buffer), _) => self.declare_buffer(found, buffer, sharers),
            (Type::Texture(texture), _) => {
                Some(self.declare_texture(found, texture, binding, companion))
            }
            (Type::Sampler { comparison }, _) => {
                let comparison = comparison || self.facts.contains(&crate::Fact::Compared(index));
                let ty = self.naga_type(TypeInner::Sampler { comparison });
                self.resources[index].global =
                    Some(self.bind(found, "", AddressSpace::Handle, ty, binding));
                Some(ResourceKind::Sampler { comparison })
            }
            (_, Some(_)) => self.types.tensor(found.ty).map(|tensor| {
                self.declare_tensor(found, tensor.access);
                ResourceKind::Tensor(tensor)
            }),
            _ => None,
        };
        let Some(kind) = kind else { return };
        self.resources[index].reflected = Some(self.reflection.resources.len());
        self.reflection.resources.push(reflection::Resource {
            name: found.global.name.clone(),
            block_name: found.global.block_name.clone(),
            binding,
            count: found.count,
            kind,
            type_name: self.type_name(found.global.ty),
            attributes: found.global.attributes.clone(),
            span: self.tree.sources.locate(self.span),
        });
    }

    /// One buffer of words holds a tensor, or a whole array of them.
    fn declare_tensor(&mut self, found: &Found, access: Access) {
        let (index, is_writable) = (self.resources.len() - 1, access != Access::Read);
        let (key, mut access) = (MemoryKey::Resource(index), StorageAccess::LOAD);
        access.set(StorageAccess::STORE, is_writable);
        let (space, ty, major) = (AddressSpace::Storage { access }, TypeId::U32, Major::Outer);
        let (kind, words) = self.words_type(key, space, 0);
        let global = self.add_bound(found, "", space, words.ty, found.binding);
        let body = Body::Words(global, kind, self.lay_out(ty, Layout::Scalar, major));
        let resource = &mut self.resources[index];
        (resource.global, resource.memory, resource.is_writable) =
            (Some(global), self.memories.len(), is_writable);
        self.memories.push(Memory { key, body, ty, held: HeldId::NOTHING, major });
    }

    /// Adds the global of a resource, or with a suffix that of its companion.
    pub(crate) fn bind(
        &mut self,
        found: &Found,
        suffix: &str,
        space: AddressSpace,
        base: Handle<naga::Type>,
        binding: Option<Binding>,
    ) -> Handle<GlobalVariable> {
        let ty = found.count.map_or(base, |count| {
            let size =
                NonZeroU32::new(count).map_or(naga::ArraySize::Dynamic, naga::ArraySize::Constant);
            self.naga_type(TypeInner::BindingArray { base, size })
        });
        self.add_bound(found, suffix, space, ty, binding)
    }

    fn add_bound(
        &mut self,
        found: &Found,
        suffix: &str,
        space: AddressSpace,
        ty: Handle<naga::Type>,
        binding: Option<Binding>,
    ) -> Handle<GlobalVariable> {
        let mut memory_decorations = naga::MemoryDecorations::empty();
        if matches!(space, AddressSpace::Storage { .. }) {
            memory_decorations.set(naga::MemoryDecorations::COHERENT, found.global.coherent);
            memory_decorations.set(naga::MemoryDecorations::VOLATILE, found.global.volatile);
        }
        let name = if found.global.name == LOOSE_UNIFORMS { "globals" } else { &found.global.name };
        let global = GlobalVariable {
            name: Some(identifier(name) + suffix),
            space,
            binding: binding.map(|b| naga::ResourceBinding { group: b.group, binding: b.binding }),
            ty,
            init: None,
            memory_decorations,
        };
        let span = self.naga_span(self.span);
        self.module.global_variables.append(global, span)
    }

    /// `None` when it holds no data.
    fn declare_buffer(
        &mut self,
        found: &Found,
        buffer: BufferType,
        sharers: &[(usize, &Found)],
    ) -> Option<ResourceKind> {
        let (index, binding, counter) = (self.resources.len() - 1, found.binding, found.companion);
        let owner = sharers.first().map_or(index, |&(first, _)| first);
        let (key, ty) = (MemoryKey::Resource(owner), buffer.contents);
        let laid = self.lay_out(ty, buffer.layout, buffer.major);
        let read_write =
            AddressSpace::Storage { access: StorageAccess::LOAD | StorageAccess::STORE };
        let (space, reflected_space) = match buffer.kind {
            BufferKind::Constant | BufferKind::ParameterBlock => {
                (AddressSpace::Uniform, BufferSpace::Uniform)
            }
            BufferKind::PushConstant => (AddressSpace::Immediate, BufferSpace::Immediate),
            _ if buffer.access == Access::Read => {
                (AddressSpace::Storage { access: StorageAccess::LOAD }, BufferSpace::Storage)
            }
            _ => (read_write, BufferSpace::Storage),
        };
        self.resources[index].memory = self.memories.len();
        self.resources[index].is_writable = space == read_write;
        let held = self.held_in(&found.contents);
        self.memories.push(Memory { key, body: Body::Empty, ty, held, major: buffer.major });
        if laid.is_empty() {
            return None;
        }
        if laid.is_unsized && reflected_space != BufferSpace::Storage {
            self.error("only a storage buffer can hold an array without a length");
        }
        let untyped = buffer.kind == BufferKind::ByteAddress;
        let stored = match buffer.layout {
            _ if untyped || !sharers.is_empty() => None,
            Layout::Wgsl if self.has_atomics(key, &[]) => None,
            Layout::Wgsl if space == AddressSpace::Uniform && !laid.suits_uniform() => None,
            Layout::Wgsl => Some(self.plain(ty)),
            _ => self.store_laid(&laid, &mut Context::new(key, space)),
        };
        // An array of buffers must be of structs.
        let wrap = |this: &mut Self, name: &str, sized| match found.count {
            Some(_) => this.sized_struct("Block", vec![(name.into(), sized)]),
            None => sized,
        };
        let (global, body) = if let Some(mut stored) = stored {
            if found.count.is_some() && !matches!(self.types[ty], Type::Struct(_)) {
                let sized = wrap(self, "elements", stored.sized);
                stored = Rc::new(Stored { sized, form: Form::Wrapped(stored) });
            }
            let global = self.bind(found, "", space, stored.sized.ty, binding);
            (global, Body::Typed(global, stored))
        } else if let Body::Words(global, kind, _) =
            self.memories[self.resources[owner].memory].body
        {
            (global, Body::Words(global, kind, laid.clone()))
        } else {
            // The words serve every block that shares them.
            let (mut space, mut size) = (space, laid.size);
            for (_, sharer) in sharers {
                let Some(other) = sharer.buffer(self.types) else { continue };
                size = size.max(self.lay_out(other.contents, other.layout, other.major).size);
                space = if other.access == Access::Read { space } else { read_write };
            }
            let (kind, sized) = self.words_type(key, space, size);
            let sized = wrap(self, "words", sized);
            let global = self.bind(found, "", space, sized.ty, binding);
            (global, Body::Words(global, kind, laid.clone()))
        };
        self.memories[self.resources[index].memory].body = body;
        self.resources[index].global = Some(global);
        if counter.is_some() {
            let count = self.sized_atomic(Scalar::U32);
            let count = wrap(self, "count", count);
            self.resources[index].companion =
                Some(self.bind(found, "_counter", read_write, count.ty, counter));
        }
        let access = if space == read_write { Access::ReadWrite } else { Access::Read };
        let is_padded = reflected_space != BufferSpace::Storage && buffer.layout != Layout::Wgsl;
        let (ty, other_layouts) =
            self.reflect_buffer(buffer, found.global.major.filter(|_| found.is_whole), is_padded);
        let space = reflected_space;
        let buffer = reflection::Buffer { space, access, ty, untyped, counter, other_layouts };
        Some(ResourceKind::Buffer(buffer))
    }

    /// The resource that a value is, and its index if that is an array. Reports why there is none.
    pub(crate) fn resolve(&mut self, value: Value) -> Option<(usize, Option<Value>)> {
        match *self.holdings.get(value.held) {
            Held::One(resource) => {
                let index = Value { ty: TypeId::U32, held: HeldId::NOTHING, ..value };
                return Some((resource, self.resources[resource].is_array.then_some(index)));
            }
            Held::Nothing => self.error("this resource is used before it is set"),
            _ => self.error(
                "which resource this is depends on the run, and no target can choose between bindings; \
                 put them in an array of resources and choose the index",
            ),
        }
        None
    }

    /// The data of a buffer, or with an offset a value in it.
    pub(crate) fn contents(&mut self, buffer: Value, offset: Option<Value>, ty: TypeId) -> Place {
        let Some((resource, index)) = self.resolve(buffer) else {
            self.memories.push(Memory {
                key: MemoryKey::Resource(0),
                body: Body::Empty,
                ty,
                held: HeldId::NOTHING,
                major: Major::Outer,
            });
            let memory = self.memories.len() - 1;
            return Place::new(Root::Memory { memory, index: None, offset: None }, ty);
        };
        let memory = self.resources[resource].memory;
        if self.is_bindable(ty) && offset.is_none() {
            return Place::new(Root::Bound { held: self.memories[memory].held, index: None }, ty);
        }
        let index = index.filter(|_| self.types.tensor(buffer.ty).is_none());
        Place::new(Root::Memory { memory, index, offset }, ty)
    }
}
