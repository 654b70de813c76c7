//! Takes out the temporaries that turn out to be idle once every function is known.
//!
//! `a += f(x)` and `mul(f(x), b)` keep an operand aside, in case the call changes the other one.

use shaderlens_tree::{
    Expr, ExprKind, Function, Local, LocalId, Mode, Program, StmtKind, TypeId, rewrite_blocks,
    rewrite_exprs, visit_exprs, visit_stmts,
};

pub(super) fn tidy(program: &mut Program) {
    let changes = changing_functions(program);
    for Function { body, locals, .. } in &mut program.functions {
        let Some(body) = body else { continue };
        rewrite_exprs(body, &mut |expr| {
            let ExprKind::Sequence(block, result) = &mut expr.kind else { return };
            let is_idle = |value: &Expr| !value.contains(&|part| acts(part, &changes));
            if let [only] = &mut block[..]
                && let StmtKind::Declare(local, Some(value)) = &mut only.kind
                && locals[local.index()].name.is_empty()
                && is_idle(value)
                && is_idle(result)
                && let Some(operand) = only_use(result, *local)
            {
                *operand = value.take();
                *expr = result.take();
            }
        });
        rewrite_blocks(body, &mut |block| {
            for stmt in block {
                if let StmtKind::Expr(expr) = &mut stmt.kind {
                    drop_value(expr, locals);
                }
            }
        });
    }
}

/// For a statement, which needs no temporary to give its value, and nothing to say that it has none.
fn drop_value(expr: &mut Expr, locals: &[Local]) {
    let ExprKind::Sequence(block, result) = &mut expr.kind else { return };
    if let ExprKind::Convert(kept) = &result.kind
        && let ExprKind::Local(local) = kept.kind
        && locals[local.index()].name.is_empty()
    {
        let mut is_read = false;
        visit_exprs(block, &mut |part| is_read |= part.kind == kept.kind);
        for stmt in block.iter_mut().filter(|_| !is_read) {
            if let StmtKind::Declare(declared, Some(value)) = &mut stmt.kind
                && *declared == local
            {
                stmt.kind = StmtKind::Expr(value.take());
                **result = Expr::new(ExprKind::Zero, TypeId::VOID, expr.span);
                expr.ty = TypeId::VOID;
            }
        }
    }
    if (&result.kind, result.ty) == (&ExprKind::Zero, TypeId::VOID)
        && let [only] = &mut block[..]
        && let StmtKind::Expr(effect) = &mut only.kind
    {
        *expr = Expr { span: expr.span, ..effect.take() };
    }
}

/// Whether this very node may change something. `changes` says it of each function.
fn acts(expr: &Expr, changes: &[bool]) -> bool {
    match &expr.kind {
        ExprKind::Call(function, _) => changes[function.index()],
        ExprKind::Assign { .. } => true,
        ExprKind::Op(op, operands) => op.has_effects(operands.len()),
        _ => false,
    }
}

/// For each function, whether a call may change anything but the function's own variables.
fn changing_functions(program: &Program) -> Vec<bool> {
    let mut changes = vec![false; program.functions.len()];
    let (mut callers, mut pending) = (vec![Vec::new(); changes.len()], Vec::new());
    for (index, function) in program.functions.iter().enumerate() {
        let body = function.body.as_deref();
        let mut is_changing =
            body.is_none() || function.parameters.iter().any(|it| it.mode != Mode::In);
        visit_stmts(body.unwrap_or_default(), &mut |stmt| {
            is_changing |= matches!(stmt.kind, StmtKind::Alias(..) | StmtKind::Discard);
        });
        visit_exprs(body.unwrap_or_default(), &mut |expr| match &expr.kind {
            ExprKind::Call(callee, _) => callers[callee.index()].push(index),
            ExprKind::Assign { place, .. } if matches!(place.root().kind, ExprKind::Local(_)) => {}
            _ => is_changing |= acts(expr, &changes),
        });
        pending.extend(is_changing.then_some(index));
    }
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut changes[index], true) {
            pending.append(&mut callers[index]);
        }
    }
    changes
}

/// The one place where an operation reads a local, if it has it as an operand and nowhere else.
fn only_use(mut operation: &mut Expr, local: LocalId) -> Option<&mut Expr> {
    let (wanted, mut uses) = (ExprKind::Local(local), 0);
    operation.visit(&mut |part| uses += usize::from(part.kind == wanted));
    while uses == 1 && operation.kind != wanted {
        operation = match &mut operation.kind {
            ExprKind::Convert(last) | ExprKind::Binary(_, _, last) => last,
            ExprKind::Op(_, operands) => operands.last_mut()?,
            _ => return None,
        };
    }
    (uses == 1).then_some(operation)
}
