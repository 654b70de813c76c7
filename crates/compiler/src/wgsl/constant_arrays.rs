//! Refuses constant arrays whose copies would take too long to make.
//!
//! An array is spelled out in each array that is built from it. One of no stated type is also
//! spelled out wherever it is used, since its type depends on the place.

use super::tokens::Tokens;
use rustc_hash::FxHashMap;
use shaderlens_model::{Diagnostic, limits};

const COPIED_ELEMENTS: usize = 500_000;

pub fn check(tokens: &Tokens) -> Result<(), Diagnostic> {
    let mut arrays = Arrays { tokens, values: FxHashMap::default(), sizes: FxHashMap::default() };
    for keyword in tokens.indices().filter(|&index| tokens.text(index) == "const") {
        let value = tokens.find(keyword + 1, &["=", ";", "const"]) + 1;
        if tokens.text(value) == "array" {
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
        let is_untyped = tokens.text(value - 3) == "const" && tokens.text(value + 1) == "(";
        if is_untyped || in_constant && tokens.text(index + 1) != "[" {
            copied = copied.saturating_add(arrays.size(value, 0));
        }
        if copied > COPIED_ELEMENTS {
            let message =
                format!("constant arrays are copied past the limit of {COPIED_ELEMENTS} elements");
            let mut error = Diagnostic::error(message, tokens.span(index));
            if is_untyped {
                let note = "with a type, as in `array<f32, 4>(…)`, it is not copied for each use";
                error = error.with_note(note, tokens.span(value));
            }
            return Err(error);
        }
    }
    Ok(())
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
