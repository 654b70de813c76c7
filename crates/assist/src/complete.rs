//! What could stand where a word is being typed.

use crate::Analysis;
use crate::naming::is_new_name;
use crate::resolve::swizzle;
use crate::tokens::is_word_letter;
use rustc_hash::FxHashSet;
use serde::Serialize;
use shaderlens_model::symbols::{Kind, Members, Symbol};

pub struct Completions {
    /// Where the word starts. The editor filters the items by it.
    pub from: usize,
    pub items: Vec<Item>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Item {
    pub label: String,
    pub kind: Kind,
    /// Its type or signature.
    pub detail: String,
    pub info: String,
}

impl Analysis {
    /// `None` in a comment or number, and where a name is being declared.
    pub fn complete(&mut self, offset: usize) -> Option<Completions> {
        let from = self.text().get(..offset)?.trim_end_matches(is_word_letter).len();
        let at = self.tokens.first_from(from);
        if self.is_in_number(offset) || self.declares(at, from) || self.tokens.is_ignored(offset) {
            return None;
        }
        let (mut symbols, owner) = match self.tokens.get(at.wrapping_sub(1)) {
            "." | "::" => {
                let mut members = self.members_before(at - 1);
                // The operators that Slang's prelude spells as methods would bury the components.
                members.symbols.retain(|it| members.letters.is_empty() || it.declared.is_some());
                members.symbols.extend(swizzles(&members, &self.text()[from..offset]));
                // Fields come in their order, with those of a base first.
                members
                    .symbols
                    .sort_by_cached_key(|it| it.declared.map_or(u32::MAX, |span| span.start));
                (members.symbols, Some(members.owner))
            }
            "@" => (self.built_ins(true), None),
            _ => {
                let mut symbols = self.visible(offset, None);
                let macros = self.tokens.macros.iter().filter(|it| (it.0.end as usize) < offset);
                symbols.extend(macros.map(|it| self.macro_symbol(it.0)));
                symbols.extend(self.built_ins(false));
                (symbols, None)
            }
        };
        let mut seen = FxHashSet::default();
        symbols.retain(|it| self.can_be_typed(it) && seen.insert(it.name.clone()));
        let items = symbols.iter().map(|it| self.item(it, owner.as_deref())).collect();
        Some(Completions { from, items })
    }

    fn is_in_number(&self, offset: usize) -> bool {
        let last = self.tokens.first_from(offset).wrapping_sub(1);
        self.tokens.span(last).end as usize >= offset
            && self
                .tokens
                .get(last)
                .trim_start_matches('.')
                .starts_with(|it: char| it.is_ascii_digit())
    }

    fn declares(&self, at: usize, from: usize) -> bool {
        let (span, before) = (self.tokens.span(at), self.tokens.get(at.wrapping_sub(1)));
        // A half-typed type has the shape of a name after Slang's `const`, and below a struct.
        let may_be_type = matches!(before, "const" | "override")
            || self.tokens.starts_line(at) && !matches!(before, "," | "{");
        span.start as usize == from && self.declarations.contains_key(&span) && !may_be_type
            || is_new_name(&self.tokens, at, from, self.language)
    }

    /// Not an operator, nor something that a prelude or the checker keeps for itself.
    fn can_be_typed(&self, symbol: &Symbol) -> bool {
        let is_written =
            symbol.declared.is_some_and(|it| self.text().get(it.range()) == Some(&symbol.name));
        symbol.name.trim_start_matches('@').chars().all(is_word_letter)
            && symbol.declared.is_none_or(|span| span.start < span.end)
            && (!symbol.name.starts_with("__")
                || symbol.kind == Kind::Keyword
                || is_written && symbol.name != "__init")
    }

    fn built_ins(&mut self, attributes: bool) -> Vec<Symbol> {
        let mut names = self.checker.built_in_names();
        names.extend(self.descriptions.names().cloned());
        names.retain(|name| name.starts_with('@') == attributes);
        names.sort_unstable();
        names.dedup();
        names.iter().filter_map(|name| self.built_in(name)).collect()
    }

    fn item(&self, symbol: &Symbol, owner: Option<&str>) -> Item {
        let detail = if symbol.kind.is_callable() {
            let code = self.code(symbol, owner).swap_remove(0);
            code.find('(').map_or("", |at| &code[at..]).into()
        } else {
            let known = symbol.declared.and_then(|span| self.declarations.get(&span));
            known.filter(|_| owner.is_none()).unwrap_or(symbol).ty.clone()
        };
        let info =
            if symbol.declared.is_none() { self.prose(symbol, owner) } else { String::new() };
        Item { label: symbol.name.trim_start_matches('@').into(), kind: symbol.kind, detail, info }
    }
}

/// The usual swizzles, and each way to go on from what has been typed.
fn swizzles(members: &Members, typed: &str) -> Vec<Symbol> {
    let mut labels = Vec::new();
    for set in &members.letters {
        labels.extend(set.chars().map(|letter| format!("{typed}{letter}")));
        labels.extend((2..=set.len()).map(|length| set[..length].to_owned()));
    }
    labels.push(typed.into());
    labels.iter().filter_map(|label| swizzle(members, label)).collect()
}
