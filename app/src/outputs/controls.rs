//! The controls in an output pane's header.

use super::more_options::MoreOptions;
use super::options;
use crate::browser::transfer::download;
use crate::state::{Outdated, State, target_extension};
use crate::ui::{IconButton, Notices, Popover, icons};
use leptos::prelude::*;
use shaderlens_model::file_name;
use shaderlens_model::options::Target;

#[component]
pub fn OutputControls(
    index: usize,
    /// Buttons of other features.
    tools: AnyView,
) -> impl IntoView {
    let (state, notices) = (State::get(), Notices::get());
    let (output, outdated) = (state.outputs[index], state.outdated.outputs[index]);
    let target = Memo::new(move |_| state.panes.targets.get()[index]);
    let empty = Memo::new(move |_| output.with(|output| output.good.is_none()));
    let good = move || output.with_untracked(|output| output.good.clone());
    let copy = move |_| {
        if let Some(good) = good() {
            let caveat = outdated.get_untracked().map(Outdated::caveat);
            notices.copy(&good.output.text, good.target.title(), caveat);
        }
    };
    let save = move |extension, bytes: &[u8]| {
        let name = file_name::with_extension(&state.title.get_untracked(), extension);
        download(&Outdated::mark_file(outdated.get_untracked(), name, notices), bytes);
    };
    let download_text = move |_| {
        if let Some(good) = good() {
            save(target_extension(good.target), good.output.text.as_bytes());
        }
    };
    let download_binary = move |_| {
        if let Some(binary) = good().as_ref().and_then(|good| good.output.binary.as_ref()) {
            save("spv", binary);
        }
    };
    let labelled = move |verb: &'static str| {
        Signal::derive(move || {
            Outdated::label(outdated.get(), &format!("{verb} {}", target.get().title()))
        })
    };
    view! {
        <options::VersionSelect target />
        <options::EntrySelect />
        <span class="pane-tools">
        {tools}
        <MoreOptions target />
        <IconButton icon=icons::COPY label=labelled("Copy") disabled=empty on_click=copy />
        <Show
            when=move || target.get() == Target::Spirv && !empty.get()
            fallback=move || {
                view! {
                    <IconButton
                        icon=icons::DOWNLOAD
                        label=labelled("Download")
                        disabled=empty
                        on_click=download_text
                    />
                }
            }
        >
            <Popover icon=icons::DOWNLOAD label="Download SPIR-V">
                <button type="button" class="menu-item" on:click=download_binary>
                    {move || Outdated::label(outdated.get(), "Binary (.spv)")}
                </button>
                <button type="button" class="menu-item" on:click=download_text>
                    {move || Outdated::label(outdated.get(), "Assembly (.spvasm)")}
                </button>
            </Popover>
        </Show>
        </span>
    }
}
