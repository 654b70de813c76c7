//! DXC refuses a constant index past the end even in a branch that is never taken. A call on a value
//! of an interface has a branch for each type, and its arguments need suit only the one that is held.

use rustc_hash::FxHashSet;
use shaderlens_model::Language;
use shaderlens_raise::{Reach, guards};
use shaderlens_tree::{ExprKind, Program, TypeId};

/// Clamps the indices into the types that share an interface's value.
pub fn clamp_indices(program: &mut Program) {
    if program.language != Language::Slang {
        return;
    }
    let mut held: FxHashSet<TypeId> = FxHashSet::default();
    for ty in Reach::of(program).types().filter(|&ty| program.types.is_tagged(ty)) {
        if let [_tag, slots @ ..] = program.types.members(ty)
            && slots.len() > 1
        {
            held.extend(slots.iter().map(|it| it.ty));
        }
    }
    if !held.is_empty() {
        guards::clamp_indices_of(program, &|base| {
            matches!(base.root().kind, ExprKind::Local(_)) && held.contains(&base.root().ty)
        });
    }
}
