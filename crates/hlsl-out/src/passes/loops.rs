//! Loops that HLSL's compilers would refuse or misread.

use rustc_hash::FxHashMap;
use shaderlens_raise::{Reach, flow, rewrite_functions};
use shaderlens_tree::{Block, Function, LocalId, Program, Stmt, StmtKind, visit_stmts};

/// Whether a loop plainly has no way out, which DXC refuses unless it is bounded.
pub fn has_endless(program: &Program) -> bool {
    let mut found = false;
    for id in Reach::of(program).functions {
        visit_stmts(program[id].body.as_deref().unwrap_or_default(), &mut |stmt| {
            if matches!(stmt.kind, StmtKind::Loop { .. }) && flow::ends(std::slice::from_ref(stmt))
            {
                let mut leaves = false;
                visit_stmts(std::slice::from_ref(stmt), &mut |inner| {
                    use StmtKind::*;
                    leaves |= matches!(inner.kind, Return(_) | Leave(_));
                });
                found |= !leaves;
            }
        });
    }
    found
}

/// To fxc and slangc, the variable of a `for` lives on after the loop. So a loop gets braces around
/// it where that name is declared again beside it.
pub fn confine_variables(program: &mut Program) {
    rewrite_functions(program, &mut |builder, body| {
        let function = &builder.program[builder.function];
        let parameters: Vec<_> = function.parameters.iter().map(|it| it.local).collect();
        confine(function, &mut [body], &parameters);
    });
}

fn loop_variable(stmt: &Stmt) -> Option<LocalId> {
    let StmtKind::Block(block) = &stmt.kind else { return None };
    match (&block.first()?.kind, &block[1..]) {
        (StmtKind::Declare(id, Some(_)), [Stmt { kind: StmtKind::Loop { .. }, .. }]) => Some(*id),
        _ => None,
    }
}

/// The blocks are one scope, which starts with `declared`.
fn confine(function: &Function, scope: &mut [&mut Block], declared: &[LocalId]) {
    let own = scope.iter().flat_map(|block| block.iter()).filter_map(|stmt| match stmt.kind {
        StmtKind::Declare(id, _) => Some(id),
        _ => loop_variable(stmt),
    });
    let mut counts: FxHashMap<&str, u32> = FxHashMap::default();
    for id in own.chain(declared.iter().copied()) {
        *counts.entry(&function[id].name).or_default() += 1;
    }
    for stmt in scope.iter_mut().flat_map(|block| block.iter_mut()) {
        match &mut stmt.kind {
            StmtKind::Switch { cases, .. } => confine(
                function,
                &mut cases.iter_mut().map(|it| &mut it.body).collect::<Vec<_>>(),
                &[],
            ),
            _ => stmt.for_each_block_mut(&mut |inner| confine(function, &mut [inner], &[])),
        }
        if loop_variable(stmt).is_some_and(|id| counts[function[id].name.as_str()] > 1) {
            let inner = std::mem::replace(stmt, Stmt::new(StmtKind::Break, stmt.span));
            stmt.kind = StmtKind::Block(vec![inner]);
        }
    }
}
