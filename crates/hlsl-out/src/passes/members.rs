//! Adds members to structs, and moves those that they have.

use super::intrinsics::{NOWHERE, rewrite};
use rustc_hash::FxHashMap;
use shaderlens_tree::{Expr, ExprKind, Member, Program, StructId, Type};

/// The members that a struct is to have, each with the position that it had, unless it is new.
pub type Arrangement = Vec<(Option<u32>, Member)>;

/// A new member starts as zero. Moving members changes the order in which a list's items are
/// evaluated, so it follows `hoist`.
pub fn rearrange(program: &mut Program, structs: &FxHashMap<StructId, Arrangement>) {
    if structs.is_empty() {
        return;
    }
    let mut positions = FxHashMap::default();
    for (&id, members) in structs {
        let moved = (0..).zip(members).filter_map(|(new, it)| Some(((id, it.0?), new)));
        positions.extend(moved);
        program.types[id].members = members.iter().map(|it| it.1.clone()).collect();
    }
    rewrite(program, &mut |builder, expr| {
        let types = &builder.program.types;
        match (&mut expr.kind, types[expr.ty]) {
            (ExprKind::Member(base, index), _) => {
                if let Type::Struct(id) = types[base.ty] {
                    *index = positions.get(&(id, *index)).copied().unwrap_or(*index);
                }
            }
            (ExprKind::Construct(parts), Type::Struct(id)) => {
                let Some(members) = structs.get(&id) else { return };
                let part = |(old, member): &(Option<u32>, Member)| match old {
                    Some(old) => parts[*old as usize].take(),
                    None => Expr::new(ExprKind::Zero, member.ty, NOWHERE),
                };
                *parts = members.iter().map(part).collect();
            }
            _ => {}
        }
    });
}
