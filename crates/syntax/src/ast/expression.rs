//! Expressions, and the types that are written as expressions.

use super::{Ident, Modifiers, Name, Param, Stmt};
use shaderlens_model::Span;

/// An expression in a place where only a type makes sense.
pub type TypeExpr = Expr;

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    /// The parser has reported an error here.
    Error,
    Bool(bool),
    /// A number has its spelling last.
    Int(IntLiteral, Name),
    Float(f64, FloatSuffix, Name),
    /// With escapes decoded and neighbouring literals joined.
    String(Name),
    /// Also `void`, `this`, `This`, `none` and `auto`. `unsigned int` arrives as `uint`.
    Name(Name),
    /// `::name`
    Global(Ident),
    /// `base.member`
    Member {
        base: Box<Expr>,
        member: Ident,
    },
    /// `base::member`
    Scope {
        base: Box<Expr>,
        member: Ident,
    },
    /// `base<args>`, where each argument is a type or a value.
    Generic {
        base: Box<Expr>,
        args: Vec<Expr>,
    },
    /// `base[indices]`. Only Slang has other than one index. Outside GLSL, `base` may turn out to
    /// be a type, as in `sizeof(S[2])`, and this then means [`ExprKind::Array`].
    Index {
        base: Box<Expr>,
        indices: Vec<Expr>,
    },
    /// An array type. Declarators are folded in: `float a[2][3]` has 2 elements of `float[3]`.
    Array {
        element: Box<TypeExpr>,
        size: Option<Box<Expr>>,
    },
    /// `T*`
    Pointer(Box<TypeExpr>),
    /// `T&`
    Reference(Box<TypeExpr>),
    /// `unorm float4` or `row_major float3x3` as a generic argument or in a cast.
    Modified {
        modifiers: Box<Modifiers>,
        ty: Box<TypeExpr>,
    },
    /// A call, or a construction when the callee is a type.
    Call {
        callee: Box<Expr>,
        args: Vec<Expr>,
    },
    /// `(T)value`
    Cast {
        ty: Box<TypeExpr>,
        value: Box<Expr>,
    },
    Unary {
        op: UnaryOp,
        operand: Box<Expr>,
    },
    /// Chains lean left and hold at most `limits::CHAIN_LENGTH` operands.
    Binary {
        op: BinaryOp,
        op_span: Span,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    /// `target = value`, or `target op= value`.
    Assign {
        op: Option<BinaryOp>,
        op_span: Span,
        target: Box<Expr>,
        value: Box<Expr>,
    },
    Conditional {
        condition: Box<Expr>,
        accept: Box<Expr>,
        reject: Box<Expr>,
    },
    /// `a, b, c`
    Comma(Vec<Expr>),
    /// `{a, b, c}`
    List(Vec<Expr>),
    /// `sizeof(operand)` and its kin. The operand is a type or a value, or with a layout after
    /// it, a [`ExprKind::Comma`].
    Query {
        query: Query,
        operand: Box<Expr>,
    },
    /// Slang's `value is T`. The value may be a type.
    Is {
        value: Box<Expr>,
        ty: Box<TypeExpr>,
    },
    /// Slang's `value as T`.
    As {
        value: Box<Expr>,
        ty: Box<TypeExpr>,
    },
    /// Slang's `(params) => body`. An expression body arrives as a `return` statement.
    Lambda {
        params: Vec<Param>,
        body: Box<Stmt>,
    },
    /// Slang's `try call`, `expand pattern`, `each pack` and so on.
    Keyword {
        keyword: PrefixKeyword,
        operand: Box<Expr>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IntLiteral {
    pub value: u64,
    /// Has a `u` suffix.
    pub unsigned: bool,
    pub width: IntWidth,
    /// False for hexadecimal, octal and binary, which may take an unsigned type to fit.
    pub decimal: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntWidth {
    Default,
    /// `s`
    Short,
    /// `l` or `ll`
    Long,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatSuffix {
    None,
    /// `h` or `hf`
    Half,
    /// `f`
    Float,
    /// `l` or `lf`
    Double,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Query {
    SizeOf,
    AlignOf,
    CountOf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PrefixKeyword {
    Try,
    Expand,
    Each,
    NoDiff,
    New,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Plus,
    Negate,
    Not,
    Complement,
    PreIncrement,
    PreDecrement,
    PostIncrement,
    PostDecrement,
    /// `*p`. `p->x` arrives as `(*p).x`.
    Dereference,
    AddressOf,
}

impl UnaryOp {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Plus => "+",
            Self::Negate => "-",
            Self::Not => "!",
            Self::Complement => "~",
            Self::PreIncrement | Self::PostIncrement => "++",
            Self::PreDecrement | Self::PostDecrement => "--",
            Self::Dereference => "*",
            Self::AddressOf => "&",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    LogicalAnd,
    LogicalOr,
    /// GLSL's `^^`.
    LogicalXor,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
}

impl BinaryOp {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Remainder => "%",
            Self::ShiftLeft => "<<",
            Self::ShiftRight => ">>",
            Self::BitAnd => "&",
            Self::BitOr => "|",
            Self::BitXor => "^",
            Self::LogicalAnd => "&&",
            Self::LogicalOr => "||",
            Self::LogicalXor => "^^",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessEqual => "<=",
            Self::Greater => ">",
            Self::GreaterEqual => ">=",
        }
    }
}

impl Expr {
    pub fn new(kind: ExprKind, span: Span) -> Self {
        Self { kind, span }
    }

    /// The identifier, if this is nothing more.
    pub fn as_name(&self) -> Option<&str> {
        match &self.kind {
            ExprKind::Name(name) => Some(name),
            _ => None,
        }
    }
}
