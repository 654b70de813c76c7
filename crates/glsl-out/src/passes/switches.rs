//! Gives each switch a selector of 32 bits, which is all that GLSL takes.

use shaderlens_model::Span;
use shaderlens_raise::{Builder, rewrite_functions};
use shaderlens_tree::{
    BinaryOp, Case, Expr, ExprKind, Program, Stmt, StmtKind, TypeId, rewrite_blocks,
};

pub fn run(program: &mut Program) {
    rewrite_functions(program, &mut |builder, body| {
        rewrite_blocks(body, &mut |block| {
            for stmt in block {
                let StmtKind::Switch { selector, cases } = &mut stmt.kind else { continue };
                match builder.program.types.scalar_of(selector.ty).map(|scalar| scalar.size()) {
                    Some(8) => *selector = number_cases(builder, selector.take(), cases),
                    Some(..4) => *selector = selector.take().convert(TypeId::I32),
                    _ => {}
                }
            }
        })
    });
}

/// Labels the cases 1, 2 and so on, and gives the number of the one that is chosen.
fn number_cases(builder: &mut Builder, selector: Expr, cases: &mut [Case]) -> Expr {
    let (mut block, nowhere) = (Vec::new(), Span::default());
    let selector = builder.save(&mut block, "selector", selector);
    let chosen = builder.declare(&mut block, "chosen", TypeId::I32, Some(Expr::int(0, nowhere)));
    for (number, case) in (1..).zip(cases) {
        let Some(label) = &mut case.label else { continue };
        let value = builder.number(std::mem::replace(label, number.into()), selector.ty);
        let is_chosen = builder.binary(BinaryOp::Equal, selector.clone(), value);
        let (own, other) = (Expr::int(number, nowhere).into(), chosen.clone().into());
        let next =
            Expr::new(ExprKind::Conditional(is_chosen.into(), own, other), TypeId::I32, nowhere);
        block.push(Stmt::expr(Expr::assign(chosen.clone(), next, nowhere)));
        case.written = None;
    }
    builder.after(block, chosen)
}
