//! Tells where a new name goes, in a declaration that is too unfinished to be found as one.

use crate::tokens::Tokens;
use shaderlens_model::Language;

/// How many tokens back a bracket is looked for.
pub const REACH: usize = 2000;

pub const QUALIFIERS: &str = "const static uniform in out inout groupshared shared buffer readonly writeonly \
    coherent globallycoherent volatile restrict highp mediump lowp flat smooth noperspective nointerpolation \
    linear centroid sample invariant precise row_major column_major extern inline export public private \
    internal override no_diff unsigned unorm snorm property";
pub const STATEMENTS: &str = "return else case default do break continue discard if for while switch defer \
    import precision is as enable requires diagnostic loop continuing const_assert where using";

pub fn is_one_of(words: &str, word: &str) -> bool {
    words.split(' ').any(|it| it == word)
}

/// Whether the word at token `at` and byte `from`, which may still be empty, is being declared.
pub fn is_new_name(tokens: &Tokens, at: usize, from: usize, language: Language) -> bool {
    let Some(before) = at.checked_sub(1) else { return false };
    let word = tokens.get(before);
    let with_arguments = (word == ">").then(|| before_angles(tokens, before)).flatten();
    // As in `struct S {`.
    let (opener, owner) = enclosing(tokens, at)
        .map_or(("", ""), |open| (tokens.get(open), tokens.get(open.wrapping_sub(2))));
    let starts_item = word == opener || word == ",";
    if language == Language::Wgsl {
        // Only an attribute can put a `)` or a word before a member or a parameter.
        let attribute = if word == ")" { tokens.partner(before).wrapping_sub(1) } else { before };
        let follows_attribute = tokens.get(attribute.wrapping_sub(1)) == "@";
        return is_one_of("struct fn let var const override alias", word)
            || with_arguments == Some("var")
            || matches!((owner, opener), ("struct", "{") | ("fn", "("))
                && (starts_item || follows_attribute)
                && !is_in_angles(tokens, at);
    }
    let end = tokens.span(before).end as usize;
    let on_same_line = tokens.text.get(end..from).is_some_and(|gap| !gap.contains('\n'));
    let takes_a_type = is_one_of(QUALIFIERS, word)
        && (word, language) != ("buffer", Language::Glsl)
        || is_one_of(STATEMENTS, word)
        || is_one_of("typedef extension new try throw throws some dyn each expand", word)
        || is_one_of("attribute varying patch constexpr", word);
    let ends_type = match word {
        ">" => with_arguments.is_some_and(|name| !is_one_of("template __generic", name)),
        "]" => {
            let element = tokens.partner(before).wrapping_sub(1);
            tokens.is_word(element) && !is_one_of(STATEMENTS, tokens.get(element))
        }
        "}" => {
            let keyword = tokens.get(tokens.partner(before).wrapping_sub(2));
            is_one_of("struct uniform buffer in out", keyword)
        }
        _ => tokens.is_word(before) && !takes_a_type,
    };
    ends_type && on_same_line
}

/// The word before the `<` that the `>` at `close` ends.
pub fn before_angles(tokens: &Tokens, close: usize) -> Option<&str> {
    Some(tokens.get(open_angle(tokens, close)?.checked_sub(1)?))
}

pub fn open_angle(tokens: &Tokens, close: usize) -> Option<usize> {
    (close.saturating_sub(64)..close)
        .find(|&open| tokens.get(open) == "<" && tokens.after_angles(open) == Some(close + 1))
}

/// In a list of WGSL's members or parameters, where `<` and `>` are always brackets.
fn is_in_angles(tokens: &Tokens, at: usize) -> bool {
    let ty = (at.saturating_sub(64)..at).rev().map(|at| tokens.get(at));
    let ty = ty.take_while(|token| !matches!(*token, ":" | "{" | "fn"));
    ty.map(|token| i32::from(token == "<") - i32::from(token == ">")).sum::<i32>() > 0
}

/// The bracket that is open at token `at`.
pub fn enclosing(tokens: &Tokens, mut at: usize) -> Option<usize> {
    for _ in 0..REACH {
        let before = at.checked_sub(1)?;
        if matches!(tokens.get(before), "{" | "(" | "[") {
            return Some(before);
        }
        at = tokens.partner(before).min(before);
    }
    None
}
