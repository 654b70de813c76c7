//! Tokens, and brackets matched up even when some are missing.

use shaderlens_model::{Language, Span};
use std::ops::Range;
use std::sync::Arc;

pub struct Tokens {
    pub text: Arc<str>,
    list: Vec<Token>,
    /// Comments and strings.
    ignored: Vec<Range<usize>>,
    /// The name in each `#define`, and the whole line.
    pub macros: Vec<(Span, Span)>,
}

struct Token {
    span: Span,
    starts_line: bool,
    /// For an opening bracket, its last token; for a closing one, its first. Otherwise itself.
    partner: usize,
}

pub fn is_word_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

impl Tokens {
    pub fn new(text: Arc<str>, language: Language) -> Self {
        let mut tokens =
            Self { text: text.clone(), list: Vec::new(), ignored: Vec::new(), macros: Vec::new() };
        let (mut at, mut starts_line) = (0, true);
        while let Some(first) = text[at..].chars().next() {
            let rest = &text[at..];
            let line = || rest.find('\n').unwrap_or(rest.len());
            let length = match first {
                _ if first.is_whitespace() => {
                    starts_line |= first == '\n';
                    at += first.len_utf8();
                    continue;
                }
                '/' if rest.starts_with("//") => Err((line(), 1)),
                '/' if rest.starts_with("/*") => {
                    Err((block_comment(rest, language == Language::Wgsl), 0))
                }
                '"' => Err((rest[1..].find(['"', '\n']).map_or(rest.len(), |end| end + 2), 0)),
                '#' if starts_line => {
                    at += tokens.directive(at);
                    continue;
                }
                '0'..='9' => Ok(number(rest)),
                '.' if rest[1..].starts_with(|it: char| it.is_ascii_digit()) => Ok(number(rest)),
                _ if is_word_letter(first) => {
                    Ok(rest.find(|it| !is_word_letter(it)).unwrap_or(rest.len()))
                }
                _ if ["::", "->", "==", "!=", "<=", "&&", "||"]
                    .iter()
                    .any(|it| rest.starts_with(it)) =>
                {
                    Ok(2)
                }
                _ => Ok(first.len_utf8()),
            };
            match length {
                Ok(length) => {
                    let (span, partner) = (Span::from(at..at + length), tokens.list.len());
                    tokens.list.push(Token { span, starts_line, partner });
                    (at, starts_line) = (at + length, false);
                }
                // The end of a line comment is still in it.
                Err((length, open_end)) => {
                    tokens.ignored.push(at + 1..at + length + open_end);
                    at += length;
                }
            }
        }
        tokens.match_brackets();
        tokens
    }

    /// Skips a preprocessor line and those that continue it.
    fn directive(&mut self, start: usize) -> usize {
        let rest = &self.text[start..];
        let mut ends = rest.match_indices('\n').map(|(at, _)| at);
        let length = ends
            .find(|&at| !rest[..at].trim_end_matches('\r').ends_with('\\'))
            .unwrap_or(rest.len());
        if let Some(tail) = rest[1..length].trim_start().strip_prefix("define").map(str::trim_start)
        {
            let name = start + length - tail.len();
            let end = name + tail.find(|it| !is_word_letter(it)).unwrap_or(tail.len());
            self.macros.extend(
                (end > name).then(|| (Span::from(name..end), Span::from(start..start + length))),
            );
        }
        self.ignored.push(start + 1..start + length + 1);
        length
    }

    /// A `(` or `[` that is never closed ends with its statement, and a `{` with the text.
    fn match_brackets(&mut self) {
        let mut open: Vec<usize> = Vec::new();
        for at in 0..self.list.len() {
            let wanted = match self.get(at) {
                "(" | "[" => {
                    open.push(at);
                    continue;
                }
                ")" => "(",
                "]" => "[",
                "}" => "{",
                "{" | ";" => "",
                _ => continue,
            };
            while let Some(&last) = open.last() {
                let in_header = self.get(at) == ";" && self.get(last.wrapping_sub(1)) == "for";
                if self.get(last) == wanted {
                    (self.list[last].partner, self.list[at].partner) = (at, last);
                    open.pop();
                    break;
                } else if self.get(last) == "{" || in_header {
                    break;
                }
                self.list[last].partner = at - 1;
                open.pop();
            }
            open.extend((self.get(at) == "{").then_some(at));
        }
        for last in open {
            self.list[last].partner = self.list.len();
        }
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    /// Empty past either end.
    pub fn get(&self, at: usize) -> &str {
        self.list.get(at).map_or("", |token| &self.text[token.span.range()])
    }

    /// Past the end, the end of the text.
    pub fn span(&self, at: usize) -> Span {
        self.list.get(at).map_or(Span::from(self.text.len()..self.text.len()), |token| token.span)
    }

    pub fn is_word(&self, at: usize) -> bool {
        self.get(at).starts_with(|it: char| is_word_letter(it) && !it.is_ascii_digit())
    }

    pub fn starts_line(&self, at: usize) -> bool {
        self.list.get(at).is_some_and(|token| token.starts_line)
    }

    pub fn partner(&self, at: usize) -> usize {
        self.list.get(at).map_or(at, |token| token.partner)
    }

    /// The token after this one, or after the brackets that it opens.
    pub fn after(&self, at: usize) -> usize {
        self.partner(at).max(at) + 1
    }

    /// The token after `<...>`, if these look like the arguments of a type.
    pub fn after_angles(&self, start: usize) -> Option<usize> {
        let (mut at, mut depth) = (start, 0);
        while at < start + 64 && (depth > 0 || self.get(at) == "<") {
            match self.get(at) {
                "<" => depth += 1,
                ">" if depth == 1 => return Some(at + 1),
                ">" => depth -= 1,
                "" | ";" | "{" | "}" | ")" | "]" | "&&" | "||" | "?" | "==" => break,
                _ => {}
            }
            at = self.after(at);
        }
        None
    }

    /// The text of these tokens, on one line.
    pub fn spell(&self, tokens: Range<usize>) -> String {
        let mut text = String::new();
        for at in tokens.clone().take(200) {
            if at > tokens.start && self.span(at - 1).end != self.span(at).start {
                text.push(' ');
            }
            text += self.get(at);
        }
        text
    }

    pub fn first_from(&self, offset: usize) -> usize {
        self.list.partition_point(|token| (token.span.start as usize) < offset)
    }

    /// The word that holds or ends at this offset.
    pub fn word_at(&self, offset: usize) -> Option<usize> {
        let after = self.first_from(offset + 1);
        (after.saturating_sub(2)..after)
            .rev()
            .find(|&at| self.is_word(at) && offset <= self.span(at).end as usize)
    }

    pub fn is_ignored(&self, offset: usize) -> bool {
        self.ignored.iter().any(|range| range.contains(&offset))
    }
}

fn block_comment(text: &str, nests: bool) -> usize {
    let (bytes, mut at, mut depth) = (text.as_bytes(), 2, 1);
    while depth > 0 && at < bytes.len() {
        let (change, step) = match bytes[at..] {
            [b'*', b'/', ..] => (-1, 2),
            [b'/', b'*', ..] if nests => (1, 2),
            _ => (0, 1),
        };
        (depth, at) = (depth + change, at + step);
    }
    at
}

fn number(text: &str) -> usize {
    let exponents = if text.starts_with("0x") { ['p', 'P'] } else { ['e', 'E'] };
    let ends = |&(at, letter): &(usize, char)| match letter {
        '+' | '-' => !text[..at].ends_with(exponents),
        _ => !letter.is_ascii_alphanumeric() && letter != '.',
    };
    text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)
}
