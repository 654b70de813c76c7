//! HLSL makes a struct or an array from its parts only in the initialiser of a declaration.

use super::intrinsics::is_aggregate;
use shaderlens_raise::{Builder, rewrite_functions};
use shaderlens_tree::{Block, Expr, ExprKind, Op, Program, StmtKind, Type};

fn is_list(program: &Program, expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Construct(_)) && is_aggregate(program, expr.ty)
}

/// Whether a global can have this initialiser.
pub fn is_plain(program: &Program, init: &Expr) -> bool {
    match &init.kind {
        ExprKind::Construct(parts) if is_list(program, init) => {
            parts.iter().all(|part| is_plain(program, part))
        }
        _ => !init.contains(&|expr| match expr.kind {
            ExprKind::Sequence(..) | ExprKind::Op(Op::Atomic(_), _) => true,
            ExprKind::Conditional(..) => is_aggregate(program, expr.ty),
            _ => is_list(program, expr),
        }),
    }
}

/// Gives every other list a local, named after its type.
pub fn declare_aggregates(program: &mut Program) {
    rewrite_functions(program, &mut |builder, body| in_block(builder, body));
}

fn in_block(builder: &mut Builder, block: &mut Block) {
    for stmt in block {
        let is_declaration = matches!(stmt.kind, StmtKind::Declare(..));
        stmt.for_each_expr_mut(&mut |expr| in_expr(builder, expr, is_declaration));
        stmt.for_each_block_mut(&mut |inner| in_block(builder, inner));
    }
}

fn in_expr(builder: &mut Builder, expr: &mut Expr, initialises: bool) {
    let is_list = is_list(builder.program, expr);
    if let ExprKind::Sequence(block, value) = &mut expr.kind {
        in_block(builder, block);
        return in_expr(builder, value, initialises);
    }
    expr.for_each_operand_mut(&mut |operand| in_expr(builder, operand, is_list));
    if is_list && !initialises {
        let name = match builder.program.types[expr.ty] {
            Type::Struct(id) => variable_name(&builder.program.types[id].name),
            _ => "elements".into(),
        };
        let mut before = Vec::new();
        let local = builder.save(&mut before, &name, expr.take());
        *expr = builder.after(before, local);
    }
}

fn variable_name(type_name: &str) -> String {
    let mut letters = type_name.chars();
    match (letters.next(), letters.clone().next()) {
        (Some(first), second)
            if first.is_ascii_uppercase() && second.is_none_or(char::is_lowercase) =>
        {
            format!("{}{}", first.to_ascii_lowercase(), letters.as_str())
        }
        _ => "value".into(),
    }
}
