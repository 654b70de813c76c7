//! Bounds the loops of a run that nobody asked for, since a GPU cannot be told to stop.

use super::{Adapted, at};
use crate::Result;
use crate::device::Gpu;
use crate::memory::read_buffer;
use crate::slots::Role;
use shaderlens_model::{Diagnostic, Span};
use shaderlens_raise::{Reach, guards};
use shaderlens_tree::{Expr, Program, Stmt, StmtKind, TypeId, visit_stmts};

/// The turns of all of a dispatch's invocations, and the fewest of one, as powers of two: about a
/// second of work.
const HARDWARE: (u32, u32) = (35, 16);
const SOFTWARE: (u32, u32) = (27, 12);
/// One invocation cannot share its turns out.
const MOST: u32 = 24;

/// For each invocation. It is a power of two, so that similar dispatches share a kernel.
pub fn budget(gpu: &Gpu, groups: [u32; 3], workgroup_size: [u32; 3]) -> u32 {
    let (all, fewest) = if gpu.is_fallback { SOFTWARE } else { HARDWARE };
    let invocations =
        groups.into_iter().chain(workgroup_size).map(u64::from).fold(1, u64::saturating_mul);
    1 << all.saturating_sub(invocations.max(1).ilog2()).clamp(fewest, MOST)
}

pub fn has_loops(program: &Program) -> bool {
    let mut found = false;
    for id in Reach::of(program).functions {
        let body = program[id].body.as_deref().unwrap_or_default();
        visit_stmts(body, &mut |stmt| found |= matches!(stmt.kind, StmtKind::Loop { .. }));
    }
    found
}

/// A loop that is cut off leaves one more than its offset in the source.
pub fn limit(adapted: &mut Adapted, turns: u32) {
    let cut = adapted.add_words("cut", Role::Cut);
    guards::limit_turns(&mut adapted.program, turns, &|_, span| {
        let [offset, place] = [0, span.start + 1].map(|it| Expr::uint(it, Span::default()));
        vec![Stmt::expr(Expr::assign(at(&cut, offset, TypeId::U32), place, Span::default()))]
    });
}

/// Fails if a loop was cut off, since the results are then wrong.
pub async fn check(gpu: &Gpu, cut: &wgpu::Buffer) -> Result<()> {
    let word = read_buffer(gpu, cut, 0..4).await?;
    let Some(start) = u32::from_le_bytes(word.as_chunks().0[0]).checked_sub(1) else {
        return Ok(());
    };
    let message = "this loop took too many turns for an automatic run on the GPU";
    let error = Diagnostic::error(message, Span::new(start, start + 1));
    Err(error.with_note("press Run to run it without a bound", None).into())
}
