//! Constants, specialisation constants, variables and resources.

use super::constants::encode;
use super::function::Frame;
use super::place::{Place, Root};
use super::{Emitter, Number};
use crate::finish::Descriptors;
use crate::grammar::{Op, class, word};
use crate::module::{Id, Origin};
use rustc_hash::FxHashMap;
use shaderlens_model::reflection::Access;
use shaderlens_model::{Language, Stage};
use shaderlens_tree::{
    BufferKind, Expr, Global, GlobalId, Length, Literal, Memory, Storage, Type, TypeId,
};

const VARIABLES: usize = 32_768;

impl Emitter<'_> {
    pub(super) fn global(&mut self, id: GlobalId) -> Place {
        let key = (id, self.program[id].storage == Storage::Input && self.stage == Stage::Fragment);
        let place = self.globals.get(&key).cloned().unwrap_or_else(|| {
            let (global, outer) = (&self.program[id], (self.span, self.origin));
            self.origin = Origin::NONE;
            self.enter(global.span);
            let place = self.declare_global(global);
            self.leave(outer);
            self.globals.insert(key, place.clone());
            place
        });
        if let Root::Variable { id, .. } | Root::Resource { id, .. } = place.root {
            self.frame.uses.push(id);
        }
        place
    }

    pub(super) fn override_value(&mut self, id: GlobalId) -> Number {
        let (shape, place) = (self.shape_of(self.program[id].ty), self.global(id));
        shape.holding(self.load(&place))
    }

    /// Has `write` give constants, and formulas of specialisation constants, in place of code.
    pub(super) fn as_constant<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let frame = Frame { is_constant: true, block: 1, ..Frame::default() };
        let (frame, precision) = (std::mem::replace(&mut self.frame, frame), self.precision);
        let result = write(self);
        (self.frame, self.precision) = (frame, precision);
        result
    }

    fn initial_value(&mut self, init: &Expr, ty: TypeId) -> Id {
        self.as_constant(|this| {
            let value = this.value(init);
            this.convert(value, init.ty, ty)
        })
    }

    fn declare_global(&mut self, global: &Global) -> Place {
        let (ty, class) = match global.storage {
            Storage::Constant | Storage::Override { .. } => {
                return Place::value(self.constant(global), global.ty);
            }
            Storage::Uniform => return self.resource(global),
            Storage::Input => return self.stage_variable(global, class::INPUT),
            Storage::Output => return self.stage_variable(global, class::OUTPUT),
            Storage::Private => (self.ty(global.ty), class::PRIVATE),
            Storage::Workgroup => (self.ty(global.ty), class::WORKGROUP),
        };
        let init = match &global.init {
            _ if class == class::WORKGROUP => None,
            Some(init) => Some(self.initial_value(init, global.ty)),
            // WebGL starts these at zero, and its shaders count on it. It costs a number nothing.
            None => self.types.components(global.ty).map(|_| self.zero(global.ty)),
        };
        let id = self.global_variable(global, class, ty, init);
        Place::new(Root::Variable { id, class }, global.ty)
    }

    pub(super) fn global_variable(
        &mut self,
        global: &Global,
        class: u32,
        ty: Id,
        init: Option<Id>,
    ) -> Id {
        self.variable_count += 1;
        self.at_most(VARIABLES, self.variable_count, "global variables");
        let (pointer, words) = (self.pointer_type(class, ty), [class, init.unwrap_or(0)]);
        let id = self.declare(Op::Variable, pointer, &words[..1 + usize::from(init.is_some())]);
        self.name(id, &global.name);
        self.qualify(id, global.ty, global.qualifiers);
        id
    }

    fn constant(&mut self, global: &Global) -> Id {
        let Some(init) = &global.init else { return self.unexpected("a constant without a value") };
        let value = self.initial_value(init, global.ty);
        let (Storage::Override { id: Some(number), derived: false }, Some(&default)) =
            (global.storage, self.known.get(&value))
        else {
            return self.as_constant(|this| this.named(global.ty, value, &global.name));
        };
        let shape = self.shape_of(global.ty);
        let (ty, (_, words)) = (self.numeric(shape), encode(default, shape.scalar));
        let op = match default {
            Literal::Bool(true) => Op::SpecConstantTrue,
            Literal::Bool(false) => Op::SpecConstantFalse,
            _ => Op::SpecConstant,
        };
        let id = self.declare(op, ty, &words);
        self.name(id, &global.name);
        self.decorate(&[id], &[word!(DECORATION, SpecId), number.into()]);
        id
    }

    fn resource(&mut self, global: &Global) -> Place {
        let (resource, depth) = self.innermost(global.ty);
        let (class, innermost, kind) = self.resource_type(global, resource);
        if matches!(self.types[global.ty], Type::Array(_, Length::Runtime)) {
            self.module.require(word!(CAPABILITY, RuntimeDescriptorArray));
        }
        let whole = self.arrays_around(global.ty, innermost);
        let id = self.global_variable(global, class, whole, None);
        self.marks.resources.insert(id, (kind, depth));
        if let (Some(binding), false) = (global.binding.binding, class == class::PUSH_CONSTANT) {
            let set = global.binding.group.unwrap_or(0);
            self.decorate(&[id], &[word!(DECORATION, DescriptorSet), set]);
            self.decorate(&[id], &[word!(DECORATION, Binding), binding]);
        }
        if kind == Descriptors::InputAttachment {
            let index = global.input_attachment.unwrap_or(0);
            self.decorate(&[id], &[word!(DECORATION, InputAttachmentIndex), index]);
        }
        if let Some(access) = self.storage_access(resource, kind) {
            let (own, members) = (global.qualifiers.memory, self.block_members(resource));
            let has =
                |test: fn(Memory) -> bool| members.iter().any(|it| test(it.qualifiers.memory));
            let memory = Memory {
                read_only: own.read_only || access == Access::Read,
                write_only: own.write_only || access == Access::Write,
                coherent: own.coherent || global.coherent && !has(|it| it.coherent),
                volatile: own.volatile || global.volatile && !has(|it| it.volatile),
                restrict: own.restrict,
            };
            self.decorate_memory(&[id], memory);
            self.shared.push((id, global.binding.group, global.binding.binding, memory));
        }
        Place::new(Root::Resource { id, class, innermost }, global.ty)
    }

    fn block_members(&self, ty: TypeId) -> &[shaderlens_tree::Member] {
        let Type::Buffer(buffer) = self.types[ty] else { return &[] };
        self.types.members(buffer.contents)
    }

    /// The storage class, type and kind of descriptor of one resource.
    fn resource_type(&mut self, global: &Global, ty: TypeId) -> (u32, Id, Descriptors) {
        let (id, kind) = match (self.types[ty], self.texture_of(ty)) {
            (declared, Some(mut texture)) => {
                let is_buffer = matches!(declared, Type::Buffer(_));
                // GLSL states a format for an image buffer alone, also for one that is only read.
                if is_buffer && global.format.is_some() && self.is_from(Language::Glsl) {
                    texture.storage.get_or_insert(Access::Read);
                }
                let mut id = self.image_type(texture, is_buffer, global.format);
                if texture.combined {
                    id = self.intern(Op::TypeSampledImage, 0, &[id]);
                }
                let kind = match (is_buffer, texture.storage.is_some()) {
                    _ if texture.subpass => Descriptors::InputAttachment,
                    (true, true) => Descriptors::StorageTexelBuffer,
                    (true, false) => Descriptors::UniformTexelBuffer,
                    (false, true) => Descriptors::StorageImage,
                    (false, false) => Descriptors::SampledImage,
                };
                (id, kind)
            }
            (Type::Buffer(buffer), _) => {
                let kind = match buffer.kind {
                    BufferKind::Constant | BufferKind::ParameterBlock => Descriptors::UniformBuffer,
                    BufferKind::PushConstant => Descriptors::PushConstant,
                    _ => Descriptors::StorageBuffer,
                };
                return (self.buffer_form(buffer).0, self.block(ty, buffer), kind);
            }
            (Type::Sampler { .. }, _) => {
                (self.intern(Op::TypeSampler, 0, &[]), Descriptors::SampledImage)
            }
            (Type::Tensor { element, rank, .. }, _) => {
                self.module.require(word!(CAPABILITY, TensorsARM));
                let words = [self.numeric(super::Shape::single(element)), self.uint(rank).id];
                (self.intern(Op::TypeTensorARM, 0, &words), Descriptors::Tensor)
            }
            _ => (self.unexpected("this uniform"), Descriptors::UniformBuffer),
        };
        (class::UNIFORM_CONSTANT, id, kind)
    }

    /// `None` for a kind of resource that can never be written.
    fn storage_access(&self, ty: TypeId, kind: Descriptors) -> Option<Access> {
        match (self.types[ty], kind) {
            (
                Type::Buffer(buffer),
                Descriptors::StorageBuffer | Descriptors::StorageTexelBuffer,
            ) => Some(buffer.access),
            (Type::Texture(texture), _) => texture.storage,
            (Type::Tensor { access, .. }, _) => Some(access),
            _ => None,
        }
    }

    pub(super) fn decorate_memory(&mut self, target: &[u32], memory: Memory) {
        let decorations = [
            (memory.coherent || memory.volatile, word!(DECORATION, Coherent)),
            (memory.volatile, word!(DECORATION, Volatile)),
            (memory.restrict, word!(DECORATION, Restrict)),
            (memory.read_only, word!(DECORATION, NonWritable)),
            (memory.write_only, word!(DECORATION, NonReadable)),
        ];
        decorations.iter().filter(|it| it.0).for_each(|it| self.decorate(target, &[it.1]));
    }

    /// What is known only once every resource and barrier has been seen.
    pub(super) fn decorate_shared_memory(&mut self) {
        let (shared, mut slots) = (std::mem::take(&mut self.shared), FxHashMap::default());
        for &(_, set, binding, memory) in &shared {
            let (count, is_written): &mut (u32, bool) = slots.entry((set, binding)).or_default();
            (*count, *is_written) = (*count + 1, *is_written || !memory.read_only);
        }
        for (id, set, binding, memory) in shared {
            self.origin = self.module.globals.get(id).map_or(Origin::NONE, |it| it.origin);
            // WGSL's resources share a binding only between entry points, and are coherent.
            if self.is_from(Language::Wgsl) {
                if self.orders_device_memory && !memory.read_only && !memory.coherent {
                    self.decorate(&[id], &[word!(DECORATION, Coherent)]);
                }
            } else if matches!(slots[&(set, binding)], (2.., true)) && !memory.restrict {
                self.decorate(&[id], &[word!(DECORATION, Aliased)]);
            }
        }
    }
}
