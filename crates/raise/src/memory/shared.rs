//! Blocks that share a binding, in targets that allow one variable there.

use crate::Reach;
use rustc_hash::FxHashMap;
use shaderlens_model::Language;
use shaderlens_model::reflection::Access;
use shaderlens_tree::{
    BufferType, ExprKind, GlobalId, Length, Program, Type, TypeId, Types, rewrite_exprs,
};

fn buffer(types: &Types, ty: TypeId) -> Option<BufferType> {
    match types[ty] {
        Type::Array(one, _) => buffer(types, one),
        Type::Buffer(buffer) => Some(buffer),
        _ => None,
    }
}

/// Each used buffer that has the binding of another, with the first of those. In WGSL no entry
/// point uses two.
pub fn shared_bindings(program: &Program) -> Vec<(GlobalId, GlobalId)> {
    let (mut hosts, mut shared) = (FxHashMap::default(), Vec::new());
    let mut used = Reach::of(program).globals;
    used.sort_by_cached_key(|id| id.index());
    for id in used.into_iter().filter(|_| program.language != Language::Wgsl) {
        let binding = program[id].binding;
        let slot = binding.group.zip(binding.binding);
        let Some((slot, _)) = slot.zip(buffer(&program.types, program[id].ty)) else { continue };
        let (host, count) = hosts.entry(slot).or_insert((id, 0));
        *count += 1;
        shared.extend((*count == 2).then_some((*host, *host)));
        shared.extend((*count >= 2).then_some((id, *host)));
    }
    shared
}

/// Aims every access to such a buffer at the first, which becomes as long and as writable as any.
/// [`super::to_byte_addresses`] must have taken them all.
pub fn merge_shared_bindings(program: &mut Program, shared: &[(GlobalId, GlobalId)]) {
    if shared.is_empty() {
        return;
    }
    for &(block, host) in shared {
        let [own, whole] = [block, host].map(|id| buffer(&program.types, program[id].ty));
        let Some((own, mut whole)) = own.zip(whole) else { continue };
        if own.access != whole.access {
            whole.access = Access::ReadWrite;
        }
        let registers = |buffer: BufferType| match program.types[buffer.contents] {
            Type::Array(_, Length::Fixed(count)) => count,
            _ => 0,
        };
        if registers(own) > registers(whole) {
            whole.contents = own.contents;
        }
        let one = program.types.intern(Type::Buffer(whole));
        program[host].ty = match program.types[program[host].ty] {
            Type::Array(_, count) => program.types.array(one, count),
            _ => one,
        };
        program[host].coherent |= program[block].coherent;
        program[host].volatile |= program[block].volatile;
    }
    let hosts: FxHashMap<_, _> = shared.iter().copied().collect();
    let Program { types, globals, functions, .. } = program;
    for body in functions.iter_mut().flat_map(|function| &mut function.body) {
        rewrite_exprs(body, &mut |expr| match &mut expr.kind {
            ExprKind::Global(id) if let Some(&host) = hosts.get(id) => {
                (*id, expr.ty) = (host, globals[host.index()].ty);
            }
            ExprKind::Index(array, _) if types.is_resource(expr.ty) => {
                expr.ty = types.element(array.ty).unwrap_or(expr.ty);
            }
            ExprKind::Contents(handle) if let Type::Buffer(buffer) = types[handle.ty] => {
                expr.ty = buffer.contents;
            }
            _ => {}
        });
    }
}
