//! Ends loops that would run for ever, or for too long.

use crate::flow::control::{branch, store};
use crate::flow::effects::{Analysis, SHARED};
use crate::{Builder, Reach, rewrite_functions};
use shaderlens_model::Span;
use shaderlens_tree::{
    BinaryOp, Block, Expr, ExprKind, Global, Literal, Mode, Op, Program, Stmt, StmtKind, Storage,
    TypeId, rewrite_blocks, visit_exprs,
};

/// A driver may assume that a loop ends, and drop the guards around one that does not.
pub(super) fn bound_loops(program: &mut Program) {
    let mut analysis = Analysis::of(program);
    rewrite_functions(program, &mut |builder, body| {
        analysis.enter(builder.program, builder.function, body);
        count_turns(builder, body, &mut |builder, stmt, first| {
            let counter = (!is_counted(builder.program, &analysis, stmt))
                .then(|| declare(builder, first, u32::MAX))?;
            Some((counter, Vec::new()))
        });
    });
}

/// Lets the loops of each invocation take `turns` in all. A loop that finds none left runs what
/// `on_cut` makes for its span, and ends. Where a barrier could depend on a loop, that has its own
/// count for each call of its function instead, since WGSL takes no private variable to be uniform.
pub fn limit_turns(
    program: &mut Program,
    turns: u32,
    on_cut: &dyn Fn(&mut Builder, Span) -> Block,
) {
    let mut waits = vec![false; program.functions.len()];
    for id in Reach::of(program).functions {
        let mut found = false;
        visit_exprs(program[id].body.as_deref().unwrap_or_default(), &mut |expr| {
            found |= match expr.kind {
                ExprKind::Call(callee, _) => waits[callee.index()],
                _ => matches!(
                    expr.kind,
                    ExprKind::Op(Op::ControlBarrier(_) | Op::MemoryBarrier(_) | Op::UniformLoad, _)
                ),
            }
        });
        waits[id.index()] = found;
    }
    let nowhere = Span::default();
    let global = Global::new("turns_left", TypeId::U32, Storage::Private, nowhere);
    let shared = program.add_global(Global { init: Some(Expr::uint(turns, nowhere)), ..global });
    let any_waits = waits.contains(&true);
    rewrite_functions(program, &mut |builder, body| {
        let function = &builder.program[builder.function];
        let gives = function.result != TypeId::VOID
            || function.parameters.iter().any(|it| it.mode != Mode::In);
        let is_own = waits[builder.function.index()] || any_waits && gives;
        count_turns(builder, body, &mut |builder, stmt, first| {
            let shared = Expr::new(ExprKind::Global(shared), TypeId::U32, nowhere);
            let counter = if is_own { declare(builder, first, turns) } else { shared };
            Some((counter, on_cut(builder, stmt.span)))
        });
    });
}

fn declare(builder: &mut Builder, block: &mut Block, turns: u32) -> Expr {
    builder.declare(block, "loop_bound", TypeId::U32, Some(Expr::uint(turns, Span::default())))
}

/// For a loop, and the start of its function: the counter, and what to do when that runs out.
type Counter<'a> = &'a mut dyn FnMut(&mut Builder, &Stmt, &mut Block) -> Option<(Expr, Block)>;

fn count_turns(builder: &mut Builder, body: &mut Block, counter: Counter) {
    let (mut first, nowhere) = (Vec::new(), Span::default());
    rewrite_blocks(body, &mut |block| {
        for stmt in block.iter_mut().filter(|stmt| matches!(stmt.kind, StmtKind::Loop { .. })) {
            let Some((counter, mut cut)) = counter(builder, stmt, &mut first) else { continue };
            let is_spent = builder.binary(BinaryOp::Equal, counter.clone(), Expr::uint(0, nowhere));
            let current = Expr::new(ExprKind::Current, TypeId::U32, nowhere);
            let fewer = builder.binary(BinaryOp::Subtract, current, Expr::uint(1, nowhere));
            cut.push(Stmt::new(StmtKind::Break, nowhere));
            if let StmtKind::Loop { body, .. } = &mut stmt.kind {
                body.splice(0..0, [branch(is_spent, cut, Vec::new()), store(counter, fewer)]);
            }
        }
    });
    body.splice(0..0, first);
}

/// Whether it steps an integer by one towards a bound that stays put.
fn is_counted(program: &Program, analysis: &Analysis, stmt: &Stmt) -> bool {
    use BinaryOp::{Add, Greater, Less, Subtract};
    let StmtKind::Loop { condition: Some(test), step: Some(step), body, .. } = &stmt.kind else {
        return false;
    };
    let (ExprKind::Binary(order, counter, bound), ExprKind::Assign { place, value, .. }) =
        (&test.kind, &step.kind)
    else {
        return false;
    };
    let ExprKind::Binary(op, current, one) = &value.kind else { return false };
    let (test, stepped) = (analysis.value(program, test), analysis.storage(program, place));
    matches!((order, op), (Less, Add) | (Greater, Subtract))
        && matches!(place.kind, ExprKind::Local(_))
        && counter.kind == place.kind
        && (current.kind == ExprKind::Current || current.kind == place.kind)
        && one.kind == ExprKind::Literal(Literal::Int(1))
        && analysis.value(program, bound).reads & stepped == 0
        && test.reads & (SHARED | test.writes | analysis.block(program, body).writes) == 0
}
