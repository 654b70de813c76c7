//! Expressions. Operands are evaluated once each, from left to right.
//!
//! A *place* is `Local`, `Global`, `Contents`, `At`, `Texel`, `Op::View`, or a `Member`, `Index`, `Swizzle` or
//! `MatrixSwizzle` of a place. Where a value is wanted, a place is read.

use crate::{Block, FunctionId, GlobalId, LocalId, Op, TypeId, Written};
use shaderlens_model::Span;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: TypeId,
    pub span: Span,
    /// An HLSL literal without a suffix, which takes its type from its use. For the checker alone.
    pub untyped: bool,
    /// Of a `Literal` that the source spells out, and of a barrier.
    pub written: Option<Arc<Written>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    /// Of a scalar or enum type.
    Literal(Literal),
    /// Zero or false throughout, of any type. A resource in it is unset.
    Zero,
    /// Stands where a fault was reported.
    Error,
    /// For the checker's own use; lowering refuses it.
    String(String),
    Local(LocalId),
    Global(GlobalId),
    /// The data behind a buffer; its type is `BufferType::contents`.
    Contents(Box<Expr>),
    /// A value of this expression's type at a `uint` byte offset in a byte-address buffer.
    At {
        buffer: Box<Expr>,
        offset: Box<Expr>,
    },
    /// A texel of a storage texture, or of a sampled one at level 0. The coordinate is of `int` or
    /// `uint`, with the layer last. Its type is `TextureType::texel`.
    Texel {
        texture: Box<Expr>,
        coordinate: Box<Expr>,
    },
    Member(Box<Expr>, u32),
    /// Into an array, vector or matrix, by a scalar of any integer type.
    Index(Box<Expr>, Box<Expr>),
    /// Components of a vector or a scalar. One component gives a scalar.
    Swizzle(Box<Expr>, Vec<u8>),
    /// Elements of a matrix, each as `(outer, inner)`. One element gives a scalar.
    MatrixSwizzle(Box<Expr>, Vec<(u8, u8)>),
    /// A struct from its members, or an array from its elements, each of the exact type. A vector
    /// or matrix from scalars, vectors and matrices of its own scalar, whose components in order
    /// (`m[0]` first) number exactly its own. A combined sampler from a texture and a sampler.
    Construct(Vec<Expr>),
    /// Between scalars, enums, vectors and matrices, changing scalar and shape at once: one
    /// component spreads to all; a vector or matrix is cut down; a vector and a matrix with as
    /// many components take them in order. Between other types of the same structure, part by
    /// part. A resource converts to the same one with other qualifiers.
    Convert(Box<Expr>),
    /// Component by component, on matrices too.
    Unary(UnaryOp, Box<Expr>),
    /// Component by component, on matrices too (`Op::Multiply` is the matrix product). Operands
    /// have one scalar, except that a shift count may be any integer. They have one shape, or
    /// one of them is a scalar. Both are always evaluated.
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// `&&` on two `bool` scalars, which evaluates the right one only when needed.
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
    /// `?:` on a `bool` scalar, which evaluates one arm. The arms have its type, which may be any.
    Conditional(Box<Expr>, Box<Expr>, Box<Expr>),
    /// Evaluates the place, then the value, which has the place's type, and stores it. Gives the
    /// new value, or with `gives_old` the one before. `a += b` is `a = Current + b`.
    Assign {
        place: Box<Expr>,
        value: Box<Expr>,
        gives_old: bool,
    },
    /// What the place of the innermost enclosing `Assign` holds.
    Current,
    /// Each argument has its parameter's type. One for `Out` or `InOut` is a place, or `Convert` of
    /// a place, which converts in both directions.
    Call(FunctionId, Vec<Expr>),
    Op(Op, Vec<Expr>),
    /// An argument or a step of the `Definition` that this is part of.
    Operand(u32),
    /// Statements and then a value or a place, for the comma operator and for temporaries.
    Sequence(Block, Box<Expr>),
}

/// Lowering converts it to the expression's type: integers wrap and floats round.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Literal {
    Bool(bool),
    /// A `uint64_t` is held as its bits.
    Int(i64),
    /// May be infinite or NaN.
    Float(f64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Negate,
    /// On `bool`.
    Not,
    BitNot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// With the sign of the dividend, for floats too.
    Remainder,
    /// These three also take `bool`.
    And,
    Or,
    Xor,
    /// The count is taken modulo the width.
    ShiftLeft,
    ShiftRight,
    /// Comparisons give `bool` in the operands' shape.
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
}

impl BinaryOp {
    pub fn is_comparison(self) -> bool {
        use BinaryOp::*;
        matches!(self, Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual)
    }
}

impl Expr {
    pub fn new(kind: ExprKind, ty: TypeId, span: Span) -> Self {
        Self { kind, ty, span, untyped: false, written: None }
    }

    pub fn error(span: Span) -> Self {
        Self::new(ExprKind::Error, TypeId::ERROR, span)
    }

    pub fn literal(value: Literal, ty: TypeId, span: Span) -> Self {
        Self::new(ExprKind::Literal(value), ty, span)
    }

    pub fn bool(value: bool, span: Span) -> Self {
        Self::literal(Literal::Bool(value), TypeId::BOOL, span)
    }

    pub fn int(value: i32, span: Span) -> Self {
        Self::literal(Literal::Int(value.into()), TypeId::I32, span)
    }

    pub fn uint(value: u32, span: Span) -> Self {
        Self::literal(Literal::Int(value.into()), TypeId::U32, span)
    }

    pub fn op(op: Op, arguments: Vec<Self>, ty: TypeId, span: Span) -> Self {
        Self::new(ExprKind::Op(op, arguments), ty, span)
    }

    pub fn binary(op: BinaryOp, left: Self, right: Self, ty: TypeId) -> Self {
        let span = left.span.to(right.span);
        Self::new(ExprKind::Binary(op, left.into(), right.into()), ty, span)
    }

    pub fn assign(place: Self, value: Self, span: Span) -> Self {
        let ty = place.ty;
        let kind = ExprKind::Assign { place: place.into(), value: value.into(), gives_old: false };
        Self::new(kind, ty, span)
    }

    pub fn written_as(self, written: Written) -> Self {
        Self { written: Some(written.into()), ..self }
    }

    /// Itself when it already has the type.
    pub fn convert(self, ty: TypeId) -> Self {
        if self.ty == ty { self } else { self.wrap(ty, ExprKind::Convert) }
    }

    pub fn member(self, index: u32, ty: TypeId) -> Self {
        self.wrap(ty, |base| ExprKind::Member(base, index))
    }

    pub fn index(self, index: Self, ty: TypeId) -> Self {
        self.wrap(ty, |base| ExprKind::Index(base, index.into()))
    }

    pub fn swizzle(self, components: Vec<u8>, ty: TypeId) -> Self {
        self.wrap(ty, |base| ExprKind::Swizzle(base, components))
    }

    pub fn contents(self, ty: TypeId) -> Self {
        self.wrap(ty, ExprKind::Contents)
    }

    fn wrap(self, ty: TypeId, kind: impl FnOnce(Box<Self>) -> ExprKind) -> Self {
        let span = self.span;
        Self::new(kind(self.into()), ty, span)
    }

    /// What a `Member`, `Index` or swizzle selects from.
    pub fn base(&self) -> Option<&Self> {
        match &self.kind {
            ExprKind::Member(base, _)
            | ExprKind::Index(base, _)
            | ExprKind::Swizzle(base, _)
            | ExprKind::MatrixSwizzle(base, _) => Some(base),
            _ => None,
        }
    }

    /// What is left once every `base` is followed.
    pub fn root(&self) -> &Self {
        let mut root = self;
        while let Some(base) = root.base() {
            root = base;
        }
        root
    }

    /// Whether evaluating it may change anything.
    pub fn has_effects(&self) -> bool {
        let mut found = match &self.kind {
            ExprKind::Op(op, arguments) => op.has_effects(arguments.len()),
            kind => matches!(
                kind,
                ExprKind::Assign { .. } | ExprKind::Call(..) | ExprKind::Sequence(..)
            ),
        };
        self.for_each_operand(&mut |operand| found = found || operand.has_effects());
        found
    }

    /// Whether it means something only inside its function.
    pub fn needs_locals(&self) -> bool {
        let mut found = matches!(self.kind, ExprKind::Local(_) | ExprKind::Sequence(..));
        self.for_each_operand(&mut |operand| found = found || operand.needs_locals());
        found
    }

    /// Visits the operands, but not the statements of a `Sequence`.
    pub fn for_each_operand<'a>(&'a self, visit: &mut dyn FnMut(&'a Self)) {
        use ExprKind::*;
        match &self.kind {
            Literal(_) | Zero | Error | String(_) | Local(_) | Global(_) | Current | Operand(_) => {
            }
            Contents(a) | Member(a, _) | Swizzle(a, _) | MatrixSwizzle(a, _) | Convert(a) => {
                visit(a)
            }
            Unary(_, a) | Sequence(_, a) => visit(a),
            At { buffer: a, offset: b }
            | Texel { texture: a, coordinate: b }
            | Index(a, b)
            | Binary(_, a, b)
            | And(a, b)
            | Or(a, b)
            | Assign { place: a, value: b, .. } => [a, b].into_iter().for_each(|x| visit(x)),
            Conditional(a, b, c) => [a, b, c].into_iter().for_each(|x| visit(x)),
            Construct(list) | Call(_, list) | Op(_, list) => list.iter().for_each(visit),
        }
    }
}
