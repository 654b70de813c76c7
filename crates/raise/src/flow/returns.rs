//! The zero that a function gives when control reaches its end.

use super::ends;
use crate::rewrite_functions;
use shaderlens_model::Span;
use shaderlens_tree::{Expr, ExprKind, Program, Stmt, StmtKind, TypeId};

/// Ends each function with a result in a `Return` of zero, where control may reach its end.
pub fn add_returns(program: &mut Program) {
    rewrite_functions(program, &mut |builder, body| {
        let result = builder.program[builder.function].result;
        if result != TypeId::VOID && !ends(body) {
            let zero = Expr::new(ExprKind::Zero, result, Span::default());
            body.push(Stmt::new(StmtKind::Return(Some(zero)), Span::default()));
        }
    });
}
