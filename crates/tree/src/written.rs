//! What the source says beyond what it computes, kept for those who write it out again.

use crate::{Expr, Program, TypeId};
use shaderlens_model::Span;

/// How the source gave a literal. Nothing in it refers to a local or a global, so a pass may copy
/// or drop it freely.
#[derive(Clone, Debug, PartialEq)]
pub enum Written {
    /// With its prefix and suffix: `0xFFu`, `1e-3`, `.5f`.
    Number(String),
    /// A case of an enum, or the function that a barrier was written as.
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
    /// Of its numbers, or of a resource's elements. They are still of 32 bits.
    pub precision: Option<Precision>,
    /// Of the elements of a texture or a typed buffer.
    pub normalized: Option<Normalized>,
    pub memory: Memory,
}

/// The least precision that will do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Precision {
    /// `lowp`, `min10float` and `min12int`.
    Low,
    /// `mediump`, `min16float`, `min16int` and `min16uint`.
    Medium,
    /// `highp`.
    High,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Normalized {
    /// `unorm`.
    Unsigned,
    /// `snorm`.
    Signed,
}

/// The memory qualifiers that stand on this very declaration: a block, a member, an image or a
/// parameter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Memory {
    pub coherent: bool,
    pub volatile: bool,
    pub restrict: bool,
    pub read_only: bool,
    pub write_only: bool,
}

/// The declaration of a `Type::Enum`.
#[derive(Clone, Debug)]
pub struct Enum {
    pub ty: TypeId,
    /// Its cases are named through it, as `Colour::Red`.
    pub scoped: bool,
    pub cases: Vec<EnumCase>,
}

#[derive(Clone, Debug)]
pub struct EnumCase {
    pub name: String,
    pub value: i64,
    /// The constant expression that gave the value, if one did.
    pub written: Option<Expr>,
    pub span: Span,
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
