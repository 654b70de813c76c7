//! The intrinsics that can be named only once `hoist` has settled the order of evaluation.

use super::Remarks;
use super::intrinsics::{intrinsic, replace_operations, rewrite};
use super::lacks;
use crate::model::Asked;
use naga::Barrier;
use rustc_hash::FxHashSet;
use shaderlens_model::{Diagnostic, Stage};
use shaderlens_raise::{Reach, rewrite_functions};
use shaderlens_tree::{Expr, ExprKind, Op, Program, Stmt, StmtKind, TypeId, rewrite_blocks};

pub fn call_intrinsics(program: &mut Program, asked: Asked, remarks: &mut Remarks) {
    let mut in_graphics = FxHashSet::default();
    for entry in program.entry_points.iter().filter(|it| it.stage != Stage::Compute) {
        in_graphics.extend(Reach::of_entry(program, entry).functions);
    }
    let mut printed = None;
    replace_operations(program, &mut |builder, mut it| {
        let (ty, has_group) = (it.ty, !in_graphics.contains(&builder.function));
        match it.op {
            // The lanes of a wave run together, so only their memory needs ordering.
            Op::ControlBarrier(Barrier::SUB_GROUP) => {
                it.named(fence(Barrier::all(), has_group), ty)
            }
            Op::ControlBarrier(memory) if has_group && !memory.contains(Barrier::SUB_GROUP) => {
                it.named(&format!("{}WithGroupSync", fence(memory, true)), ty)
            }
            Op::ControlBarrier(memory) | Op::MemoryBarrier(memory) => {
                it.named(fence(memory, has_group), ty)
            }
            // The tree's columns are HLSL's rows.
            Op::Multiply => {
                it.arguments.reverse();
                it.named("mul", ty)
            }
            Op::Select | Op::SelectReversed => {
                if it.op == Op::SelectReversed {
                    it.arguments.reverse();
                }
                let is_plain = it.arguments[0].ty == TypeId::BOOL
                    && !it.arguments[1..].iter().any(|arm| arm.contains(&must_be_evaluated));
                if !is_plain && !asked.is_for_fxc() {
                    return it.named("select", ty);
                }
                let [condition, accept, reject] =
                    [0, 1, 2].map(|at| it.arguments[at].take().into());
                Expr::new(ExprKind::Conditional(condition, accept, reject), ty, it.span)
            }
            Op::Printf(_) => {
                printed.get_or_insert(it.span);
                it.unchanged()
            }
            _ => it.unchanged(),
        }
    });
    rewrite(program, &mut |builder, expr| {
        if let Some(name) = lacks::built_in_function(builder.program, expr, asked)
            && let ExprKind::Call(_, arguments) = &mut expr.kind
        {
            *expr = intrinsic(name, std::mem::take(arguments), expr.ty, expr.span);
        }
    });
    if let Some(span) = printed {
        let message = "dxc has `printf` only when it compiles to SPIR-V";
        remarks.notes.push(Diagnostic::new(shaderlens_model::Severity::Note, message, span));
    }
}

/// Drops each statement that only names a value, which draws a warning, and those after a jump.
pub fn drop_idle_statements(program: &mut Program) {
    let is_idle = |stmt: &Stmt| matches!(&stmt.kind, StmtKind::Expr(expr) if !expr.has_effects());
    rewrite_functions(program, &mut |_, body| {
        rewrite_blocks(body, &mut |block| {
            block.retain(|stmt| !is_idle(stmt));
            let jumps = |stmt: &Stmt| {
                matches!(stmt.kind, StmtKind::Return(_) | StmtKind::Break | StmtKind::Continue)
            };
            let end = block.iter().position(jumps).map_or(block.len(), |at| at + 1);
            // A later case may use a local that is declared after a `break`.
            if !block[end..].iter().any(|stmt| matches!(stmt.kind, StmtKind::Declare(..))) {
                block.truncate(end);
            }
        })
    });
}

fn fence(memory: Barrier, has_group: bool) -> &'static str {
    let is_device = memory.intersects(Barrier::STORAGE | Barrier::TEXTURE);
    match (is_device, memory.contains(Barrier::WORK_GROUP)) {
        _ if !has_group => "DeviceMemoryBarrier",
        (true, true) => "AllMemoryBarrier",
        (true, false) => "DeviceMemoryBarrier",
        (false, _) => "GroupMemoryBarrier",
    }
}

/// Whether `?:` could change a result by skipping it: it has an effect, or other lanes take part.
fn must_be_evaluated(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Op(Op::Defined(it), _) => {
            let shared = ["Wave", "Quad", "dd", "fwidth"];
            it.method || !it.outputs.is_empty() || shared.iter().any(|of| it.name.starts_with(of))
        }
        ExprKind::Call(..) | ExprKind::Assign { .. } | ExprKind::Op(..) => true,
        _ => false,
    }
}
