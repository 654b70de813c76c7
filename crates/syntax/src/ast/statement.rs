//! Statements.

use super::{Attribute, Decl, Expr, Ident, Param};
use shaderlens_model::Span;

#[derive(Clone, Debug, PartialEq)]
pub struct Stmt {
    pub kind: StmtKind,
    /// `[unroll]`, `[[flatten]]` and the like. Those of a declaration are in its modifiers.
    pub attributes: Vec<Attribute>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub statements: Vec<Stmt>,
    /// From the opening brace to the closing one.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StmtKind {
    /// The parser has reported an error here.
    Error,
    Empty,
    Block(Block),
    /// One entry for each declarator: `int a, b;` gives two. They belong to the enclosing scope.
    Declare(Vec<Decl>),
    Expr(Expr),
    /// A whole `else if` chain, flat, so that walking it needs no recursion.
    If {
        branches: Vec<Branch>,
        otherwise: Option<Box<Stmt>>,
    },
    Switch {
        selector: Expr,
        cases: Vec<Case>,
    },
    While {
        condition: Condition,
        body: Box<Stmt>,
    },
    DoWhile {
        body: Box<Stmt>,
        condition: Expr,
    },
    For {
        init: Option<Box<Stmt>>,
        condition: Option<Condition>,
        step: Option<Expr>,
        body: Box<Stmt>,
    },
    /// Only Slang has labels.
    Break(Option<Ident>),
    Continue,
    Discard,
    Return(Option<Expr>),
    /// Slang's `label: statement`.
    Labeled {
        label: Ident,
        body: Box<Stmt>,
    },
    Defer(Box<Stmt>),
    Throw(Expr),
    /// Slang's `do { } catch (e: E) { }`.
    DoCatch {
        body: Box<Stmt>,
        catches: Vec<Catch>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Branch {
    pub condition: Condition,
    pub body: Stmt,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    Expr(Expr),
    /// A variable with an initialiser: `while (bool b = f())`, or Slang's `if (let x = optional)`.
    Declare(Box<Decl>),
}

/// A run of labels and the statements up to the next label. All cases share one scope.
#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub labels: Vec<CaseLabel>,
    pub body: Vec<Stmt>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CaseLabel {
    /// `None` for `default`.
    pub value: Option<Expr>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Catch {
    pub error: Option<Param>,
    pub body: Stmt,
}
