//! Gives the resources their registers, and makes the binding table.

use super::Remarks;
use rustc_hash::FxHashSet;
use shaderlens_interface::{Api, Bindings, Bound, direct3d};
use shaderlens_model::Diagnostic;
use shaderlens_model::output::OutputBinding;
use shaderlens_raise::{Reach, boundary};
use shaderlens_tree::{GlobalId, Length, Program, Register, Storage, Type};

/// `bindings` is `None` for an HLSL source, whose declarations stay as they are.
pub fn assign(
    program: &mut Program,
    source: &Program,
    bindings: Option<Bindings>,
    reach: &Reach,
    remarks: &mut Remarks,
) -> Result<Vec<OutputBinding>, Diagnostic> {
    let Some(mut bindings) = bindings else {
        for index in 0..program.entry_points.len() {
            let used = Reach::of_entry(program, &program.entry_points[index]).globals;
            free_overlaps(program, used, remarks);
        }
        return predict(program, reach);
    };
    // The parameters of an entry point that is left out take no register.
    let is_selected = |name: &str| program.entry_points.iter().any(|it| it.name == name);
    let others = source.entry_points.iter().filter(|it| !is_selected(&it.name));
    let parameters = others.flat_map(|it| &source[it.function].parameters);
    let left_out: FxHashSet<GlobalId> = parameters.filter_map(|it| it.uniform).collect();
    bindings.resources.retain(|it| reach.has_global(it.global) || !left_out.contains(&it.origin));

    let slots = direct3d::slots(program, &bindings, &|_| true);
    for (&id, &slot) in &slots {
        program[id].register = Some(slot.into());
    }
    remarks.host_changes.append(&mut bindings.host_changes);
    let slot = |it: &Bound| slots.get(&it.global).filter(|_| reach.has_global(it.global));
    Ok(bindings.rows(&|bound| slot(bound).map(ToString::to_string)))
}

/// A source for Vulkan may have registers that overlap, since its bindings overrule them. DXC refuses
/// those for Direct3D, so the later resource loses its register.
fn free_overlaps(program: &mut Program, mut used: Vec<GlobalId>, remarks: &mut Remarks) {
    let stated = |program: &Program, id: GlobalId| {
        let Register { slot, space } = program[id].register?;
        let (class, number) = slot?;
        let class = "btus".find(class)? as u64;
        Some((u64::from(space.unwrap_or(0)) << 2 | class, u64::from(number)))
    };
    used.sort_by_cached_key(|&id| stated(program, id).map_or(0, |(file, at)| file << 32 | at));
    let mut taken = None;
    for id in used {
        let Some((file, first)) = stated(program, id) else { continue };
        let (mut ty, mut count) = (program[id].ty, 1u32);
        while let Type::Array(element, Length::Fixed(length)) = program.types[ty] {
            (ty, count) = (element, count.saturating_mul(length));
        }
        let global = &mut program[id];
        if taken.is_some_and(|(other, end)| other == file && first < end)
            && global.binding.binding.is_some()
        {
            let space = global.register.and_then(|it| it.space);
            global.register = space.map(|_| Register { slot: None, space });
            let name = &global.name;
            remarks.change(format!(
                "bind `{name}` where the table says: its register overlaps another"
            ));
        } else {
            taken = Some((file, first + u64::from(count)));
        }
    }
}

/// The table that DXC makes. A resource without a register stays without one, so that it gets the
/// same even where DXC finds another unused.
fn predict(program: &Program, reach: &Reach) -> Result<Vec<OutputBinding>, Diagnostic> {
    let mut declared = Program {
        language: program.language,
        types: program.types.clone(),
        globals: program.globals.clone(),
        ..Program::default()
    };
    let mut has_loose = false;
    for (id, global) in (0..).map(GlobalId).zip(&mut declared.globals) {
        if matches!(global.storage, Storage::Override { .. }) {
            global.storage = Storage::Uniform;
        }
        if let (true, Type::Buffer(buffer)) = (global.loose, program.types[global.ty]) {
            (global.ty, global.loose) = (buffer.contents, false);
        }
        let held = super::intrinsics::innermost(program, global.ty);
        let is_loose = global.storage == Storage::Uniform && !program.types.is_resource(held);
        has_loose |= is_loose && reach.has_global(id);
        global.init = global.init.take().filter(|_| global.storage == Storage::Constant);
    }
    let bindings = boundary::bind_resources(&mut declared, Api::Direct3D, &[])?;
    let is_used =
        |it: &Bound| if it.name == "$Globals" { has_loose } else { reach.has_global(it.origin) };
    let slots = direct3d::slots(&declared, &bindings, &is_used);
    Ok(bindings.rows(&|bound| slots.get(&bound.global).map(ToString::to_string)))
}
