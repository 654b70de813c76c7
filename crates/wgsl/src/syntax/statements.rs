//! Statements, and going on after one that cannot be read.

use super::ast::*;
use super::lex::Kind;
use super::parser::{Parsed, Parser, Reported};
use shaderlens_model::limits;
use shaderlens_tree::BinaryOp;

/// Blocks inside one another, which is WGSL's own limit.
const BLOCKS: usize = 127;

impl<'a> Parser<'a, '_> {
    pub fn block(&mut self) -> Parsed<Block<'a>> {
        let attributes = self.attributes()?;
        let start = self.peek().span;
        if self.blocks >= BLOCKS {
            return self.give_up("blocks are nested", BLOCKS);
        }
        self.expect("{")?;
        self.blocks += 1;
        let mut statements = Vec::new();
        while !self.eat("}") {
            if self.is_done() || self.starts_function_or_struct() {
                let _: Parsed<()> = self.expected("`}`");
                break;
            }
            if !self.eat(";") {
                statements.push(self.recovering_statement());
            }
        }
        self.blocks -= 1;
        Ok(Block { attributes, statements, span: self.since(start) })
    }

    /// Neither can be inside braces, so a `}` is missing before it.
    pub fn starts_function_or_struct(&self) -> bool {
        matches!(self.peek().text, "fn" | "struct")
            || self.is("@")
                && matches!(self.peek_second().text, "compute" | "vertex" | "fragment" | "group")
    }

    fn recovering_statement(&mut self) -> Stmt<'a> {
        let (first, start) = (self.position, self.peek().span);
        self.statement().unwrap_or_else(|Reported| {
            self.skip_statement(first);
            let tokens = self.tokens[first..self.position].iter();
            let names = tokens.filter(|token| token.kind == Kind::Name);
            let names = names.map(|token| Name { text: token.text, span: token.span }).collect();
            Stmt { attributes: Vec::new(), kind: StmtKind::Broken(names), span: self.since(start) }
        })
    }

    /// Moves past the statement that starts at `first`.
    fn skip_statement(&mut self, first: usize) {
        let failed = std::mem::replace(&mut self.position, first);
        let (mut braces, mut in_head) = (0, self.is("for"));
        while !self.is_done() {
            let is_past = self.position >= failed && self.position > first;
            let starts_anew = self.peek().kind == Kind::Keyword && self.starts_line();
            if is_past
                && (self.starts_function_or_struct()
                    || braces == 0 && (self.is("}") || starts_anew && !self.is("else")))
            {
                return;
            }
            match self.advance().text {
                "{" => (braces, in_head) = (braces + 1, false),
                "}" if braces > 1 || self.is("else") || self.position < failed => braces -= 1,
                "}" => return,
                ";" if braces == 0 && !in_head && self.position > failed => return,
                _ => {}
            }
        }
    }

    fn statement(&mut self) -> Parsed<Stmt<'a>> {
        let (first, attributes) = (self.position, self.attributes()?);
        let start = self.peek().span;
        let kind = match self.peek().text {
            "{" => {
                self.position = first;
                let kind = StmtKind::Block(self.block()?);
                return Ok(Stmt { attributes: Vec::new(), kind, span: self.since(start) });
            }
            "if" => self.if_statement()?,
            "switch" => self.switch()?,
            "for" => self.for_loop()?,
            _ if self.eat("loop") => StmtKind::Loop(self.block()?),
            _ if self.eat("while") => {
                let (condition, body) = (Some(self.expression()?), self.block()?);
                StmtKind::For(Box::new(For { init: None, condition, update: None, body }))
            }
            _ => {
                self.refuse_attributes(&attributes, "this statement");
                let kind = self.plain_statement()?;
                return Ok(Stmt { attributes: Vec::new(), kind, span: self.since(start) });
            }
        };
        Ok(Stmt { attributes, kind, span: self.since(start) })
    }

    /// One that takes no attributes.
    fn plain_statement(&mut self) -> Parsed<StmtKind<'a>> {
        let kind = match self.peek().text {
            _ if self.eat("continuing") => return Ok(StmtKind::Continuing(self.block()?)),
            _ if self.eat("break") => match self.eat("if") {
                true => StmtKind::BreakIf(self.expression()?),
                false => StmtKind::Break,
            },
            _ if self.eat("continue") => StmtKind::Continue,
            _ if self.eat("discard") => StmtKind::Discard,
            _ if self.eat("const_assert") => StmtKind::Assert(self.expression()?),
            _ if self.eat("return") => match self.is(";") || self.is("}") {
                true => StmtKind::Return(None),
                false => StmtKind::Return(Some(self.expression()?)),
            },
            "override" | "alias" => {
                return self.fail("this can only be declared outside a function");
            }
            _ => self.simple_statement()?,
        };
        self.separator(";")?;
        Ok(kind)
    }

    /// One that can be in the head of a `for`.
    fn simple_statement(&mut self) -> Parsed<StmtKind<'a>> {
        let token = self.peek();
        if matches!(token.text, "var" | "let" | "const") {
            return Ok(StmtKind::Variable(self.variable(Vec::new())?.into()));
        }
        if self.eat("_") {
            self.expect("=")?;
            return Ok(StmtKind::Phony(self.expression()?));
        }
        if token.kind != Kind::Name && !matches!(token.text, "*" | "&" | "(") {
            return self.expected("a statement");
        }
        let target = self.unary()?;
        let compound = self.peek().text.strip_suffix('=').and_then(Operator::spelled);
        Ok(match compound {
            Some(Operator::Plain(op)) if !op.is_comparison() => {
                self.advance();
                StmtKind::Assign(target, Some(op), self.expression()?)
            }
            _ if self.eat("=") => StmtKind::Assign(target, None, self.expression()?),
            _ if self.eat("++") => StmtKind::Step(target, BinaryOp::Add),
            _ if self.eat("--") => StmtKind::Step(target, BinaryOp::Subtract),
            _ if token.kind == Kind::Name && matches!(target.kind, ExprKind::Call(..)) => {
                StmtKind::Call(target)
            }
            _ if self.peek().kind == Kind::Name && !self.starts_line() => {
                return self.fail("expected `=`; a variable is declared as `var name: type`");
            }
            _ => return self.expected("`=`"),
        })
    }

    fn if_statement(&mut self) -> Parsed<StmtKind<'a>> {
        let outer = self.branches;
        let statement = self.branches();
        self.branches = outer;
        statement
    }

    fn branches(&mut self) -> Parsed<StmtKind<'a>> {
        let mut branches = Vec::new();
        loop {
            if self.branches > limits::BRANCHES {
                return self.give_up("`else if` branches are chained", limits::BRANCHES);
            }
            let (keyword, condition) = (self.advance().span, self.expression()?);
            branches.push(Branch { keyword, condition, body: self.block()? });
            if !self.eat("else") {
                return Ok(StmtKind::If(branches, None));
            }
            if !self.is("if") {
                return Ok(StmtKind::If(branches, Some(self.block()?)));
            }
            self.branches += 1;
        }
    }

    fn switch(&mut self) -> Parsed<StmtKind<'a>> {
        self.advance();
        let (selector, attributes) = (self.expression()?, self.attributes()?);
        self.expect("{")?;
        let mut clauses = Vec::new();
        while !self.eat("}") {
            let mut selectors = Vec::new();
            if self.eat("default") {
                selectors.push((None, self.previous()));
            } else if self.eat("case") {
                while selectors.is_empty()
                    || self.eat(",") && !matches!(self.peek().text, ":" | "{" | "@")
                {
                    let start = self.peek().span;
                    let value = if self.eat("default") { None } else { Some(self.expression()?) };
                    selectors.push((value, self.since(start)));
                }
            } else {
                return self.expected("`case`, `default` or `}`");
            }
            self.eat(":");
            clauses.push(Clause { selectors, body: self.block()? });
        }
        Ok(StmtKind::Switch(selector, attributes, clauses))
    }

    fn for_loop(&mut self) -> Parsed<StmtKind<'a>> {
        self.advance();
        self.expect("(")?;
        let init = self.head_statement(";")?;
        let condition = if self.is(";") { None } else { Some(self.expression()?) };
        self.expect(";")?;
        if matches!(self.peek().text, "var" | "let" | "const") {
            return self.expected("an assignment or a call");
        }
        let update = self.head_statement(")")?;
        Ok(StmtKind::For(Box::new(For { init, condition, update, body: self.block()? })))
    }

    fn head_statement(&mut self, end: &str) -> Parsed<Option<Stmt<'a>>> {
        if self.eat(end) {
            return Ok(None);
        }
        let (start, kind) = (self.peek().span, self.simple_statement()?);
        let span = self.since(start);
        self.expect(end)?;
        Ok(Some(Stmt { attributes: Vec::new(), kind, span }))
    }
}
