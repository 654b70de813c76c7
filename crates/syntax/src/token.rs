//! Tokens, and the table that gives each spelling a number.

use crate::ast::Name;
use rustc_hash::FxHashMap;
use shaderlens_model::Span;

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub starts_line: bool,
    pub after_space: bool,
    /// Named a macro while that macro was being expanded, and so is never expanded.
    pub inert: bool,
    pub symbol: Symbol,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    /// A string or character literal, quotes included.
    Quoted,
    Punctuation,
    /// A character that belongs to no token. It is an error only outside skipped text.
    Stray,
    /// Marks where the replacement of the macro `symbol` ends.
    MacroEnd,
    End,
}

impl Token {
    pub fn new(kind: Kind, symbol: Symbol, span: Span) -> Self {
        Self { kind, starts_line: false, after_space: true, inert: false, symbol, span }
    }

    pub fn end(at: u32) -> Self {
        Self { starts_line: true, ..Self::new(Kind::End, sym::EMPTY, Span::new(at, at)) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Symbol(u32);

impl Symbol {
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// A keyword that is a name in no dialect.
    pub fn is_reserved(self) -> bool {
        (sym::IF..=sym::FALSE).contains(&self)
    }
}

pub struct Symbols {
    names: Vec<Name>,
    numbers: FxHashMap<Name, Symbol>,
}

impl Symbols {
    pub fn new() -> Self {
        let numbers = FxHashMap::with_capacity_and_hasher(448, Default::default());
        let mut symbols = Self { names: Vec::with_capacity(448), numbers };
        for spelling in SPELLINGS {
            symbols.intern(spelling);
        }
        symbols
    }

    pub fn intern(&mut self, text: &str) -> Symbol {
        if let Some(symbol) = self.find(text) {
            return symbol;
        }
        let (name, symbol) = (Name::from(text), Symbol(self.names.len() as u32));
        self.names.push(name.clone());
        self.numbers.insert(name, symbol);
        symbol
    }

    pub fn find(&self, text: &str) -> Option<Symbol> {
        self.numbers.get(text).copied()
    }

    pub fn name(&self, symbol: Symbol) -> &Name {
        &self.names[symbol.index()]
    }

    pub fn count(&self) -> usize {
        self.names.len()
    }
}

macro_rules! known_symbols {
    ($($name:ident $spelling:literal)*) => {
        const SPELLINGS: &[&str] = &[$($spelling),*];

        /// The symbols that every table starts with.
        pub mod sym {
            #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
            enum Position { $($name),* }
            $(pub const $name: super::Symbol = super::Symbol(Position::$name as u32);)*
        }
    };
}

known_symbols! {
    EMPTY ""
    OPEN_PAREN "(" CLOSE_PAREN ")" OPEN_BRACKET "[" CLOSE_BRACKET "]" OPEN_BRACE "{" CLOSE_BRACE "}"
    COMMA "," SEMICOLON ";" COLON ":" SCOPE "::" DOT "." ELLIPSIS "..." QUESTION "?" ARROW "->"
    FAT_ARROW "=>" HASH "#" PASTE "##"
    PLUS "+" MINUS "-" STAR "*" SLASH "/" PERCENT "%" AMPERSAND "&" BAR "|" CARET "^" TILDE "~"
    BANG "!" LESS "<" GREATER ">" LESS_EQUAL "<=" GREATER_EQUAL ">=" EQUAL "==" NOT_EQUAL "!="
    AND "&&" OR "||" XOR "^^" SHIFT_LEFT "<<" SHIFT_RIGHT ">>" INCREMENT "++" DECREMENT "--"
    ASSIGN "=" PLUS_ASSIGN "+=" MINUS_ASSIGN "-=" STAR_ASSIGN "*=" SLASH_ASSIGN "/="
    PERCENT_ASSIGN "%=" AMPERSAND_ASSIGN "&=" BAR_ASSIGN "|=" CARET_ASSIGN "^="
    SHIFT_LEFT_ASSIGN "<<=" SHIFT_RIGHT_ASSIGN ">>="

    IF "if" ELSE "else" FOR "for" WHILE "while" DO "do" SWITCH "switch" CASE "case"
    DEFAULT "default" BREAK "break" CONTINUE "continue" RETURN "return" DISCARD "discard"
    STRUCT "struct" CONST "const" TRUE "true" FALSE "false"

    CLASS "class" INTERFACE "interface" ENUM "enum" NAMESPACE "namespace"
    TEMPLATE "template" TYPENAME "typename" OPERATOR "operator"
    UNSIGNED "unsigned" VOID "void" LAYOUT "layout"
    PRECISION "precision" LET "let" VAR "var" TYPEALIAS "typealias" WHERE "where"
    IS "is" AS "as" EACH "each" EXPAND "expand" DEFINED "defined" VA_ARGS "__VA_ARGS__"
}
