//! Parses expressions, paths and lists.

use super::{Accessor, Cursor, Expression, Node, Path, Token, Values};
use crate::formula::{Number, Operator};
use crate::{Result, error, limits};

impl Cursor<'_> {
    pub fn expression(&mut self) -> Result<Expression> {
        self.whole_expression(false)
    }

    /// One of several that spaces separate, so that `0 -1` is two, and `0 - 1` and `0-1` are one.
    pub fn argument(&mut self) -> Result<Expression> {
        self.whole_expression(true)
    }

    fn whole_expression(&mut self, spaced: bool) -> Result<Expression> {
        if !self.is_nested() {
            self.operands = 0;
        }
        let condition = self.binary(0, spaced)?;
        if !self.eat("?") {
            return Ok(condition);
        }
        let accept = self.nested(Self::expression)?;
        self.expect(":")?;
        let reject = self.nested(|cursor| cursor.whole_expression(spaced))?;
        let span = condition.span.to(reject.span);
        Ok(Expression { node: Node::Conditional(Box::new([condition, accept, reject])), span })
    }

    fn binary(&mut self, least: u8, spaced: bool) -> Result<Expression> {
        let mut left = self.operand()?;
        while let Some((operator, precedence)) = Operator::from_symbol(self.peek().text) {
            let (this, next) = (self.peek(), self.ahead(1));
            let starts_argument =
                spaced && this.text == "-" && this.after_space && !next.after_space;
            let is_percent_sign = this.text == "%" && next.token == Token::End;
            if precedence < least || starts_argument || is_percent_sign {
                break;
            }
            self.advance();
            let right = self.binary(precedence + 1, spaced)?;
            left = Expression {
                span: left.span.to(right.span),
                node: Node::Binary(operator, Box::new([left, right])),
            };
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Expression> {
        let first = self.peek();
        self.operands += 1;
        if self.operands > limits::OPERANDS {
            return Err(error(
                format!("this expression is past the limit of {} operands", limits::OPERANDS),
                first.span,
            ));
        }
        let node = match (first.token, first.text) {
            (Token::Number(number), _) => {
                self.advance();
                let is_hex = first.text.starts_with("0x") || first.text.starts_with("0X");
                // Slang's test lines give words, whatever their type.
                if is_hex || self.is_generated { Node::Bits(number) } else { Node::Number(number) }
            }
            (Token::Word, _) if self.ahead(1).text == "(" && !self.ahead(1).after_space => {
                let name = self.name("a function")?;
                self.advance();
                let arguments =
                    if self.peek().text == ")" { Vec::new() } else { self.nested(Self::list)? };
                self.expect(")")?;
                Node::Call(name, arguments)
            }
            (Token::Word, _) => Node::Path(self.path("a name")?),
            (_, "(") => {
                self.advance();
                let inner = self.nested(Self::expression)?;
                self.expect(")")?;
                inner.node
            }
            (_, "-" | "+" | "~" | "!") => self.prefixed()?,
            _ => return Err(self.expected("a value")),
        };
        Ok(Expression { node, span: first.span.to(self.last_span()) })
    }

    fn prefixed(&mut self) -> Result<Node> {
        let prefix = self.advance();
        let operand = self.nested(Self::operand)?;
        let (operator, constant) = match prefix.text {
            "-" => (Operator::Multiply, -1),
            "+" => (Operator::Multiply, 1),
            "~" => (Operator::Xor, -1),
            _ => (Operator::Equal, 0),
        };
        let constant = Number::Integer(constant);
        if let Node::Number(number) | Node::Bits(number) = operand.node {
            let number = operator.apply(constant, number);
            let is_bits = prefix.text == "~" || self.is_generated;
            return Ok(if is_bits { Node::Bits(number) } else { Node::Number(number) });
        }
        let left = Expression { node: Node::Number(constant), span: prefix.span };
        Ok(Node::Binary(operator, Box::new([left, operand])))
    }

    fn list(&mut self) -> Result<Vec<Expression>> {
        let mut items = vec![self.expression()?];
        while self.eat(",") {
            items.push(self.expression()?);
        }
        Ok(items)
    }

    /// Items that commas or spaces separate, with or without square brackets.
    pub fn values(&mut self) -> Result<Values> {
        let start = self.peek().span;
        let bracketed = self.eat("[");
        let mut items = vec![self.argument()?];
        loop {
            let comma = self.eat(",");
            if self.at_end() || matches!(self.peek().text, "]" | "within") {
                break;
            }
            let item = self.argument()?;
            // `i -1` could be a list of two or a subtraction.
            if !(comma || item.is_literal() && items.last().is_some_and(Expression::is_literal)) {
                return Err(error(
                    "expected a comma before this, or spaces on both sides of an operator",
                    item.span,
                ));
            }
            items.push(item);
        }
        if bracketed {
            self.expect("]")?;
        }
        Ok(Values { items, bracketed, span: start.to(self.last_span()) })
    }

    pub fn path(&mut self, what: &str) -> Result<Path> {
        let start = self.at;
        let root = self.name(what)?;
        let mut accessors = Vec::new();
        while !self.peek().after_space {
            if accessors.len() > limits::NESTING {
                return Err(error(
                    format!("this name is past the limit of {} parts", limits::NESTING),
                    root.span,
                ));
            }
            if self.eat(".") {
                accessors.push(Accessor::Field(self.name("a field")?));
            } else if self.eat("[") {
                let from = self.nested(Self::expression)?;
                accessors.push(match self.eat("..") {
                    true => Accessor::Range(from, self.nested(Self::expression)?),
                    false => Accessor::Index(from),
                });
                self.expect("]")?;
            } else {
                break;
            }
        }
        Ok(Path {
            root: root.text,
            accessors,
            text: self.text_since(start),
            span: root.span.to(self.last_span()),
        })
    }
}
