//! Expressions, by precedence climbing.

use super::{Failed, Parse, Parser};
use crate::ast::{
    BinaryOp, Expr, ExprKind, IntLiteral, IntWidth, PrefixKeyword, Query, Stmt, StmtKind, UnaryOp,
};
use crate::literal;
use crate::token::{Kind, Symbol, sym};

/// The precedence of `<`, which Slang's `is` and `as` share.
const RELATIONAL: u8 = 8;

impl Parser<'_> {
    /// An expression that may hold commas.
    pub(super) fn expression(&mut self) -> Parse<Expr> {
        let first = self.assignment()?;
        if !self.at(sym::COMMA) {
            return Ok(first);
        }
        let (start, mut parts) = (first.span, vec![first]);
        while self.eat(sym::COMMA) {
            parts.push(self.assignment()?);
        }
        Ok(self.node(ExprKind::Comma(parts), start))
    }

    pub(super) fn assignment(&mut self) -> Parse<Expr> {
        let start = self.peek().span;
        let target = self.conditional()?;
        let (symbol, length) = self.operator();
        let op = match symbol {
            sym::ASSIGN => None,
            sym::PLUS_ASSIGN => Some(BinaryOp::Add),
            sym::MINUS_ASSIGN => Some(BinaryOp::Subtract),
            sym::STAR_ASSIGN => Some(BinaryOp::Multiply),
            sym::SLASH_ASSIGN => Some(BinaryOp::Divide),
            sym::PERCENT_ASSIGN => Some(BinaryOp::Remainder),
            sym::AMPERSAND_ASSIGN => Some(BinaryOp::BitAnd),
            sym::BAR_ASSIGN => Some(BinaryOp::BitOr),
            sym::CARET_ASSIGN => Some(BinaryOp::BitXor),
            sym::SHIFT_LEFT_ASSIGN => Some(BinaryOp::ShiftLeft),
            sym::SHIFT_RIGHT_ASSIGN => Some(BinaryOp::ShiftRight),
            _ => return Ok(target),
        };
        let op_span = self.take_operator(length);
        let value = Box::new(self.nested(self.in_angles, &mut Self::assignment)?);
        Ok(self.node(ExprKind::Assign { op, op_span, target: Box::new(target), value }, start))
    }

    /// The operator here and its length in tokens, with a split `>>`, `>=` or `>>=` joined again.
    pub(super) fn operator(&self) -> (Symbol, usize) {
        if !self.at(sym::GREATER) {
            return (self.peek().symbol, 1);
        }
        let joined =
            |distance| Some(self.ahead(distance)).filter(|t| !t.after_space).map(|t| t.symbol);
        match (joined(1), joined(2)) {
            _ if self.in_angles => (sym::EMPTY, 0),
            (Some(sym::GREATER), Some(sym::ASSIGN)) => (sym::SHIFT_RIGHT_ASSIGN, 3),
            (Some(sym::GREATER), _) => (sym::SHIFT_RIGHT, 2),
            (Some(sym::ASSIGN), _) => (sym::GREATER_EQUAL, 2),
            _ => (sym::GREATER, 1),
        }
    }

    fn take_operator(&mut self, length: usize) -> shaderlens_model::Span {
        let start = self.peek().span;
        self.position += length;
        self.since(start)
    }

    /// `a ? b : c ? d : e` is read in a loop, as it can be hundreds long.
    pub(super) fn conditional(&mut self) -> Parse<Expr> {
        self.chain(|parser| {
            let mut last = parser.binary(1)?;
            let mut arms = Vec::new();
            while parser.eat(sym::QUESTION) {
                if arms.len() == crate::limits::CONDITIONS {
                    let message =
                        format!("this `?:` chain has more than {} conditions", arms.len());
                    parser.report.stop(message, parser.previous().span);
                    return Err(Failed);
                }
                let accept = parser.nested(false, &mut Self::expression)?;
                parser.expect(sym::COLON)?;
                arms.push((last, accept));
                last = parser.binary(1)?;
            }
            // The last operand reaches over an assignment: `a ? b : c = d` assigns to `c`.
            if !arms.is_empty() && parser.at(sym::ASSIGN) {
                let (start, op_span) = (last.span, parser.bump().span);
                let value = Box::new(parser.nested(false, &mut Self::assignment)?);
                let target = Box::new(last);
                last = parser.node(ExprKind::Assign { op: None, op_span, target, value }, start);
            }
            while let Some((condition, accept)) = arms.pop() {
                parser.link()?;
                let start = condition.span;
                let [condition, accept, reject] = [condition, accept, last].map(Box::new);
                last = parser.node(ExprKind::Conditional { condition, accept, reject }, start);
            }
            Ok(last)
        })
    }

    fn binary(&mut self, lowest: u8) -> Parse<Expr> {
        self.chain(|parser| {
            let start = parser.peek().span;
            let mut left = parser.unary()?;
            loop {
                let (symbol, length) = parser.operator();
                let kind = match binary_operator(symbol) {
                    Some((op, level)) if level >= lowest => {
                        let op_span = parser.take_operator(length);
                        if op == BinaryOp::LogicalXor && !parser.glsl {
                            parser.fail("only GLSL has `^^`; use `!=` on booleans", op_span);
                        }
                        let right = Box::new(parser.binary(level + 1)?);
                        ExprKind::Binary { op, op_span, left: Box::new(left), right }
                    }
                    None if parser.slang
                        && matches!(symbol, sym::IS | sym::AS)
                        && RELATIONAL >= lowest =>
                    {
                        parser.bump();
                        let (value, ty) = (Box::new(left), Box::new(parser.plain_type()?));
                        match symbol {
                            sym::IS => ExprKind::Is { value, ty },
                            _ => ExprKind::As { value, ty },
                        }
                    }
                    _ => return Ok(left),
                };
                parser.link()?;
                left = parser.node(kind, start);
            }
        })
    }

    fn unary(&mut self) -> Parse<Expr> {
        let token = self.peek();
        let op = match token.symbol {
            sym::PLUS => UnaryOp::Plus,
            sym::MINUS => UnaryOp::Negate,
            sym::BANG => UnaryOp::Not,
            sym::TILDE => UnaryOp::Complement,
            sym::INCREMENT => UnaryOp::PreIncrement,
            sym::DECREMENT => UnaryOp::PreDecrement,
            sym::STAR if self.slang => UnaryOp::Dereference,
            sym::AMPERSAND if self.slang => UnaryOp::AddressOf,
            sym::OPEN_PAREN if self.at_lambda() => return self.lambda(),
            sym::OPEN_PAREN if self.at_cast() => {
                self.bump();
                let ty = Box::new(self.nested(false, &mut Self::modified_type)?);
                self.close(sym::CLOSE_PAREN, token)?;
                let value = Box::new(self.nested(self.in_angles, &mut Self::unary)?);
                return Ok(self.node(ExprKind::Cast { ty, value }, token.span));
            }
            sym::EXPAND if self.at_prefix_keyword() => {
                return self.prefix_keyword(Self::assignment);
            }
            _ if self.at_prefix_keyword() => return self.prefix_keyword(Self::unary),
            _ => return self.postfix(),
        };
        self.bump();
        let operand = Box::new(self.nested(self.in_angles, &mut Self::unary)?);
        Ok(self.node(ExprKind::Unary { op, operand }, token.span))
    }

    pub(super) fn at_prefix_keyword(&self) -> bool {
        self.slang
            && prefix_keyword(self.text(self.peek())).is_some()
            && (self.is_operand_name(self.position + 1)
                || (self.ahead(1).symbol == sym::OPEN_PAREN
                    && !self.names.get(self.peek().symbol).ever_value))
    }

    pub(super) fn prefix_keyword(&mut self, mut read: fn(&mut Self) -> Parse<Expr>) -> Parse<Expr> {
        let token = self.bump();
        let keyword = prefix_keyword(self.text(token)).unwrap_or(PrefixKeyword::Each);
        let operand = Box::new(self.nested(self.in_angles, &mut read)?);
        Ok(self.node(ExprKind::Keyword { keyword, operand }, token.span))
    }

    fn at_lambda(&self) -> bool {
        let arrow_at = |end| self.token(end).symbol == sym::FAT_ARROW;
        self.slang && self.past_bracket(self.position).is_some_and(arrow_at)
    }

    fn lambda(&mut self) -> Parse<Expr> {
        let (start, scope) = (self.peek().span, self.names.enter());
        let params = self.parameters()?;
        self.expect(sym::FAT_ARROW)?;
        let body = if self.at(sym::OPEN_BRACE) {
            self.statement()
        } else {
            let value = self.nested(false, &mut Self::assignment)?;
            Stmt { span: value.span, kind: StmtKind::Return(Some(value)), attributes: Vec::new() }
        };
        self.names.leave(scope);
        Ok(self.node(ExprKind::Lambda { params, body: Box::new(body) }, start))
    }

    pub(super) fn postfix(&mut self) -> Parse<Expr> {
        self.chain(|parser| {
            let start = parser.peek().span;
            let mut base = parser.primary()?;
            loop {
                let token = parser.peek();
                let kind = match token.symbol {
                    sym::OPEN_PAREN => {
                        let callee = Box::new(if parser.glsl { array_type(base) } else { base });
                        ExprKind::Call { callee, args: parser.arguments()? }
                    }
                    sym::OPEN_BRACKET => parser.index(base)?,
                    sym::DOT | sym::SCOPE | sym::ARROW => {
                        parser.bump();
                        if !parser.slang {
                            parser.eat(sym::TEMPLATE);
                        }
                        if token.symbol == sym::ARROW {
                            let (op, operand) = (UnaryOp::Dereference, Box::new(base));
                            base = parser.node(ExprKind::Unary { op, operand }, start);
                        }
                        let (base, member) = (Box::new(base), parser.member_name()?);
                        match token.symbol {
                            sym::SCOPE => ExprKind::Scope { base, member },
                            _ => ExprKind::Member { base, member },
                        }
                    }
                    sym::INCREMENT | sym::DECREMENT => {
                        let op = match parser.bump().symbol {
                            sym::INCREMENT => UnaryOp::PostIncrement,
                            _ => UnaryOp::PostDecrement,
                        };
                        ExprKind::Unary { op, operand: Box::new(base) }
                    }
                    sym::LESS
                        if parser.previous().kind == Kind::Word
                            && parser.at_generic_arguments(base.as_name().is_none()) =>
                    {
                        ExprKind::Generic {
                            base: Box::new(base),
                            args: parser.generic_arguments()?,
                        }
                    }
                    _ => return Ok(base),
                };
                parser.link()?;
                base = parser.node(kind, start);
            }
        })
    }

    fn member_name(&mut self) -> Parse<crate::ast::Ident> {
        if !self.glsl && self.at(sym::OPERATOR) { self.operator_name() } else { self.name() }
    }

    fn index(&mut self, base: Expr) -> Parse<ExprKind> {
        let (base, mut indices) =
            (Box::new(base), self.list(sym::CLOSE_BRACKET, Self::assignment)?);
        if indices.len() > 1 && !self.slang {
            let span = indices[0].span.to(indices[indices.len() - 1].span);
            indices = vec![Expr::new(ExprKind::Comma(indices), span)];
        }
        Ok(match indices.is_empty() {
            true => ExprKind::Array { element: base, size: None },
            false => ExprKind::Index { base, indices },
        })
    }

    pub(super) fn arguments(&mut self) -> Parse<Vec<Expr>> {
        if self.ahead(1).symbol == sym::VOID && self.ahead(2).symbol == sym::CLOSE_PAREN {
            self.position += 3;
            return Ok(Vec::new());
        }
        self.list(sym::CLOSE_PAREN, Self::assignment)
    }

    fn primary(&mut self) -> Parse<Expr> {
        let token = self.peek();
        let kind = match (token.kind, token.symbol) {
            (_, sym::OPEN_PAREN) => return self.parenthesized(),
            (_, sym::OPEN_BRACE) => ExprKind::List(self.list(sym::CLOSE_BRACE, Self::assignment)?),
            (_, sym::TRUE | sym::FALSE) => ExprKind::Bool(self.bump().symbol == sym::TRUE),
            (_, sym::SCOPE) if !self.glsl => {
                self.bump();
                ExprKind::Global(self.name()?)
            }
            (_, sym::UNSIGNED) if !self.glsl => return Ok(self.unsigned()),
            (_, sym::OPERATOR) if !self.glsl => ExprKind::Name(self.operator_name()?.name),
            (Kind::Word, symbol) if !symbol.is_reserved() => self.word()?,
            (Kind::Number, _) => {
                self.bump();
                literal::number(self.symbols.name(token.symbol), self.slang).unwrap_or_else(
                    |message| {
                        self.report.error(message, token.span);
                        ExprKind::Error
                    },
                )
            }
            (Kind::Quoted, _) => self.quoted(),
            _ => return Err(self.expected("an expression")),
        };
        Ok(self.node(kind, token.span))
    }

    fn parenthesized(&mut self) -> Parse<Expr> {
        let open = self.peek();
        if self.tuples {
            let mut args = self.list(sym::CLOSE_PAREN, Self::assignment)?;
            if args.len() == 1 {
                return Ok(args.remove(0));
            }
            let callee = Box::new(Expr::new(ExprKind::Name("makeTuple".into()), open.span));
            return Ok(self.node(ExprKind::Call { callee, args }, open.span));
        }
        self.bump();
        let inner = self.nested(false, &mut Self::expression)?;
        self.close(sym::CLOSE_PAREN, open)?;
        Ok(inner)
    }

    fn word(&mut self) -> Parse<ExprKind> {
        let token = self.bump();
        let name = self.symbols.name(token.symbol).clone();
        let query = match (&*name, self.peek().symbol) {
            _ if self.glsl => return Ok(ExprKind::Name(name)),
            ("sizeof", sym::OPEN_PAREN) => Query::SizeOf,
            ("alignof" | "_Alignof", sym::OPEN_PAREN) => Query::AlignOf,
            ("countof", sym::OPEN_PAREN) if self.slang => Query::CountOf,
            ("sizeof", _) => {
                let operand = Box::new(self.nested(self.in_angles, &mut Self::unary)?);
                return Ok(ExprKind::Query { query: Query::SizeOf, operand });
            }
            ("static_cast", sym::LESS) => {
                let open = self.bump();
                let ty = Box::new(self.nested(true, &mut Self::modified_type)?);
                self.close(sym::GREATER, open)?;
                if !self.at(sym::OPEN_PAREN) {
                    return Err(self.expected("`(`"));
                }
                return Ok(ExprKind::Cast { ty, value: Box::new(self.parenthesized()?) });
            }
            _ => return Ok(ExprKind::Name(name)),
        };
        let start = self.peek().span;
        let mut parts = self.list(sym::CLOSE_PAREN, Self::type_or_value)?;
        let operand = match parts.len() {
            0 => return Err(self.fail("expected a type or a value", self.since(start))),
            1 => parts.remove(0),
            _ => self.node(ExprKind::Comma(parts), start),
        };
        Ok(ExprKind::Query { query, operand: Box::new(operand) })
    }

    pub(super) fn quoted(&mut self) -> ExprKind {
        let first = self.bump();
        let mut text = literal::unquote(self.text(first));
        if self.text(first).starts_with('\'') {
            let mut letters = text.chars();
            let (Some(letter), None) = (letters.next(), letters.next()) else {
                self.report.error("a character literal holds one character".into(), first.span);
                return ExprKind::Error;
            };
            let (value, width) = (letter as u64, IntWidth::Default);
            let literal = IntLiteral { value, unsigned: false, width, decimal: true };
            return ExprKind::Int(literal, value.to_string().into());
        }
        while self.peek().kind == Kind::Quoted {
            let next = self.bump();
            text += &literal::unquote(self.text(next));
        }
        ExprKind::String(text.into())
    }
}

/// Reads the `float[2][3]` of a GLSL array constructor again, as a type.
fn array_type(mut callee: Expr) -> Expr {
    let span = callee.span;
    let mut sizes = Vec::new();
    loop {
        callee = match callee.kind {
            ExprKind::Index { base, mut indices } => {
                sizes.push(indices.pop().map(Box::new));
                *base
            }
            ExprKind::Array { element, size } => {
                sizes.push(size);
                *element
            }
            _ => break,
        };
    }
    sizes.into_iter().fold(callee, |element, size| {
        Expr::new(ExprKind::Array { element: Box::new(element), size }, span)
    })
}

fn prefix_keyword(word: &str) -> Option<PrefixKeyword> {
    match word {
        "try" => Some(PrefixKeyword::Try),
        "expand" => Some(PrefixKeyword::Expand),
        "each" => Some(PrefixKeyword::Each),
        "no_diff" => Some(PrefixKeyword::NoDiff),
        "new" => Some(PrefixKeyword::New),
        _ => None,
    }
}

fn binary_operator(symbol: Symbol) -> Option<(BinaryOp, u8)> {
    Some(match symbol {
        sym::OR => (BinaryOp::LogicalOr, 1),
        sym::XOR => (BinaryOp::LogicalXor, 2),
        sym::AND => (BinaryOp::LogicalAnd, 3),
        sym::BAR => (BinaryOp::BitOr, 4),
        sym::CARET => (BinaryOp::BitXor, 5),
        sym::AMPERSAND => (BinaryOp::BitAnd, 6),
        sym::EQUAL => (BinaryOp::Equal, 7),
        sym::NOT_EQUAL => (BinaryOp::NotEqual, 7),
        sym::LESS => (BinaryOp::Less, RELATIONAL),
        sym::LESS_EQUAL => (BinaryOp::LessEqual, RELATIONAL),
        sym::GREATER => (BinaryOp::Greater, RELATIONAL),
        sym::GREATER_EQUAL => (BinaryOp::GreaterEqual, RELATIONAL),
        sym::SHIFT_LEFT => (BinaryOp::ShiftLeft, 9),
        sym::SHIFT_RIGHT => (BinaryOp::ShiftRight, 9),
        sym::PLUS => (BinaryOp::Add, 10),
        sym::MINUS => (BinaryOp::Subtract, 10),
        sym::STAR => (BinaryOp::Multiply, 11),
        sym::SLASH => (BinaryOp::Divide, 11),
        sym::PERCENT => (BinaryOp::Remainder, 11),
        _ => return None,
    })
}
