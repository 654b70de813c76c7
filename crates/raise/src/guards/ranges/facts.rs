//! What conditions and stores tell of an expression, until it changes.

use super::{Claim, Fact, RECENT_FACTS, Range, Ranges, is_word};
use crate::flow::control::opposite;
use crate::flow::effects::{Effects, SHARED, Set, Use};
use crate::flow::saving::is_small;
use shaderlens_tree::{BinaryOp, Expr, ExprKind, Program, UnaryOp};

/// The most nodes in an expression that a fact is about.
const SUBJECT_NODES: u32 = 12;

impl Ranges {
    /// What it reads, if it is short, and only this invocation can change that.
    pub(super) fn stable(&self, program: &Program, expr: &Expr, how: Use) -> Option<Set> {
        let effects =
            is_small(expr, SUBJECT_NODES).then(|| self.analysis.evaluating(program, expr, how))?;
        (effects.writes == 0 && effects.reads & (SHARED | self.written) == 0)
            .then_some(effects.reads)
    }

    pub(super) fn claim(&mut self, program: &Program, subject: &Expr, claim: Claim) {
        let array = match &claim {
            Claim::Within(_) | Claim::Each(_) => Some(0),
            Claim::Below(array) | Claim::LengthOf(array) => self.stable(program, array, Use::Name),
        };
        if let Some((own, array)) = self.stable(program, subject, Use::Value).zip(array) {
            let facts = &mut self.facts;
            // What is too old to be forgotten must not count again when later facts go.
            if let Some(old) = facts.len().checked_sub(RECENT_FACTS) {
                facts[old].is_alive &= facts[old].reads == 0;
            }
            facts.push(Fact {
                subject: subject.clone(),
                reads: own | array,
                is_alive: true,
                claim,
            });
        }
    }

    pub(super) fn forget(&mut self, effects: Effects) {
        for fact in self.facts.iter_mut().rev().take(RECENT_FACTS) {
            fact.is_alive &= fact.reads & effects.writes == 0;
        }
    }

    /// Learns from a condition that has this value.
    pub(super) fn assume(&mut self, program: &Program, condition: &Expr, truth: bool, depth: u32) {
        use BinaryOp::*;
        match (&condition.kind, truth) {
            _ if depth > 8 => {}
            (ExprKind::Unary(UnaryOp::Not, inner), _) => {
                self.assume(program, inner, !truth, depth + 1)
            }
            (ExprKind::And(left, right) | ExprKind::Binary(And, left, right), true)
            | (ExprKind::Or(left, right) | ExprKind::Binary(Or, left, right), false) => {
                self.assume(program, left, truth, depth + 1);
                self.assume(program, right, truth, depth + 1);
            }
            (ExprKind::Binary(op, left, right), _) if op.is_comparison() && is_word(left) => {
                let op = if truth { *op } else { opposite(*op) };
                let mirrored = match op {
                    Less => Greater,
                    LessEqual => GreaterEqual,
                    Greater => Less,
                    GreaterEqual => LessEqual,
                    same => same,
                };
                self.compare(program, left, op, right);
                self.compare(program, right, mirrored, left);
            }
            _ => {}
        }
    }

    fn compare(&mut self, program: &Program, subject: &Expr, op: BinaryOp, bound: &Expr) {
        if matches!(subject.kind, ExprKind::Literal(_)) {
            return;
        }
        let (own, other) = (self.of(program, subject), self.of(program, bound));
        let is_edge = op == BinaryOp::NotEqual && other.is_within(own.least, own.least);
        let known = Range::such_that(if is_edge { BinaryOp::Greater } else { op }, other);
        if known.both(own) != own {
            self.claim(program, subject, Claim::Within(known));
        }
        // As a `uint`, an `int` that is small enough is not negative.
        let unsigned = match &subject.kind {
            ExprKind::Convert(inner) if is_word(inner) && own.least >= 0.0 => Some(&**inner),
            _ => None,
        };
        if let Some(inner) = unsigned.filter(|_| known.most <= i32::MAX.into()) {
            self.claim(program, inner, Claim::Within(known.both(own)));
        }
        if let Some(array) =
            self.measured(bound).filter(|_| op == BinaryOp::Less && own.least >= 0.0).cloned()
        {
            self.claim(program, unsigned.unwrap_or(subject), Claim::Below(array));
        }
    }

    pub(super) fn stored(&mut self, program: &Program, place: &Expr, value: &Expr) {
        if let Some(array) = self.measured(value).cloned() {
            self.claim(program, place, Claim::LengthOf(array));
        }
        let range = self.of(program, value);
        if is_word(place) && range != self.of(program, place) {
            self.claim(program, place, Claim::Within(range));
        }
    }
}
