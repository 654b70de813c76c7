//! What crosses between a shader and its host: resources and stage variables.

mod bind;
mod companions;
mod counters;
mod entry;
mod resolve;
mod samplers;
mod stage_globals;
mod stage_parameters;
mod uses;

pub use bind::bind_resources;
pub use counters::split_counters;
pub use resolve::resolve_resources;
pub use samplers::split_samplers;
pub use stage_globals::to_stage_globals;
pub use stage_parameters::to_stage_parameters;

use shaderlens_model::Span;
use shaderlens_tree::{Expr, ExprKind, GlobalId, Program, Type, TypeId, Types, rewrite_exprs};

fn global(program: &Program, id: GlobalId, span: Span) -> Expr {
    Expr::new(ExprKind::Global(id), program[id].ty, span)
}

/// `ty` with another type inside its array dimensions.
fn with_innermost(types: &mut Types, ty: TypeId, innermost: TypeId) -> TypeId {
    let Type::Array(element, length) = types[ty] else { return innermost };
    let element = with_innermost(types, element, innermost);
    types.array(element, length)
}

/// Every expression of every function and initialiser, each after its operands.
fn rewrite_all(program: &mut Program, rewrite: &mut dyn FnMut(&mut Expr)) {
    for body in program.functions.iter_mut().filter_map(|function| function.body.as_mut()) {
        rewrite_exprs(body, rewrite);
    }
    for init in program.globals.iter_mut().filter_map(|global| global.init.as_mut()) {
        init.rewrite(rewrite);
    }
}

/// A copy of an expression, as if it were written at `span`.
fn placed(expr: &Expr, span: Span) -> Expr {
    let mut copy = expr.clone();
    copy.rewrite(&mut |part| part.span = span);
    copy
}
