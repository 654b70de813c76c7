//! Whether control can reach the end of a function.

use shaderlens_tree::{Evaluator, Expr, Literal, Stmt, StmtKind};

pub(super) fn may_end(body: &[Stmt], evaluator: Evaluator) -> bool {
    Paths { evaluator, breaks: false, continues: false, left: Vec::new() }.passes(body)
}

/// The jumps that can be reached, out of what is being followed.
struct Paths<'a> {
    evaluator: Evaluator<'a>,
    breaks: bool,
    continues: bool,
    left: Vec<u32>,
}

impl Paths<'_> {
    fn passes(&mut self, block: &[Stmt]) -> bool {
        block.iter().all(|stmt| self.passes_statement(stmt))
    }

    fn may_be(&self, condition: &Expr, truth: bool) -> bool {
        self.evaluator.literal(condition) != Some(Literal::Bool(!truth))
    }

    fn passes_statement(&mut self, stmt: &Stmt) -> bool {
        match &stmt.kind {
            StmtKind::Expr(_) | StmtKind::Declare(..) | StmtKind::Alias(..) => return true,
            StmtKind::Block(body) => return self.passes(body),
            StmtKind::Labelled(label, body) => {
                return self.passes(body) || self.left.contains(label);
            }
            StmtKind::If { condition, accept, reject } => {
                return (self.may_be(condition, true) && self.passes(accept))
                    | (self.may_be(condition, false) && self.passes(reject));
            }
            StmtKind::Loop { condition, test_first, body, .. } => {
                let outer = (std::mem::take(&mut self.breaks), std::mem::take(&mut self.continues));
                let is_tested = self.passes(body) || self.continues || *test_first;
                let ends = self.breaks
                    || is_tested && condition.as_ref().is_some_and(|it| self.may_be(it, false));
                (self.breaks, self.continues) = outer;
                return ends;
            }
            StmtKind::Switch { cases, .. } => {
                let outer = std::mem::take(&mut self.breaks);
                let falls_out = cases.iter().fold(true, |_, case| self.passes(&case.body));
                let has_default = cases.iter().any(|case| case.label.is_none());
                return std::mem::replace(&mut self.breaks, outer) || falls_out || !has_default;
            }
            StmtKind::Leave(label) => self.left.push(*label),
            StmtKind::Break => self.breaks = true,
            StmtKind::Continue => self.continues = true,
            StmtKind::Return(_) | StmtKind::Discard => {}
        }
        false
    }
}
