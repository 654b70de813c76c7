//! A pack may hold `void`, as in `ignore(expand write(each value))`. No target has such parameters,
//! so they are taken out, and their arguments are evaluated before the call.

use crate::check::body::sequence;
use shaderlens_tree::{
    Expr, ExprKind, Function, Local, LocalId, Mode, Program, Stmt, StmtKind, TypeId, rewrite_exprs,
};

pub(super) fn remove_parameters(program: &mut Program) {
    let is_void = |function: &Function, local: LocalId| function[local].ty == TypeId::VOID;
    let has_any = |it: &Function| it.parameters.iter().any(|param| is_void(it, param.local));
    if !program.functions.iter().any(has_any) {
        return;
    }
    let modes = |it: &Function| it.parameters.iter().map(|param| param.mode).collect();
    let modes: Vec<Vec<Mode>> = program.functions.iter().map(modes).collect();
    for Function { parameters, locals, body, .. } in &mut program.functions {
        parameters.retain(|param| locals[param.local.index()].ty != TypeId::VOID);
        rewrite_exprs(body.as_deref_mut().unwrap_or_default(), &mut |expr| match &mut expr.kind {
            ExprKind::Local(_) if expr.ty == TypeId::VOID => expr.kind = ExprKind::Zero,
            ExprKind::Call(callee, args) => {
                let Some(last) = args.iter().rposition(|arg| arg.ty == TypeId::VOID) else {
                    return;
                };
                let mut before = Vec::new();
                for (arg, &mode) in args[..=last].iter_mut().zip(&modes[callee.index()]) {
                    let (ty, span) = (arg.ty, arg.span);
                    if ty == TypeId::VOID {
                        before.extend(arg.has_effects().then(|| Stmt::expr(arg.clone())));
                    } else if mode == Mode::In {
                        let local = LocalId(locals.len() as u32);
                        locals.push(Local::new("", ty, span));
                        let value =
                            std::mem::replace(arg, Expr::new(ExprKind::Local(local), ty, span));
                        before.push(Stmt::new(StmtKind::Declare(local, Some(value)), span));
                    }
                }
                args.retain(|arg| arg.ty != TypeId::VOID);
                *expr = sequence(before, expr.take());
            }
            _ => {}
        });
    }
}
