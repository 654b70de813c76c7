//! Refuses constant arrays whose copies would take too long to make.
//!
//! An array is spelled out in each array that is built from it, and at each constant index. One of
//! abstract numbers is spelled out wherever it is used, since its type depends on the place.

use super::tokens::Tokens;
use rustc_hash::FxHashMap;
use shaderlens_model::{Diagnostic, limits};

const COPIED_ELEMENTS: usize = 1_000_000;
/// A longer array becomes a variable, which is never copied.
const LONGEST: usize = 2047;

pub fn check(tokens: &Tokens) -> Result<(), Diagnostic> {
    let mut arrays = Arrays { tokens, values: FxHashMap::default(), sizes: FxHashMap::default() };
    for keyword in tokens.indices().filter(|&index| tokens.text(index) == "const") {
        let value = tokens.find(keyword + 1, &["=", ";", "const"]) + 1;
        if tokens.text(value) == "array" && length(tokens, value) <= LONGEST {
            arrays.values.entry(tokens.text(keyword + 1)).or_default().push(value);
        }
    }
    if arrays.values.is_empty() {
        return Ok(());
    }
    let (mut copied, mut in_constant) = (0usize, false);
    for index in tokens.indices() {
        in_constant = tokens.text(index) == "const" || in_constant && tokens.text(index) != ";";
        let Some(value) = arrays.value_named(index) else { continue };
        let is_copied = match tokens.text(index + 1) {
            "[" => tokens.text(index + 2).starts_with(|c: char| c.is_ascii_digit()),
            _ => in_constant,
        };
        if is_copied || is_abstract(tokens, value) {
            copied = copied.saturating_add(arrays.size(value, 0));
        }
        if copied > COPIED_ELEMENTS {
            let message =
                format!("constant arrays are copied past the limit of {COPIED_ELEMENTS} elements");
            let note = "as a `var<private>`, this array would not be copied";
            return Err(
                Diagnostic::error(message, tokens.span(index)).with_note(note, tokens.span(value))
            );
        }
    }
    Ok(())
}

/// The number of elements that the constructor at `value` lists.
fn length(tokens: &Tokens, value: usize) -> usize {
    let open = tokens.find(value, &["(", ";", "const"]);
    let next =
        |&at: &usize| Some(tokens.find(at + 1, &[","])).filter(|&at| at + 1 < tokens.partner(open));
    std::iter::successors(Some(open), next).count()
}

/// Judges by the declaration and the first number.
fn is_abstract(tokens: &Tokens, value: usize) -> bool {
    let leads = |text: &&str| matches!(*text, "array" | "vec2" | "vec3" | "vec4" | "(" | "-");
    let first =
        (value..).map(|index| tokens.text(index)).take(limits::NESTING).find(|text| !leads(text));
    let is_bare = |number: &str| {
        let suffixes = if number.starts_with("0x") { "iu" } else { "iufh" };
        number.starts_with(|c: char| c.is_ascii_digit() || c == '.')
            && !number.ends_with(|c| suffixes.contains(c))
    };
    tokens.text(value - 3) == "const" && first.is_some_and(is_bare)
}

struct Arrays<'a> {
    tokens: &'a Tokens<'a>,
    /// By name, the first token of the value of each array with that name.
    values: FxHashMap<&'a str, Vec<usize>>,
    /// By first token.
    sizes: FxHashMap<usize, usize>,
}

impl Arrays<'_> {
    /// Scopes are not followed: a name is its latest declaration, or else its first.
    fn value_named(&self, index: usize) -> Option<usize> {
        let values = self.values.get(self.tokens.text(index))?;
        let is_use = self.tokens.is_free_name(index) && !self.tokens.is_declared_name(index);
        is_use.then(|| values[values.partition_point(|&value| value < index).saturating_sub(1)])
    }

    fn size(&mut self, value: usize, depth: usize) -> usize {
        if let Some(&size) = self.sizes.get(&value) {
            return size;
        }
        // An array that holds itself, or is too deep, gets its error later.
        self.sizes.insert(value, 0);
        let (tokens, mut size) = (self.tokens, 1usize);
        for index in value..tokens.find(value, &[";", "const"]) {
            let inner = self
                .value_named(index)
                .filter(|_| depth < limits::NESTING && tokens.text(index + 1) != "[");
            size = size.saturating_add(match inner {
                Some(inner) => self.size(inner, depth + 1),
                None => usize::from(tokens.text(index) == ","),
            });
        }
        self.sizes.insert(value, size);
        size
    }
}
