//! Completion, hovers and definitions in the source editor.

use crate::editor::{Completion, Completions, Editors, Hover, Query, Syntax};
use crate::state::State;
use leptos::prelude::*;
use shaderlens_explain::language::{Analysis, Builtins, Item, Kind};
use std::sync::Arc;

#[derive(Clone, Copy)]
struct Service {
    builtins: Memo<Builtins>,
    latest: StoredValue<Option<Arc<Analysis>>>,
}

pub fn install(reference: RwSignal<String>) {
    let (state, editors) = (State::get(), Editors::get());
    let language = state.language;
    let parse = move |_| (reference.with(|text| Builtins::parse(text, language.get())), true);
    let service = Service { builtins: Memo::new_owning(parse), latest: StoredValue::new(None) };

    editors.on_complete(move |query| {
        let (from, items) = service.ask(query, Analysis::complete)?;
        Some(Completions { from, items: items.into_iter().map(completion).collect() })
    });
    editors.on_hover(move |query| {
        let hover = service.ask(query, Analysis::hover)?;
        Some(Hover { span: hover.span, code: hover.code, text: hover.text, link: None })
    });
    editors.on_definition(move |query| service.ask(query, Analysis::definition));
}

impl Service {
    fn ask<T>(
        self,
        query: &Query,
        question: fn(&Analysis, usize, &Builtins) -> Option<T>,
    ) -> Option<T> {
        let Syntax::Source(language) = query.syntax else { return None };
        let known = self.latest.get_value().filter(|it| it.is_of(&query.text, language));
        let analysis =
            known.unwrap_or_else(|| Arc::new(Analysis::new(query.text.clone(), language)));
        self.latest.set_value(Some(analysis.clone()));
        question(&analysis, query.offset, &self.builtins.read_untracked())
    }
}

fn completion(Item { label, kind, detail, info }: Item) -> Completion {
    let kind = match kind {
        Kind::Keyword => "keyword",
        Kind::Type => "type",
        Kind::Function => "function",
        Kind::Method => "method",
        Kind::Variable => "variable",
        Kind::Constant => "constant",
        Kind::Property => "property",
    };
    Completion { label, kind, detail, info }
}
