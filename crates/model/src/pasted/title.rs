//! Tells a title from a first line of code, even one with a slip in it.

use super::is_among;
use super::tokens::{is_word, tokens};

/// A directive that has lost its `#`, or a type, is code in any letter case.
const DIRECTIVES_AND_SCALARS: &str = "define undef include pragma version extension if ifdef \
    ifndef elif else endif line error language bool float int uint void";
const DECLARATION_WORDS: &str = "alias attribute buffer cbuffer class const const_assert \
    diagnostic double enable enum export extern flat fn func groupshared half highp import in \
    inline interface layout let lowp matrix mediump module namespace out override precise \
    precision public requires sampler shared static struct tbuffer template typealias typedef \
    uniform using var varying vector";
/// English that a declaration has no use for.
const PROSE_WORDS: &str = "an and are by for from here how is my of on that the this to with";

/// Whether `line`, which `rest` follows, can only be prose.
pub fn is_title(line: &str, rest: &str) -> bool {
    let Some(next) = tokens(rest).next() else { return false };
    let heading = line.trim_start_matches('#');
    let words: Vec<&str> = tokens(heading).collect();
    let Some(&first) = words.first() else { return false };
    let is_code_word = is_among(&first.to_lowercase(), DIRECTIVES_AND_SCALARS);
    if heading.len() < line.len() {
        let is_directive = line.len() - heading.len() == 1
            && (is_code_word || first.starts_with(char::is_lowercase));
        return heading.starts_with(' ') && !is_directive;
    }
    let has_code_marks = line.contains([';', '{', '}', '=', '<', '[', '@'])
        || line.contains("/*")
        || line.ends_with([',', '('])
        || line.split_once('(').is_some_and(|(before, _)| !before.ends_with(' '));
    let goes_on = matches!(next, "{" | "(" | ":" | "=" | ";" | ",");
    if !line.starts_with(char::is_alphabetic)
        || has_code_marks
        || goes_on
        || is_code_word
        || is_among(first, DECLARATION_WORDS)
    {
        return false;
    }
    if words.iter().any(|word| is_among(word, PROSE_WORDS)) && words.len() > 2 {
        return true;
    }
    // Types and qualifiers are in lower case, misspelt or not.
    if first.starts_with(|c: char| c.is_ascii_lowercase()) {
        return false;
    }
    // `Prefix sum` and `Light sun` differ only in whether the first word can name a type or a macro.
    let leading_words = words.iter().take_while(|word| is_word(word)).count();
    let is_identifier = first.contains(|c: char| c.is_ascii_digit() || c == '_')
        || first.contains(char::is_lowercase) && first.chars().skip(1).any(char::is_uppercase)
        || first == "Buffer";
    leading_words > 2 || !(is_identifier || tokens(rest).any(|token| token == first))
}
