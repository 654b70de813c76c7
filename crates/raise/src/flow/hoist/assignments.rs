//! Assignments, and the `Current` in their values.

use super::{Hoist, Position, Split};
use crate::flow::control::replace_current;
use crate::flow::effects::{Effects, SHARED, Use};
use crate::flow::saving::{Pin, placed, save};
use shaderlens_tree::{BinaryOp, Block, Expr, ExprKind, Literal, Stmt, rewrite_exprs};

impl Hoist<'_> {
    pub(super) fn assignment(
        &mut self,
        expr: &mut Expr,
        position: Position,
        out: &mut Block,
    ) -> Split {
        let is_used = position != Position::Statement;
        let is_named = is_used && self.is_named(expr, position);
        let ExprKind::Assign { place, value, gives_old } = &mut expr.kind else {
            return Split::default();
        };
        *gives_old &= is_used || is_step(value);
        let leaves = is_named || *gives_old && !is_step(value);
        let first = self.expr(place, Use::Write, Position::Operand, out);
        let (start, storage) = (out.len(), self.analysis.storage(self.builder.program, place));

        // `Current` may move out of this assignment, or into another.
        let mark = ExprKind::Operand(self.analysis.marks.len() as u32);
        let reads = replace_current(value, &mark);
        self.analysis.marks.push(storage);
        let inside = if is_used && !leaves { Position::Operand } else { Position::Value };
        let mut second = self.expr(value, Use::Value, inside, out);
        let is_plain =
            storage & SHARED == 0 && !place.contains(&|it| matches!(it.kind, ExprKind::Index(..)));
        let reads_back = leaves && !*gives_old && is_plain && storage != 0;
        if second.left.assigns & storage != 0 || leaves && !*gives_old && !reads_back {
            save(&mut self.builder, out, None, value);
            second = second.all_moved();
        }
        self.analysis.marks.pop();
        let is_compound = reads == 1
            && second.left.writes & storage == 0
            && matches!(&value.kind, ExprKind::Binary(_, left, _) if left.kind == mark);

        let repeated = reads > 0 && !is_compound || leaves && *gives_old;
        let mut later = if repeated { second.all() } else { self.overtaking(second) };
        later.reads |= first.left.assigns & storage;
        let mut before = Vec::new();
        if repeated || first.left.conflicts(later) {
            Pin::new(self.analysis, later, repeated).place(&mut self.builder, &mut before, place);
        }
        let mut moved = first.moved | second.moved;
        if !before.is_empty() {
            moved |= first.left;
        }
        let old = (leaves && *gives_old)
            .then(|| self.builder.save(&mut before, "previous", (**place).clone()));
        if is_compound && let ExprKind::Binary(_, left, _) = &mut value.kind {
            left.kind = ExprKind::Current;
        } else if reads > 0 {
            let restore = &mut |part: &mut Expr| {
                if part.kind == mark {
                    *part = placed(old.as_ref().unwrap_or(place), part);
                }
            };
            rewrite_exprs(&mut out[start..], restore);
            value.rewrite(restore);
        }
        out.splice(start..start, before);

        let own = Effects { assigns: storage, ..Effects::writing(storage) };
        let split = Split { moved, left: first.left | second.left | own };
        if !leaves {
            return split;
        }
        *gives_old = false;
        let result = old.unwrap_or_else(|| if reads_back { &**place } else { &**value }.clone());
        out.push(Stmt::expr(std::mem::replace(expr, result)));
        Split { moved: split.all(), left: Effects::reading(if reads_back { storage } else { 0 }) }
    }
}

/// Whether `++` or `--` gives it.
fn is_step(value: &Expr) -> bool {
    matches!(&value.kind, ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract, left, right)
        if left.kind == ExprKind::Current
            && matches!(right.kind, ExprKind::Literal(Literal::Int(1) | Literal::Float(1.0))))
}
