//! Statements.

use crate::{Expr, Hint, LocalId};
use shaderlens_model::Span;

pub type Block = Vec<Stmt>;

#[derive(Clone, Debug, PartialEq)]
pub struct Stmt {
    pub kind: StmtKind,
    pub hints: Vec<Hint>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StmtKind {
    Expr(Expr),
    /// Brings a local into scope, with a value of its type or an unspecified one.
    Declare(LocalId, Option<Expr>),
    /// Evaluates a place once, and makes the local another name for it.
    Alias(LocalId, Expr),
    Block(Block),
    /// Every condition is a `bool` scalar.
    If {
        condition: Expr,
        accept: Block,
        reject: Block,
    },
    /// `for`, `while`, and with `test_first` false `do`. `continue` goes to `step`, then to the test.
    Loop {
        condition: Option<Expr>,
        test_first: bool,
        body: Block,
        step: Option<Expr>,
    },
    /// On any integer or enum. Control falls from each case into the next. Labels are distinct.
    Switch {
        selector: Expr,
        cases: Vec<Case>,
    },
    /// A block that `Leave` with the same number leaves from any depth, for a labelled `break`.
    Labelled(u32, Block),
    Leave(u32),
    Break,
    Continue,
    Return(Option<Expr>),
    Discard,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    /// `None` for `default`.
    pub label: Option<i64>,
    /// The constant expression that gave the label.
    pub written: Option<Expr>,
    pub body: Block,
}

impl Case {
    pub fn new(label: Option<i64>, body: Block) -> Self {
        Self { label, written: None, body }
    }
}

impl Stmt {
    pub fn new(kind: StmtKind, span: Span) -> Self {
        Self { kind, hints: Vec::new(), span }
    }

    pub fn expr(expr: Expr) -> Self {
        let span = expr.span;
        Self::new(StmtKind::Expr(expr), span)
    }
}
