//! Refuses text that would overflow naga's stack, and characters that only look like code.

use super::tokens::Tokens;
use naga::{Module, TypeInner};
use shaderlens_ir::from_naga_span;
use shaderlens_model::{Diagnostic, Span, limits};

/// Members of one struct, counting those of the structs in it.
const MEMBERS: usize = 1 << 16;

/// naga builds a tree as deep as a chain is long, so the chains around a token add up.
pub fn check_chains(tokens: &Tokens) -> Result<(), Diagnostic> {
    let (mut operators, mut branches) = (0, 0);
    let mut outer: Vec<(usize, usize)> = Vec::new();
    for index in tokens.indices() {
        let (outer_operators, outer_branches) = outer.last().copied().unwrap_or_default();
        let text = tokens.text(index);
        match text {
            "(" | "[" | "{" => {
                operators += usize::from(tokens.before(index) == "]");
                outer.push((operators, branches));
            }
            ")" | "]" => (operators, branches) = outer.pop().unwrap_or_default(),
            "}" => {
                branches = outer.pop().unwrap_or_default().1;
                operators = 0;
            }
            "," | ";" => operators = outer_operators,
            "if" if tokens.before(index) == "else" => branches += 1,
            "if" => branches = outer_branches,
            "." => operators += usize::from(tokens.text(index + 2) == "."),
            // The second half of `&&` or `||`.
            "&" | "|" if tokens.before(index) == text && tokens.before(index - 1) != text => {}
            "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "~" | "!" => operators += 1,
            _ => {}
        }
        let (what, limit) = if outer.len() > limits::NESTING {
            ("brackets are nested", limits::NESTING)
        } else if operators > limits::CHAIN_LENGTH {
            ("operators are chained", limits::CHAIN_LENGTH)
        } else if branches > limits::BRANCHES {
            ("`else if` branches are chained", limits::BRANCHES)
        } else {
            continue;
        };
        let message = format!("{what} past the limit of {limit}");
        return Err(Diagnostic::error(message, tokens.span(index)));
    }
    Ok(())
}

/// The place where brackets are deepest, for naga's own limit, which names no place.
pub fn deepest_bracket(tokens: &Tokens) -> Span {
    let mut depth = 0;
    let depths = tokens.indices().map(|index| {
        depth +=
            i32::from(tokens.partner(index) > index) - i32::from(tokens.partner(index) < index);
        (depth, std::cmp::Reverse(index))
    });
    tokens.span(depths.max().map_or(0, |(_, index)| index.0))
}

/// The likeliest cause of a type that is too large, for which naga names no place.
pub fn longest_array(tokens: &Tokens) -> Option<Span> {
    let lengths = tokens
        .indices()
        .filter(|&index| tokens.before(index) == "," && tokens.text(index + 1) == ">");
    let length = |&index: &usize| {
        tokens.text(index).trim_end_matches(['u', 'i']).parse().unwrap_or(1u64 << 16)
    };
    lengths.max_by_key(length).map(|index| tokens.span(index))
}

/// Types can grow through aliases and structs without any deep brackets.
pub fn check_types(module: &Module) -> Result<(), Diagnostic> {
    let mut sizes: Vec<(usize, usize)> = Vec::with_capacity(module.types.len());
    for (handle, ty) in module.types.iter() {
        let parts = match &ty.inner {
            TypeInner::Array { base, .. } => vec![*base],
            TypeInner::Struct { members, .. } => members.iter().map(|member| member.ty).collect(),
            _ => Vec::new(),
        };
        let depth = parts.iter().map(|part| sizes[part.index()].0 + 1).max().unwrap_or(0);
        let members = parts.iter().map(|part| sizes[part.index()].1 + 1).sum();
        if depth > limits::NESTING || members > MEMBERS {
            let message = format!(
                "this type is past the limit of {} levels or {MEMBERS} members",
                limits::NESTING
            );
            return Err(Diagnostic::error(message, from_naga_span(module.types.get_span(handle))));
        }
        sizes.push((depth, members));
    }
    Ok(())
}

/// Word processors and web pages put these in place of spaces, quotes and hyphens.
pub fn check_characters(tokens: &Tokens) -> Result<(), Diagnostic> {
    for index in tokens.indices() {
        let character = tokens.text(index).chars().next().unwrap_or_default();
        let (name, advice) = match character {
            '\0'..='\u{7f}' => continue,
            '\u{a0}' | '\u{202f}' => ("a non-breaking space", "type an ordinary space"),
            '\u{2000}'..='\u{200a}' | '\u{3000}' => {
                ("a typographic space", "type an ordinary space")
            }
            '\u{200b}'..='\u{200d}' | '\u{2060}' => ("a zero-width character", "delete it"),
            '\u{feff}' => ("a byte order mark", "delete it"),
            '\u{ad}' => ("a soft hyphen", "delete it"),
            '\u{2018}'..='\u{201f}' => ("a curly quote", "type a straight quote or delete it"),
            '\u{2010}'..='\u{2015}' | '\u{2212}' => ("a typographic dash", "type `-`"),
            '\u{d7}' => ("a multiplication sign", "type `*`"),
            _ => continue,
        };
        let message = format!("{name} (U+{:04X}) is not allowed here: {advice}", character as u32);
        return Err(Diagnostic::error(message, tokens.span(index)));
    }
    Ok(())
}
