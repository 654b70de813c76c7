//! The tokens of one line.

use super::{Comment, Name};
use crate::formula::Number;
use crate::{Result, error, limits};
use shaderlens_model::{Diagnostic, Span};

#[rustfmt::skip]
const SYMBOLS: &[&str] = &[
    "..", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+", "-", "*", "/", "%", "&", "|", "^", "~",
    "!", "<", ">", "=", "?", ":", ";", ",", ".", "(", ")", "[", "]", "{", "}",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token {
    Word,
    Number(Number),
    Symbol,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Lexeme<'a> {
    pub token: Token,
    pub text: &'a str,
    pub span: Span,
    pub after_space: bool,
}

pub struct Cursor<'a> {
    lexemes: Vec<Lexeme<'a>>,
    pub(super) at: usize,
    depth: usize,
    pub(super) operands: usize,
    pub(super) is_generated: bool,
}

impl<'a> Cursor<'a> {
    /// Every token of text that the user did not write has the span `origin`.
    pub fn new(line: Comment<'a>, origin: Option<Span>) -> Result<Self> {
        let mut lexemes = Vec::new();
        let mut rest = line.text;
        loop {
            let trimmed = rest.trim_start();
            let start = line.start + line.text.len() - trimmed.len();
            let span = |length: usize| origin.unwrap_or((start..start + length).into());
            let (token, length) =
                lex(trimmed).map_err(|(message, length)| error(message, span(length)))?;
            let after_space = trimmed.len() < rest.len();
            lexemes.push(Lexeme {
                token,
                text: &trimmed[..length],
                span: span(length),
                after_space,
            });
            if token == Token::End {
                let is_generated = origin.is_some();
                return Ok(Self { lexemes, at: 0, depth: 0, operands: 0, is_generated });
            }
            rest = &trimmed[length..];
        }
    }

    pub fn peek(&self) -> Lexeme<'a> {
        self.ahead(0)
    }

    pub fn ahead(&self, count: usize) -> Lexeme<'a> {
        self.lexemes[(self.at + count).min(self.lexemes.len() - 1)]
    }

    pub fn advance(&mut self) -> Lexeme<'a> {
        let lexeme = self.peek();
        self.at += usize::from(lexeme.token != Token::End);
        lexeme
    }

    pub fn at_end(&self) -> bool {
        self.peek().token == Token::End
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.peek().text == text;
        if found {
            self.at += 1;
        }
        found
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub fn name(&mut self, what: &str) -> Result<Name> {
        let Lexeme { token: Token::Word, text, span, .. } = self.peek() else {
            return Err(self.expected(what));
        };
        self.advance();
        Ok(Name { text: text.to_owned(), span })
    }

    pub fn expected(&self, what: &str) -> Box<Diagnostic> {
        match self.peek() {
            Lexeme { token: Token::End, .. } => {
                error(format!("expected {what} after this"), self.last_span())
            }
            found => error(format!("expected {what}, but found `{}`", found.text), found.span),
        }
    }

    /// The token just taken.
    pub fn previous(&self) -> Lexeme<'a> {
        self.lexemes[self.at.saturating_sub(1)]
    }

    pub fn last_span(&self) -> Span {
        self.previous().span
    }

    /// The tokens from `start` up to here, without spaces.
    pub(super) fn text_since(&self, start: usize) -> String {
        self.lexemes[start..self.at].iter().map(|lexeme| lexeme.text).collect()
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == limits::NESTING {
            return Err(error(
                format!("this nests past the limit of {} levels", limits::NESTING),
                self.peek().span,
            ));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    pub(super) fn is_nested(&self) -> bool {
        self.depth > 0
    }
}

/// The first token and its length, or what is wrong and how long that is.
fn lex(text: &str) -> std::result::Result<(Token, usize), (String, usize)> {
    let Some(first) = text.chars().next().filter(|_| !text.starts_with("//")) else {
        return Ok((Token::End, 0));
    };
    let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    if text.strip_prefix('.').unwrap_or(text).starts_with(|c: char| c.is_ascii_digit()) {
        let length = number_length(text.as_bytes());
        let number = number(&text[..length])
            .ok_or_else(|| (format!("`{}` is not a number", &text[..length]), length))?;
        Ok((Token::Number(number), length))
    } else if is_word(first) {
        Ok((Token::Word, text.find(|c| !is_word(c)).unwrap_or(text.len())))
    } else if let Some(symbol) = SYMBOLS.iter().find(|symbol| text.starts_with(**symbol)) {
        Ok((Token::Symbol, symbol.len()))
    } else {
        Err((
            format!("the character `{first}` (U+{:04X}) has no meaning here", first as u32),
            first.len_utf8(),
        ))
    }
}

fn number_length(bytes: &[u8]) -> usize {
    let hex = matches!(bytes, [b'0', b'x' | b'X', ..]);
    let continues = |at: usize| match bytes[at] {
        b'.' => bytes.get(at + 1) != Some(&b'.'),
        b'+' | b'-' => !hex && matches!(bytes[at - 1], b'e' | b'E'),
        byte => byte.is_ascii_alphanumeric() || byte == b'_',
    };
    (1..bytes.len()).find(|&at| !continues(at)).unwrap_or(bytes.len())
}

/// Takes the suffixes of all four languages, so that a number can be copied from the shader.
fn number(text: &str) -> Option<Number> {
    let text = text.replace('_', "").to_ascii_lowercase();
    let whole = text.trim_end_matches(['u', 'i', 'l']);
    if let Some(digits) = whole.strip_prefix("0x") {
        return i128::from_str_radix(digits, 16).ok().map(Number::Integer);
    }
    let float = || text.trim_end_matches(['f', 'h', 'l']).parse().ok().map(Number::Float);
    whole.parse().ok().map(Number::Integer).or_else(float)
}
