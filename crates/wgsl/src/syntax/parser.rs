//! The parser's position in the tokens, and what all its rules use.

use super::ast::{Attribute, Name};
use super::lex::{Kind, Token, is_line_break};
use crate::report::{Report, shortened};
use shaderlens_model::{Diagnostic, Span, limits};

/// An error was reported, and the caller must skip to where it can go on.
pub struct Reported;
pub type Parsed<T> = Result<T, Reported>;

pub struct Parser<'a, 'r> {
    text: &'a str,
    pub tokens: Vec<Token<'a>>,
    pub position: usize,
    pub report: &'r mut Report,
    pub blocks: usize,
    /// Each `else if` so far in the chains around this place. The typed tree nests them.
    pub branches: usize,
    depth: usize,
    /// Where a token was last found wanting. One such error for each token is enough.
    complained: Option<usize>,
    /// The lexer's errors, each of which explains a missing token near it.
    strays: Vec<Span>,
    /// How often something was missing or skipped.
    pub faults: usize,
}

impl<'a, 'r> Parser<'a, 'r> {
    pub fn new(text: &'a str, tokens: Vec<Token<'a>>, report: &'r mut Report) -> Self {
        let strays = report.diagnostics.iter().filter_map(|error| error.span).collect();
        let (position, blocks, branches, depth, faults, complained) = (0, 0, 0, 0, 0, None);
        Self { text, tokens, position, report, blocks, branches, depth, complained, strays, faults }
    }

    pub fn peek(&self) -> Token<'a> {
        self.tokens[self.position]
    }

    pub fn peek_second(&self) -> Token<'a> {
        self.tokens[(self.position + 1).min(self.tokens.len() - 1)]
    }

    pub fn previous(&self) -> Span {
        self.tokens[self.position.saturating_sub(1)].span
    }

    pub fn since(&self, start: Span) -> Span {
        start.to(self.previous())
    }

    pub fn advance(&mut self) -> Token<'a> {
        let token = self.peek();
        self.position = (self.position + 1).min(self.tokens.len() - 1);
        token
    }

    pub fn is(&self, text: &str) -> bool {
        self.peek().text == text
    }

    pub fn is_done(&self) -> bool {
        self.peek().kind == Kind::End
    }

    pub fn eat(&mut self, text: &str) -> bool {
        if !self.is(text) {
            return false;
        }
        self.advance();
        true
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    pub fn starts_line(&self) -> bool {
        let (end, start) = (self.previous().end as usize, self.peek().span.start as usize);
        self.text.get(end..start).is_some_and(|between| between.contains(is_line_break))
    }

    /// One that is missing at the end of a line is taken as read.
    pub fn separator(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) {
            return Ok(());
        }
        if !self.starts_line() {
            return self.expected(&format!("`{text}`"));
        }
        let error = Diagnostic::error(format!("expected `{text}` after this"), self.previous());
        self.complain(error.with_note(format!("found {} instead", self.found()), self.place()));
        Ok(())
    }

    fn found(&self) -> String {
        match self.peek() {
            Token { kind: Kind::End, .. } => "the end of the text".into(),
            token => format!("`{}`", shortened(token.text)),
        }
    }

    fn place(&self) -> Span {
        self.peek().span
    }

    pub fn expected<T>(&mut self, what: &str) -> Parsed<T> {
        self.fail(format!("expected {what}, found {}", self.found()))
    }

    /// An error at the next token.
    pub fn fail<T>(&mut self, message: impl Into<String>) -> Parsed<T> {
        let mut error = Diagnostic::error(message, self.place());
        if self.is_done() {
            error = error.with_note("the last thing read is here", self.previous());
        }
        self.complain(error);
        Err(Reported)
    }

    fn complain(&mut self, error: Diagnostic) {
        self.faults += 1;
        let gap = self.previous().end..self.place().start;
        let follows_stray = self.strays.iter().any(|stray| gap.contains(&stray.start));
        if self.complained.replace(self.position) != Some(self.position) && !follows_stray {
            self.report.add(error);
        }
    }

    /// Reports a limit, and reads no further.
    pub fn give_up<T>(&mut self, what: &str, limit: usize) -> Parsed<T> {
        let failure = self.fail(format!("{what} past the limit of {limit}"));
        self.position = self.tokens.len() - 1;
        self.complained = Some(self.position);
        failure
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= limits::NESTING {
            return self.give_up("brackets are nested", limits::NESTING);
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Items between commas, up to and including `close`.
    pub fn list<T>(
        &mut self,
        close: &str,
        item: &mut dyn FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        self.nested(|parser| {
            let mut items = Vec::new();
            while !parser.eat(close) {
                items.push(item(parser)?);
                if !parser.eat(",") && !parser.is(close) {
                    return parser.expected(&format!("`,` or `{close}`"));
                }
            }
            Ok(items)
        })
    }

    /// Any name, a reserved one too.
    pub fn word(&mut self, what: &str) -> Parsed<Name<'a>> {
        if self.peek().kind != Kind::Name {
            return self.expected(what);
        }
        let Token { text, span, .. } = self.advance();
        Ok(Name { text, span })
    }

    /// A name that is being declared.
    pub fn name(&mut self, what: &str) -> Parsed<Name<'a>> {
        let name = self.word(what)?;
        if naga::keywords::wgsl::RESERVED_SET.contains(name.text) {
            self.report.error(format!("`{}` is a reserved word in WGSL", name.text), name.span);
        } else if name.text.starts_with("__") {
            self.report.error("a name cannot start with two underscores", name.span);
        }
        Ok(name)
    }

    pub fn attributes(&mut self) -> Parsed<Vec<Attribute<'a>>> {
        let mut attributes = Vec::new();
        while self.is("@") {
            let start = self.advance().span;
            attributes.push(self.attribute(start)?);
        }
        Ok(attributes)
    }

    /// After the `@`.
    pub fn attribute(&mut self, start: Span) -> Parsed<Attribute<'a>> {
        let Token { kind, text, span } = self.peek();
        if kind != Kind::Name && text != "diagnostic" {
            return self.expected("the name of an attribute");
        }
        self.advance();
        let arguments =
            if self.eat("(") { Some(self.list(")", &mut Self::expression)?) } else { None };
        Ok(Attribute { name: Name { text, span }, arguments, span: self.since(start) })
    }

    pub fn refuse_attributes(&mut self, attributes: &[Attribute], what: &str) {
        if let Some(first) = attributes.first() {
            self.report
                .error(format!("`@{}` does not apply to {what}", first.name.text), first.span);
        }
    }
}
