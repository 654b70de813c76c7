//! naga evaluates a constant vector correctly only where it is made of plain numbers. It counts a
//! `vec2f()` inside one as a single component, and its `select` panics on any vector inside one.

use super::patched::Edit;
use super::tokens::Tokens;
use rustc_hash::FxHashSet;

/// Spells out zero values, and flattens constant vectors with a swizzle.
pub fn spell_out(tokens: &Tokens) -> Vec<Edit> {
    let (mut edits, mut names) = (Vec::new(), None);
    // The last token so far that could stand for a run-time value, and the constructors around it.
    let (mut last_variable, mut open_vectors) = (0, Vec::new());
    let selects = tokens.indices().any(|index| tokens.text(index) == "select");
    for index in tokens.indices() {
        let name = tokens.text(index);
        if let Some(&(open, length)) = open_vectors.last() {
            let names = names.get_or_insert_with(|| Names::new(tokens));
            if names.variables.contains(name) && tokens.is_free_name(index) {
                last_variable = index;
            }
            if index >= tokens.partner(open) {
                open_vectors.pop();
                if last_variable < open {
                    edits.push(Edit::insert(tokens.span(index).end, &".xyzw"[..=length]));
                }
            }
        }
        let Some((count, is_generic)) = constructor(name) else { continue };
        let is_templated = is_generic && tokens.text(index + 1) == "<";
        let open = index + if is_templated { 4 } else { 1 };
        if tokens.text(open) != "(" || !tokens.is_free_name(index) {
            continue;
        }
        // Nothing takes apart what is the whole of a statement's value, unless that is a constant.
        let is_zero = tokens.text(open + 1) == ")"
            && (tokens.text(open + 2) != ";"
                || matches!(tokens.text(tokens.statement(index).start), "const" | "let"));
        let is_nested =
            selects && name.starts_with('v') && has_fewer_arguments(tokens, open, count);
        if !is_zero && !is_nested
            || names.get_or_insert_with(|| Names::new(tokens)).declared.contains(name)
        {
            continue;
        }
        if is_nested {
            open_vectors.push((open, count));
            continue;
        }
        let zero = if is_templated { format!("{}(0)", tokens.text(index + 2)) } else { "0".into() };
        let zeros = vec![zero; if name.starts_with('m') { count } else { 1 }];
        edits.push(Edit::insert(tokens.span(open).end, zeros.join(", ")));
    }
    edits
}

struct Names<'a> {
    declared: FxHashSet<&'a str>,
    /// Those that are not constants or types.
    variables: FxHashSet<&'a str>,
}

impl<'a> Names<'a> {
    fn new(tokens: &Tokens<'a>) -> Self {
        let mut names = Self { declared: FxHashSet::default(), variables: FxHashSet::default() };
        let is_declared = |&at: &usize| {
            tokens.is_declared_name(at) || tokens.before(at) == ">" && tokens.text(at + 1) == "="
        };
        for index in tokens.indices().filter(is_declared) {
            names.declared.insert(tokens.text(index));
            if !matches!(tokens.before(index), "const" | "struct" | "alias") {
                names.variables.insert(tokens.text(index));
            }
        }
        names
    }
}

/// The components of a scalar, vector or matrix type, and whether it can take a template list.
fn constructor(name: &str) -> Option<(usize, bool)> {
    let (count, suffix) = match name.as_bytes() {
        b"bool" | b"i32" | b"u32" | b"f32" | b"f16" => return Some((1, false)),
        [b'v', b'e', b'c', length @ b'2'..=b'4', suffix @ ..] => (length - b'0', suffix),
        [b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4', suffix @ ..] => {
            ((columns - b'0') * (rows - b'0'), suffix)
        }
        _ => return None,
    };
    matches!(suffix, [] | [b'f' | b'h' | b'i' | b'u']).then_some((count.into(), suffix.is_empty()))
}

/// More than one, and fewer than `count`.
fn has_fewer_arguments(tokens: &Tokens, open: usize, count: usize) -> bool {
    let (mut at, mut arguments) = (open, 0);
    while arguments < count && at + 1 < tokens.partner(open) {
        at = tokens.find(at + 1, &[","]);
        arguments += 1;
    }
    (2..count).contains(&arguments)
}
