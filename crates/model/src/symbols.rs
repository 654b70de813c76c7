//! What a checker tells an editor about the names in a source.

use crate::options::ReadOptions;
use crate::{Scalar, Span};
use serde::Serialize;

/// Longer text gets no help, as it would come too late.
pub const MAX_BYTES: usize = 1 << 20;

/// Checks a source for an editor. If it has faults of syntax, what `mend` gives is checked instead,
/// and all spans and offsets are then that text's.
pub type Indexer = fn(&str, &ReadOptions, mend: &mut dyn FnMut() -> String) -> Index;

pub struct Index {
    pub declarations: Vec<Symbol>,
    /// Each name that was checked, and its declaration unless it is built in. Of several entries
    /// for one name, the last holds.
    pub uses: Vec<(Span, Option<Span>)>,
    pub checker: Box<dyn Checked>,
}

/// A checker that has been through a source, and can be asked about any place in it.
pub trait Checked {
    /// What is in scope, nearest first: everything, or what has this name.
    fn visible(&mut self, offset: u32, name: Option<&str>) -> Vec<Symbol>;

    /// What can follow an expression and a `.` or `::`. `macros` holds `#define` lines.
    fn members(&mut self, offset: u32, macros: &str, expression: &str) -> Members;

    /// Those that are listed. `built_in` also knows the names that follow a pattern.
    fn built_in_names(&mut self) -> Vec<String>;

    /// The name of a WGSL attribute starts with `@`.
    fn built_in(&mut self, name: &str) -> Option<Symbol>;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Keyword,
    Type,
    Function,
    Method,
    #[default]
    Variable,
    Constant,
    Property,
}

#[derive(Clone, Debug, Default)]
pub struct Symbol {
    pub name: String,
    pub kind: Kind,
    /// Its name in its declaration, unless it is built in.
    pub declared: Option<Span>,
    /// Of a value. Empty where it is not known.
    pub ty: String,
    /// Of a built-in type of numbers.
    pub shape: Option<Shape>,
    /// Of a built-in function. Empty where they depend on the arguments.
    pub forms: Vec<Form>,
}

/// A vector has one `outer`, and a scalar one `inner` too.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub scalar: Scalar,
    pub outer: u8,
    pub inner: u8,
}

/// One overload.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Form {
    /// The name and the type of each. Either may be empty.
    pub parameters: Vec<(String, String)>,
    pub result: String,
}

#[derive(Default)]
pub struct Members {
    /// The type that has them.
    pub owner: String,
    pub symbols: Vec<Symbol>,
    /// For a vector, the letters of its components in each set.
    pub letters: Vec<&'static str>,
    /// For a vector, the types of swizzles of one to four letters.
    pub swizzles: Vec<String>,
}

impl Symbol {
    pub fn new(name: &str, kind: Kind) -> Self {
        Self { name: name.into(), kind, ..Self::default() }
    }
}

impl Kind {
    pub fn is_callable(self) -> bool {
        matches!(self, Self::Function | Self::Method)
    }
}
