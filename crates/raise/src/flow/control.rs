//! Where control can go, and the small statements from which passes build it.

use crate::Builder;
use rustc_hash::FxHashSet;
use shaderlens_model::Span;
use shaderlens_tree::{
    BinaryOp, Block, Expr, ExprKind, LocalId, Stmt, StmtKind, TypeId, Types, UnaryOp,
};

/// Whether control cannot reach the end of the block, in a way that every target can see.
pub fn ends(block: &[Stmt]) -> bool {
    block.iter().rev().any(|stmt| match &stmt.kind {
        StmtKind::Return(_) | StmtKind::Break | StmtKind::Continue | StmtKind::Leave(_) => true,
        StmtKind::Block(inner) => ends(inner),
        StmtKind::If { accept, reject, .. } => ends(reject) && ends(accept),
        StmtKind::Loop { condition: None, body, .. } => !breaks(body),
        StmtKind::Switch { cases, .. } => {
            cases.iter().any(|case| case.label.is_none())
                && cases.last().is_some_and(|last| ends(&last.body))
                && !cases.iter().any(|case| breaks(&case.body))
        }
        _ => false,
    })
}

/// Whether it has a `break` for a loop or switch around it.
pub fn breaks(block: &[Stmt]) -> bool {
    search(block, &|kind| match kind {
        StmtKind::Break => Some(true),
        StmtKind::Loop { .. } | StmtKind::Switch { .. } => Some(false),
        _ => None,
    })
}

/// Whether it has a `continue` for a loop around it.
pub(crate) fn continues(block: &[Stmt]) -> bool {
    search(block, &|kind| match kind {
        StmtKind::Continue => Some(true),
        StmtKind::Loop { .. } => Some(false),
        _ => None,
    })
}

/// Whether `verdict` holds of a statement. It looks inside those for which that gives `None`.
pub(crate) fn search(block: &[Stmt], verdict: &dyn Fn(&StmtKind) -> Option<bool>) -> bool {
    fn inside(expr: &Expr, verdict: &dyn Fn(&StmtKind) -> Option<bool>) -> bool {
        let mut found =
            matches!(&expr.kind, ExprKind::Sequence(block, _) if search(block, verdict));
        expr.for_each_operand(&mut |operand| found = found || inside(operand, verdict));
        found
    }
    block.iter().any(|stmt| {
        verdict(&stmt.kind).unwrap_or_else(|| {
            let mut found = false;
            stmt.for_each_expr(&mut |expr| found = found || inside(expr, verdict));
            stmt.for_each_block(&mut |inner| found = found || search(inner, verdict));
            found
        })
    })
}

pub(crate) fn branch(condition: Expr, accept: Block, reject: Block) -> Stmt {
    let span = condition.span;
    Stmt::new(StmtKind::If { condition, accept, reject }, span)
}

/// `if (condition) jump;`
pub(crate) fn jump_if(condition: Expr, jump: StmtKind) -> Stmt {
    let jump = Stmt::new(jump, condition.span);
    branch(condition, vec![jump], Vec::new())
}

pub(crate) fn store(place: Expr, value: Expr) -> Stmt {
    let span = value.span;
    Stmt::expr(Expr::assign(place, value, span))
}

/// Statements as an expression without a value.
pub(crate) fn statements(block: Block, span: Span) -> Expr {
    let nothing = Expr::new(ExprKind::Zero, TypeId::VOID, Span::default());
    Expr::new(ExprKind::Sequence(block, nothing.into()), TypeId::VOID, span)
}

/// The opposite of a condition, as a person would write it.
pub(crate) fn not(types: &Types, mut condition: Expr) -> Expr {
    match &mut condition.kind {
        ExprKind::Unary(UnaryOp::Not, inner) => return inner.take(),
        // A NaN fails a comparison and its opposite alike.
        ExprKind::Binary(op, left, _)
            if op.is_comparison() && types.scalar_of(left.ty).is_some_and(|it| !it.is_float()) =>
        {
            *op = opposite(*op);
            return condition;
        }
        _ => {}
    }
    let (ty, span) = (condition.ty, condition.span);
    Expr::new(ExprKind::Unary(UnaryOp::Not, condition.into()), ty, span)
}

/// Of a comparison of integers.
pub(crate) fn opposite(op: BinaryOp) -> BinaryOp {
    use BinaryOp::*;
    match op {
        Equal => NotEqual,
        NotEqual => Equal,
        Less => GreaterEqual,
        LessEqual => Greater,
        Greater => LessEqual,
        _ => Less,
    }
}

pub(crate) type Locals = FxHashSet<LocalId>;

pub(crate) fn note_local(expr: &Expr, named: &mut Locals) {
    if let ExprKind::Local(local) = expr.kind {
        named.insert(local);
    }
}

/// Whether the block itself declares one of them.
pub(crate) fn declares(block: &[Stmt], locals: &Locals) -> bool {
    block
        .iter()
        .any(|stmt| matches!(&stmt.kind, StmtKind::Declare(local, _) if locals.contains(local)))
}

/// Declares these locals of `block` at the end of `outer` instead, and assigns their first values.
pub(crate) fn lift_declarations(
    builder: &mut Builder,
    block: &mut Block,
    locals: &Locals,
    outer: &mut Block,
) {
    block.retain_mut(|stmt| {
        let StmtKind::Declare(local, value) = &mut stmt.kind else { return true };
        if !locals.contains(local) {
            return true;
        }
        let declared = &mut builder.program[builder.function][*local];
        declared.qualifiers.constant = false;
        outer.push(Stmt::new(StmtKind::Declare(*local, None), Span::default()));
        let Some(value) = value.take() else { return false };
        let place = Expr::new(ExprKind::Local(*local), declared.ty, stmt.span);
        stmt.kind = StmtKind::Expr(Expr::assign(place, value, stmt.span));
        true
    });
}

/// Replaces each `Current` of the assignment whose value this is, and counts them.
pub(crate) fn replace_current(value: &mut Expr, by: &ExprKind) -> u32 {
    fn in_block(block: &mut Block, by: &ExprKind, count: &mut u32) {
        for stmt in block {
            stmt.for_each_expr_mut(&mut |expr| *count += replace_current(expr, by));
            stmt.for_each_block_mut(&mut |inner| in_block(inner, by, count));
        }
    }
    let mut count = 0;
    match &mut value.kind {
        ExprKind::Current => {
            value.kind = by.clone();
            return 1;
        }
        ExprKind::Assign { place, .. } => return replace_current(place, by),
        ExprKind::Sequence(block, _) => in_block(block, by, &mut count),
        _ => {}
    }
    value.for_each_operand_mut(&mut |operand| count += replace_current(operand, by));
    count
}
