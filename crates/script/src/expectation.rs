//! Judges results.

use crate::Assignment;
use crate::formula::{Contents, Formula, Number, Operator, Position};
use crate::selection::Slot;
use crate::slang::BufferChecks;
use crate::syntax::Unit;
use shaderlens_model::Span;
use shaderlens_model::results::{Memory, MemoryId, Verdict};
use shaderlens_model::values::Value;

/// An `expect` line, or all the `CHECK` lines of a Slang test.
#[derive(Clone, Debug, PartialEq)]
pub struct Expectation {
    pub(crate) memories: Vec<MemoryId>,
    pub(crate) test: Test,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Test {
    Line(ExpectLine),
    Slang(BufferChecks),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ExpectLine {
    pub text: String,
    pub span: Span,
    pub sides: Assignment,
    pub relation: Operator,
    pub tolerance: Option<(f64, Unit)>,
}

impl Expectation {
    /// The memories that it reads.
    pub fn memories(&self) -> &[MemoryId] {
        &self.memories
    }

    /// `contents` holds the bytes of each of `self.memories()`.
    pub fn judge(&self, memories: &[Memory], contents: &[Vec<u8>]) -> Vec<Verdict> {
        let bytes_of = |memory| {
            let place = self.memories.iter().position(|&known| known == memory);
            place.map_or(&[][..], |place| &contents[place])
        };
        match &self.test {
            Test::Line(line) => vec![line.judge(&memories[line.sides.memory()].name, &bytes_of)],
            Test::Slang(checks) => {
                checks.judge(self.memories.iter().map(|&id| (&memories[id], bytes_of(id))))
            }
        }
    }
}

impl ExpectLine {
    fn judge(&self, name: &str, contents: Contents) -> Verdict {
        let mut sides = self.sides.clone();
        for value in &mut sides.values {
            value.visit(&mut |node| {
                if let Formula::Sum(_) = node {
                    *node = Formula::Constant(node.evaluate(&Position::default(), contents));
                }
            });
        }
        let (bytes, mut failures, mut detail) = (contents(sides.memory()), 0, String::new());
        sides.each(contents, &mut |at, slot, expected| {
            let found = slot.read(bytes, 0);
            if found.is_some_and(|found| self.holds(found, expected, slot)) {
                return;
            }
            failures += 1;
            if failures == 1 {
                let found = found.map_or("missing".into(), |found| found.to_string());
                let expected = if slot.scalar.is_float() {
                    slot.rounded(expected).to_string()
                } else {
                    expected.to_string()
                };
                let link = if self.relation == Operator::Equal { "not" } else { "against" };
                detail =
                    format!("{name}{} is {found}, {link} {expected}", sides.target.describe(at));
            }
        });
        if failures > 1 {
            detail += &format!("; {failures} of {} values fail", sides.scalars());
        }
        Verdict { text: self.text.clone(), passed: failures == 0, detail, span: self.span }
    }

    fn holds(&self, found: Value, expected: Number, slot: Slot) -> bool {
        let stored = slot.rounded(expected);
        // An integer is held to the number itself, where a fill would have wrapped or cut it.
        let wanted = if slot.scalar.is_float() { stored.into() } else { expected };
        let both_nan = found.to_f64().is_nan() && wanted.float().is_nan();
        if both_nan {
            return self.relation == Operator::Equal;
        }
        let distance = Operator::Subtract.apply(found.into(), expected).float().abs();
        self.relation.apply(found.into(), wanted).is_true()
            || self.tolerance.is_some_and(|(amount, unit)| match unit {
                Unit::Absolute => distance <= amount,
                Unit::Percent => {
                    distance.is_finite() && distance <= amount / 100.0 * expected.float().abs()
                }
                Unit::Ulps => {
                    found.ulps_from(stored).map_or(distance, |ulps| ulps as f64) <= amount
                }
            })
    }
}
