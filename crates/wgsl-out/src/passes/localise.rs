//! Makes a private variable a local of each entry point, since WGSL takes any global to differ between
//! invocations.

use naga::AddressSpace;
use shaderlens_model::Span;
use shaderlens_raise::Reach;
use shaderlens_tree::{
    Block, Expr, ExprKind, Global, GlobalId, Local, LocalId, Mode, Program, Stmt, StmtKind,
    rewrite_exprs, visit_exprs,
};

/// Functions that only read it are given its value, and the others a pointer.
pub fn localise(program: &mut Program, reach: &Reach, id: GlobalId) {
    let Global { name, ty, init, lengths, .. } = program[id].clone();
    let mut modes = vec![None; program.functions.len()];
    for &function in &reach.functions {
        let (mut is_read, mut is_written) = (false, false);
        visit_exprs(program[function].body.as_deref().unwrap_or_default(), &mut |expr| match &expr
            .kind
        {
            ExprKind::Global(other) => is_read |= *other == id,
            ExprKind::Assign { place, .. } => {
                is_written |= place.root().kind == ExprKind::Global(id)
            }
            ExprKind::Call(callee, _) => {
                is_read |= modes[callee.index()].is_some();
                is_written |= modes[callee.index()] == Some(Mode::Ref);
            }
            _ => {}
        });
        let Some(mut body) = program[function].body.take_if(|_| is_read) else { continue };
        let is_entry = program.entry_points.iter().any(|entry| entry.function == function);
        let local = Local { lengths: lengths.clone(), ..Local::new(&name, ty, program[id].span) };
        let (owner, mode) = (&mut program[function], if is_written { Mode::Ref } else { Mode::In });
        let local =
            if is_entry { owner.add_local(local) } else { owner.add_parameter(local, mode) };
        if let Some(parameter) = owner.parameters.last_mut().filter(|_| is_written && !is_entry) {
            parameter.space = Some(AddressSpace::Function);
        }
        rewrite_exprs(&mut body, &mut |expr| match &mut expr.kind {
            ExprKind::Global(other) if *other == id => expr.kind = ExprKind::Local(local),
            ExprKind::Call(callee, arguments) if modes[callee.index()].is_some() => {
                arguments.push(Expr::new(ExprKind::Local(local), ty, expr.span));
            }
            _ => {}
        });
        if is_entry {
            declare(&mut body, local, init.clone());
        }
        (owner.body, modes[function.index()]) = (Some(body), Some(mode));
    }
}

/// At its first assignment, if nothing reads it before that.
fn declare(body: &mut Block, local: LocalId, init: Option<Expr>) {
    let is_it = |expr: &Expr| expr.kind == ExprKind::Local(local);
    let mentions = |stmt: &&mut Stmt| {
        let mut found = false;
        visit_exprs(std::slice::from_ref(stmt), &mut |expr| found |= is_it(expr));
        found
    };
    if let Some(first) = body.iter_mut().find(mentions)
        && let StmtKind::Expr(Expr { kind: ExprKind::Assign { place, value, .. }, .. }) =
            &mut first.kind
        && is_it(place)
        && !value.contains(&|it| is_it(it) || it.kind == ExprKind::Current)
    {
        first.kind = StmtKind::Declare(local, Some(value.take()));
    } else {
        body.insert(0, Stmt::new(StmtKind::Declare(local, init), Span::default()));
    }
}
