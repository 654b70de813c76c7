//! The pane itself, which is in the first download.

use crate::editor::{EditorView, Editors};
use crate::state::{
    Extra, Extras, OUTPUT_PANES, Outdated, OutdatedLabel, Pane, State, Status, TARGETS, nothing,
    target_id,
};
use crate::ui::{self, Icon, Select, icons};
use leptos::prelude::*;
use shaderlens_model::Diagnostic;

#[component]
pub fn OutputPane(
    index: usize,
    /// The button at the end of its header.
    collapse: AnyView,
) -> impl IntoView {
    let (state, editors, extras) = (State::get(), Editors::get(), Extras::get());
    let (pane, output) = (OUTPUT_PANES[index], state.outputs[index]);
    let target = Memo::new(move |_| state.panes.targets.get()[index]);
    let choose = move |id: String| {
        if let Some(target) = TARGETS.into_iter().find(|target| target_id(*target) == id) {
            output.set(Default::default());
            state.document.look(|view| view.targets[index] = target);
        }
    };
    let empty = Memo::new(move |_| output.with(|output| output.good.is_none()));
    let outdated = state.outdated.outputs[index];
    let placeholder = move || match state.status.get() {
        _ if !empty.get() || output.with(|output| !output.errors.is_empty()) => None,
        Status::Loading => Some("Loading the compiler…"),
        Status::Compiling | Status::Good => Some("Compiling…"),
        Status::Errors => Some("The output appears when the source has no errors."),
        Status::Failed(_) => Some("The source has not been compiled."),
    };
    let errors = Memo::new(move |_| output.with(|output| output.errors.clone()));
    let notes = Memo::new(move |_| {
        output.with(|output| output.good.as_ref().map_or(Vec::new(), |it| it.output.notes.clone()))
    });

    let spacer = || view! { <span class="spacer"></span> }.into_any();
    view! {
        <div class="pane-header">
            <Select
                label=["First target", "Second target"][index]
                class="title"
                options=TARGETS.map(|it| (target_id(it).to_owned(), it.title().to_owned())).to_vec()
                value=Signal::derive(move || target_id(target.get()).to_owned())
                on_change=choose
            />
            {extras.show(Extra::OutputControls(index), spacer)}
            {collapse}
        </div>
        <div class="banners">
            {move || banners(errors.get(), editors)} {move || banners(notes.get(), editors)}
        </div>
        <div class="output" data-outdated=move || Outdated::attribute(outdated.get()) class:blank=empty>
            <EditorView pane />
            {move || placeholder().map(|text| view! { <p class="empty">{text}</p> })}
            <OutdatedLabel outdated />
        </div>
        {extras.show(Extra::Usage(index), nothing)}
    }
}

fn banners(diagnostics: Vec<Diagnostic>, editors: Editors) -> impl IntoView {
    const MOST: usize = 5;
    let banner = move |diagnostic: Diagnostic| {
        let is_error = diagnostic.is_error();
        let show = diagnostic.span.map(|span| {
            let select = move |_| editors.select(Pane::Source, span);
            view! { <button type="button" class="link" on:click=select>"Show in source"</button> }
        });
        view! {
            <div class="banner" class:error=is_error>
                <Icon path=if is_error { icons::ERROR } else { icons::INFO } />
                <span>{ui::with_code(&diagnostic.message)} " " {show}</span>
            </div>
        }
    };
    diagnostics.into_iter().take(MOST).map(banner).collect_view()
}
