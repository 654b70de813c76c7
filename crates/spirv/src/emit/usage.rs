//! Finds the locals that need a variable. Any other is just a name for its first value.

use shaderlens_tree::{
    Expr, ExprKind, Function, Length, Mode, Op, Program, StmtKind, Type, visit_exprs, visit_stmts,
};

/// By local.
pub fn variables(program: &Program, function: &Function) -> Vec<bool> {
    let (mut needed, body) = (vec![false; function.locals.len()], function.body.as_deref());
    let mut need = |mut place: &Expr| loop {
        match &place.root().kind {
            ExprKind::Convert(inner) | ExprKind::Sequence(_, inner) => place = inner,
            ExprKind::Local(local) => break needed[local.index()] = true,
            _ => break,
        }
    };
    visit_exprs(body.unwrap_or_default(), &mut |expr| match &expr.kind {
        ExprKind::Assign { place, .. } => need(place),
        ExprKind::Op(Op::Defined(definition), arguments) => {
            let outputs = arguments.iter().zip(&definition.parameters);
            outputs.filter(|(_, mode)| **mode != Mode::In).for_each(|(place, _)| need(place));
        }
        ExprKind::Call(callee, arguments) => {
            let outputs = arguments.iter().zip(&program[*callee].parameters);
            outputs.filter(|(_, it)| it.mode != Mode::In).for_each(|(place, _)| need(place));
        }
        // Only memory can be indexed at run time.
        ExprKind::Index(base, index) => match program.types[base.ty] {
            Type::Vector(..) => {}
            Type::Array(_, Length::Override(_)) => need(base),
            _ if matches!(index.kind, ExprKind::Literal(_)) => {}
            _ => need(base),
        },
        _ => {}
    });
    visit_stmts(body.unwrap_or_default(), &mut |stmt| {
        let StmtKind::Switch { cases, .. } = &stmt.kind else { return };
        // Later cases can see these, and be reached without them.
        for inner in cases.iter().rev().skip(1).flat_map(|case| &case.body) {
            if let StmtKind::Declare(local, _) = inner.kind {
                needed[local.index()] = true;
            }
        }
    });
    needed
}
