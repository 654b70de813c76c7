//! Expressions. WGSL orders only some pairs of operators, and wants parentheses for the rest.

use super::ast::{Expr, ExprKind, Operator, Templated};
use super::lex::Kind;
use super::number;
use super::parser::{Parsed, Parser};
use crate::types::Element;
use shaderlens_model::{Diagnostic, Scalar, Span, limits};
use shaderlens_tree::{BinaryOp, Literal, UnaryOp};

impl<'a> Parser<'a, '_> {
    pub fn expression(&mut self) -> Parsed<Expr<'a>> {
        Ok(self.binary(0)?.0)
    }

    /// A name with its template list, as a type is written.
    pub fn type_specifier(&mut self) -> Parsed<Expr<'a>> {
        let name = self.templated("a type")?;
        let span = name.span;
        self.node(ExprKind::Name(name), span)
    }

    pub fn template_list(&mut self) -> Parsed<Vec<Expr<'a>>> {
        if self.peek().kind != Kind::TemplateStart {
            return Ok(Vec::new());
        }
        self.advance();
        if self.peek().kind == Kind::TemplateEnd {
            return self.expected("a template argument");
        }
        self.list(">", &mut Self::expression)
    }

    fn templated(&mut self, what: &str) -> Parsed<Box<Templated<'a>>> {
        let (name, arguments) = (self.word(what)?, self.template_list()?);
        Ok(Box::new(Templated { name, arguments, span: self.since(name.span) }))
    }

    fn node(&mut self, kind: ExprKind<'a>, start: Span) -> Parsed<Expr<'a>> {
        let mut depth = 0;
        kind.for_each_part(&mut |part| depth = depth.max(part.depth + 1));
        if depth as usize > limits::CHAIN_LENGTH {
            return self.give_up("operators are chained", limits::CHAIN_LENGTH);
        }
        Ok(Expr { kind, span: self.since(start), depth })
    }

    /// Takes the first `-` of a `--`, which between operands is two signs.
    fn advance_operator(&mut self) -> Span {
        let token = &mut self.tokens[self.position];
        if token.text != "--" {
            return self.advance().span;
        }
        (token.text, token.span.start) = ("-", token.span.start + 1);
        Span::new(token.span.start - 1, token.span.start)
    }

    /// Also gives the outermost operator, unless that is in parentheses.
    fn binary(&mut self, least: u8) -> Parsed<(Expr<'a>, Option<Operator>)> {
        let (mut left, mut outermost) = (self.unary()?, None);
        while self.peek().kind == Kind::Symbol
            && let Some(operator) =
                Operator::spelled(if self.is("--") { "-" } else { self.peek().text })
            && precedence(operator) >= least
        {
            let span = self.advance_operator();
            let (right, inner) = self.binary(precedence(operator) + 1)?;
            let operands = [(outermost, left.span), (inner, right.span)];
            let mut operands = operands.into_iter().filter_map(|(op, span)| Some((op?, span)));
            if let Some((other, operand)) = operands.find(|(other, _)| !may_hold(operator, *other))
            {
                let (first, second) =
                    if operand < span { (other, operator) } else { (operator, other) };
                let message =
                    format!("mixing `{}` and `{}` needs parentheses", first.text(), second.text());
                let error = Diagnostic::error(message, span);
                self.report
                    .add(error.with_note("put them around this, if it comes first", operand));
            }
            let start = left.span;
            left = self.node(ExprKind::Binary(operator, left.into(), right.into()), start)?;
            outermost = Some(operator);
        }
        Ok((left, outermost))
    }

    pub fn unary(&mut self) -> Parsed<Expr<'a>> {
        let mut prefixes = Vec::new();
        while matches!(self.peek().text, "-" | "--" | "!" | "~" | "*" | "&") {
            prefixes.push((self.peek().text, self.advance_operator()));
        }
        let mut operand = self.postfix()?;
        for (prefix, start) in prefixes.into_iter().rev() {
            let kind = match prefix {
                "*" => ExprKind::Dereference(operand.into()),
                "&" => ExprKind::AddressOf(operand.into()),
                "!" => ExprKind::Unary(UnaryOp::Not, operand.into()),
                "~" => ExprKind::Unary(UnaryOp::BitNot, operand.into()),
                _ => ExprKind::Unary(UnaryOp::Negate, operand.into()),
            };
            operand = self.node(kind, start)?;
        }
        Ok(operand)
    }

    fn postfix(&mut self) -> Parsed<Expr<'a>> {
        let mut base = self.primary()?;
        loop {
            let start = base.span;
            let kind = if self.eat("[") {
                let index = self.nested(Self::expression)?;
                self.expect("]")?;
                ExprKind::Index(base.into(), index.into())
            } else if self.eat(".") {
                ExprKind::Member(base.into(), self.word("the name of a member")?)
            } else {
                return Ok(base);
            };
            base = self.node(kind, start)?;
        }
    }

    fn primary(&mut self) -> Parsed<Expr<'a>> {
        let token = self.peek();
        let kind = match (token.kind, token.text) {
            (Kind::Name, _) => {
                let name = self.templated("a name")?;
                match self.eat("(") {
                    true => ExprKind::Call(name, self.list(")", &mut Self::expression)?),
                    false => ExprKind::Name(name),
                }
            }
            (Kind::Number, _) => match number::value(self.advance().text) {
                Ok((value, element)) => ExprKind::Literal(value, element, token.text),
                Err(message) => {
                    self.report.error(message, token.span);
                    ExprKind::Error
                }
            },
            (Kind::String, _) => ExprKind::String(self.advance().text.trim_matches('"')),
            (_, "true" | "false") => {
                let value = Literal::Bool(self.advance().text == "true");
                ExprKind::Literal(value, Element::Of(Scalar::Bool), token.text)
            }
            (_, "(") => {
                self.advance();
                let inner = self.nested(Self::expression)?;
                self.expect(")")?;
                return Ok(Expr { span: self.since(token.span), ..inner });
            }
            (_, "+") => return self.fail("WGSL has no `+` before a single operand"),
            (_, "++") => return self.fail("`++` goes after a variable, as a statement of its own"),
            _ => return self.expected("an expression"),
        };
        self.node(kind, token.span)
    }
}

fn precedence(operator: Operator) -> u8 {
    use BinaryOp::*;
    match operator {
        Operator::And | Operator::Or => 0,
        Operator::Plain(And | Or | Xor) => 1,
        Operator::Plain(ShiftLeft | ShiftRight) => 3,
        Operator::Plain(Add | Subtract) => 4,
        Operator::Plain(Multiply | Divide | Remainder) => 5,
        Operator::Plain(_) => 2,
    }
}

/// Whether an operand of `outer` may be made with `inner` and have no parentheses.
fn may_hold(outer: Operator, inner: Operator) -> bool {
    match (precedence(outer), precedence(inner)) {
        (0, 2..) | (2, 3..) | (4.., 4..) => true,
        (0 | 1, _) => outer == inner,
        _ => false,
    }
}
