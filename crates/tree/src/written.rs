//! What the source says beyond what it computes, kept for those who write it out again.

use crate::{Expr, Program};
use shaderlens_model::Span;

/// How the source gave a literal. Nothing in it refers to a local or a global, so a pass may copy
/// or drop it freely.
#[derive(Clone, Debug, PartialEq)]
pub enum Written {
    /// With its prefix and suffix: `0xFFu`, `1e-3`, `.5f`.
    Number(String),
    /// A case of an enum.
    Name(String),
    /// Operators and conversions on literals. Languages work these out by rules of their own, often
    /// in 64 bits, so the literal is the value and this is only its spelling.
    Folded(Expr),
}

/// The lengths in the declaration of an array, outermost first. Each is a constant expression, or
/// `None` where it was a bare number or left out. Empty when all are.
pub type WrittenLengths = Vec<Option<Expr>>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Qualifiers {
    /// Declared so that it cannot be changed.
    pub constant: bool,
    /// What computes its value must not be fused or reordered.
    pub precise: bool,
    /// It may differ between invocations where it chooses a resource.
    pub non_uniform: bool,
}

/// Advice on how to compile a loop, an `if` or a `switch`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    /// With the most iterations, if it says.
    Unroll(Option<u32>),
    DontUnroll,
    Flatten,
    DontFlatten,
    /// These four are Direct3D's alone.
    FastOpt,
    AllowUavCondition,
    ForceCase,
    Call,
}

impl Program {
    /// The comments that start inside `range`, with their marks. Whoever writes the program out
    /// asks for those between one declaration or statement and the next.
    pub fn comments_in(&self, range: Span) -> impl Iterator<Item = (Span, &str)> {
        let first = self.comments.partition_point(|comment| comment.start < range.start);
        let inside = self.comments[first..].iter().take_while(move |it| it.start < range.end);
        inside.filter_map(|&comment| Some((comment, self.sources.text(comment)?)))
    }
}
