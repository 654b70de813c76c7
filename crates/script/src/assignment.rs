//! Values paired with the scalars that they are for.

use crate::formula::{Contents, Formula, Number, Position};
use crate::selection::{Selection, Slot};
use shaderlens_model::results::MemoryId;
use std::ops::Range;

/// A fill or a `set` line, or the two sides of an `expect` line.
#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    pub(crate) target: Selection,
    pub(crate) values: Vec<Formula>,
    /// Whether every element takes the values. Otherwise they are a list, for the first scalars.
    pub(crate) repeats: bool,
}

impl Assignment {
    pub fn memory(&self) -> MemoryId {
        self.target.memory
    }

    /// The bytes of the memory that it may change.
    pub fn bytes(&self) -> Range<usize> {
        self.target.bytes()
    }

    /// Whether it replaces all of `bytes()`, so that what they held does not matter.
    pub fn replaces_all(&self) -> bool {
        self.scalars() == self.target.scalars() && self.target.is_dense()
    }

    /// Writes into `bytes`, which start at byte `base` of the memory and cover `self.bytes()`.
    pub fn apply(&self, bytes: &mut [u8], base: usize) {
        self.each(&|_| &[], &mut |_, slot, number| slot.write(number, bytes, base));
    }

    pub(crate) fn scalars(&self) -> usize {
        if self.repeats { self.target.scalars() } else { self.values.len() }
    }

    pub(crate) fn each(&self, contents: Contents, visit: &mut dyn FnMut(&Position, Slot, Number)) {
        let mut next = 0;
        self.target.each(self.scalars().div_ceil(self.target.width().max(1)), &mut |at, slot| {
            if let Some(formula) = self.values.get(next) {
                visit(at, slot, formula.evaluate(at, contents));
            }
            next = if self.repeats && next + 1 == self.values.len() { 0 } else { next + 1 };
        });
    }
}
