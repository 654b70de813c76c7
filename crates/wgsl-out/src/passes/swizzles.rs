//! Stores to several components of a vector, which not every WGSL has.

use naga::AddressSpace;
use shaderlens_raise::values::split_swizzle_stores;
use shaderlens_raise::{Builder, rewrite_functions};
use shaderlens_tree::{Expr, ExprKind, Program, Storage, Type, rewrite_exprs};

/// In an invocation's own memory, `v.xy = e` becomes `v = vec4f(e, v.zw)`. Elsewhere, each component is
/// stored alone. It follows `hoist`.
pub fn remove_swizzle_stores(program: &mut Program) {
    rewrite_functions(program, &mut |builder, body| {
        rewrite_exprs(body, &mut |expr| store_whole(builder, expr));
    });
    split_swizzle_stores(program);
}

fn is_unshared(builder: &Builder, place: &Expr) -> bool {
    let function = &builder.program[builder.function];
    match place.root().kind {
        ExprKind::Global(id) => builder.program[id].storage == Storage::Private,
        // In WGSL a `let` may be a pointer to anything.
        ExprKind::Local(id) => match function.parameters.iter().find(|it| it.local == id) {
            Some(parameter) => parameter.space.is_none_or(|it| it == AddressSpace::Function),
            None => !function[id].qualifiers.constant,
        },
        _ => false,
    }
}

fn store_whole(builder: &mut Builder, expr: &mut Expr) {
    let ExprKind::Assign { place, value, .. } = &mut expr.kind else { return };
    let ExprKind::Swizzle(vector, picks) = &place.kind else { return };
    let (Type::Vector(scalar, length), &[first, .., last]) =
        (builder.program.types[vector.ty], &picks[..])
    else {
        return;
    };
    if !picks.iter().copied().eq(first..=last)
        || matches!(vector.kind, ExprKind::Swizzle(..))
        || !is_unshared(builder, vector)
        || vector.has_effects()
        || value.has_effects()
    {
        return;
    }
    let vector = (**vector).clone();
    if picks.len() < length.into() {
        if let ExprKind::Binary(_, current, _) = &mut value.kind
            && current.kind == ExprKind::Current
        {
            *current = place.clone();
        }
        let [before, after] = [0..first, last + 1..length].map(|rest| {
            let ty = builder.program.types.scalar_or_vector(scalar, rest.len().max(1) as u8);
            (!rest.is_empty()).then(|| vector.clone().swizzle(rest.collect(), ty))
        });
        let middle = match value.take() {
            Expr { kind: ExprKind::Construct(parts), .. } => parts,
            whole => vec![whole],
        };
        let parts = before.into_iter().chain(middle).chain(after).collect();
        **value = Expr::new(ExprKind::Construct(parts), vector.ty, expr.span);
    }
    (expr.ty, **place) = (vector.ty, vector);
}
