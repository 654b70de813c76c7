//! Which literals need no suffix, and which lengths and labels stay as they were written.

use super::rewrite_all;
use naga::MathFunction as M;
use shaderlens_model::Scalar;
use shaderlens_tree::{
    BinaryOp, Expr, ExprKind, Local, Op, Program, StmtKind, Storage, TypeId, Types, UnaryOp,
    Written, rewrite_blocks,
};

/// Leaves `untyped` set exactly on the literals that get their type without a suffix, and have none in
/// the source. With `is_explicit` it is set on none.
pub fn choose_suffixes(program: &mut Program, is_explicit: bool) {
    rewrite_all(program, &mut |types, expr, _| {
        if is_explicit { expr.untyped = false } else { loosen(types, expr) }
    });
    // Outside a function, a scalar is declared with its type.
    for init in program.globals.iter_mut().flat_map(|it| &mut it.init).filter(|_| !is_explicit) {
        init.untyped |= init.ty == TypeId::U32 && !has_suffix(init, 'u');
    }
}

/// The literal that an operand is, after any sign.
fn bare(operand: &mut Expr) -> Option<&mut Expr> {
    match operand.kind {
        ExprKind::Literal(_) => Some(operand),
        ExprKind::Unary(UnaryOp::Negate, ref mut inner) => bare(inner),
        _ => None,
    }
}

fn has_suffix(literal: &Expr, suffix: char) -> bool {
    matches!(literal.written.as_deref(), Some(Written::Number(text))
        if text.ends_with([suffix, suffix.to_ascii_uppercase()]) && (suffix == 'u' || !text.starts_with("0x")))
}

/// Its operands have been seen.
fn loosen(types: &Types, expr: &mut Expr) {
    let (mut count, mut literals) = (0, 0);
    expr.for_each_operand_mut(&mut |operand| {
        (count, literals) = (count + 1, literals + usize::from(bare(operand).is_some()));
    });
    // The first operand whose type the operation decides.
    let typed_from = match &expr.kind {
        ExprKind::Literal(_) => {
            expr.untyped =
                expr.ty == TypeId::I32 || expr.ty == TypeId::F32 && !has_suffix(expr, 'f');
            return;
        }
        ExprKind::Unary(UnaryOp::Negate, _) => return,
        ExprKind::Construct(_)
        | ExprKind::Call(..)
        | ExprKind::Assign { .. }
        | ExprKind::Index(..) => 0,
        ExprKind::Op(Op::Atomic(_), _) => 0,
        ExprKind::Convert(inner) if types.scalar_of(inner.ty) == types.scalar_of(expr.ty) => 0,
        ExprKind::Binary(BinaryOp::ShiftLeft | BinaryOp::ShiftRight, ..) => 1,
        ExprKind::Op(Op::Math(M::ExtractBits), _) => 1,
        ExprKind::Binary(..) | ExprKind::Op(Op::Math(M::Min | M::Max | M::Clamp), _) => {
            usize::from(literals == count)
        }
        _ => usize::MAX,
    };
    let mut index = 0;
    expr.for_each_operand_mut(&mut |operand| {
        if let Some(literal) = bare(operand) {
            match types.scalar_of(literal.ty) {
                // Floats without a type would be worked out in 64 bits.
                Some(Scalar::F32) if index == 0 && typed_from > 0 && literals == count => {
                    literal.untyped = false;
                }
                Some(Scalar::U32) if index >= typed_from => {
                    literal.untyped = !has_suffix(literal, 'u')
                }
                Some(Scalar::F16) if index >= typed_from => {
                    literal.untyped = !has_suffix(literal, 'h')
                }
                _ => {}
            }
        }
        index += 1;
    });
}

/// No pass has seen the expressions that gave lengths, labels and workgroup sizes. Those that WGSL
/// might not take are dropped, which leaves the numbers.
pub fn prune_written(program: &mut Program, keeps_any: bool) {
    let is_constant = |global: &shaderlens_tree::Global| {
        (global.storage == Storage::Constant).then_some(global.ty)
    };
    let constants: Vec<_> = program.globals.iter().map(is_constant).collect();
    let Program { types, globals, functions, entry_points, .. } = program;
    let integers = Types::default();
    let prune = |written: &mut Option<Expr>, locals: &[Local]| {
        written
            .take_if(|it| !keeps_any || it.contains(&|part| !is_simple(part, &constants, locals)));
        written.iter_mut().for_each(|it| it.rewrite(&mut |part| loosen(&integers, part)));
    };
    let members =
        types.structs.iter_mut().flat_map(|it| &mut it.members).flat_map(|it| &mut it.lengths);
    let sizes = entry_points.iter_mut().flat_map(|entry| &mut entry.written_size);
    let lengths = globals.iter_mut().flat_map(|global| &mut global.lengths);
    members.chain(sizes).chain(lengths).for_each(|written| prune(written, &[]));
    for function in functions {
        for index in 0..function.locals.len() {
            let mut lengths = std::mem::take(&mut function.locals[index].lengths);
            lengths.iter_mut().for_each(|written| prune(written, &function.locals));
            function.locals[index].lengths = lengths;
        }
        let Some(body) = &mut function.body else { continue };
        rewrite_blocks(body, &mut |block| {
            for stmt in block {
                let StmtKind::Switch { selector, cases } = &mut stmt.kind else { continue };
                for case in cases {
                    case.written.take_if(|label| label.ty != selector.ty);
                    prune(&mut case.written, &function.locals);
                }
            }
        });
    }
}

fn is_simple(expr: &Expr, constants: &[Option<TypeId>], locals: &[Local]) -> bool {
    use BinaryOp::*;
    matches!(expr.ty, TypeId::I32 | TypeId::U32)
        && match &expr.kind {
            ExprKind::Literal(_) | ExprKind::Convert(_) => true,
            ExprKind::Unary(UnaryOp::Negate, _) => expr.ty == TypeId::I32,
            ExprKind::Global(id) => constants[id.index()] == Some(expr.ty),
            ExprKind::Local(id) => {
                locals.get(id.index()).is_some_and(|it| it.qualifiers.constant && it.ty == expr.ty)
            }
            ExprKind::Binary(op, ..) => matches!(op, Add | Subtract | Multiply | Divide),
            _ => false,
        }
}
