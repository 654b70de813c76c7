//! Just enough of WGSL's lexical grammar to check limits and to find what needs repair.

use shaderlens_model::Span;
use std::ops::Range;

/// Words, numbers and single other characters. Comments and blank space are skipped.
pub struct Tokens<'a> {
    pub source: &'a str,
    spans: Vec<Span>,
    texts: Vec<&'a str>,
    /// The bracket that matches each bracket. Any other token has itself.
    partners: Vec<u32>,
}

impl<'a> Tokens<'a> {
    pub fn new(source: &'a str) -> Self {
        let likely = source.len() / 3;
        let (spans, texts) = (Vec::with_capacity(likely), Vec::with_capacity(likely));
        let mut tokens = Self { source, spans, texts, partners: Vec::with_capacity(likely) };
        let mut open = Vec::new();
        let mut at = 0;
        while let Some(&byte) = source.as_bytes().get(at) {
            if matches!(byte, b' ' | b'\n') {
                at += 1;
                continue;
            }
            let rest = &source[at..];
            let first = rest.chars().next().unwrap_or_default();
            let (length, is_token) = match first {
                'a'..='z' | 'A'..='Z' => (word_length(rest), true),
                '#'..='.' | ':'..='@' | '[' | ']' | '{'..='}' => (1, true),
                _ if is_blank(first) => (first.len_utf8(), false),
                '/' if rest.starts_with("//") => {
                    (rest.find(ends_line).unwrap_or(rest.len()), false)
                }
                '/' if rest.starts_with("/*") => (block_comment_length(rest), false),
                '"' => (rest[1..].find(['"', '\n']).map_or(1, |end| end + 2), true),
                '0'..='9' => (rest.find(|c| !is_word(c) && c != '.').unwrap_or(rest.len()), true),
                _ if is_word(first) => (word_length(rest), true),
                _ => (first.len_utf8(), true),
            };
            if is_token {
                let index = tokens.spans.len() as u32;
                let mut partner = index;
                if matches!(first, '(' | '[' | '{') {
                    open.push(index);
                } else if matches!(first, ')' | ']' | '}') {
                    partner = open.pop().unwrap_or(index);
                }
                tokens.spans.push(Span::from(at..at + length));
                tokens.texts.push(&rest[..length]);
                tokens.partners.push(partner);
                tokens.partners[partner as usize] = index;
            }
            at += length;
        }
        tokens
    }

    pub fn indices(&self) -> Range<usize> {
        0..self.spans.len()
    }

    /// Empty beyond either end.
    #[inline]
    pub fn text(&self, index: usize) -> &'a str {
        self.texts.get(index).copied().unwrap_or("")
    }

    pub fn before(&self, index: usize) -> &'a str {
        self.text(index.wrapping_sub(1))
    }

    pub fn span(&self, index: usize) -> Span {
        let end = self.source.len();
        self.spans.get(index).copied().unwrap_or(Span::from(end..end))
    }

    /// From the start of the first token to the end of the last.
    pub fn span_of(&self, range: Range<usize>) -> Span {
        self.span(range.start).to(self.span(range.end.saturating_sub(1).max(range.start)))
    }

    /// The tokens on one line, without comments.
    pub fn joined(&self, range: Range<usize>) -> String {
        let mut text = String::new();
        for index in range {
            if !text.is_empty() && !self.touches_previous(index) {
                text.push(' ');
            }
            text.push_str(self.text(index));
        }
        text
    }

    pub fn touches_previous(&self, index: usize) -> bool {
        self.span(index.wrapping_sub(1)).end == self.span(index).start
    }

    pub fn is_name(&self, index: usize) -> bool {
        self.text(index).starts_with(|c: char| is_word(c) && !c.is_ascii_digit())
    }

    /// Whether it is a name that is not a member's or an attribute's.
    pub fn is_free_name(&self, index: usize) -> bool {
        self.is_name(index) && !matches!(self.before(index), "." | "@")
    }

    pub fn partner(&self, index: usize) -> usize {
        self.partners.get(index).map_or(index, |&partner| partner as usize)
    }

    /// The tokens that start inside `span`.
    pub fn within(&self, span: Span) -> Range<usize> {
        let from = |offset| self.spans.partition_point(|token| token.start < offset);
        from(span.start)..from(span.end)
    }

    /// The first of `wanted` from `start` on that is in no bracket opened since, or else the end of
    /// the enclosing bracket.
    pub fn find(&self, start: usize, wanted: &[&str]) -> usize {
        let mut at = start;
        while at < self.spans.len() && !wanted.contains(&self.text(at)) && self.partner(at) >= at {
            at = self.partner(at) + 1;
        }
        at
    }

    /// The statement or simple declaration around a token, without its semicolon.
    pub fn statement(&self, index: usize) -> Range<usize> {
        let ends = |at: &usize| matches!(self.text(*at), ";" | "{" | "}");
        let start = (0..index).rev().find(ends).map_or(0, |at| at + 1);
        start..(index..self.spans.len()).find(ends).unwrap_or(self.spans.len())
    }

    /// Each function's name, and its body with the braces.
    pub fn functions(&self) -> impl Iterator<Item = (usize, Range<usize>)> {
        let mut at = 0;
        std::iter::from_fn(move || {
            let keyword = self.find(at, &["fn"]);
            let open = self.find(keyword, &["{"]);
            at = self.partner(open) + 1;
            (self.text(keyword) == "fn" && self.text(open) == "{")
                .then_some((keyword + 1, open..at))
        })
    }

    /// Whether a token is the name in a declaration, a parameter or a member.
    pub fn is_declared_name(&self, index: usize) -> bool {
        self.is_name(index)
            && (self.text(index + 1) == ":" && self.before(index) != "case"
                || matches!(
                    self.before(index),
                    "let" | "var" | "const" | "override" | "fn" | "struct" | "alias"
                ))
    }
}

fn word_length(text: &str) -> usize {
    let plain = text.bytes().take_while(|&it| it.is_ascii_alphanumeric() || it == b'_').count();
    match text.as_bytes().get(plain) {
        Some(0x80..) => text.find(|c| !is_word(c)).unwrap_or(text.len()),
        _ => plain,
    }
}

fn is_word(character: char) -> bool {
    let is_mark = ('\u{300}'..='\u{36f}').contains(&character);
    character.is_alphanumeric() || character == '_' || is_mark
}

fn ends_line(character: char) -> bool {
    matches!(character, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn is_blank(character: char) -> bool {
    matches!(character, ' ' | '\t' | '\u{200e}' | '\u{200f}') || ends_line(character)
}

/// Block comments nest.
fn block_comment_length(text: &str) -> usize {
    let (mut depth, mut at) = (0, 0);
    while let Some(pair) = text.as_bytes().get(at..at + 2) {
        at += if pair == b"/*" || pair == b"*/" { 2 } else { 1 };
        depth += i32::from(pair == b"/*") - i32::from(pair == b"*/");
        if depth == 0 {
            return at;
        }
    }
    text.len()
}
