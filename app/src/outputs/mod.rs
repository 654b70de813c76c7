//! An output pane: one target's text, its options, and how to use it.

mod controls;
mod options;
mod usage;

pub use controls::OutputControls;
pub use options::forget_missing_entry;
pub use usage::Usage;

use crate::editor::{EditorView, Editors};
use crate::extras::{Extra, Extras, nothing};
use crate::shell::CollapseButton;
use crate::state::{OUTPUT_PANES, Pane, State, Status};
use crate::ui::{self, Icon, Select, icons};
use leptos::prelude::*;
use shaderlens_model::Diagnostic;
use shaderlens_model::options::Target;

/// Each target with its id, its title and its file extension.
const TARGETS: [(Target, &str, &str, &str); 6] = [
    (Target::Hlsl, "hlsl", "HLSL", "hlsl"),
    (Target::Spirv, "spirv", "SPIR-V", "spvasm"),
    (Target::Msl, "msl", "MSL", "metal"),
    (Target::Glsl, "glsl", "GLSL", "glsl"),
    (Target::Wgsl, "wgsl", "WGSL", "wgsl"),
    (Target::Reflection, "reflection", "Reflection", "json"),
];

fn names(target: Target) -> (Target, &'static str, &'static str, &'static str) {
    TARGETS.into_iter().find(|row| row.0 == target).unwrap_or(TARGETS[0])
}

pub fn target_id(target: Target) -> &'static str {
    names(target).1
}

pub fn target_title(target: Target) -> &'static str {
    names(target).2
}

#[component]
pub fn OutputPane(index: usize) -> impl IntoView {
    let (state, editors, extras) = (State::get(), Editors::get(), Extras::get());
    let (pane, output) = (OUTPUT_PANES[index], state.outputs[index]);
    let target = Memo::new(move |_| state.targets.get()[index]);
    let choose = move |id: String| {
        if let Some(row) = TARGETS.iter().find(|row| row.1 == id) {
            output.set(Default::default());
            state.targets.update(|targets| targets[index] = row.0);
        }
    };
    let empty = Memo::new(move |_| output.with(|output| output.good.is_none()));
    let stale = move || output.with(|output| output.stale && output.good.is_some());
    let placeholder = move || match state.status.get() {
        _ if !empty.get() || output.with(|output| !output.errors.is_empty()) => None,
        Status::Loading => Some("Loading the compiler…"),
        Status::Compiling | Status::Good => Some("Compiling…"),
        Status::Errors => Some("The output appears when the source has no errors."),
        Status::Failed(_) => Some("The source has not been compiled."),
    };
    let errors = Memo::new(move |_| output.with(|output| output.errors.clone()));
    let notes = Memo::new(move |_| {
        output.with(|output| output.good.as_ref().map_or(Vec::new(), |(_, it)| it.notes.clone()))
    });

    let spacer = || view! { <span class="spacer"></span> }.into_any();
    view! {
        <div class="pane-header">
            <Select
                label=["First target", "Second target"][index]
                class="title"
                options=TARGETS.map(|row| (row.1.to_owned(), row.2.to_owned())).to_vec()
                value=Signal::derive(move || target_id(target.get()).to_owned())
                on_change=choose
            />
            {extras.show(Extra::OutputControls(index), spacer)}
            <CollapseButton pane />
        </div>
        <div class="banners">
            {move || banners(errors.get(), editors)} {move || banners(notes.get(), editors)}
        </div>
        <div class="output" class:stale=stale class:blank=empty>
            <EditorView pane />
            {move || placeholder().map(|text| view! { <p class="empty">{text}</p> })}
            {move || stale().then(|| view! { <span class="stale-label">"Last good output"</span> })}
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
