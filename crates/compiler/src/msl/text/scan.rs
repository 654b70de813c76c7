//! Finds words, brackets and calls in one line of generated code. String literals are skipped.

use std::ops::Range;

fn is_word(byte: u8) -> bool {
    const WORD: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0u8);
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
            byte += 1;
        }
        table
    };
    WORD[usize::from(byte)]
}

/// What stands before and after the first ` = `. Far quicker on a short line than `split_once`.
pub fn assignment(text: &str) -> Option<(&str, &str)> {
    let at = text.as_bytes().windows(3).position(|three| three == b" = ")?;
    Some((&text[..at], &text[at + 3..]))
}

/// The number in a name that naga made up, such as `_e12`.
pub fn temporary(word: &str) -> Option<u32> {
    word.strip_prefix("_e")?.parse().ok()
}

/// Each such name, and its number.
pub fn temporaries(text: &str) -> impl Iterator<Item = (Range<usize>, u32)> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        loop {
            let start = at + bytes.get(at..)?.iter().position(|it| matches!(it, b'_' | b'"'))?;
            if bytes[start] == b'"' {
                at = skip_string(bytes, start);
                continue;
            }
            at = start + bytes[start..].iter().take_while(|&&byte| is_word(byte)).count();
            if !bytes[..start].last().is_some_and(|&byte| is_word(byte))
                && let Some(number) = temporary(&text[start..at])
            {
                return Some((start..at, number));
            }
        }
    })
}

/// The position after the string literal that starts at `at`.
fn skip_string(bytes: &[u8], mut at: usize) -> usize {
    at += 1;
    while at < bytes.len() && bytes[at] != b'"' {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    at + 1
}

pub fn word_ranges(text: &str) -> impl Iterator<Item = Range<usize>> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        while at < bytes.len() && !is_word(bytes[at]) {
            at = if bytes[at] == b'"' { skip_string(bytes, at) } else { at + 1 };
        }
        let start = at;
        while at < bytes.len() && is_word(bytes[at]) {
            at += 1;
        }
        (at > start).then_some(start..at)
    })
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    word_ranges(text).map(|range| &text[range])
}

/// Words that do not follow a dot, and so are not members.
pub fn names(text: &str) -> impl Iterator<Item = &str> {
    word_ranges(text).filter(|range| !text[..range.start].ends_with('.')).map(|range| &text[range])
}

/// Replaces the words that `names` gives, where `replacement` has something for them.
pub fn replace_words(text: &str, replacement: &mut dyn FnMut(&str) -> Option<String>) -> String {
    let (mut result, mut copied) = (String::with_capacity(2 * text.len()), 0);
    for range in word_ranges(text).filter(|range| !text[..range.start].ends_with('.')) {
        if let Some(new) = replacement(&text[range.clone()]) {
            result.push_str(&text[copied..range.start]);
            result.push_str(&new);
            copied = range.end;
        }
    }
    result + &text[copied..]
}

/// The first punctuation of `wanted` from `at` on that is in no bracket opened since, or else the bracket that
/// closes the one around `at`, or else the end.
pub fn find_outside_brackets(text: &str, mut at: usize, wanted: &[u8]) -> usize {
    let (bytes, mut depth) = (text.as_bytes(), 0);
    while at < bytes.len() {
        match bytes[at] {
            byte if is_word(byte) => {}
            b')' | b']' | b'}' if depth == 0 => break,
            byte if depth == 0 && wanted.contains(&byte) => break,
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth -= 1,
            b'"' => at = skip_string(bytes, at) - 1,
            _ => {}
        }
        at += 1;
    }
    at.min(bytes.len())
}

/// What is inside the parentheses, if one pair surrounds all of it.
pub fn unwrapped(mut text: &str) -> &str {
    while text.starts_with('(') && find_outside_brackets(text, 1, &[]) == text.len() - 1 {
        text = &text[1..text.len() - 1];
    }
    text
}

/// Whether it can stand as an operand without parentheses.
pub fn is_operand(text: &str) -> bool {
    find_outside_brackets(text, 0, b" +-*&") == text.len()
}

/// The name that a declaration such as `float a[2] = b;` or `var a: f32;` declares.
pub fn declared_name(text: &str) -> Option<&str> {
    let declaration = text
        .strip_prefix("@id(")
        .map_or(text, |rest| rest.split_once(") ").map_or(rest, |it| it.1));
    let bytes = declaration.as_bytes();
    let end = (0..bytes.len()).find(|&at| {
        matches!(
            bytes[at..],
            [b';', ..] | [b':', b' ', ..] | [b' ', b':' | b'{', ..] | [b' ', b'=', b' ', ..]
        )
    })?;
    name_in(&declaration[..end])
}

/// The first word after the last space, which is the name in `float a[2]`.
pub fn name_in(head: &str) -> Option<&str> {
    let last = &head[head.bytes().rposition(|byte| byte == b' ').map_or(0, |at| at + 1)..];
    words(last).next()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_matching_parentheses_are_unwrapped() {
        assert_eq!(unwrapped("((a + b))"), "a + b");
        assert_eq!(unwrapped("(a) + (b)"), "(a) + (b)");
    }

    #[test]
    fn declarations_give_their_names_in_every_target() {
        let lines = [
            "const float a[2] = b;",
            "var<private> a: f32;",
            "struct a {",
            "Texture2D<float4> a : register(t0);",
        ];
        assert_eq!(lines.map(declared_name), [Some("a"); 4]);
    }
}
