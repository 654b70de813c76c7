//! Texels, which most targets can only load and store whole.

use crate::{Builder, rewrite_functions};
use shaderlens_tree::{
    BufferKind, Expr, ExprKind, Program, Stmt, StmtKind, Type, TypeId, rewrite_blocks,
    rewrite_exprs,
};

/// Leaves an assignment to a `Texel` only as a whole statement that stores all of it, with no
/// `Current`. With `typed_buffers`, likewise to an element of a `BufferKind::Typed`. No texel may
/// be an `Out` argument by now.
pub fn whole_texels(program: &mut Program, typed_buffers: bool) {
    rewrite_functions(program, &mut |builder, body| {
        rewrite_blocks(body, &mut |block| {
            for stmt in block {
                if let StmtKind::Expr(expr) | StmtKind::Loop { step: Some(expr), .. } =
                    &mut stmt.kind
                    && let Some(texel) = assigned_texel(builder.program, expr, typed_buffers)
                {
                    store_whole(builder, expr, texel, false);
                }
            }
        });
        rewrite_exprs(body, &mut |expr| {
            if let Some(texel) = assigned_texel(builder.program, expr, typed_buffers) {
                store_whole(builder, expr, texel, true);
            }
        });
    });
}

/// How many steps lead from the place of an assignment up to a texel. One that has been dealt with
/// has no type.
fn assigned_texel(program: &Program, expr: &Expr, typed_buffers: bool) -> Option<usize> {
    let ExprKind::Assign { place, .. } = &expr.kind else { return None };
    let is_texel = |place: &Expr| match (&place.kind, place.base().map(|base| &base.kind)) {
        (ExprKind::Index(..), Some(ExprKind::Contents(buffer))) => {
            let Type::Buffer(buffer) = program.types[buffer.ty] else { return false };
            typed_buffers && buffer.kind == BufferKind::Typed
        }
        (kind, _) => matches!(kind, ExprKind::Texel { .. }),
    };
    let mut places = std::iter::successors(Some(&**place), |place| place.base());
    places.position(is_texel).filter(|_| expr.ty != TypeId::VOID)
}

fn store_whole(builder: &mut Builder, expr: &mut Expr, steps: usize, is_used: bool) {
    let span = expr.span;
    let ExprKind::Assign { place, value, .. } = &mut expr.kind else { return };
    let is_compound = value.contains(&|it| it.kind == ExprKind::Current);
    let reads = is_compound || steps > 0;
    if !reads && !is_used {
        expr.ty = TypeId::VOID;
        return;
    }
    let mut block = Vec::new();
    builder.pin(&mut block, place);
    if !is_compound && value.has_effects() {
        **value = builder.save(&mut block, "value", value.take());
    }
    let mut whole = &mut **place;
    for _ in 0..steps {
        let (ExprKind::Member(base, _) | ExprKind::Index(base, _) | ExprKind::Swizzle(base, _)) =
            &mut whole.kind
        else {
            return;
        };
        whole = base;
    }
    let texel = whole.clone();
    let stored = |value| Expr { ty: TypeId::VOID, ..Expr::assign(texel.clone(), value, span) };
    if let (0, false, ExprKind::Binary(_, left, right)) = (steps, is_used, &mut value.kind)
        && left.kind == ExprKind::Current
        && !right.contains(&|it| it.kind == ExprKind::Current)
    {
        **left = texel.clone();
        *expr = builder.after(block, stored(value.take()));
        return;
    }
    let copy = builder.declare(&mut block, "texel", texel.ty, reads.then(|| texel.clone()));
    *whole = copy.clone();
    *expr = if is_used {
        let result = builder.save(&mut block, "assigned", expr.take());
        block.push(Stmt::expr(stored(copy)));
        builder.after(block, result)
    } else {
        block.push(Stmt::expr(expr.take()));
        builder.after(block, stored(copy))
    };
}
