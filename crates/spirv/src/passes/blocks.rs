//! Vulkan wants a location on an interface block or on every member, and GLSL allows a mixture.

use shaderlens_interface::Layouts;
use shaderlens_interface::stage::{Direction, Leaf, Side};
use shaderlens_model::Diagnostic;
use shaderlens_tree::{GlobalId, Program, Storage, Type};

pub fn locate_members(program: &mut Program) -> Result<(), Diagnostic> {
    let Some(stage) = program.entry_points.first().map(|entry| entry.stage) else { return Ok(()) };
    for id in (0..program.globals.len() as u32).map(GlobalId) {
        let global = &program[id];
        let (direction, block) = match (global.storage, program.types[global.ty]) {
            (Storage::Input, Type::Struct(block)) => (Direction::In, block),
            (Storage::Output, Type::Struct(block)) => (Direction::Out, block),
            _ => continue,
        };
        if program.types[block].members.iter().all(|member| member.io.location.is_none()) {
            continue;
        }
        let whole = Leaf::new(&global.name, global.ty, &global.io, global.qualifiers, global.span);
        let (layouts, language) = (&mut Layouts::new(program), program.language);
        let types = &mut program.types;
        let mut side = Side { types, layouts, language, stage, direction, keeps_arrays: true };
        for leaf in side.leaves(vec![whole])? {
            let io = &mut program.types[block].members[leaf.steps[0] as usize].io;
            io.location = io.location.or(leaf.io.location);
        }
        program[id].io.location = None;
    }
    Ok(())
}
