//! A recursive-descent parser that reports an error, skips to a safe place and goes on.

mod declaration;
mod definition;
mod expression;
mod function;
mod generics;
mod lookahead;
mod modifiers;
mod names;
mod statement;
mod types;
mod variable;

use crate::Report;
use crate::ast::{Decl, Expr, ExprKind, Ident};
use crate::token::{Kind, Symbol, Symbols, Token, sym};
use declaration::Place;
use names::Names;
use shaderlens_model::limits::{CHAIN_LENGTH, NESTING};
use shaderlens_model::{Diagnostic, Language, Span};

/// With `tuples`, as from Slang 2026 on, `(a, b)` is a tuple rather than a comma expression.
/// Also gives [`crate::ast::Module::attribute_names`].
pub fn file(
    tokens: &[Token],
    symbols: &Symbols,
    report: &mut Report,
    language: Language,
    tuples: bool,
) -> (Vec<Decl>, Vec<Ident>) {
    let mut parser = Parser {
        names: Names::new(tokens, symbols, language),
        closers: lookahead::match_brackets(tokens),
        tokens,
        position: 0,
        symbols,
        report,
        glsl: language == Language::Glsl,
        slang: language == Language::Slang,
        tuples,
        in_angles: false,
        depth: 0,
        height: 0,
        last_error: None,
        anonymous: 0,
        attribute_names: Vec::new(),
    };
    let mut declarations = parser.declarations(Place::File);
    while !parser.at_end() {
        parser.fail("this `}` closes nothing", parser.peek().span);
        parser.bump();
        declarations.append(&mut parser.declarations(Place::File));
    }
    (declarations, parser.attribute_names)
}

/// An error has been reported.
struct Failed;

type Parse<T> = Result<T, Failed>;

struct Parser<'a> {
    tokens: &'a [Token],
    /// For each opening bracket, the position of its partner, or 0.
    closers: Vec<u32>,
    position: usize,
    symbols: &'a Symbols,
    report: &'a mut Report,
    names: Names,
    glsl: bool,
    slang: bool,
    tuples: bool,
    /// `>` closes generic arguments here, and is no operator.
    in_angles: bool,
    depth: usize,
    /// The most chained operators on any path down from the expression being built.
    height: usize,
    /// The position of the last error. One token gets one error.
    last_error: Option<usize>,
    anonymous: u32,
    attribute_names: Vec<Ident>,
}

impl Parser<'_> {
    fn token(&self, position: usize) -> Token {
        let last = self.tokens.len() - 1;
        self.tokens[if position < last { position } else { last }]
    }

    fn peek(&self) -> Token {
        self.tokens[self.position]
    }

    fn ahead(&self, distance: usize) -> Token {
        self.token(self.position + distance)
    }

    fn at(&self, symbol: Symbol) -> bool {
        self.tokens[self.position].symbol == symbol
    }

    fn at_end(&self) -> bool {
        self.peek().kind == Kind::End || self.report.stopped
    }

    fn text(&self, token: Token) -> &str {
        self.symbols.name(token.symbol)
    }

    fn bump(&mut self) -> Token {
        let token = self.peek();
        self.position += usize::from(token.kind != Kind::End);
        token
    }

    fn eat(&mut self, symbol: Symbol) -> bool {
        let found = self.at(symbol);
        // Not `+= usize::from(found)`, which Rust 1.95 and 1.96 miscompile: see docs/development.md.
        if found {
            self.position += 1;
        }
        found
    }

    fn eat_word(&mut self, word: &str) -> bool {
        let found = self.text(self.peek()) == word;
        if found {
            self.position += 1;
        }
        found
    }

    fn previous(&self) -> Token {
        self.tokens[self.position.saturating_sub(1)]
    }

    /// From `start` to the end of the last token read.
    fn since(&self, start: Span) -> Span {
        start.to(self.previous().span)
    }

    fn node(&self, kind: ExprKind, start: Span) -> Expr {
        Expr::new(kind, self.since(start))
    }

    fn ident(&self, token: Token) -> Ident {
        Ident { name: self.symbols.name(token.symbol).clone(), span: token.span }
    }

    fn is_name(token: Token) -> bool {
        token.kind == Kind::Word && !token.symbol.is_reserved()
    }

    fn name_token(&mut self) -> Parse<Token> {
        if Self::is_name(self.peek()) { Ok(self.bump()) } else { Err(self.expected("a name")) }
    }

    fn name(&mut self) -> Parse<Ident> {
        self.name_token().map(|token| self.ident(token))
    }

    fn report(&mut self, diagnostic: Diagnostic) -> Failed {
        if self.last_error.replace(self.position) != Some(self.position) {
            self.report.push(diagnostic);
        }
        Failed
    }

    fn fail(&mut self, message: impl Into<String>, span: Span) -> Failed {
        self.report(Diagnostic::error(message, span))
    }

    fn expectation(&self, wanted: &str) -> Diagnostic {
        let token = self.peek();
        let message = match token.kind {
            Kind::End => format!("expected {wanted} before the end of the file"),
            _ => format!("expected {wanted}, found `{}`", self.text(token)),
        };
        Diagnostic::error(message, token.span)
    }

    fn expected(&mut self, wanted: &str) -> Failed {
        self.report(self.expectation(wanted))
    }

    fn expect(&mut self, symbol: Symbol) -> Parse<Token> {
        if self.at(symbol) {
            return Ok(self.bump());
        }
        Err(self.expected(&format!("`{}`", self.symbols.name(symbol))))
    }

    fn close(&mut self, symbol: Symbol, open: Token) -> Parse<()> {
        if self.eat(symbol) {
            return Ok(());
        }
        let error = self.expectation(&format!("`{}`", self.symbols.name(symbol)));
        Err(self.report(error.with_note(format!("to match this `{}`", self.text(open)), open.span)))
    }

    /// A `;` that is missing at the end of a line is reported and then taken as read.
    fn semicolon(&mut self) -> Parse<()> {
        if self.eat(sym::SEMICOLON) {
            return Ok(());
        }
        let before = self.previous();
        if !self.peek().starts_line && !self.at(sym::CLOSE_BRACE) {
            return Err(self.expected("`;`"));
        }
        let after = format!("expected `;` after `{}`", self.text(before));
        // Clang names the line that lacks it; glslang and slangc name the line that follows.
        self.report(match self.glsl || self.slang {
            true => self.expectation("`;`").with_note(after, before.span),
            false => Diagnostic::error(after, before.span),
        });
        Ok(())
    }

    /// Items between commas, from an opening bracket to `closer`.
    fn list<T>(&mut self, closer: Symbol, item: fn(&mut Self) -> Parse<T>) -> Parse<Vec<T>> {
        let open = self.bump();
        let mut items = Vec::new();
        let may_end_in_comma =
            closer == sym::CLOSE_BRACE || self.slang && closer == sym::CLOSE_PAREN;
        self.nested(closer == sym::GREATER, &mut |parser| {
            let mut more = !parser.at(closer);
            while more {
                items.push(item(parser)?);
                more = parser.eat(sym::COMMA) && !(may_end_in_comma && parser.at(closer));
            }
            parser.close(closer, open)
        })?;
        Ok(items)
    }

    /// Runs `read` one level deeper.
    fn nested<T>(
        &mut self,
        in_angles: bool,
        read: &mut dyn FnMut(&mut Self) -> Parse<T>,
    ) -> Parse<T> {
        if self.depth >= NESTING {
            let message = format!("this nests more than {NESTING} levels deep");
            self.report.stop(message, self.peek().span);
        }
        if self.report.stopped {
            return Err(Failed);
        }
        let outer = std::mem::replace(&mut self.in_angles, in_angles);
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        self.in_angles = outer;
        result
    }

    /// Runs `read`, which builds a chain in a loop, with the height counted from its operands.
    fn chain(&mut self, read: impl FnOnce(&mut Self) -> Parse<Expr>) -> Parse<Expr> {
        let siblings = std::mem::take(&mut self.height);
        let result = read(self);
        self.height = self.height.max(siblings);
        result
    }

    /// Counts one more link of a chain.
    fn link(&mut self) -> Parse<()> {
        self.height += 1;
        if self.height < CHAIN_LENGTH {
            return Ok(());
        }
        let message = format!("this expression chains more than {CHAIN_LENGTH} operands");
        self.report.stop(message, self.previous().span);
        Err(Failed)
    }

    /// Steps over a token, or over a whole bracket.
    fn skip(&mut self) {
        self.position = self.position.max(self.closers[self.position] as usize);
        self.bump();
    }

    /// After an error in what began at `start`, moves past the next `;` or block.
    fn recover(&mut self, start: usize) {
        // Leaves the brackets that the error was in.
        let enclosing = (start..self.position).map(|at| self.closers[at] as usize).max();
        if let Some(closer) = enclosing.filter(|&closer| closer >= self.position) {
            self.position = closer + 1;
            if self.previous().symbol == sym::CLOSE_BRACE {
                return;
            }
        }
        while !self.at_end() && !self.at(sym::CLOSE_BRACE) {
            let token = self.peek();
            if self.position > start && token.starts_line && token.symbol.is_reserved() {
                return;
            }
            self.skip();
            if matches!(token.symbol, sym::SEMICOLON | sym::OPEN_BRACE) && !self.at(sym::ELSE) {
                return;
            }
        }
    }
}
