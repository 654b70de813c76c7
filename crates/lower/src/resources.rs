//! Declares the shader's resources, wherever in its uniform globals they are.

use crate::bindings::{self, Request, Wish};
use crate::held::{Held, HeldId};
use crate::memory::{Body, Memory, MemoryKey};
use crate::place::{Place, Root, Step};
use crate::stored::{Context, Form, Stored};
use crate::{Lowerer, Value, identifier};
use naga::{AddressSpace, GlobalVariable, Handle, StorageAccess, TypeInner};
use shaderlens_ir::intrinsics::tensor::TensorVariable;
use shaderlens_model::reflection::{
    self, Access, AttributeArgument, Binding, BufferSpace, ResourceKind,
};
use shaderlens_model::{Diagnostic, Language, Scalar, TexelFormat};
use shaderlens_tree::{
    BufferKind, BufferType, Global, GlobalId, Layout, Major, Member, Storage, Struct, Type, TypeId,
};
use std::num::NonZeroU32;
use std::rc::Rc;

const MAX_RESOURCES: usize = 4096;
/// The name in reflection of the buffer that gathers loose uniforms.
const LOOSE_UNIFORMS: &str = "$Globals";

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
    pub tensor: Option<TensorVariable>,
    pub reflected: Option<usize>,
}

/// A resource or an array of them, found in a global.
pub(crate) struct Found {
    pub name: String,
    pub ty: TypeId,
    /// 0 when the source gives none.
    pub count: Option<u32>,
    pub format: Option<TexelFormat>,
    declared_type: TypeId,
    origin: Rc<Global>,
    is_whole_global: bool,
    wish: Wish,
    /// The resources inside a constant buffer.
    contents: HeldId,
}

/// What is being searched for resources.
#[derive(Clone)]
struct Search {
    origin: Rc<Global>,
    name: String,
    format: Option<TexelFormat>,
    block: Option<usize>,
}

impl Lowerer<'_> {
    pub(crate) fn declare_resources(&mut self) {
        let (mut found, mut loose, mut loose_held) = (Vec::new(), Vec::new(), Vec::new());
        let mut attributes = Vec::new();
        for (id, global) in (0..).map(GlobalId).zip(&self.tree.globals) {
            if global.storage != Storage::Uniform {
                continue;
            }
            let (origin, name) = (Rc::new(global.clone()), global.name.clone());
            let search = Search { origin, name, format: global.format, block: None };
            let held = self.at(global.span, |this| this.find(global.ty, &search, &mut found));
            if self.is_bindable(global.ty) {
                self.globals
                    .places
                    .insert(id, Place::new(Root::Bound { held, index: None }, global.ty));
                continue;
            }
            if global.init.is_some() {
                let message = format!(
                    "the initial value of the uniform '{0}' is not applied; set it with `//! set {0} = ...`",
                    global.name
                );
                self.report(Diagnostic::warning(message, global.span));
            }
            for mut attribute in global.attributes.iter().cloned() {
                attribute.arguments.insert(0, AttributeArgument::Text(global.name.clone()));
                attributes.push(attribute);
            }
            let member = Member::new(&global.name, global.ty, global.span);
            loose.push((id, Member { major: global.major, ..member }));
            loose_held.push(held);
        }
        let (ids, members): (Vec<_>, Vec<_>) = loose.into_iter().unzip();
        if let Some(span) = members.first().map(|member| member.span) {
            let contents = self.types.structure(Struct { name: "Globals".into(), members, span });
            let (layout, major) = match self.tree.language {
                Language::Glsl | Language::Slang => (Layout::Std140, Major::Outer),
                _ => (Layout::Registers, Major::Inner),
            };
            let (kind, access) = (BufferKind::Constant, Access::Read);
            let ty = self.types.intern(Type::Buffer(BufferType {
                kind,
                contents,
                access,
                layout,
                major,
            }));
            found.push(Found {
                name: LOOSE_UNIFORMS.into(),
                ty,
                count: None,
                format: None,
                declared_type: ty,
                origin: Rc::new(Global {
                    attributes,
                    ..Global::new(LOOSE_UNIFORMS, ty, Storage::Uniform, span)
                }),
                is_whole_global: true,
                wish: Wish::default(),
                contents: self.holdings.of_parts(loose_held),
            });
        }
        self.declare_all(&found);
        if let Some(memory) = self.resources.last().map(|resource| resource.memory) {
            for (index, id) in (0..).zip(ids) {
                let root = Root::Memory { memory, index: None, offset: None };
                let place =
                    self.step(Place::new(root, self.memories[memory].ty), Step::Fixed(index));
                self.globals.places.insert(id, place);
            }
        }
    }

    fn find(&mut self, ty: TypeId, search: &Search, found: &mut Vec<Found>) -> HeldId {
        if found.len() > MAX_RESOURCES {
            self.error(format!("a shader can have at most {MAX_RESOURCES} resources"));
            return HeldId::NOTHING;
        }
        if self.is_bindable(ty) {
            return self.find_bindable(ty, search, found);
        }
        if !self.describe(ty).has_resources {
            return HeldId::NOTHING;
        }
        let mut parts = Vec::new();
        for index in 0..self.part_count(ty).min(MAX_RESOURCES as u32 + 2) {
            let (name, format) = match self.types.members(ty).get(index as usize) {
                Some(member) => (format!("{}.{}", search.name, member.name), member.format),
                None => (format!("{}[{index}]", search.name), search.format),
            };
            let part = self.part_type(ty, Step::Fixed(index));
            parts.push(self.find(part, &Search { name, format, ..search.clone() }, found));
        }
        self.holdings.of_parts(parts)
    }

    fn find_bindable(&mut self, whole: TypeId, search: &Search, found: &mut Vec<Found>) -> HeldId {
        let (mut ty, mut count) = (whole, None);
        while let Type::Array(element, length) = self.types[ty] {
            count = Some(self.length(length).unwrap_or(0).saturating_mul(count.unwrap_or(1)));
            ty = element;
        }
        let (index, is_whole_global) = (found.len(), search.name == search.origin.name);
        let mut inner = search.clone();
        let buffer = if let Type::Buffer(buffer) = self.types[ty] { Some(buffer) } else { None };
        if buffer.is_some_and(|buffer| buffer.kind == BufferKind::ParameterBlock) {
            inner.block = Some(index);
        }
        let request = Request::of(&search.origin);
        let request = match is_whole_global {
            true => request,
            false => Request { group: request.group, ..Request::default() },
        };
        found.push(Found {
            name: search.name.clone(),
            ty,
            count,
            format: search.format,
            declared_type: whole,
            origin: search.origin.clone(),
            is_whole_global,
            wish: (request, inner.block),
            contents: HeldId::NOTHING,
        });
        if let Some(buffer) = buffer.filter(|buffer| self.describe(buffer.contents).has_resources) {
            if count.is_none()
                && matches!(buffer.kind, BufferKind::Constant | BufferKind::ParameterBlock)
            {
                found[index].contents = self.find(buffer.contents, &inner, found);
            } else {
                self.error(format!("'{}' cannot hold resources", self.type_name(whole)));
            }
        }
        self.holdings.intern(Held::One(index))
    }

    fn declare_all(&mut self, found: &[Found]) {
        let (mut wishes, mut slots) = (Vec::new(), Vec::new());
        for (index, resource) in found.iter().enumerate() {
            let (bound, has_companion) = match self.types[resource.ty] {
                Type::Buffer(buffer) => {
                    let laid = self.at(resource.origin.span, |this| {
                        this.lay_out(buffer.contents, buffer.layout, buffer.major)
                    });
                    let counts = matches!(buffer.kind, BufferKind::Append | BufferKind::Consume)
                        || self.facts.contains(&crate::Fact::Counted(index));
                    (buffer.kind != BufferKind::PushConstant && !laid.is_empty(), counts)
                }
                Type::Texture(texture) => (true, texture.combined),
                _ => (true, false),
            };
            let mut slot = |wish| {
                wishes.push(wish);
                wishes.len() - 1
            };
            let (request, block) = resource.wish;
            let beside = Request { group: request.group, ..Request::default() };
            slots.push((
                bound.then(|| slot(resource.wish)),
                has_companion.then(|| slot((beside, block))),
            ));
        }
        let bindings = bindings::assign(&wishes, self.is_wgsl());
        for (resource, (own, companion)) in found.iter().zip(slots) {
            let (own, companion) = (own.map(|at| bindings[at]), companion.map(|at| bindings[at]));
            self.at(resource.origin.span, |this| this.declare(resource, own, companion));
        }
    }

    fn declare(&mut self, found: &Found, binding: Option<Binding>, companion: Option<Binding>) {
        let request = found.wish.0;
        if let (Some(wanted), Some(given), false) = (request.binding, binding, request.is_register)
            && wanted != given.binding
        {
            let message = format!(
                "binding {wanted} is taken, so '{}' is a separate resource at binding {}",
                found.name, given.binding
            );
            self.report(Diagnostic::warning(message, self.span));
        }
        let index = self.resources.len();
        self.resources.push(Resource { is_array: found.count.is_some(), ..Resource::default() });
        let kind = match (self.types[found.ty], binding) {
            (Type::Buffer(buffer), _) => self.declare_buffer(found, buffer, binding, companion),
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
            (_, Some(binding)) => self.types.tensor(found.ty).map(|tensor| {
                let (name, span) = (identifier(&found.name), self.naga_span(self.span));
                let arrayed = found.count.is_some();
                let variable = TensorVariable::declare(
                    &mut self.module,
                    &name,
                    binding,
                    &tensor,
                    arrayed,
                    span,
                );
                self.resources[index].global = Some(variable.global);
                self.resources[index].tensor = Some(variable);
                ResourceKind::Tensor(tensor)
            }),
            _ => None,
        };
        let Some(kind) = kind else { return };
        let origin = Some(&found.origin).filter(|_| found.is_whole_global);
        self.resources[index].reflected = Some(self.reflection.resources.len());
        self.reflection.resources.push(reflection::Resource {
            name: found.name.clone(),
            block_name: origin.and_then(|global| global.block_name.clone()),
            binding,
            count: found.count,
            kind,
            type_name: self.type_name(found.declared_type),
            attributes: origin.map(|global| global.attributes.clone()).unwrap_or_default(),
            span: self.tree.sources.locate(self.span),
        });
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
        let mut memory_decorations = naga::MemoryDecorations::empty();
        if matches!(space, AddressSpace::Storage { .. }) {
            memory_decorations.set(naga::MemoryDecorations::COHERENT, found.origin.coherent);
            memory_decorations.set(naga::MemoryDecorations::VOLATILE, found.origin.volatile);
        }
        let name = if found.name == LOOSE_UNIFORMS { "globals" } else { &found.name };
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
        binding: Option<Binding>,
        counter: Option<Binding>,
    ) -> Option<ResourceKind> {
        let index = self.resources.len() - 1;
        let (key, ty) = (MemoryKey::Resource(index), buffer.contents);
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
        self.memories.push(Memory {
            key,
            body: Body::Empty,
            ty,
            held: found.contents,
            major: buffer.major,
        });
        if laid.is_empty() {
            return None;
        }
        if laid.is_unsized && reflected_space != BufferSpace::Storage {
            self.error("only a storage buffer can hold an array without a length");
        }
        let untyped = buffer.kind == BufferKind::ByteAddress;
        let stored = match buffer.layout {
            _ if untyped => None,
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
        } else {
            let (kind, sized) = self.words_type(key, space, laid.size);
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
        let mut ty = self.reflect_type(&laid);
        if reflected_space != BufferSpace::Storage && buffer.layout != Layout::Wgsl {
            ty.size = ty.size.next_multiple_of(16);
        }
        let access = if space == read_write { Access::ReadWrite } else { Access::Read };
        let space = reflected_space;
        Some(ResourceKind::Buffer(reflection::Buffer { space, access, ty, untyped, counter }))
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
        Place::new(Root::Memory { memory, index, offset }, ty)
    }
}
