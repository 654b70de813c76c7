//! Completion, hovers, definitions, uses and signatures, in all four languages.
//!
//! Scopes, types and built-ins are the checker's, which goes through a text once. This crate reads
//! tokens alone: to mend half-typed code for the parser, to tell what is being asked, and to quote
//! declarations. It links no checker, so each can be downloaded apart.

mod complete;
mod descriptions;
mod hover;
mod mend;
mod naming;
mod quote;
mod resolve;
mod signature;
mod tokens;

pub use complete::{Completions, Item};
pub use descriptions::Descriptions;
pub use hover::Hover;
pub use signature::Signature;

use mend::Mending;
use rustc_hash::FxHashMap;
use shaderlens_model::options::ReadOptions;
use shaderlens_model::symbols::{Checked, Indexer, MAX_BYTES, Symbol};
use shaderlens_model::{Language, Span, Stage, pasted};
use std::collections::hash_map::Entry;
use tokens::Tokens;

/// One version of a source. Offsets and spans count bytes.
pub struct Analysis {
    text: String,
    /// Of the text without what came along when it was pasted.
    tokens: Tokens,
    language: Language,
    /// The macros that the options define, as `#define` lines.
    defines: String,
    descriptions: Descriptions,
    mending: Mending,
    checker: Box<dyn Checked>,
    /// By the span of the name.
    declarations: FxHashMap<Span, Symbol>,
    uses: FxHashMap<Span, Option<Span>>,
}

impl Analysis {
    /// `None` past [`MAX_BYTES`]. Like the questions, it needs a stack of `limits::STACK_BYTES`.
    pub fn new(
        text: &str,
        options: &ReadOptions,
        indexer: Indexer,
        descriptions: Descriptions,
    ) -> Option<Self> {
        if text.len() > MAX_BYTES {
            return None;
        }
        let (language, mut mending) = (options.language, Mending::default());
        let (source, pasted) = (text.into(), pasted::clean(text));
        let stage = options.stage.or(pasted.path.and_then(Stage::from_path));
        let text = &*pasted.text;
        let tokens = Tokens::new(text.into(), language);
        let index = indexer(text, &ReadOptions { stage, ..options.clone() }, &mut || {
            mending = Mending::new(&tokens, language);
            mending.apply(text)
        });
        let mut declarations = FxHashMap::<_, Symbol>::default();
        for symbol in index.declarations.into_iter().map(|it| mending.restore_symbol(it)) {
            // What a macro declares has the span of the macro's call.
            let is_written = |span: &Span| text.get(span.range()) == Some(&symbol.name);
            match symbol.declared.filter(is_written).map(|span| declarations.entry(span)) {
                Some(Entry::Vacant(entry)) => _ = entry.insert(symbol),
                // It is in a generic, and its type depends on the instance.
                Some(Entry::Occupied(mut it)) if it.get().ty != symbol.ty => {
                    it.get_mut().ty.clear()
                }
                _ => {}
            }
        }
        let restore = |(name, declared): (Span, Option<Span>)| {
            (mending.restore(name), declared.map(|span| mending.restore(span)))
        };
        let uses = index.uses.into_iter().map(restore).collect();
        let defines = options.defines.iter().map(|(name, text)| format!("#define {name} {text}\n"));
        let (defines, checker) = (defines.collect(), index.checker);
        Some(Self {
            text: source,
            tokens,
            language,
            defines,
            descriptions,
            mending,
            checker,
            declarations,
            uses,
        })
    }

    pub fn text(&self) -> &str {
        &self.text
    }
}
