//! Completion, hovers and definitions for all four languages.
//!
//! It reads tokens and brackets alone, without the compiler, so it works on text with errors in it.
//! Where it cannot be sure of a type it gives none.

mod builtins;
mod declarations;
mod infer;
mod naming;
mod tokens;
mod types;

pub use builtins::Builtins;

use declarations::Symbol;
use infer::Meaning;
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_model::{Language, Span};
use std::sync::Arc;
use tokens::Tokens;
use types::Numeric;

/// Longer text gets no help, so that typing in it stays quick.
pub const MAX_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Keyword,
    Type,
    Function,
    Method,
    Variable,
    Constant,
    Property,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    pub label: String,
    pub kind: Kind,
    /// Its type or signature.
    pub detail: String,
    pub info: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hover {
    pub span: Span,
    pub code: String,
    pub text: String,
}

/// What one version of a source declares.
pub struct Analysis {
    tokens: Tokens,
    language: Language,
    symbols: Vec<Symbol>,
    by_name: FxHashMap<Box<str>, Vec<usize>>,
}

impl Analysis {
    pub fn new(text: Arc<str>, language: Language) -> Self {
        let tokens = Tokens::new(text, language);
        let symbols = declarations::find(&tokens, language);
        let mut by_name: FxHashMap<Box<str>, Vec<usize>> = FxHashMap::default();
        for (index, symbol) in symbols.iter().enumerate() {
            by_name.entry(tokens.text[symbol.name.range()].into()).or_default().push(index);
        }
        Self { tokens, language, symbols, by_name }
    }

    pub fn is_of(&self, text: &Arc<str>, language: Language) -> bool {
        Arc::ptr_eq(&self.tokens.text, text) && self.language == language
    }

    fn name(&self, symbol: &Symbol) -> &str {
        &self.tokens.text[symbol.name.range()]
    }

    /// Where the word being typed starts, and what could stand there. `None` in a comment or
    /// number, and where a name is being declared.
    pub fn complete(&self, offset: usize, builtins: &Builtins) -> Option<(usize, Vec<Item>)> {
        let text = self.tokens.text.get(..offset)?;
        let from = text.trim_end_matches(tokens::is_word_letter).len();
        let at = self.tokens.first_from(from);
        let last = self.tokens.first_from(offset).wrapping_sub(1);
        let in_number = self.tokens.span(last).end as usize >= offset
            && self
                .tokens
                .get(last)
                .trim_start_matches('.')
                .starts_with(|it: char| it.is_ascii_digit());
        // In Slang, a half-typed `const flo` also has the shape of a whole declaration.
        let declares = self.symbols.iter().any(|symbol| symbol.name.start as usize == from)
            && !matches!(self.tokens.get(at.wrapping_sub(1)), "const" | "override")
            || naming::is_new_name(&self.tokens, at, from, self.language);
        if in_number || declares || self.tokens.is_ignored(offset) {
            return None;
        }
        let resolver = self.resolver(builtins);
        let mut items = Vec::new();
        match self.tokens.get(at.wrapping_sub(1)) {
            "." | "::" => {
                let owner = resolver.type_before(at - 1)?;
                items.extend(
                    resolver.members(&owner).into_iter().map(|member| resolver.item(member)),
                );
                items.extend(builtins.methods(&owner).map(|entry| entry.item()));
                items.extend(self.swizzles(&owner, &text[from..]));
            }
            "@" => items.extend(builtins.attributes().map(|entry| entry.item())),
            _ => {
                let visible = self.symbols.iter().filter(|it| it.is_visible_at(offset));
                let mut visible: Vec<&Symbol> = visible.collect();
                visible.sort_by_key(|symbol| symbol.scope.len());
                items.extend(visible.into_iter().map(|symbol| resolver.item(symbol)));
                items.extend(builtins.globals().map(|entry| entry.item()));
                let numeric = Numeric::common_names(self.language).into_iter();
                items.extend(numeric.map(|label| Item {
                    label,
                    kind: Kind::Type,
                    detail: String::new(),
                    info: String::new(),
                }));
            }
        }
        let mut seen = FxHashSet::default();
        items.retain(|item| seen.insert(item.label.clone()));
        Some((from, items))
    }

    /// The usual swizzles, and each way to go on from what has been typed.
    fn swizzles(&self, owner: &str, typed: &str) -> Vec<Item> {
        let Some(vector) =
            Numeric::parse(owner, self.language).filter(|it| it.columns == 1 && it.length > 1)
        else {
            return Vec::new();
        };
        let mut labels = Vec::new();
        for set in types::swizzle_sets(self.language) {
            let set = &set[..vector.length as usize];
            let continues = typed.chars().all(|letter| set.contains(letter));
            labels
                .extend(set.chars().filter(|_| continues).map(|letter| format!("{typed}{letter}")));
            labels.extend((2..=set.len()).map(|length| set[..length].to_owned()));
        }
        labels.push(typed.into());
        let item = |label: String| {
            let detail = vector.swizzle(&label, self.language)?.name(self.language);
            Some(Item { label, kind: Kind::Property, detail, info: String::new() })
        };
        labels.into_iter().filter_map(item).collect()
    }

    pub fn hover(&self, offset: usize, builtins: &Builtins) -> Option<Hover> {
        let at = self.tokens.word_at(offset)?;
        let (resolver, word) = (self.resolver(builtins), self.tokens.get(at));
        let (code, text) = match resolver.meaning(at)? {
            Meaning::Declared(symbols) => {
                let lines: Vec<String> =
                    symbols.iter().take(8).map(|it| resolver.declaration(it)).collect();
                (
                    lines.join("\n"),
                    symbols.first().map(|it| self.comment_on(it)).unwrap_or_default(),
                )
            }
            Meaning::Builtin(entries) => {
                let lines: Vec<&str> = entries.iter().map(|entry| entry.code.as_str()).collect();
                (lines.join("\n"), entries.first()?.sentence.clone())
            }
            Meaning::Swizzle(ty) => {
                (types::declare(word, &ty, self.language), "Components of a vector.".into())
            }
            Meaning::Numeric(numeric) => (word.into(), numeric.describe(self.language)),
        };
        Some(Hover { span: self.tokens.span(at), code, text })
    }

    pub fn definition(&self, offset: usize, builtins: &Builtins) -> Option<Span> {
        match self.resolver(builtins).meaning(self.tokens.word_at(offset)?)? {
            Meaning::Declared(symbols) => Some(symbols.first()?.name),
            _ => None,
        }
    }

    /// The `//` comment after a declaration on its line, or else those on the lines just above.
    fn comment_on(&self, symbol: &Symbol) -> String {
        fn comment(line: &str) -> Option<&str> {
            line.trim()
                .strip_prefix("//")
                .filter(|it| !it.starts_with('!'))
                .map(|it| it.trim_start_matches('/').trim())
        }
        let (before, after) = self.tokens.text.split_at(symbol.name.start as usize);
        let rest = after.lines().next().unwrap_or("");
        if symbol.is_parameter {
            return String::new();
        }
        if let Some(text) = rest.find("//").and_then(|at| comment(&rest[at..])) {
            return text.into();
        }
        let is_attribute =
            |line: &&str| line.trim().starts_with(['@', '[']) && !line.contains([';', ',']);
        let above = before.rsplit('\n').skip(1).skip_while(is_attribute);
        let mut lines: Vec<&str> = above.map_while(comment).take(12).collect();
        lines.reverse();
        lines.join(" ")
    }
}
