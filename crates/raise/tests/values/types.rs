//! Checks that a raised tree is well typed. Lowering converts where types differ, and so hides
//! that.

use shaderlens_raise::Reach;
use shaderlens_tree::{
    BinaryOp, Expr, ExprKind, Function, Op, Program, StmtKind, Type, TypeId, visit_exprs,
    visit_stmts,
};

pub fn check(program: &Program) -> Result<(), String> {
    let mut fault = Ok(());
    for id in Reach::of(program).functions {
        let (function, body) = (&program[id], program[id].body.as_deref().unwrap_or_default());
        visit_exprs(body, &mut |expr| {
            if !is_typed(program, function, expr) {
                let mut types = vec![program.types[expr.ty]];
                expr.for_each_operand(&mut |it| types.push(program.types[it.ty]));
                fault = Err(format!(
                    "in `{}`: {types:?} of {:.300}",
                    function.name,
                    format!("{:?}", expr.kind)
                ));
            }
        });
        visit_stmts(body, &mut |stmt| {
            let (wanted, value) = match &stmt.kind {
                StmtKind::Declare(local, Some(value)) => (function[*local].ty, value),
                StmtKind::Return(Some(value)) => (function.result, value),
                StmtKind::If { condition, .. } => (TypeId::BOOL, condition),
                _ => return,
            };
            if program.types[wanted] != program.types[value.ty] {
                fault = Err(format!("in `{}`: {:.300}", function.name, format!("{stmt:?}")));
            }
        });
    }
    fault
}

fn is_typed(program: &Program, function: &Function, expr: &Expr) -> bool {
    let types = &program.types;
    let is = |ty: TypeId| types[ty] == types[expr.ty];
    let (scalar, width) = (|it: &Expr| types.scalar_of(it.ty), |it: &Expr| types.components(it.ty));
    match &expr.kind {
        ExprKind::Error | ExprKind::Operand(_) => false,
        ExprKind::Local(id) => is(function[*id].ty),
        ExprKind::Global(id) => is(program[*id].ty),
        ExprKind::Contents(buffer) => {
            matches!(types[buffer.ty], Type::Buffer(it) if is(it.contents))
        }
        ExprKind::At { offset, .. } => offset.ty == TypeId::U32,
        ExprKind::Member(base, at) => {
            types.members(base.ty).get(*at as usize).is_some_and(|it| is(it.ty))
        }
        ExprKind::Index(base, _) => match types[base.ty] {
            Type::Array(element, _) => is(element),
            _ => scalar(base) == scalar(expr) && width(base) >= width(expr),
        },
        ExprKind::Swizzle(base, picks) => {
            scalar(base) == scalar(expr) && width(expr) == Some(picks.len() as u32)
        }
        ExprKind::Construct(parts) => match types[expr.ty] {
            Type::Struct(id) => types[id]
                .members
                .iter()
                .map(|it| types[it.ty])
                .eq(parts.iter().map(|it| types[it.ty])),
            Type::Array(element, _) => parts.iter().all(|it| types[it.ty] == types[element]),
            Type::Texture(_) => true,
            _ => {
                parts.iter().all(|it| scalar(it) == scalar(expr))
                    && parts.iter().map(width).sum::<Option<u32>>() == width(expr)
            }
        },
        ExprKind::Unary(_, value) | ExprKind::Sequence(_, value) => is(value.ty),
        ExprKind::Binary(op, a, b) => {
            (scalar(a) == scalar(b) || matches!(op, BinaryOp::ShiftLeft | BinaryOp::ShiftRight))
                && (op.is_comparison() || scalar(a) == scalar(expr))
                && width(a).max(width(b)) == width(expr)
        }
        ExprKind::Conditional(_, a, b) => is(a.ty) && is(b.ty) || expr.ty == TypeId::VOID,
        ExprKind::Assign { place, value, .. } => types[place.ty] == types[value.ty],
        ExprKind::Call(id, arguments) => {
            let callee = &program[*id];
            let wanted = callee.parameters.iter().map(|it| types[callee[it.local].ty]);
            is(callee.result) && wanted.eq(arguments.iter().map(|it| types[it.ty]))
        }
        ExprKind::Op(Op::Select, list) => is(list[1].ty) && is(list[2].ty),
        ExprKind::Op(Op::Atomic(_), list) => list.iter().all(|it| scalar(it) == scalar(&list[0])),
        ExprKind::Op(Op::Bitcast, list) => {
            let size = |it: &Expr| Some(scalar(it)?.size() * width(it)?);
            size(&list[0]) == size(expr)
        }
        _ => true,
    }
}
