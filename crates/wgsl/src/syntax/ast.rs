//! The syntax tree. As in WGSL's grammar, a type is an expression.

use crate::types::Element;
use shaderlens_model::Span;
use shaderlens_tree::{BinaryOp, Literal, UnaryOp};

#[derive(Default)]
pub struct Module<'a> {
    pub directives: Vec<Directive<'a>>,
    pub declarations: Vec<Declaration<'a>>,
    pub comments: Vec<Span>,
}

#[derive(Clone, Copy)]
pub struct Name<'a> {
    pub text: &'a str,
    pub span: Span,
}

pub enum Directive<'a> {
    /// The span is the whole directive's.
    Enable(Vec<Name<'a>>, Span),
    Requires(Vec<Name<'a>>),
    Diagnostic(Attribute<'a>),
}

pub struct Attribute<'a> {
    pub name: Name<'a>,
    /// `None` without parentheses.
    pub arguments: Option<Vec<Expr<'a>>>,
    pub span: Span,
}

impl<'a> Attribute<'a> {
    pub fn arguments(&self) -> &[Expr<'a>] {
        self.arguments.as_deref().unwrap_or_default()
    }
}

pub enum Declaration<'a> {
    Variable(Variable<'a>),
    Alias(Name<'a>, Expr<'a>),
    Struct(Name<'a>, Vec<Typed<'a>>),
    Function(Function<'a>),
    Assert(Expr<'a>),
    /// It could not be read beyond its name.
    Broken(Name<'a>),
}

impl<'a> Declaration<'a> {
    pub fn name(&self) -> Option<Name<'a>> {
        match self {
            Self::Variable(Variable { name, .. })
            | Self::Function(Function { name, .. })
            | Self::Alias(name, _)
            | Self::Struct(name, _)
            | Self::Broken(name) => Some(*name),
            Self::Assert(_) => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keyword {
    Var,
    Let,
    Const,
    Override,
}

pub struct Variable<'a> {
    pub attributes: Vec<Attribute<'a>>,
    pub keyword: Keyword,
    /// The address space and access mode of a `var`.
    pub template: Vec<Expr<'a>>,
    pub name: Name<'a>,
    pub ty: Option<Expr<'a>>,
    pub init: Option<Expr<'a>>,
}

/// A member or a parameter.
pub struct Typed<'a> {
    pub attributes: Vec<Attribute<'a>>,
    pub name: Name<'a>,
    pub ty: Expr<'a>,
}

pub struct Function<'a> {
    pub attributes: Vec<Attribute<'a>>,
    pub name: Name<'a>,
    pub parameters: Vec<Typed<'a>>,
    pub result_attributes: Vec<Attribute<'a>>,
    pub result: Option<Expr<'a>>,
    pub body: Block<'a>,
    /// Part of the body could not be read.
    pub is_broken: bool,
}

pub struct Block<'a> {
    pub attributes: Vec<Attribute<'a>>,
    pub statements: Vec<Stmt<'a>>,
    pub span: Span,
}

pub struct Stmt<'a> {
    pub attributes: Vec<Attribute<'a>>,
    pub kind: StmtKind<'a>,
    pub span: Span,
}

pub enum StmtKind<'a> {
    Variable(Box<Variable<'a>>),
    Assert(Expr<'a>),
    /// With an operator, a compound assignment.
    Assign(Expr<'a>, Option<BinaryOp>, Expr<'a>),
    /// `_ = value`.
    Phony(Expr<'a>),
    /// `++` or `--`.
    Step(Expr<'a>, BinaryOp),
    Call(Expr<'a>),
    Block(Block<'a>),
    /// An `if` and each `else if`, and the `else`.
    If(Vec<Branch<'a>>, Option<Block<'a>>),
    Switch(Expr<'a>, Vec<Attribute<'a>>, Vec<Clause<'a>>),
    /// Its `continuing` is among its statements.
    Loop(Block<'a>),
    Continuing(Block<'a>),
    /// A `while` is a `for` with a condition alone.
    For(Box<For<'a>>),
    Break,
    BreakIf(Expr<'a>),
    Continue,
    Return(Option<Expr<'a>>),
    Discard,
    /// It could not be read. These are the names in it.
    Broken(Vec<Name<'a>>),
}

pub struct Branch<'a> {
    pub keyword: Span,
    pub condition: Expr<'a>,
    pub body: Block<'a>,
}

pub struct Clause<'a> {
    /// `None` for `default`.
    pub selectors: Vec<(Option<Expr<'a>>, Span)>,
    pub body: Block<'a>,
}

pub struct For<'a> {
    pub init: Option<Stmt<'a>>,
    pub condition: Option<Expr<'a>>,
    pub update: Option<Stmt<'a>>,
    pub body: Block<'a>,
}

pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub span: Span,
    /// The longest way down to a leaf.
    pub depth: u32,
}

pub enum ExprKind<'a> {
    /// Stands where a fault was reported.
    Error,
    /// With its spelling.
    Literal(Literal, Element, &'a str),
    /// Without its quotes, for wgpu's `debugPrintf`.
    String(&'a str),
    Name(Box<Templated<'a>>),
    Call(Box<Templated<'a>>, Vec<Expr<'a>>),
    Index(Box<Expr<'a>>, Box<Expr<'a>>),
    Member(Box<Expr<'a>>, Name<'a>),
    Unary(UnaryOp, Box<Expr<'a>>),
    AddressOf(Box<Expr<'a>>),
    Dereference(Box<Expr<'a>>),
    Binary(Operator, Box<Expr<'a>>, Box<Expr<'a>>),
}

/// A name, with or without a template list.
pub struct Templated<'a> {
    pub name: Name<'a>,
    pub arguments: Vec<Expr<'a>>,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Plain(BinaryOp),
    And,
    Or,
}

impl Operator {
    pub const ALL: [(&'static str, Self); 18] = {
        use {BinaryOp::*, Operator::Plain};
        [
            ("+", Plain(Add)),
            ("-", Plain(Subtract)),
            ("*", Plain(Multiply)),
            ("/", Plain(Divide)),
            ("%", Plain(Remainder)),
            ("&", Plain(And)),
            ("|", Plain(Or)),
            ("^", Plain(Xor)),
            ("<<", Plain(ShiftLeft)),
            (">>", Plain(ShiftRight)),
            ("==", Plain(Equal)),
            ("!=", Plain(NotEqual)),
            ("<", Plain(Less)),
            ("<=", Plain(LessEqual)),
            (">", Plain(Greater)),
            (">=", Plain(GreaterEqual)),
            ("&&", Self::And),
            ("||", Self::Or),
        ]
    };

    pub fn spelled(text: &str) -> Option<Self> {
        Self::ALL.iter().find(|(spelling, _)| *spelling == text).map(|&(_, operator)| operator)
    }

    pub fn text(self) -> &'static str {
        Self::ALL.iter().find(|(_, operator)| *operator == self).map_or("", |&(text, _)| text)
    }
}

impl<'a> Expr<'a> {
    /// The name, if that is all there is.
    pub fn word(&self) -> Option<&'a str> {
        match &self.kind {
            ExprKind::Name(name) if name.arguments.is_empty() => Some(name.name.text),
            _ => None,
        }
    }
}

impl<'a> ExprKind<'a> {
    /// Visits the operands and template arguments.
    pub fn for_each_part<'e>(&'e self, visit: &mut dyn FnMut(&'e Expr<'a>)) {
        match self {
            Self::Error | Self::Literal(..) | Self::String(_) => {}
            Self::Name(name) => name.arguments.iter().for_each(visit),
            Self::Call(name, arguments) => name.arguments.iter().chain(arguments).for_each(visit),
            Self::Member(a, _) | Self::Unary(_, a) | Self::AddressOf(a) | Self::Dereference(a) => {
                visit(a);
            }
            Self::Index(a, b) | Self::Binary(_, a, b) => {
                visit(a);
                visit(b);
            }
        }
    }
}
