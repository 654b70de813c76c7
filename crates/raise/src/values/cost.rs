//! Whether an expression may be repeated or moved. Each test looks at a few nodes only, so that
//! asking at every node of a long expression takes linear time.

use naga::MathFunction as M;
use shaderlens_model::reflection::Access;
use shaderlens_tree::{Expr, ExprKind, Op, Program, Storage, Type};

/// Whether it has at most `budget` nodes, and `test` holds of each.
pub(crate) fn is_small(expr: &Expr, mut budget: u32, test: &dyn Fn(&Expr) -> bool) -> bool {
    fn spend(expr: &Expr, budget: &mut u32, test: &dyn Fn(&Expr) -> bool) -> bool {
        let mut holds = *budget > 0 && test(expr);
        *budget = budget.saturating_sub(1);
        expr.for_each_operand(&mut |operand| holds = holds && spend(operand, budget, test));
        holds
    }
    spend(expr, &mut budget, test)
}

/// It changes nothing, and need not be evaluated by all invocations together.
pub(crate) fn is_pure(expr: &Expr) -> bool {
    is_small(expr, 48, &|node| match &node.kind {
        ExprKind::Op(Op::Math(function), _) => !matches!(function, M::Modf | M::Frexp),
        ExprKind::Op(op, _) => matches!(
            op,
            Op::Select
                | Op::SelectReversed
                | Op::Bitcast
                | Op::Multiply
                | Op::All
                | Op::Any
                | Op::ArrayLength
                | Op::NonUniform
                | Op::TextureSize
        ),
        kind => {
            !matches!(kind, ExprKind::Assign { .. } | ExprKind::Call(..) | ExprKind::Sequence(..))
        }
    })
}

/// It reads well twice, and no other invocation can change it in between.
pub(crate) fn is_cheap(program: &Program, expr: &Expr) -> bool {
    is_small(expr, 6, &|node| match &node.kind {
        ExprKind::Global(id) => program[*id].storage != Storage::Workgroup,
        ExprKind::Contents(buffer) => {
            matches!(program.types[buffer.ty], Type::Buffer(it) if it.access == Access::Read)
        }
        ExprKind::Literal(_) | ExprKind::Zero | ExprKind::Local(_) | ExprKind::Operand(_) => true,
        ExprKind::Convert(inner) => program.types.components(inner.ty) == Some(1),
        _ => node.base().is_some(),
    })
}
