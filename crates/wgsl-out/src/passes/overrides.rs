//! WGSL lets an override size only a whole variable in workgroup memory.

use super::initialisers::is_plain;
use super::visit_bodies;
use rustc_hash::FxHashSet;
use shaderlens_model::output::Output;
use shaderlens_model::{Diagnostic, Language, Scalar};
use shaderlens_raise::Reach;
use shaderlens_tree::{
    Constants, Evaluator, ExprKind, GlobalId, Length, Program, Storage, Type, TypeId,
};

/// Makes constants of the overrides that size any other array, or one by a formula that WGSL lacks.
pub fn fix_sizing_overrides(
    program: &mut Program,
    lacked: &[Scalar],
    output: &mut Output,
) -> Result<(), Diagnostic> {
    let is_override = |storage| matches!(storage, Storage::Override { .. });
    if !program.globals.iter().any(|global| is_override(global.storage)) {
        return Ok(());
    }
    let (reach, constants) = (Reach::of(program), Constants::of(program));
    let evaluator = Evaluator::new(program, &constants);
    let mut fixed = FxHashSet::default();
    let is_unsayable = |&id: &GlobalId| {
        let mut init = program[id].init.iter();
        matches!(program[id].storage, Storage::Override { derived: true, .. })
            && program.language != Language::Wgsl
            && init.any(|init| init.contains(&|part| !is_plain(program, part, lacked)))
    };
    let unsayable = reach.globals.iter().copied().filter(is_unsayable);
    for id in misplaced_lengths(program, &reach).into_iter().chain(unsayable) {
        let Some((_, overrides)) = evaluator.default_length(id) else {
            let message = "this sizes an array that WGSL cannot specialise, so it needs a value";
            return Err(Diagnostic::error(message, program[id].span));
        };
        fixed.extend(overrides);
    }
    // So is one that the reader has fixed, or that rests on fixed ones alone.
    let mut lengths = Vec::new();
    for &id in reach.globals.iter().filter(|&&id| is_override(program[id].storage)) {
        let is_derived = matches!(program[id].storage, Storage::Override { derived: true, .. });
        let inputs = program[id].init.as_ref().and_then(|init| evaluator.known(init));
        if is_derived && inputs.is_some_and(|it| it.overrides.iter().all(|id| fixed.contains(id))) {
            fixed.insert(id);
        } else if !fixed.contains(&id) {
            continue;
        }
        lengths.push((id, is_derived, evaluator.default_length(id).map(|(length, _)| length)));
    }
    for (id, is_derived, length) in lengths {
        if !is_derived {
            output.host_changes.push(format!(
                "`{}` sizes an array that WGSL cannot specialise, so it is fixed; compile again to change it",
                program[id].name
            ));
        }
        program[id].storage = Storage::Constant;
        let Some(length) = length else { continue };
        program.types.fix_length(id, length.max(1));
        for entry in &mut program.entry_points {
            for axis in 0..3 {
                if entry.workgroup_overrides[axis].take_if(|it| *it == id).is_some() {
                    entry.workgroup_size[axis] = length;
                }
            }
        }
    }
    Ok(())
}

fn misplaced_lengths(program: &Program, reach: &Reach) -> Vec<GlobalId> {
    let types = &program.types;
    let mut misplaced: Vec<TypeId> = Vec::new();
    for ty in reach.types() {
        match types[ty] {
            Type::Array(inner, _) => misplaced.push(inner),
            Type::Buffer(buffer) => misplaced.push(buffer.contents),
            _ => misplaced.extend(types.members(ty).iter().map(|member| member.ty)),
        }
    }
    let globals = reach.globals.iter().map(|&id| &program[id]);
    misplaced.extend(globals.filter(|it| it.storage != Storage::Workgroup).map(|it| it.ty));
    for &id in &reach.functions {
        misplaced.extend(program[id].locals.iter().map(|local| local.ty));
    }
    visit_bodies(program, &mut |expr| {
        misplaced.extend(Some(expr.ty).filter(|_| !matches!(expr.kind, ExprKind::Global(_))));
    });
    let length = |ty| match types[ty] {
        Type::Array(_, Length::Override(id)) => Some(id),
        _ => None,
    };
    let mut lengths: Vec<_> = misplaced.into_iter().filter_map(length).collect();
    lengths.sort_by_cached_key(|id| id.index());
    lengths.dedup();
    lengths
}
