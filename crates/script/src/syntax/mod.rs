//! The statements of a script, and their parser.

mod comments;
mod cursor;
mod expression;
mod lines;
mod statement;

pub use comments::{Comment, comments};
pub use cursor::{Cursor, Token};
pub use lines::{parse, parse_file};
pub use statement::{parse_generated, parse_line};

use crate::formula::{Number, Operator};
use crate::{AddressMode, CompareFunction};
use shaderlens_model::{Span, TexelFormat};
use std::rc::Rc;

#[derive(Clone, Debug)]
pub struct Statement {
    pub command: Command,
    /// Its text, without the comment mark. For a block, its first line.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Command {
    Declare(Declaration),
    Sampler { name: Path, linear: bool, address: AddressMode, compare: Option<CompareFunction> },
    Let { name: Name, value: Expression },
    Set { target: Path, values: Values },
    Run(Run),
    Swap(Path, Path),
    For { name: Name, from: Expression, to: Expression, body: Vec<Statement> },
    Frame(Vec<Statement>),
    Slider { target: Path, range: Vec<Expression>, start: Option<Expression> },
    Show { target: Path, view: Option<Name>, width: Option<Expression> },
    Expect(Expect),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Buffer,
    Texture,
    Tensor,
}

impl Kind {
    pub fn word(self) -> &'static str {
        match self {
            Self::Buffer => "buffer",
            Self::Texture => "texture",
            Self::Tensor => "tensor",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Declaration {
    pub kind: Kind,
    pub name: Path,
    pub sizes: Vec<Expression>,
    pub format: Option<TexelFormat>,
    /// 0 asks for every level.
    pub mips: Option<Expression>,
    pub fill: Option<Values>,
    /// A Slang test's data, and the size to pad it to.
    pub data: Option<(Rc<Vec<u8>>, u64)>,
}

#[derive(Clone, Debug)]
pub struct Run {
    pub entry: Name,
    pub groups: Vec<Expression>,
    /// A resource, and the memory to bind to it.
    pub rebindings: Vec<(Path, Path)>,
}

#[derive(Clone, Debug)]
pub struct Expect {
    pub text: String,
    pub target: Path,
    pub relation: Operator,
    pub values: Values,
    pub tolerance: Option<(Expression, Unit)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Absolute,
    Percent,
    Ulps,
}

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

/// A name and what follows it: `particles[3].pos`.
#[derive(Clone, Debug)]
pub struct Path {
    pub root: String,
    pub accessors: Vec<Accessor>,
    /// As written, without spaces.
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Accessor {
    Field(Name),
    Index(Expression),
    Range(Expression, Expression),
}

#[derive(Clone, Debug)]
pub struct Values {
    pub items: Vec<Expression>,
    /// Written in square brackets, so that even one item is a list.
    pub bracketed: bool,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Expression {
    pub node: Node,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Node {
    Number(Number),
    /// A number written as its bits, in hex or with `~`, which suits either sign of integer.
    Bits(Number),
    Path(Path),
    Call(Name, Vec<Expression>),
    /// A prefix operator is a binary one with a constant on its left.
    Binary(Operator, Box<[Expression; 2]>),
    Conditional(Box<[Expression; 3]>),
}

impl Expression {
    pub fn is_literal(&self) -> bool {
        matches!(self.node, Node::Number(_) | Node::Bits(_))
    }
}

/// Calls `visit` on every statement, those inside blocks included.
pub fn walk<'a>(statements: &'a [Statement], visit: &mut dyn FnMut(&'a Statement)) {
    for statement in statements {
        visit(statement);
        if let Command::For { body, .. } | Command::Frame(body) = &statement.command {
            walk(body, visit);
        }
    }
}
