//! Cuts text into tokens.

use crate::limits::DIAGNOSTICS;
use crate::token::{Kind, Symbol, Symbols, Token, sym};
use shaderlens_model::{Diagnostic, Span};

pub struct Lexed {
    /// Closed by an end token.
    pub tokens: Vec<Token>,
    pub comments: Vec<Span>,
}

/// `base` is the offset of the first byte of `text`.
pub fn lex(
    text: &str,
    base: u32,
    symbols: &mut Symbols,
    diagnostics: &mut Vec<Diagnostic>,
) -> Lexed {
    let bytes = text.as_bytes();
    let span = |start: usize, end: usize| Span::new(base + start as u32, base + end as u32);
    let mut tokens = Vec::with_capacity(bytes.len() / 4 + 1);
    let mut comments = Vec::new();
    let mut at = if text.starts_with('\u{feff}') { 3 } else { 0 };
    let (mut starts_line, mut after_space) = (true, false);
    while at < bytes.len() {
        let start = at;
        let (kind, symbol) = match &bytes[at..] {
            [b' ' | b'\t' | 0x0b | 0x0c, ..] => {
                (at, after_space) = (at + 1, true);
                continue;
            }
            [b'\n' | b'\r', ..] => {
                (at, starts_line, after_space) = (at + 1, true, true);
                continue;
            }
            // Spaces after the backslash cannot be seen, and Clang forgives them too.
            [b'\\', rest @ ..] if let Some(length) = blank_line(rest) => {
                at += 1 + length;
                continue;
            }
            [b'/', b'/', ..] => {
                at = line_end(bytes, at);
                comments.push(span(start, at));
                if let Some(backslash) = swallowing_backslash(&text[start..at])
                    && diagnostics.len() < DIAGNOSTICS
                {
                    let message = "this backslash makes the next line a part of the comment";
                    let backslash = start + backslash;
                    diagnostics.push(Diagnostic::warning(message, span(backslash, backslash + 1)));
                }
                continue;
            }
            [b'/', b'*', ..] => {
                let length = text[at + 2..].find("*/");
                if length.is_none() {
                    let message = "this comment is never closed";
                    diagnostics.push(Diagnostic::error(message, span(at, at + 2)));
                }
                (at, after_space) = (length.map_or(bytes.len(), |length| at + length + 4), true);
                comments.push(span(start, at));
                continue;
            }
            [b'R', b'"', ..] if let Some(length) = raw_string_length(&text[at..]) => {
                at += length.unwrap_or(text.len() - at);
                let (kind, spelling) = if length.is_some() {
                    (Kind::Quoted, &text[start..at])
                } else {
                    (Kind::Stray, "\"")
                };
                (kind, symbols.intern(spelling))
            }
            [b'$', b'f', b'o', b'r', ..] if word_end(bytes, at + 1) == at + 4 => {
                at += 4;
                (Kind::Word, symbols.intern("$for"))
            }
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => {
                at = word_end(bytes, at);
                if at < bytes.len() && bytes[at] >= 0x80 {
                    at = unicode_word_end(text, at);
                }
                (Kind::Word, intern_spliced(text, start, &mut at, symbols))
            }
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
                at = number_end(bytes, at);
                (Kind::Number, intern_spliced(text, start, &mut at, symbols))
            }
            [b'"' | b'\'', ..] => {
                let (end, closed) = quoted_end(bytes, at);
                at = end;
                (if closed { Kind::Quoted } else { Kind::Stray }, symbols.intern(&text[start..at]))
            }
            [0x80..=0xff, ..] if text[at..].starts_with(char::is_alphabetic) => {
                at = unicode_word_end(text, at);
                (Kind::Word, symbols.intern(&text[start..at]))
            }
            rest => match punctuation(rest) {
                Some((symbol, length)) => {
                    at += length;
                    (Kind::Punctuation, symbol)
                }
                None => {
                    at += text[at..].chars().next().map_or(1, char::len_utf8);
                    (Kind::Stray, symbols.intern(&text[start..at]))
                }
            },
        };
        let span = span(start, at);
        tokens.push(Token { kind, starts_line, after_space, inert: false, symbol, span });
        (starts_line, after_space) = (false, false);
    }
    tokens.push(Token::end(tokens.last().map_or(base, |last: &Token| last.span.end)));
    Lexed { tokens, comments }
}

/// What to tell the user about a stray token.
pub fn describe_stray(text: &str) -> String {
    let character = text.chars().next().unwrap_or_default();
    let (name, plain) = match character {
        '"' => return "this string is never closed".into(),
        '\'' => return "this character literal is never closed".into(),
        '\u{a0}' | '\u{202f}' => ("non-breaking space", "an ordinary space"),
        '\u{2000}'..='\u{200a}' | '\u{3000}' => ("typographic space", "an ordinary space"),
        '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => ("zero-width character", "nothing"),
        '\u{2018}' | '\u{2019}' => ("curly quote", "`'`"),
        '\u{201c}' | '\u{201d}' => ("curly quote", "`\"`"),
        '\u{2010}'..='\u{2015}' | '\u{2212}' => ("typographic dash", "`-`"),
        '\u{d7}' => ("multiplication sign", "`*`"),
        '\u{37e}' | '\u{ff1b}' => ("look-alike of a semicolon", "`;`"),
        _ if character.is_ascii_graphic() => return format!("unexpected character `{character}`"),
        _ if character.is_control() => {
            return format!("unexpected control character U+{:04X}", character as u32);
        }
        _ => return format!("unexpected character `{character}` (U+{:04X})", character as u32),
    };
    format!("unexpected {name} (U+{:04X}); replace it with {plain}", character as u32)
}

/// The length of the backslash and line break at `at`, or 0.
fn splice(bytes: &[u8], at: usize) -> usize {
    match &bytes[at..] {
        [b'\\', b'\r', b'\n', ..] => 3,
        [b'\\', b'\n' | b'\r', ..] => 2,
        _ => 0,
    }
}

/// The length of the spaces and the line break that `rest` starts with.
fn blank_line(rest: &[u8]) -> Option<usize> {
    let spaces = rest.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    match rest[spaces..] {
        [b'\r', b'\n', ..] => Some(spaces + 2),
        [b'\n' | b'\r', ..] => Some(spaces + 1),
        _ => None,
    }
}

fn line_end(bytes: &[u8], mut at: usize) -> usize {
    while at < bytes.len() {
        match bytes[at] {
            b'\n' | b'\r' => break,
            b'\\' => at += splice(bytes, at).max(1),
            _ => at += 1,
        }
    }
    at
}

/// Where a `//` comment goes on into a line that is neither blank nor a comment of its own.
fn swallowing_backslash(comment: &str) -> Option<usize> {
    let swallows = |&at: &usize| {
        let length = splice(comment.as_bytes(), at);
        let next = comment[at + length..].trim_start_matches([' ', '\t']);
        length > 0 && !next.is_empty() && !next.starts_with("//") && !next.starts_with('\\')
    };
    comment.match_indices('\\').map(|(at, _)| at).find(swallows)
}

fn word_end(bytes: &[u8], mut at: usize) -> usize {
    while at < bytes.len() && matches!(bytes[at], b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_') {
        at += 1;
    }
    at
}

fn unicode_word_end(text: &str, at: usize) -> usize {
    text.len() - text[at..].trim_start_matches(|c: char| c.is_alphanumeric() || c == '_').len()
}

/// Interns `text[start..*end]` with whatever continues it after a spliced line break.
fn intern_spliced(text: &str, start: usize, end: &mut usize, symbols: &mut Symbols) -> Symbol {
    let bytes = text.as_bytes();
    if bytes.get(*end) != Some(&b'\\') {
        return symbols.intern(&text[start..*end]);
    }
    let mut whole = text[start..*end].to_owned();
    while splice(bytes, *end) > 0 {
        let from = *end + splice(bytes, *end);
        *end = word_end(bytes, from);
        whole += &text[from..*end];
    }
    symbols.intern(&whole)
}

fn number_end(bytes: &[u8], start: usize) -> usize {
    let hexadecimal = matches!(bytes[start..], [b'0', b'x' | b'X', ..]);
    let mut at = word_end(bytes, start);
    let whole = hexadecimal || bytes[start..at].iter().all(u8::is_ascii_digit);
    if whole && bytes.get(at) == Some(&b'.') {
        let fraction = &bytes[at + 1..word_end(bytes, at + 1)];
        let is_swizzle = |set: &[u8]| fraction.iter().all(|letter| set.contains(letter));
        // `1.xxx` is a swizzle of an integer.
        if !fraction.is_empty() && (is_swizzle(b"xyzw") || is_swizzle(b"rgba")) {
            return at;
        }
        at += 1 + fraction.len();
        if bytes[at..].starts_with(b"#INF") {
            return word_end(bytes, at + 1);
        }
    }
    let exponent = if hexadecimal { b'p' } else { b'e' };
    if bytes[at - 1].to_ascii_lowercase() == exponent
        && matches!(bytes[at..], [b'+' | b'-', b'0'..=b'9', ..])
    {
        at = word_end(bytes, at + 1);
    }
    at
}

/// `None` unless `text` starts like `R"tag(`, and then the length up to the end of `)tag"`.
fn raw_string_length(text: &str) -> Option<Option<usize>> {
    const LONGEST_TAG: usize = 16;
    let tag_length =
        text.bytes().skip(2).take(LONGEST_TAG).take_while(u8::is_ascii_alphanumeric).count();
    let (tag, rest) = text[2..].split_at(tag_length);
    let contents = rest.strip_prefix('(')?.find(&format!("){tag}\""));
    Some(contents.map(|contents| contents + 2 * tag_length + 5))
}

/// Where the literal ends, and whether a quote ends it rather than the line.
fn quoted_end(bytes: &[u8], start: usize) -> (usize, bool) {
    let mut at = start + 1;
    while at < bytes.len() {
        match bytes[at] {
            b'\n' | b'\r' => return (at, false),
            b'\\' => at += splice(bytes, at).max(2),
            quote if quote == bytes[start] => return (at + 1, true),
            _ => at += 1,
        }
    }
    (bytes.len(), false)
}

fn punctuation(rest: &[u8]) -> Option<(Symbol, usize)> {
    Some(match rest {
        [b'(', ..] => (sym::OPEN_PAREN, 1),
        [b')', ..] => (sym::CLOSE_PAREN, 1),
        [b'[', ..] => (sym::OPEN_BRACKET, 1),
        [b']', ..] => (sym::CLOSE_BRACKET, 1),
        [b'{', ..] => (sym::OPEN_BRACE, 1),
        [b'}', ..] => (sym::CLOSE_BRACE, 1),
        [b',', ..] => (sym::COMMA, 1),
        [b';', ..] => (sym::SEMICOLON, 1),
        [b'?', ..] => (sym::QUESTION, 1),
        [b'~', ..] => (sym::TILDE, 1),
        [b':', b':', ..] => (sym::SCOPE, 2),
        [b':', ..] => (sym::COLON, 1),
        [b'.', b'.', b'.', ..] => (sym::ELLIPSIS, 3),
        [b'.', ..] => (sym::DOT, 1),
        [b'#', b'#', ..] => (sym::PASTE, 2),
        [b'#', ..] => (sym::HASH, 1),
        [b'+', b'+', ..] => (sym::INCREMENT, 2),
        [b'+', b'=', ..] => (sym::PLUS_ASSIGN, 2),
        [b'+', ..] => (sym::PLUS, 1),
        [b'-', b'-', ..] => (sym::DECREMENT, 2),
        [b'-', b'=', ..] => (sym::MINUS_ASSIGN, 2),
        [b'-', b'>', ..] => (sym::ARROW, 2),
        [b'-', ..] => (sym::MINUS, 1),
        [b'*', b'=', ..] => (sym::STAR_ASSIGN, 2),
        [b'*', ..] => (sym::STAR, 1),
        [b'/', b'=', ..] => (sym::SLASH_ASSIGN, 2),
        [b'/', ..] => (sym::SLASH, 1),
        [b'%', b'=', ..] => (sym::PERCENT_ASSIGN, 2),
        [b'%', ..] => (sym::PERCENT, 1),
        [b'&', b'&', ..] => (sym::AND, 2),
        [b'&', b'=', ..] => (sym::AMPERSAND_ASSIGN, 2),
        [b'&', ..] => (sym::AMPERSAND, 1),
        [b'|', b'|', ..] => (sym::OR, 2),
        [b'|', b'=', ..] => (sym::BAR_ASSIGN, 2),
        [b'|', ..] => (sym::BAR, 1),
        [b'^', b'^', ..] => (sym::XOR, 2),
        [b'^', b'=', ..] => (sym::CARET_ASSIGN, 2),
        [b'^', ..] => (sym::CARET, 1),
        [b'!', b'=', ..] => (sym::NOT_EQUAL, 2),
        [b'!', ..] => (sym::BANG, 1),
        [b'=', b'=', ..] => (sym::EQUAL, 2),
        [b'=', b'>', ..] => (sym::FAT_ARROW, 2),
        [b'=', ..] => (sym::ASSIGN, 1),
        [b'<', b'<', b'=', ..] => (sym::SHIFT_LEFT_ASSIGN, 3),
        [b'<', b'<', ..] => (sym::SHIFT_LEFT, 2),
        [b'<', b'=', ..] => (sym::LESS_EQUAL, 2),
        [b'<', ..] => (sym::LESS, 1),
        [b'>', b'>', b'=', ..] => (sym::SHIFT_RIGHT_ASSIGN, 3),
        [b'>', b'>', ..] => (sym::SHIFT_RIGHT, 2),
        [b'>', b'=', ..] => (sym::GREATER_EQUAL, 2),
        [b'>', ..] => (sym::GREATER, 1),
        _ => return None,
    })
}
