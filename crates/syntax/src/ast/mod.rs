//! The syntax tree of all three dialects.
//!
//! Types are expressions, as they are in Slang: `T.Element`, `vector<float, N>` and `S[2]` mean a
//! type or a value according to what their names resolve to, which only the checker knows.

mod declaration;
mod expression;
mod statement;
mod walk;

pub use declaration::*;
pub use expression::*;
pub use statement::*;
pub use walk::Node;

use shaderlens_model::Span;
use std::rc::Rc;

/// The text of an identifier. Equal names of one file share their storage.
pub type Name = Rc<str>;

#[derive(Clone, Debug, PartialEq)]
pub struct Ident {
    pub name: Name,
    pub span: Span,
}

/// One source file with everything that it includes.
#[derive(Clone, Debug, Default)]
pub struct Module {
    pub declarations: Vec<Decl>,
    pub version: Option<Version>,
    /// The year in Slang's `#language`.
    pub slang_version: Option<u32>,
    /// The supported ones, and `all`, in source order. The others have been reported.
    pub extensions: Vec<Extension>,
    /// The pragmas that the preprocessor does not handle itself, such as `pack_matrix`.
    pub pragmas: Vec<Pragma>,
    /// In order, without those in directives and in skipped text.
    pub comments: Vec<Span>,
    /// The name of each attribute in use, but for those that the source declares.
    pub attribute_names: Vec<Ident>,
}

/// `#version 310 es`
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Version {
    pub number: u32,
    pub profile: Profile,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    Core,
    Compatibility,
    Es,
}

/// `#extension NAME : BEHAVIOR`
#[derive(Clone, Debug, PartialEq)]
pub struct Extension {
    pub name: Ident,
    pub behavior: ExtensionBehavior,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExtensionBehavior {
    Require,
    Enable,
    Warn,
    Disable,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pragma {
    /// The tokens after `#pragma`: `pack_matrix`, `(`, `row_major`, `)`.
    pub words: Vec<Name>,
    pub span: Span,
}
