//! WGSL has no fences, and one barrier for each kind of memory.

use super::any_expr;
use crate::Consumer;
use naga::Barrier;
use shaderlens_model::Language;
use shaderlens_model::reflection::Access;
use shaderlens_raise::{Reach, rewrite_functions};
use shaderlens_tree::{
    Block, Expr, ExprKind, Op, Program, Stmt, StmtKind, Storage, Type, TypeId, rewrite_blocks,
    rewrite_exprs,
};

/// Leaves each barrier only the memory that the shader can write and read, and joins fences to the
/// barriers beside them.
pub fn gather_barriers(program: &mut Program, consumer: Consumer) {
    let is_barrier = |it: &Expr| {
        matches!(it.kind, ExprKind::Op(Op::ControlBarrier(_) | Op::MemoryBarrier(_), _))
    };
    if !any_expr(program, &is_barrier) {
        return;
    }
    let (shared, is_wgsl) = (shared_memory(program), program.language == Language::Wgsl);
    rewrite_functions(program, &mut |_, body| {
        rewrite_exprs(body, &mut |expr| match &mut expr.kind {
            ExprKind::Op(Op::ControlBarrier(memory), _) if memory.contains(Barrier::SUB_GROUP) => {
                *memory = if consumer == Consumer::Naga { Barrier::SUB_GROUP } else { shared };
            }
            ExprKind::Op(Op::ControlBarrier(memory) | Op::MemoryBarrier(memory), _) if !is_wgsl => {
                *memory &= shared;
            }
            _ => {}
        });
        rewrite_blocks(body, &mut join_fences);
    });
}

fn shared_memory(program: &Program) -> Barrier {
    let reach = Reach::of(program);
    let of_type = |ty| match program.types[ty] {
        Type::Buffer(buffer) if buffer.access != Access::Read => Barrier::STORAGE,
        Type::Texture(texture) if texture.storage.is_some_and(|it| it != Access::Read) => {
            Barrier::TEXTURE
        }
        _ => Barrier::empty(),
    };
    let mut memory: Barrier = reach.types().map(of_type).collect();
    let has_workgroup = reach.globals.iter().any(|&id| program[id].storage == Storage::Workgroup);
    memory.set(Barrier::WORK_GROUP, has_workgroup);
    memory
}

/// The memory of a fence or of a workgroup's barrier, and whether it waits.
fn barrier(stmt: &mut Stmt) -> Option<(&mut Barrier, bool)> {
    let StmtKind::Expr(Expr { kind: ExprKind::Op(op, _), .. }) = &mut stmt.kind else {
        return None;
    };
    match op {
        Op::MemoryBarrier(memory) => Some((memory, false)),
        Op::ControlBarrier(memory) if *memory != Barrier::SUB_GROUP => Some((memory, true)),
        _ => None,
    }
}

fn join_fences(block: &mut Block) {
    let is_fence = |stmt: &mut Stmt| barrier(stmt).is_some_and(|(_, waits)| !waits);
    for mut stmt in std::mem::take(block) {
        // More invocations reach the end of an `if` than the end of its branch.
        let mut after = Vec::new();
        if matches!(stmt.kind, StmtKind::If { .. } | StmtKind::Block(_)) {
            stmt.for_each_block_mut(&mut |branch| after.extend(branch.pop_if(is_fence)));
        }
        for mut stmt in [stmt].into_iter().chain(after) {
            match (block.last_mut().and_then(barrier), barrier(&mut stmt)) {
                (_, Some((memory, false))) if memory.is_empty() => {}
                (Some((before, _)), Some((memory, false))) => *before |= *memory,
                (Some((before, false)), Some((memory, true))) => {
                    *memory |= *before;
                    block.pop();
                    block.push(stmt);
                }
                _ => block.push(stmt),
            }
        }
    }
}

/// Removes the fences that `chooses` names, and has every barrier order their memory instead.
pub fn defer_fences(program: &mut Program, chooses: &dyn Fn(&Expr) -> bool) {
    let mut deferred = Barrier::empty();
    rewrite_functions(program, &mut |_, body| {
        rewrite_blocks(body, &mut |block| {
            block.retain(|stmt| match &stmt.kind {
                StmtKind::Expr(
                    expr @ Expr { kind: ExprKind::Op(Op::MemoryBarrier(memory), _), .. },
                ) if chooses(expr) => {
                    deferred |= *memory;
                    false
                }
                _ => true,
            });
        });
    });
    rewrite_functions(program, &mut |_, body| {
        rewrite_exprs(body, &mut |expr| {
            if let ExprKind::Op(Op::ControlBarrier(memory), _) = &mut expr.kind
                && *memory != Barrier::SUB_GROUP
            {
                *memory |= deferred;
            }
        });
    });
}

/// Leaves only `ControlBarrier`s of one kind of memory.
pub fn split_barriers(program: &mut Program) {
    let split = |expr: &Expr| {
        let ExprKind::Op(Op::ControlBarrier(memory) | Op::MemoryBarrier(memory), _) = expr.kind
        else {
            return None;
        };
        let memory = if memory.is_empty() { Barrier::WORK_GROUP } else { memory };
        let one = |kind| Expr::op(Op::ControlBarrier(kind), Vec::new(), TypeId::VOID, expr.span);
        Some(memory.iter().map(one).map(Stmt::expr).collect::<Block>())
    };
    rewrite_functions(program, &mut |builder, body| {
        rewrite_blocks(body, &mut |block| {
            for mut stmt in std::mem::take(block) {
                match &mut stmt.kind {
                    StmtKind::Expr(expr) if let Some(each) = split(expr) => {
                        block.extend(each);
                        continue;
                    }
                    StmtKind::Loop { step: Some(step), .. } => {
                        let last = match &mut step.kind {
                            ExprKind::Sequence(_, last) => &mut **last,
                            _ => step,
                        };
                        if let Some(each) = split(last) {
                            let nothing = Expr::new(ExprKind::Zero, TypeId::VOID, last.span);
                            *last = builder.after(each, nothing);
                        }
                    }
                    _ => {}
                }
                block.push(stmt);
            }
        });
    });
}
