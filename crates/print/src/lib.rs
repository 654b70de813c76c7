//! What the printers of HLSL, GLSL and WGSL share: names, precedence, statements, comments, line
//! breaks and the line map. A printer implements [`Syntax`] for what its language spells in its own way.

mod breaks;
mod code;
mod comments;
mod expressions;
mod literals;
mod locals;
mod names;
mod order;
mod page;
mod statements;
mod words;

pub use code::{Code, Precedence};
pub use expressions::{arguments, binary, call, common, conditional, unary};
pub use literals::{number, quoted, spelled, value_of};
pub use names::{Names, Spelling};
pub use order::declarations;
pub use page::Page;
pub use statements::{block, function, statement};
pub use words::{collective_name, format_name};

use shaderlens_model::output::Output;
use shaderlens_model::{Diagnostic, Language, Span};
use shaderlens_tree::{BinaryOp, Case, Expr, FunctionId, LocalId, Program, Stmt, TypeId};

/// What a language spells in its own way.
pub trait Syntax<'a> {
    fn printer(&mut self) -> &mut Printer<'a>;

    /// Whatever the language has no way of its own for goes to [`common`].
    fn expr(&mut self, expr: &'a Expr) -> Code;

    /// Without the semicolon.
    fn declaration(&mut self, local: LocalId, value: Option<&'a Expr>) -> String;

    /// The label of a case that is not the default, for a selector of this type.
    fn label(&mut self, case: &'a Case, selector: TypeId) -> String;

    /// An expression that is a whole statement, without the semicolon.
    fn effect(&mut self, expr: &'a Expr) -> String {
        self.expr(expr).to_string()
    }

    /// Whether `left op= right` means what the tree does.
    fn has_compound(&mut self, _op: BinaryOp, _left: TypeId, _right: TypeId) -> bool {
        true
    }

    /// The attributes of a loop, an `if` or a `switch`.
    fn hints(&mut self, _stmt: &'a Stmt) -> String {
        String::new()
    }

    /// Writes a statement to the page in a way of the language's own, and says whether it did.
    fn own_statement(&mut self, _stmt: &'a Stmt) -> bool {
        false
    }
}

/// The state that every printer has.
pub struct Printer<'a> {
    pub program: &'a Program,
    /// The language that is written.
    pub language: Language,
    pub names: Names,
    pub page: Page<'a>,
    /// The function whose locals are named. See [`Self::enter`].
    pub function: FunctionId,
    /// The places of the assignments around the expression that is being written.
    assigned: Vec<&'a Expr>,
    /// The innermost statement of the user's that is being written.
    span: Span,
    error: Option<Diagnostic>,
}

impl<'a> Printer<'a> {
    pub fn new(program: &'a Program, language: Language, names: Names) -> Self {
        Self {
            program,
            language,
            names,
            page: Page::new(program, language != Language::Wgsl),
            function: FunctionId(0),
            assigned: Vec::new(),
            span: Span::default(),
            error: None,
        }
    }

    /// Names the parameters and locals of a function, which comes before its signature is written.
    pub fn enter(&mut self, function: FunctionId) {
        self.function = function;
        self.names.enter(self.program, function);
        self.span = self.program[function].span;
    }

    /// Notes that this cannot be written, and gives a stand-in. The first error is the one reported.
    pub fn fail(&mut self, message: impl Into<String>, span: Span) -> Code {
        let span = [span, self.span].into_iter().find(|it| it.end > it.start);
        self.error.get_or_insert_with(|| Diagnostic::error(message, span));
        Code::atom("?")
    }

    /// [`Self::fail`] for something that the language does not have.
    pub fn lacks(&mut self, what: &str, span: Span) -> Code {
        let language = self.language.title();
        self.fail(format!("{what} cannot be translated to {language}"), span)
    }

    /// An output with its text, and its line map if that is wanted.
    pub fn finish(self, line_map: bool) -> Result<Output, Diagnostic> {
        if let Some(error) = self.error {
            return Err(error);
        }
        let (text, lines) = self.page.finish()?;
        Ok(Output { text, lines: if line_map { lines } else { Vec::new() }, ..Output::default() })
    }
}
