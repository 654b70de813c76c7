//! Tokens, with the brackets of template lists told apart from comparisons and shifts.

use crate::report::Report;
use shaderlens_model::Span;
use unicode_ident::{is_xid_continue, is_xid_start};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Name,
    Keyword,
    Number,
    String,
    Symbol,
    TemplateStart,
    TemplateEnd,
    End,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
}

/// The tokens, of which the last is `Kind::End`, and the comments.
pub fn tokens<'a>(text: &'a str, report: &mut Report) -> (Vec<Token<'a>>, Vec<Span>) {
    let mut comments = Vec::new();
    let (mut tokens, mut templates, mut at) = (Vec::new(), Templates::default(), 0);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let span = |length: usize| Span::from(at..at + length);
        let (kind, length) = match rest.as_bytes() {
            _ if is_blank(first) => (None, first.len_utf8()),
            [b'/', b'/', ..] => (None, rest.find(is_line_break).unwrap_or(rest.len())),
            [b'/', b'*', ..] => {
                let length = block_comment(rest.as_bytes());
                if length.is_none() {
                    report.error("this comment is never closed with `*/`", span(2));
                }
                (None, length.unwrap_or(rest.len()))
            }
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
                (Some(Kind::Number), super::number::length(rest))
            }
            [b'"', ..] if let Some(length) = string(rest) => (Some(Kind::String), length),
            [b'>', ..] if templates.close(&mut tokens) => (Some(Kind::TemplateEnd), 1),
            _ if first == '_' || is_xid_start(first) => {
                let length = rest.find(|c| !is_xid_continue(c)).unwrap_or(rest.len());
                (Some(if is_keyword(&rest[..length]) { Kind::Keyword } else { Kind::Name }), length)
            }
            bytes if let Some(length) = symbol(bytes) => {
                templates.see(&rest[..length], &tokens);
                (Some(Kind::Symbol), length)
            }
            _ => {
                report.error(stray(first), span(first.len_utf8()));
                (None, first.len_utf8())
            }
        };
        tokens.extend(kind.map(|kind| Token { kind, text: &rest[..length], span: span(length) }));
        if kind.is_none() && first == '/' {
            comments.push(span(length));
        }
        at += length;
    }
    tokens.push(Token { kind: Kind::End, text: "", span: Span::from(at..at) });
    (tokens, comments)
}

/// The `<` that may yet turn out to start a template list.
#[derive(Default)]
struct Templates {
    /// The index of each, and how deep in brackets it is.
    pending: Vec<(usize, u32)>,
    depth: u32,
}

impl Templates {
    fn see(&mut self, symbol: &str, before: &[Token]) {
        match symbol {
            "<" if before.last().is_some_and(|it| it.kind == Kind::Name || it.text == "var") => {
                self.pending.push((before.len(), self.depth));
            }
            "(" | "[" => self.depth += 1,
            ")" | "]" | "&&" | "||" => {
                while self.pending.pop_if(|(_, depth)| *depth >= self.depth).is_some() {}
                if symbol.len() == 1 {
                    self.depth = self.depth.saturating_sub(1);
                }
            }
            "==" | "!=" | "<=" | ">=" => {}
            _ if matches!(symbol, ";" | "{" | ":") || symbol.ends_with('=') => {
                self.pending.clear();
                self.depth = 0;
            }
            _ => {}
        }
    }

    /// Whether a `>` here ends a list.
    fn close(&mut self, tokens: &mut [Token]) -> bool {
        let Some((start, _)) = self.pending.pop_if(|(_, depth)| *depth == self.depth) else {
            return false;
        };
        tokens[start].kind = Kind::TemplateStart;
        true
    }
}

pub fn is_line_break(c: char) -> bool {
    matches!(c, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn is_blank(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\u{200e}' | '\u{200f}') || is_line_break(c)
}

fn is_keyword(word: &str) -> bool {
    matches!(word, "_" | "alias" | "break" | "case" | "const" | "const_assert" | "continue")
        || matches!(word, "continuing" | "default" | "diagnostic" | "discard" | "else" | "enable")
        || matches!(word, "false" | "fn" | "for" | "if" | "let" | "loop" | "override" | "requires")
        || matches!(word, "return" | "struct" | "switch" | "true" | "var" | "while")
}

/// They nest.
fn block_comment(bytes: &[u8]) -> Option<usize> {
    let (mut depth, mut at) = (1, 2);
    while depth > 0 {
        match bytes.get(at..at + 2)? {
            b"/*" => (depth, at) = (depth + 1, at + 2),
            b"*/" => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
    Some(at)
}

fn string(text: &str) -> Option<usize> {
    let end = 1 + text[1..].find(|c| c == '"' || is_line_break(c))?;
    text[end..].starts_with('"').then_some(end + 1)
}

fn symbol(bytes: &[u8]) -> Option<usize> {
    Some(match bytes {
        [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => 3,
        [a @ (b'<' | b'>' | b'&' | b'|' | b'+' | b'-'), b, ..] if a == b => 2,
        [b'-', b'>', ..] => 2,
        [a, b'=', ..] if b"<>=!+-*/%&|^".contains(a) => 2,
        [a, ..] if b"<>=!+-*/%&|^~@()[]{}.,:;".contains(a) => 1,
        _ => return None,
    })
}

/// Word processors and web pages put most of these in place of spaces, quotes and hyphens.
fn stray(character: char) -> String {
    let (name, advice) = match character {
        '?' => return "WGSL has no `?:`; write `select(if_false, if_true, condition)`".into(),
        '#' => return "WGSL has no preprocessor, so `#` is not allowed here".into(),
        '\u{a0}' | '\u{202f}' => ("a non-breaking space", "type an ordinary space"),
        '\u{2000}'..='\u{200a}' | '\u{3000}' => ("a typographic space", "type an ordinary space"),
        '\u{200b}'..='\u{200d}' | '\u{2060}' => ("a zero-width character", "delete it"),
        '\u{feff}' => ("a byte order mark", "delete it"),
        '\u{ad}' => ("a soft hyphen", "delete it"),
        '\u{2018}'..='\u{201f}' => ("a curly quote", "type a straight quote or delete it"),
        '\u{2010}'..='\u{2015}' | '\u{2212}' => ("a typographic dash", "type `-`"),
        '\u{d7}' => ("a multiplication sign", "type `*`"),
        _ if character.is_control() => ("a control character", "delete it"),
        _ => return format!("`{character}` is not allowed here"),
    };
    format!("{name} (U+{:04X}) is not allowed here: {advice}", character as u32)
}
