//! Built-in functions that WGSL allows in constant expressions and naga cannot evaluate.

use super::{Edit, Tokens};
use rustc_hash::FxHashSet;
use std::ops::Range;

/// Those that take abstract floats and have no short formula.
const TAKE_ABSTRACT: [&str; 8] =
    ["determinant", "transpose", "modf", "frexp", "ldexp", "reflect", "refract", "faceForward"];

/// Outside a constant, it is enough to evaluate the call at run time, which needs concrete types.
pub fn with_abstract_arguments(tokens: &Tokens, place: Range<usize>) -> Vec<Edit> {
    let declared =
        tokens.indices().filter(|&it| tokens.is_declared_name(it) && tokens.before(it) != "const");
    let run_time: FxHashSet<_> = declared.map(|it| tokens.text(it)).collect();
    let is_run_time = |at: usize| tokens.is_free_name(at) && run_time.contains(tokens.text(at));
    let mut edits = Vec::new();
    for name in
        calls(tokens, place).filter(|&name| !(name..tokens.partner(name + 1)).any(is_run_time))
    {
        edits.extend(formulas(tokens, name..name + 1));
        if TAKE_ABSTRACT.contains(&tokens.text(name)) && tokens.text(name + 2) != "1f" {
            edits.extend(wrap_first_argument(tokens, name + 1, "1f * ("));
        }
    }
    edits
}

/// Writes the function out where that is short, and otherwise makes the constant a run-time value.
pub fn in_constant(tokens: &Tokens, place: Range<usize>) -> Vec<Edit> {
    let edits = formulas(tokens, place.clone());
    let declaration = tokens.statement(place.start);
    if !edits.is_empty() || tokens.text(declaration.start) != "const" {
        return edits;
    }
    match tokens.functions().find(|(_, body)| body.contains(&place.start)) {
        Some((_, body)) => constants_to_lets(tokens, declaration.start..body.end),
        None => substitute(tokens, declaration),
    }
}

/// An abstract integer is an `i32` to `bitcast`, unless it only fits a `u32`.
pub fn negative_bitcast(tokens: &Tokens, place: Range<usize>) -> Vec<Edit> {
    let open = place.start.wrapping_sub(1);
    let is_bitcast = tokens
        .statement(place.start)
        .any(|index| tokens.text(index) == "bitcast" && tokens.find(index, &["("]) == open);
    if is_bitcast { wrap_first_argument(tokens, open, "i32(").into() } else { Vec::new() }
}

fn wrap_first_argument(tokens: &Tokens, open: usize, prefix: &str) -> [Edit; 2] {
    let end = argument_end(tokens, open + 1);
    [Edit::insert(tokens.span(open).end, prefix), Edit::insert(tokens.span(end).start, ")")]
}

/// Skips the commas in `array<T, N>`.
fn argument_end(tokens: &Tokens, start: usize) -> usize {
    let end = tokens.find(start, &[",", "array"]);
    if tokens.text(end) == "array" { argument_end(tokens, tokens.find(end, &["("])) } else { end }
}

fn calls<'a>(tokens: &'a Tokens, place: Range<usize>) -> impl Iterator<Item = usize> + 'a {
    place.filter(|&name| tokens.is_free_name(name) && tokens.text(name + 1) == "(")
}

fn formulas(tokens: &Tokens, place: Range<usize>) -> Vec<Edit> {
    let formula = |name: usize| {
        let mut start = name + 2;
        let [a, b, c] = [(); 3].map(|()| {
            let end = argument_end(tokens, start);
            tokens.joined(std::mem::replace(&mut start, end + 1)..end)
        });
        let text = if tokens.text(name) == "mix" {
            format!("(({a}) * (1.0 - ({c})) + ({b}) * ({c}))")
        } else {
            let t = format!("saturate(1.0 * (({c}) - ({a})) / (({b}) - ({a})))");
            format!("({t} * {t} * (3.0 - 2.0 * {t}))")
        };
        Edit::replace(tokens.span_of(name..tokens.partner(name + 1) + 1), text)
    };
    let has_formula = |&name: &usize| matches!(tokens.text(name), "mix" | "smoothstep");
    calls(tokens, place).filter(has_formula).map(formula).collect()
}

/// `rest` starts at the constant. Constants made from it follow suit.
fn constants_to_lets(tokens: &Tokens, rest: Range<usize>) -> Vec<Edit> {
    let mut demoted = FxHashSet::default();
    let mut edits = Vec::new();
    for keyword in rest.filter(|&index| tokens.text(index) == "const") {
        let mut value = keyword + 2..tokens.find(keyword, &[";"]);
        let is_demoted = |index| tokens.is_free_name(index) && demoted.contains(tokens.text(index));
        if demoted.is_empty() || value.any(is_demoted) {
            demoted.insert(tokens.text(keyword + 1));
            edits.push(Edit::replace(tokens.span(keyword), "let  "));
        }
    }
    edits
}

/// Puts a module's constant wherever it is used, unless some other declaration could shadow it or
/// one of the names in it.
fn substitute(tokens: &Tokens, declaration: Range<usize>) -> Vec<Edit> {
    let name = declaration.start + 1;
    let equals = tokens.find(name, &["="]);
    let involved: FxHashSet<_> = (name..declaration.end)
        .filter(|&it| tokens.is_free_name(it))
        .map(|it| tokens.text(it))
        .collect();
    let mut in_functions = tokens.functions().flat_map(|(name, body)| name + 1..body.end);
    if in_functions.any(|it| tokens.is_declared_name(it) && involved.contains(tokens.text(it))) {
        return Vec::new();
    }
    let ty = tokens.joined(name + 2..equals);
    let conversion = if ty.starts_with("array") { "" } else { &ty };
    let value = format!("{conversion}({})", tokens.joined(equals + 1..declaration.end));
    let is_use = |&index: &usize| {
        tokens.text(index) == tokens.text(name)
            && tokens.is_free_name(index)
            && !tokens.is_declared_name(index)
    };
    let uses: Vec<_> = tokens.indices().filter(is_use).collect();
    if uses.len() * value.len() > shaderlens_model::limits::SOURCE_BYTES {
        return Vec::new();
    }
    let blank = Edit::blank(tokens.source, tokens.span_of(declaration.start..declaration.end + 1));
    uses.into_iter().map(|index| Edit::replace(tokens.span(index), &value)).chain([blank]).collect()
}
