//! What variables start as. HLSL makes a struct or an array from its parts only in an initialiser.

use super::intrinsics::{NOWHERE, is_aggregate};
use rustc_hash::FxHashMap;
use shaderlens_raise::{Builder, rewrite_functions};
use shaderlens_tree::{
    Block, Expr, ExprKind, Length, LocalId, Mode, Op, Program, Stmt, StmtKind, Type, TypeId,
    rewrite_blocks, visit_exprs,
};

pub const MOST_ZEROED: u32 = 64;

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

/// DXC refuses a shader that reads what was never set, where the other languages only leave the value
/// open. So a local starts as zero, unless it is a long array or the first statement to name it sets it.
pub fn zero_unset_locals(program: &mut Program) {
    rewrite_functions(program, &mut |builder, body| {
        let (program, function) = (&*builder.program, builder.function);
        if program[function].span.range().is_empty()
            && program.entry_points.iter().all(|it| it.function != function)
        {
            return;
        }
        rewrite_blocks(body, &mut |block| {
            let (mut unset, mut wanted) = (FxHashMap::default(), Vec::new());
            for (index, stmt) in block.iter().enumerate() {
                if !unset.is_empty() {
                    visit_exprs(std::slice::from_ref(stmt), &mut |expr| {
                        if let ExprKind::Local(id) = expr.kind
                            && let Some(declared) = unset.remove(&id.0)
                            && !sets(program, stmt, id)
                        {
                            wanted.push(declared);
                        }
                    });
                }
                if let StmtKind::Declare(id, None) = stmt.kind {
                    unset.insert(id.0, index);
                }
            }
            for index in wanted {
                if let StmtKind::Declare(id, value) = &mut block[index].kind
                    && is_short(program, program[function][*id].ty, &mut { MOST_ZEROED })
                {
                    *value = Some(Expr::new(ExprKind::Zero, program[function][*id].ty, NOWHERE));
                }
            }
        });
    });
}

/// Whether it is data with no more than `left` parts.
pub fn is_short(program: &Program, ty: TypeId, left: &mut u32) -> bool {
    *left = left.saturating_sub(1);
    *left > 0
        && match program.types[ty] {
            Type::Array(element, Length::Fixed(length)) => {
                (0..length).all(|_| is_short(program, element, left))
            }
            Type::Struct(id) => {
                program.types[id].members.iter().all(|it| is_short(program, it.ty, left))
            }
            _ => program.types.scalar_of(ty).is_some(),
        }
}

/// Whether the first thing that a statement does with a local is to set all of it.
fn sets(program: &Program, stmt: &Stmt, id: LocalId) -> bool {
    let is_local = |expr: &Expr| expr.kind == ExprKind::Local(id);
    let gives = |modes: &mut dyn Iterator<Item = Mode>, arguments: &[Expr]| {
        modes.zip(arguments).all(|(mode, it)| mode == Mode::Out || !it.contains(&is_local))
    };
    let starts = |block: &Block| {
        let names = |stmt: &&Stmt| {
            let mut found = false;
            visit_exprs(std::slice::from_ref(stmt), &mut |expr| found |= is_local(expr));
            found
        };
        block.iter().find(names).is_some_and(|first| sets(program, first, id))
    };
    match &stmt.kind {
        StmtKind::Expr(expr) | StmtKind::Declare(_, Some(expr)) => match &expr.kind {
            ExprKind::Assign { place, value, .. } => {
                is_local(place)
                    && !value.contains(&|it| is_local(it) || it.kind == ExprKind::Current)
            }
            ExprKind::Call(callee, list) => {
                gives(&mut program[*callee].parameters.iter().map(|it| it.mode), list)
            }
            ExprKind::Op(Op::Defined(it), list) => gives(&mut it.parameters.iter().copied(), list),
            _ => false,
        },
        StmtKind::If { condition, accept, reject } => {
            !condition.contains(&is_local) && starts(accept) && starts(reject)
        }
        _ => false,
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
