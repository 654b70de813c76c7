//! The passes that only GLSL needs.

pub mod atomics;
pub mod bitcasts;
pub mod blocks;
pub mod constants;
pub mod discards;
pub mod es;
mod fit;
pub mod functions;
pub mod half_words;
pub mod names;
pub mod operators;
pub mod overrides;
pub mod samplers;
pub mod split_vectors;
pub mod stage;
pub mod switches;
pub mod textures;
pub mod zeros;

use shaderlens_model::Scalar;
use shaderlens_raise::{Builder, rewrite_functions};
use shaderlens_tree::{
    Expr, ExprKind, FunctionId, Literal, Program, TypeId, rewrite_exprs, visit_exprs,
};

/// Every expression of every body and initialiser, each after its operands. Nothing may be declared
/// for one that is [`operators::is_inert`], as all that are left in initialisers are.
fn rewrite_all(program: &mut Program, rewrite: &mut dyn FnMut(&mut Builder, &mut Expr)) {
    for index in 0..program.globals.len() {
        if let Some(mut init) = program.globals[index].init.take() {
            let mut builder = Builder { program, function: FunctionId(0) };
            init.rewrite(&mut |expr| rewrite(&mut builder, expr));
            program.globals[index].init = Some(init);
        }
    }
    rewrite_functions(program, &mut |builder, body| {
        rewrite_exprs(body, &mut |expr| rewrite(builder, expr))
    });
}

/// Every expression of every body and initialiser.
pub fn visit_all<'a>(program: &'a Program, visit: &mut dyn FnMut(&'a Expr)) {
    program.globals.iter().flat_map(|global| &global.init).for_each(|init| init.visit(visit));
    program.functions.iter().flat_map(|it| &it.body).for_each(|body| visit_exprs(body, visit));
}

/// Gives an operation the type that GLSL does, and converts its result back.
fn give_type(expr: &mut Expr, own: TypeId) {
    let wanted = std::mem::replace(&mut expr.ty, own);
    *expr = expr.take().convert(wanted);
}

/// Gives an operand another scalar. A literal stays one.
fn give_scalar(builder: &mut Builder, operand: &mut Expr, scalar: Scalar) {
    let types = &mut builder.program.types;
    let ty = types.with_scalar(operand.ty, scalar);
    let keeps_bits = |inner: &Expr| {
        let size = |ty| types.scalar_of(ty).filter(|it| it.is_integer()).map(|it| it.size());
        inner.ty == ty && size(ty).is_some() && size(ty) == size(operand.ty)
    };
    match &operand.kind {
        ExprKind::Literal(Literal::Int(0..=0x7fff)) if scalar.is_integer() => operand.ty = ty,
        &ExprKind::Literal(Literal::Int(whole @ 0..=0x7fff)) => {
            *operand = Expr::literal(Literal::Float(whole as f64), ty, operand.span)
        }
        ExprKind::Zero => operand.ty = ty,
        ExprKind::Convert(inner) if keeps_bits(inner) => {
            if let ExprKind::Convert(inner) = operand.take().kind {
                *operand = *inner;
            }
        }
        _ => *operand = operand.take().convert(ty),
    }
}
