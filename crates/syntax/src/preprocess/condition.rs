//! The expression of an `#if`.

use super::Preprocessor;
use crate::ast::ExprKind;
use crate::literal;
use crate::token::{Kind, Symbol, Symbols, Token, sym};
use shaderlens_model::limits::NESTING;
use shaderlens_model::{Language, Span};

impl Preprocessor<'_> {
    /// The value of the tokens after a directive, or 0 after an error.
    pub(super) fn evaluate(&mut self, tokens: &[Token], directive: Span) -> i64 {
        self.isolate(tokens);
        let mut expanded = Vec::new();
        loop {
            let mut token = self.next_expanded();
            if token.symbol == sym::DEFINED {
                let value = if self.defined(token.span) { "1" } else { "0" };
                token = Token::new(Kind::Number, self.out.symbols.intern(value), token.span);
            }
            if token.kind == Kind::End {
                break;
            }
            expanded.push(token);
        }
        expanded.push(Token { span: directive, ..Token::end(0) });
        let mut evaluator = Evaluator {
            tokens: &expanded,
            symbols: &self.out.symbols,
            has_booleans: self.options.language != Language::Glsl,
            depth: 0,
        };
        let value = evaluator.conditional(true).and_then(|value| match evaluator.next() {
            Token { kind: Kind::End, .. } => Ok(value.bits),
            extra => Err(evaluator.unexpected(extra, "an operator")),
        });
        value.unwrap_or_else(|(message, span)| {
            self.error(message, span);
            0
        })
    }

    /// Reads the `NAME` or `(NAME)` after `defined`.
    fn defined(&mut self, span: Span) -> bool {
        let mut take = |wanted: &dyn Fn(Token) -> bool| {
            let token = self.next_raw();
            if !wanted(token) {
                self.pending.push(token);
            }
            wanted(token).then_some(token.symbol)
        };
        let open = take(&|token| token.symbol == sym::OPEN_PAREN);
        let name = take(&|token| token.kind == Kind::Word);
        let closed = open.is_none() || take(&|token| token.symbol == sym::CLOSE_PAREN).is_some();
        if name.is_none() || !closed {
            self.error("expected `defined NAME` or `defined(NAME)`", span);
        }
        name.is_some_and(|name| self.definition(name).is_some())
    }
}

#[derive(Clone, Copy)]
struct Value {
    bits: i64,
    unsigned: bool,
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self { bits: value.into(), unsigned: false }
    }
}

type Evaluated = Result<Value, (String, Span)>;

/// In its methods, `live` is false inside an operand whose value is not used.
struct Evaluator<'a> {
    tokens: &'a [Token],
    symbols: &'a Symbols,
    has_booleans: bool,
    depth: usize,
}

impl Evaluator<'_> {
    fn next(&mut self) -> Token {
        let token = self.tokens[0];
        if token.kind != Kind::End {
            self.tokens = &self.tokens[1..];
        }
        token
    }

    fn unexpected(&self, token: Token, wanted: &str) -> (String, Span) {
        let message = match (token.kind, self.symbols.name(token.symbol)) {
            (Kind::End, _) => format!("expected {wanted} before the end of this condition"),
            (Kind::Stray, text) => crate::lex::describe_stray(text),
            (_, text) => format!("expected {wanted} in this condition, found `{text}`"),
        };
        (message, token.span)
    }

    fn expect(&mut self, symbol: Symbol) -> Result<(), (String, Span)> {
        match self.next() {
            token if token.symbol == symbol => Ok(()),
            token => Err(self.unexpected(token, &format!("`{}`", self.symbols.name(symbol)))),
        }
    }

    fn nested(&mut self, read: fn(&mut Self, bool) -> Evaluated, live: bool) -> Evaluated {
        if self.depth >= NESTING {
            let message = format!("this condition nests more than {NESTING} deep");
            return Err((message, self.tokens[0].span));
        }
        self.depth += 1;
        let value = read(self, live);
        self.depth -= 1;
        value
    }

    fn conditional(&mut self, live: bool) -> Evaluated {
        let condition = self.binary(1, live)?;
        if self.tokens[0].symbol != sym::QUESTION {
            return Ok(condition);
        }
        self.next();
        let holds = condition.bits != 0;
        let accept = self.nested(Self::conditional, live && holds)?;
        self.expect(sym::COLON)?;
        let reject = self.nested(Self::conditional, live && !holds)?;
        Ok(if holds { accept } else { reject })
    }

    fn binary(&mut self, lowest: u8, live: bool) -> Evaluated {
        let mut left = self.unary(live)?;
        while precedence(self.tokens[0].symbol) >= lowest {
            let op = self.next();
            let decided =
                matches!((op.symbol, left.bits != 0), (sym::AND, false) | (sym::OR, true));
            let right = self.binary(precedence(op.symbol) + 1, live && !decided)?;
            left = match apply(op.symbol, left, right) {
                None if live => return Err(("this condition divides by zero".into(), op.span)),
                value => value.unwrap_or(left),
            };
        }
        Ok(left)
    }

    fn unary(&mut self, live: bool) -> Evaluated {
        let token = self.next();
        let text = self.symbols.name(token.symbol);
        match (token.kind, token.symbol) {
            (_, sym::OPEN_PAREN) => {
                let value = self.nested(Self::conditional, live)?;
                self.expect(sym::CLOSE_PAREN).map(|()| value)
            }
            (_, sym::PLUS | sym::MINUS | sym::TILDE | sym::BANG) => {
                let value = self.nested(Self::unary, live)?;
                Ok(match token.symbol {
                    sym::MINUS => Value { bits: value.bits.wrapping_neg(), ..value },
                    sym::TILDE => Value { bits: !value.bits, ..value },
                    sym::BANG => (value.bits == 0).into(),
                    _ => value,
                })
            }
            (Kind::Word, symbol) => Ok((self.has_booleans && symbol == sym::TRUE).into()),
            (Kind::Number, _) => match literal::number(text, false) {
                Ok(ExprKind::Int(int, _)) => {
                    let bits = int.value as i64;
                    Ok(Value { bits, unsigned: int.unsigned || bits < 0 })
                }
                Ok(_) => Err(self.unexpected(token, "an integer")),
                Err(message) => Err((message, token.span)),
            },
            (Kind::Quoted, _) if text.starts_with('\'') => {
                let letter = literal::unquote(text).chars().next().unwrap_or_default();
                Ok(Value { bits: letter as i64, unsigned: false })
            }
            _ => Err(self.unexpected(token, "a value")),
        }
    }
}

/// 0 for what is not a binary operator.
fn precedence(symbol: Symbol) -> u8 {
    match symbol {
        sym::OR => 1,
        sym::AND => 2,
        sym::BAR => 3,
        sym::CARET => 4,
        sym::AMPERSAND => 5,
        sym::EQUAL | sym::NOT_EQUAL => 6,
        sym::LESS | sym::LESS_EQUAL | sym::GREATER | sym::GREATER_EQUAL => 7,
        sym::SHIFT_LEFT | sym::SHIFT_RIGHT => 8,
        sym::PLUS | sym::MINUS => 9,
        sym::STAR | sym::SLASH | sym::PERCENT => 10,
        _ => 0,
    }
}

/// `None` for a division by zero.
fn apply(op: Symbol, left: Value, right: Value) -> Option<Value> {
    let shifts = matches!(op, sym::SHIFT_LEFT | sym::SHIFT_RIGHT);
    let unsigned = left.unsigned || (right.unsigned && !shifts);
    let widen = |bits: i64| if unsigned { i128::from(bits as u64) } else { i128::from(bits) };
    let (a, b) = (widen(left.bits), widen(right.bits));
    let exact = match op {
        sym::OR => return Some((a != 0 || b != 0).into()),
        sym::AND => return Some((a != 0 && b != 0).into()),
        sym::EQUAL => return Some((a == b).into()),
        sym::NOT_EQUAL => return Some((a != b).into()),
        sym::LESS => return Some((a < b).into()),
        sym::LESS_EQUAL => return Some((a <= b).into()),
        sym::GREATER => return Some((a > b).into()),
        sym::GREATER_EQUAL => return Some((a >= b).into()),
        sym::BAR => a | b,
        sym::CARET => a ^ b,
        sym::AMPERSAND => a & b,
        sym::SHIFT_LEFT => a << b.clamp(0, 64),
        sym::SHIFT_RIGHT => a >> b.clamp(0, 64),
        sym::PLUS => a + b,
        sym::MINUS => a - b,
        sym::STAR => a.wrapping_mul(b),
        sym::SLASH => a.checked_div(b)?,
        _ => a.checked_rem(b)?,
    };
    Some(Value { bits: exact as i64, unsigned })
}
