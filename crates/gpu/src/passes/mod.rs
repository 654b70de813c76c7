//! Rewrites a module until WebGPU can run it, keeping its slots in step.

mod flatten_arrays;
pub mod native;
mod needs;

use crate::device::Gpu;
use crate::printf::{self, Printer};
use crate::slots::{Role, Slot};
use crate::{Result, formats};
use naga::{
    AddressSpace, GlobalVariable, ImageClass, Module, ResourceBinding, StorageAccess, TypeInner,
};
use shaderlens_ir::intrinsics::webgpu::{pack_buffers, textures_to_buffers, widen};
use shaderlens_ir::passes::{bind_global_arguments, drop_unused};
use shaderlens_model::reflection::{Access, Binding, ResourceKind};
use shaderlens_model::{Language, Reflection};
use shaderlens_script::Bound;

/// No source uses this group. Its bindings serve until all are renumbered.
const SPARE_GROUP: u32 = u32::MAX;
pub const IMMEDIATES: Binding = Binding { group: SPARE_GROUP, binding: 0 };
const PRINTED: Binding = Binding { group: SPARE_GROUP, binding: 1 };
const FIRST_ELEMENT: Binding = Binding { group: SPARE_GROUP, binding: 2 };

pub struct Adapted {
    pub module: Module,
    /// Those that the module uses.
    pub slots: Vec<Slot>,
    pub printer: Option<Printer>,
}

/// `module` has one entry point and no overrides.
pub fn adapt(
    gpu: &Gpu,
    mut module: Module,
    reflection: &Reflection,
    mut slots: Vec<Slot>,
    bindings: &[Bound],
) -> Result<Adapted> {
    needs::check(&module, gpu.features, reflection.language)?;
    needs::check_workgroup(module.entry_points[0].workgroup_size, &gpu.limits)?;
    bind_global_arguments(&mut module)?;
    for (_, global) in
        module.global_variables.iter_mut().filter(|(_, it)| it.space == AddressSpace::Immediate)
    {
        global.space = AddressSpace::Storage { access: StorageAccess::LOAD };
        global.binding = Some(to_naga(IMMEDIATES));
    }
    flatten_arrays::run(&mut module, &mut slots, bindings, FIRST_ELEMENT)?;
    let printer = printf::redirect(&mut module, PRINTED)?;
    slots.push(Slot { binding: PRINTED, role: Role::Printed });
    keep_used(&mut module, &mut slots);

    stage_textures(
        &mut module,
        reflection,
        &mut slots,
        gpu.limits.max_storage_textures_per_shader_stage,
    )?;
    if slots.iter().filter(|slot| slot.is_storage_buffer()).count()
        > gpu.limits.max_storage_buffers_per_shader_stage as usize
    {
        pack_staged(&mut module, &mut slots);
    }
    // WGSL that enables f16 asks for the adapter's own, which `needs` has found.
    widen(
        &mut module,
        reflection.language == Language::Wgsl || gpu.features.contains(wgpu::Features::SHADER_F16),
    )?;
    keep_used(&mut module, &mut slots);
    Ok(Adapted { module, slots, printer })
}

/// Moves every binding into group 0, since WebGPU has only a few groups.
pub fn renumber(module: &mut Module, slots: &mut [Slot]) {
    for (_, global) in module.global_variables.iter_mut() {
        if let Some(index) = slots.iter().position(|slot| is_at(global, slot.binding)) {
            global.binding = Some(ResourceBinding { group: 0, binding: index as u32 });
        }
    }
    for (index, slot) in slots.iter_mut().enumerate() {
        slot.binding = Binding { group: 0, binding: index as u32 };
    }
}

/// Drops what the entry point does not use. A buffer is as writable as its global, which a front
/// end may have made more so than its source did.
fn keep_used(module: &mut Module, slots: &mut Vec<Slot>) {
    drop_unused(module);
    slots.retain_mut(|slot| {
        let Some((_, global)) =
            module.global_variables.iter().find(|(_, global)| is_at(global, slot.binding))
        else {
            return false;
        };
        if let (
            Role::Uniform(source) | Role::Storage { source, .. },
            AddressSpace::Storage { access },
        ) = (&slot.role, global.space)
        {
            slot.role =
                Role::Storage { source: *source, writable: access.contains(StorageAccess::STORE) };
        }
        true
    });
}

/// Turns the storage textures that WebGPU lacks, and any past the adapter's limit, into buffers.
fn stage_textures(
    module: &mut Module,
    reflection: &Reflection,
    slots: &mut [Slot],
    mut room: u32,
) -> Result<()> {
    let mut staged = Vec::new();
    for slot in slots {
        let Role::Texture(source) = slot.role else { continue };
        let ResourceKind::StorageTexture(texture) = &reflection.resources[source.resource].kind
        else {
            continue;
        };
        let atomic = module.global_variables.iter().any(|(_, global)| {
            is_at(global, slot.binding)
                && matches!(module.types[global.ty].inner, TypeInner::Image { class: ImageClass::Storage { access, .. }, .. } if access.contains(StorageAccess::ATOMIC))
        });
        if formats::is_native(texture) && !atomic && room > 0 {
            room -= 1;
        } else {
            staged.push((slot.binding, texture.format, texture.access));
            slot.role =
                Role::Staged { parts: vec![source], writable: texture.access != Access::Read };
        }
    }
    Ok(textures_to_buffers(module, &staged)?)
}

fn pack_staged(module: &mut Module, slots: &mut Vec<Slot>) {
    let (mut bindings, mut all) = (Vec::new(), Vec::new());
    for slot in slots.iter() {
        if let Role::Staged { parts, .. } = &slot.role {
            bindings.push(slot.binding);
            all.extend_from_slice(parts);
        }
    }
    if let [binding, _, ..] = bindings[..] {
        pack_buffers(module, &bindings);
        slots.retain(|slot| !bindings.contains(&slot.binding));
        slots.push(Slot { binding, role: Role::Staged { parts: all, writable: true } });
    }
}

fn is_at(global: &GlobalVariable, binding: Binding) -> bool {
    global.binding == Some(to_naga(binding))
}

pub fn to_naga(Binding { group, binding }: Binding) -> ResourceBinding {
    ResourceBinding { group, binding }
}
