//! Ends with `break` each switch whose last case does nothing, which glslang would take for a label
//! without a statement.

use shaderlens_raise::rewrite_functions;
use shaderlens_tree::{Local, Program, Stmt, StmtKind, rewrite_blocks};

pub fn run(program: &mut Program) {
    rewrite_functions(program, &mut |builder, body| {
        let locals = &builder.program[builder.function].locals;
        rewrite_blocks(body, &mut |block| {
            for stmt in block {
                if let StmtKind::Switch { cases, .. } = &mut stmt.kind
                    && let Some(last) = cases.last_mut()
                    && last.body.iter().all(|it| is_idle(it, locals))
                {
                    last.body.push(Stmt::new(StmtKind::Break, Default::default()));
                }
            }
        })
    });
}

fn is_idle(stmt: &Stmt, locals: &[Local]) -> bool {
    match &stmt.kind {
        StmtKind::Block(inner) => inner.iter().all(|it| is_idle(it, locals)),
        StmtKind::Declare(id, value) => value.is_none() || locals[id.index()].qualifiers.constant,
        _ => false,
    }
}
