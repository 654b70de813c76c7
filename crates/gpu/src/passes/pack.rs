//! Puts the buffers that stand for tensors and textures into one binding.

use super::{Adapted, at, binding_of};
use crate::slots::Role;
use shaderlens_raise::rewrite_functions;
use shaderlens_tree::{BinaryOp, Expr, ExprKind, TypeId, rewrite_exprs};

/// The directory that begins a pack of buffers of these sizes, and the byte offset of each buffer,
/// then of the end. Word `k` of the directory is the offset of buffer `k`.
pub fn pack_offsets(sizes: &[usize]) -> (Vec<u8>, Vec<usize>) {
    let mut offsets = vec![4 * sizes.len()];
    for (index, size) in sizes.iter().enumerate() {
        offsets.push(offsets[index] + size.next_multiple_of(4));
    }
    let starts = offsets[..sizes.len()].iter();
    (starts.flat_map(|&offset| (offset as u32).to_le_bytes()).collect(), offsets)
}

/// Each such buffer checks its own bounds, so nothing reaches into a neighbour.
pub fn run(adapted: &mut Adapted) {
    let (mut bindings, mut all) = (Vec::new(), Vec::new());
    for slot in &adapted.slots {
        if let Role::Staged { parts, .. } = &slot.role {
            bindings.push(slot.binding);
            all.extend_from_slice(parts);
        }
    }
    if bindings.len() < 2 {
        return;
    }
    let pack = adapted.add_words("pack", Role::Staged { parts: all, writable: true });
    let position = |global| bindings.iter().position(|&it| Some(it) == binding_of(global));
    let positions: Vec<_> = adapted.program.globals.iter().map(position).collect();
    rewrite_functions(&mut adapted.program, &mut |builder, body| {
        rewrite_exprs(body, &mut |expr| {
            if let ExprKind::At { buffer, offset } = &mut expr.kind
                && let ExprKind::Global(id) = buffer.kind
                && let Some(position) = positions[id.index()]
            {
                let start = at(&pack, Expr::uint(4 * position as u32, expr.span), TypeId::U32);
                **offset = builder.binary(BinaryOp::Add, start, offset.take());
                **buffer = pack.clone();
            }
        })
    });
    adapted.program.entry_points[0].resources.retain(|id| positions[id.index()].is_none());
}
