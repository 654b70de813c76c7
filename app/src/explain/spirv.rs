//! Hovers, folds and the uses of an id in a pane that shows SPIR-V.

use super::graph::GraphView;
use crate::editor::{Editors, Fold, Hover, HoverLink, Query, Syntax};
use crate::state::{OUTPUT_PANES, Pane};
use crate::ui::{Dialog, IconButton, icons};
use leptos::prelude::*;
use shaderlens_explain::spirv::{Listing, Reference, sections};
use shaderlens_model::Span;
use shaderlens_model::options::Target;
use std::sync::Arc;

const GRAPH_ICON: &str =
    "M5.75 1.75h4.5v3.5h-4.5ZM1.75 10.75h4.5v3.5h-4.5Zm8 0h4.5v3.5h-4.5ZM8 5.25V8m-4 2.75V8h8v2.75";

#[derive(Clone, Copy)]
struct Listings {
    latest: StoredValue<Option<Arc<Listing>>>,
    /// For each output pane, the id that was clicked.
    followed: [RwSignal<Option<Uses>>; 2],
}

#[derive(Clone)]
struct Uses {
    id: String,
    spans: Arc<[Span]>,
    current: usize,
}

fn is_spirv(query: &Query) -> bool {
    query.syntax == Syntax::Output(Target::Spirv)
}

impl Listings {
    fn of(self, query: &Query) -> Option<Arc<Listing>> {
        is_spirv(query).then_some(())?;
        let known = self.latest.get_value().filter(|it| Arc::ptr_eq(it.text(), &query.text));
        self.latest.set_value(known.or_else(|| Some(Arc::new(Listing::new(query.text.clone())))));
        self.latest.get_value()
    }

    fn followed(self, pane: Pane) -> RwSignal<Option<Uses>> {
        self.followed[usize::from(pane == OUTPUT_PANES[1])]
    }
}

pub fn install(reference: RwSignal<String>) {
    let editors = Editors::get();
    let reference =
        Memo::new_owning(move |_| (reference.with(|text| Reference::parse(text)), true));
    let listings = Listings { latest: StoredValue::new(None), followed: Default::default() };
    provide_context(listings);

    editors.on_hover(move |query| {
        let explained = listings.of(query)?.explain(query.offset, &reference.read_untracked())?;
        let link = explained.url.map(|url| HoverLink { label: "Specification".into(), url });
        Some(Hover { span: explained.span, code: explained.code, text: explained.text, link })
    });
    editors.on_definition(move |query| listings.of(query)?.definition(query.offset));
    editors.on_folds(|query| {
        let found = if is_spirv(query) { sections(&query.text) } else { Vec::new() };
        found.into_iter().map(|[first, last]| Fold { first, last }).collect()
    });
    editors.on_click(move |query| {
        let Some(listing) = listings.of(query) else { return };
        let uses = listing.definition(query.offset).map(|definition| {
            let spans: Arc<[Span]> = listing.occurrences(query.offset).into();
            let current = spans.iter().position(|span| *span == definition).unwrap_or(0);
            editors.select(query.pane, definition);
            Uses { id: query.text[definition.range()].into(), spans, current }
        });
        listings.followed(query.pane).set(uses);
    });
}

/// Buttons in the header of an output pane.
#[component]
pub fn OutputTools(index: usize) -> impl IntoView {
    let pane = OUTPUT_PANES[index];
    let (editors, listings) = (Editors::get(), expect_context::<Listings>());
    let (open, followed) = (RwSignal::new(false), listings.followed(pane));
    let shown = Memo::new(move |_| {
        let query = editors.query(pane);
        is_spirv(&query) && !query.text.is_empty()
    });
    Effect::new(move || {
        editors.query(pane);
        followed.set(None);
    });
    Effect::new(move || {
        followed
            .with(|uses| editors.mark(pane, "mark-use", uses.as_ref().map_or(&[], |it| &it.spans)));
    });
    let step = move |forwards: bool| {
        let Some(mut uses) = followed.get_untracked() else { return };
        let count = uses.spans.len();
        uses.current = (uses.current + if forwards { 1 } else { count - 1 }) % count;
        editors.select(pane, uses.spans[uses.current]);
        followed.set(Some(uses));
    };
    let describe =
        move |part: fn(&Uses) -> String| move || followed.with(|uses| uses.as_ref().map(part));
    let graph = move || {
        let listing = listings.of(&editors.query(pane))?;
        Some(view! { <GraphView pane listing open /> })
    };
    view! {
        <div class="uses" role="group" aria-label="Uses of the id" hidden=move || followed.with(Option::is_none)>
            <code>{describe(|uses| uses.id.clone())}</code>
            <span class="muted">{describe(|uses| format!("{} of {}", uses.current + 1, uses.spans.len()))}</span>
            <IconButton icon=icons::CHEVRON_UP label="Previous use" on_click=move |_| step(false) />
            <IconButton icon=icons::CHEVRON_DOWN label="Next use" on_click=move |_| step(true) />
            <IconButton icon=icons::CLOSE label="Hide the uses" on_click=move |_| followed.set(None) />
        </div>
        <IconButton
            icon=GRAPH_ICON
            label="Control-flow graph"
            attr:hidden=move || !shown.get()
            on_click=move |_| open.set(true)
        />
        <Dialog title="Control-flow graph" class="wide graph" open>
            {graph}
        </Dialog>
    }
}
