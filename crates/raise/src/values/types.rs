//! Removes enums, and types that hold nothing.

use super::maker::{Maker, NOWHERE, after, zero};
use super::retype::retype;
use super::walk::{Role, rewrite, take_operands};
use rustc_hash::FxHashMap;
use shaderlens_tree::{
    Block, Enum, Expr, ExprKind, Length, Member, Op, Program, Stmt, Type, TypeId, Types,
};
use std::cell::RefCell;

/// Makes enums their scalars, and then does [`remove_empty_types`].
pub fn simplify_types(program: &mut Program) {
    retype(program, &|_, ty| {
        if let Type::Enum(_, scalar) = ty { Type::Scalar(scalar) } else { ty }
    });
    remove_empty_types(program);
}

/// Removes each member that holds nothing: an empty struct, an array of those, or an array of
/// length zero. Any other such struct gets a member, and any such array an element, that nothing
/// uses. Buffers keep their bytes.
pub fn remove_empty_types(program: &mut Program) {
    let known = RefCell::new(FxHashMap::default());
    let is_empty = |types: &Types, ty| is_empty(types, ty, &mut known.borrow_mut());
    rewrite(program, &|maker, expr, role| {
        drop_empty(maker, expr, role, &is_empty);
        false
    });
    let types = &mut program.types;
    let is_kept = |types: &Types, members: &[Member]| -> Vec<bool> {
        members.iter().map(|it| !is_empty(types, it.ty)).collect()
    };
    let kept: Vec<_> = types.structs.iter().map(|it| is_kept(types, &it.members)).collect();
    for (structure, kept) in types.structs.iter_mut().zip(kept) {
        let mut kept = kept.into_iter();
        structure.members.retain(|_| kept.next() == Some(true));
        if structure.members.is_empty() {
            structure.members.push(Member::new("unused", TypeId::U32, NOWHERE));
        }
    }
    for &Enum { ty, .. } in &program.enums {
        if let Type::Enum(id, _) = types[ty] {
            types[id].members.clear();
        }
    }
    let forget = |lengths: &mut Vec<Option<Expr>>, types: &Types, ty| {
        if has_no_elements(types, ty) {
            lengths.clear();
        }
    };
    program.globals.iter_mut().for_each(|it| forget(&mut it.lengths, types, it.ty));
    let locals = program.functions.iter_mut().flat_map(|it| &mut it.locals);
    locals.for_each(|it| forget(&mut it.lengths, types, it.ty));
    retype(program, &|_, ty| match ty {
        Type::Array(element, Length::Fixed(0)) => Type::Array(element, Length::Fixed(1)),
        _ => ty,
    });
}

fn has_no_elements(types: &Types, ty: TypeId) -> bool {
    let Type::Array(element, length) = types[ty] else { return false };
    length == Length::Fixed(0) || has_no_elements(types, element)
}

fn is_empty(types: &Types, ty: TypeId, known: &mut FxHashMap<TypeId, bool>) -> bool {
    match types[ty] {
        Type::Array(element, length) => {
            length == Length::Fixed(0) || is_empty(types, element, known)
        }
        Type::Struct(id) => known.get(&ty).copied().unwrap_or_else(|| {
            let found = types[id].members.iter().all(|it| is_empty(types, it.ty, known));
            known.insert(ty, found);
            found
        }),
        _ => false,
    }
}

fn effects(operands: Vec<Expr>) -> Block {
    operands.into_iter().filter(Expr::has_effects).map(Stmt::expr).collect()
}

fn drop_empty(
    maker: &mut Maker,
    expr: &mut Expr,
    role: Role,
    is_empty: &dyn Fn(&Types, TypeId) -> bool,
) {
    let (ty, types) = (expr.ty, &maker.program.types);
    match &mut expr.kind {
        ExprKind::Member(..)
        | ExprKind::Contents(_)
        | ExprKind::At { .. }
        | ExprKind::Construct(_)
            if is_empty(types, ty) =>
        {
            let mut block = effects(take_operands(expr));
            let nothing = match role {
                Role::Place => maker.declare(&mut block, "unused", zero(ty)),
                _ => zero(ty),
            };
            *expr = after(block, nothing);
        }
        ExprKind::Member(base, index) => {
            let earlier = types.members(base.ty).iter().take(*index as usize);
            *index = earlier.filter(|it| !is_empty(types, it.ty)).count() as u32;
        }
        ExprKind::Construct(parts) if parts.iter().any(|it| is_empty(types, it.ty)) => {
            let is_dropped: Vec<_> = parts.iter().map(|it| is_empty(types, it.ty)).collect();
            let is_ordered =
                parts.iter().zip(&is_dropped).any(|(it, &drop)| drop && it.has_effects());
            let (mut block, mut kept) = (Vec::new(), Vec::new());
            for (part, is_dropped) in std::mem::take(parts).into_iter().zip(is_dropped) {
                match is_dropped {
                    true => block.extend(effects(vec![part])),
                    false if is_ordered => {
                        kept.push(maker.builder().save(&mut block, "member", part))
                    }
                    false => kept.push(part),
                }
            }
            *parts = kept;
            *expr = after(block, expr.take());
        }
        ExprKind::Op(Op::ArrayLength, array) if is_empty(types, array[0].ty) => {
            let length = maker.length(array[0].ty);
            *expr = maker.to(length, ty);
        }
        _ => {}
    }
}
