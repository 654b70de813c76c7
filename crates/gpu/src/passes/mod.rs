//! Rewrites a program until WebGPU can run it, keeping its slots in step.

pub mod needs;
pub mod pack;
pub mod printf;
mod resource_arrays;
pub mod textures;
pub mod turns;

use crate::Result;
use crate::device::Gpu;
use crate::slots::{Role, Slot};
use printf::Printer;
use shaderlens_interface::{Api, Bindings};
use shaderlens_model::reflection::{Access, Binding};
use shaderlens_model::{Reflection, Span};
use shaderlens_raise::{Reach, boundary, flow, guards, memory, select};
use shaderlens_script::Dispatch;
use shaderlens_tree::{
    BindingRequest, BufferKind, BufferType, Expr, ExprKind, Global, GlobalId, Layout, Length,
    Major, Program, Storage, Type, TypeId, rewrite_exprs,
};

/// No source uses this group. Its bindings serve until all are renumbered.
const SPARE_GROUP: u32 = u32::MAX;
pub const IMMEDIATES: Binding = Binding { group: SPARE_GROUP, binding: 0 };

pub struct Adapted {
    /// With one entry point, no overrides, and every resource a global of its own.
    pub program: Program,
    pub bindings: Bindings,
    /// Those that the program uses.
    pub slots: Vec<Slot>,
    pub printer: Option<Printer>,
    last_spare: u32,
}

/// `slots` are those that the entry point declares.
pub fn adapt(
    gpu: &Gpu,
    program: &Program,
    reflection: &Reflection,
    slots: Vec<Slot>,
    dispatch: &Dispatch,
) -> Result<Adapted> {
    // With every entry point there, resources get the bindings and types that reflection shows.
    let mut program = select(program, None)?;
    let mut bindings = boundary::bind_resources(&mut program, Api::WebGpu, &[])?;
    let mut program = select(&program, Some(&reflection.entry_points[dispatch.entry].name))?;
    let given = reflection.overrides.iter().zip(&*dispatch.overrides);
    let given = given.filter_map(|(it, value)| Some(it.setting((*value)?)));
    flow::set_overrides(&mut program, &given.collect::<Vec<_>>())?;
    flow::fix_overrides(&mut program)?;
    needs::check_workgroup(program.entry_points[0].workgroup_size, &gpu.limits)?;
    flow::expand_definitions(&mut program, &|_, _| false);
    needs::check_fusing(&program)?;
    guards::divide_as_direct3d(&mut program);
    flow::remove_aliases(&mut program);
    flow::remove_references(&mut program, flow::Pointers::None)?;
    boundary::resolve_resources(&mut program, &|_, _| false)?;
    boundary::split_samplers(&mut program, &mut bindings);
    boundary::split_counters(&mut program, &mut bindings);
    memory::tensors_to_buffers(&mut program)?;

    let mut adapted =
        Adapted { program, bindings, slots, printer: None, last_spare: IMMEDIATES.binding };
    adapted.bind_immediates();
    resource_arrays::run(&mut adapted, &dispatch.bindings)?;
    adapted.printer = printf::redirect(&mut adapted);
    adapted.keep_used();
    textures::run(&mut adapted, reflection, gpu.limits.max_storage_textures_per_shader_stage)?;
    if adapted.room_for_buffers(gpu) < 0 {
        pack::run(&mut adapted);
        adapted.keep_used();
    }
    Ok(adapted)
}

impl Adapted {
    /// How many more storage buffers the adapter could bind.
    pub fn room_for_buffers(&self, gpu: &Gpu) -> i64 {
        let used = self.slots.iter().filter(|slot| slot.is_storage_buffer()).count();
        i64::from(gpu.limits.max_storage_buffers_per_shader_stage) - used as i64
    }

    /// Adds a writable byte-address buffer, and gives its handle.
    pub fn add_words(&mut self, name: &str, role: Role) -> Expr {
        let ty = self.words(Access::ReadWrite);
        let mut global = Global::new(name, ty, Storage::Uniform, Span::default());
        self.bind(&mut global, role);
        Expr::new(ExprKind::Global(self.program.add_global(global)), ty, Span::default())
    }

    /// Moves every binding into group 0, since WebGPU has only a few groups.
    pub fn renumber(&mut self) {
        for global in &mut self.program.globals {
            let index = self.slots.iter().position(|slot| Some(slot.binding) == binding_of(global));
            global.binding =
                BindingRequest { group: index.map(|_| 0), binding: index.map(|it| it as u32) };
        }
        for (binding, slot) in (0..).zip(&mut self.slots) {
            slot.binding = Binding { group: 0, binding };
        }
    }

    /// Drops what the entry point does not use. A buffer is as writable as its global, which raising
    /// may have made more so than its source did.
    pub fn keep_used(&mut self) {
        let (program, reach) = (&self.program, Reach::of(&self.program));
        self.slots.retain_mut(|slot| {
            let mut globals = reach.globals.iter().map(|&id| &program[id]);
            let Some(global) = globals.find(|it| binding_of(it) == Some(slot.binding)) else {
                return false;
            };
            if let (Role::Uniform(source) | Role::Storage { source, .. }, Type::Buffer(buffer)) =
                (&slot.role, program.types[global.ty])
                && !matches!(buffer.kind, BufferKind::Constant | BufferKind::ParameterBlock)
            {
                slot.role =
                    Role::Storage { source: *source, writable: buffer.access != Access::Read };
            }
            true
        });
    }

    fn bind(&mut self, global: &mut Global, role: Role) {
        self.last_spare += 1;
        let binding = Binding { group: SPARE_GROUP, binding: self.last_spare };
        global.binding =
            BindingRequest { group: Some(binding.group), binding: Some(binding.binding) };
        self.slots.push(Slot { binding, role });
    }

    /// Push constants become a read-only storage buffer, which takes any layout.
    fn bind_immediates(&mut self) {
        for id in Reach::of(&self.program).globals {
            if let Type::Buffer(buffer) = self.program.types[self.program[id].ty]
                && buffer.kind == BufferKind::PushConstant
            {
                let buffer = BufferType { kind: BufferKind::Block, access: Access::Read, ..buffer };
                let ty = self.program.types.intern(Type::Buffer(buffer));
                self.retype(id, ty);
                let Binding { group, binding } = IMMEDIATES;
                self.program[id].binding =
                    BindingRequest { group: Some(group), binding: Some(binding) };
            }
        }
    }

    fn words(&mut self, access: Access) -> TypeId {
        let contents = self.program.types.array(TypeId::U32, Length::Runtime);
        let (kind, layout, major) = (BufferKind::ByteAddress, Layout::Scalar, Major::Outer);
        self.program.types.intern(Type::Buffer(BufferType {
            kind,
            contents,
            access,
            layout,
            major,
        }))
    }

    fn retype(&mut self, id: GlobalId, ty: TypeId) {
        self.program[id].ty = ty;
        for body in self.program.functions.iter_mut().filter_map(|it| it.body.as_mut()) {
            rewrite_exprs(body, &mut |expr| {
                if expr.kind == ExprKind::Global(id) {
                    expr.ty = ty;
                }
            });
        }
    }
}

fn binding_of(global: &Global) -> Option<Binding> {
    Some(Binding { group: global.binding.group?, binding: global.binding.binding? })
}

/// The place of a `ty` at a byte offset.
pub fn at(buffer: &Expr, offset: Expr, ty: TypeId) -> Expr {
    let span = offset.span;
    Expr::new(ExprKind::At { buffer: buffer.clone().into(), offset: offset.into() }, ty, span)
}
