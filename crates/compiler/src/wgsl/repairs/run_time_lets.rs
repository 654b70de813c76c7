//! A `let` is a run-time value, but naga folds it, and then reports what only a constant may not do.

use super::{Edit, Tokens};
use rustc_hash::FxHashSet;
use std::ops::Range;

pub const SYMPTOMS: [&str; 13] = [
    "by zero",
    "overflowed",
    "out of bounds",
    "negative index",
    "cannot access at the index",
    "shift",
    "out of valid range",
    "is greater than `high`",
    "is infinite",
    "is NaN",
    "cannot represent",
    "must be less than",
    "must not be equal",
];

/// Routes the `let` values that the faulty statement names through variables.
pub fn hide(tokens: &Tokens, place: Range<usize>) -> Vec<Edit> {
    let Some((_, body)) = tokens.functions().find(|(_, body)| body.end > place.start) else {
        return Vec::new();
    };
    // naga points at the whole function, or at the `let` that it folded, when it knows no better.
    let statement =
        tokens.statement(place.start).start..tokens.statement(place.end.saturating_sub(1)).end;
    let mut named: FxHashSet<_> = statement.map(|index| tokens.text(index)).collect();
    let constants: FxHashSet<_> = tokens
        .indices()
        .filter(|&index| matches!(tokens.before(index), "const" | "override"))
        .map(|index| tokens.text(index))
        .collect();

    let mut edits = Vec::new();
    for keyword in body.rev().filter(|&index| tokens.text(index) == "let") {
        let name = tokens.text(keyword + 1);
        let (equals, end) = (tokens.find(keyword, &["=", ";"]), tokens.find(keyword, &[";"]));
        if !named.contains(name) || tokens.before(keyword) == "(" || equals == end {
            continue;
        }
        let mut value = (equals + 1..end).filter(|&index| !matches!(tokens.text(index), "(" | ")"));
        let first = value.next().unwrap_or(end);
        let is_literal = matches!(tokens.text(first), "true" | "false") || !tokens.is_name(first);
        if value.next().is_none() && !is_literal && !constants.contains(tokens.text(first)) {
            // Another name for something, which may be a pointer or a texture.
            named.insert(tokens.text(first));
        } else if tokens.text(first) != "&" {
            let hidden = format!("{name}_at_run_time");
            edits
                .push(Edit::replace(tokens.span_of(keyword..keyword + 2), format!("var {hidden}")));
            edits.push(Edit::replace(tokens.span(end), format!("; let {name} = {hidden};")));
        }
    }
    edits
}
