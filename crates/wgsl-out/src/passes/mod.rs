//! The passes that only WGSL needs.

pub mod barriers;
pub mod behaviour;

pub mod buffers;
pub mod constants;
pub mod depth;
mod faults;
pub mod for_naga;
pub mod initialisers;
pub mod literals;
pub mod localise;
pub mod names;
pub mod operators;
pub mod overrides;
pub mod precise;
mod reconverge;
pub mod results;
pub mod stage_variables;
pub mod stages;
pub mod stored;
pub mod swizzles;
pub mod textures;
pub mod uniformity;
pub mod variables;

use shaderlens_model::{Diagnostic, Span};
use shaderlens_raise::{Builder, rewrite_functions};
use shaderlens_tree::{Expr, ExprKind, GlobalId, Program, Types, rewrite_exprs, visit_exprs};

pub fn lacks(what: &str, span: Span) -> Diagnostic {
    let span = Some(span).filter(|span| span.end > span.start);
    Diagnostic::error(format!("{what} cannot be translated to WGSL"), span)
}

/// Every expression in a function, each before its operands.
pub fn visit_bodies<'a>(program: &'a Program, visit: &mut dyn FnMut(&'a Expr)) {
    program.functions.iter().flat_map(|it| &it.body).for_each(|body| visit_exprs(body, visit));
}

pub fn any_expr(program: &Program, test: &dyn Fn(&Expr) -> bool) -> bool {
    let mut found = false;
    visit_bodies(program, &mut |expr| found = found || test(expr));
    found
}

/// Every expression, each after its operands. It is told whether that is inside a function.
fn rewrite_all(program: &mut Program, rewrite: &mut dyn FnMut(&mut Types, &mut Expr, bool)) {
    let Program { types, globals, functions, .. } = program;
    for init in globals.iter_mut().flat_map(|global| &mut global.init) {
        init.rewrite(&mut |expr| rewrite(types, expr, false));
    }
    for body in functions.iter_mut().flat_map(|function| &mut function.body) {
        rewrite_exprs(body, &mut |expr| rewrite(types, expr, true));
    }
}

/// Every expression in a function, each after its operands, until the first error.
fn try_rewrite(
    program: &mut Program,
    rewrite: &mut dyn FnMut(&mut Builder, &mut Expr) -> Result<(), Diagnostic>,
) -> Result<(), Diagnostic> {
    let mut result = Ok(());
    rewrite_functions(program, &mut |builder, body| {
        rewrite_exprs(body, &mut |expr| {
            if result.is_ok() {
                result = rewrite(builder, expr);
            }
        });
    });
    result
}

/// The variable or the buffer that a place is in.
fn global_under(place: &Expr) -> Option<GlobalId> {
    match &place.root().kind {
        ExprKind::Contents(buffer) | ExprKind::At { buffer, .. } => global_under(buffer),
        ExprKind::Sequence(_, place) => global_under(place),
        ExprKind::Global(id) => Some(*id),
        _ => None,
    }
}
