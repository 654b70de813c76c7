//! The controls in an output pane's header.

use super::{names, options, target_title};
use crate::documents::file_stem;
use crate::explain::OutputTools;
use crate::state::{OUTPUT_PANES, State};
use crate::ui::{self, IconButton, Notices, Popover, icons};
use leptos::prelude::*;
use leptos::task::spawn_local;
use shaderlens_model::options::{Safety, Target};

#[component]
pub fn OutputControls(index: usize) -> impl IntoView {
    let (state, notices) = (State::get(), Notices::get());
    let (pane, output) = (OUTPUT_PANES[index], state.outputs[index]);
    let target = Memo::new(move |_| state.targets.get()[index]);
    let empty = Memo::new(move |_| output.with(|output| output.good.is_none()));
    let good = move || output.with_untracked(|output| output.good.clone());
    let copy = move |_| {
        if let Some((target, good)) = good() {
            copy_and_tell(notices, &good.text, target_title(target));
        }
    };
    let file_name = move |extension| format!("{}.{extension}", untrack(|| file_stem(state)));
    let download_text = move |_| {
        if let Some((target, good)) = good() {
            ui::download(&file_name(names(target).3), good.text.as_bytes());
        }
    };
    let download_binary = move |_| {
        if let Some(binary) = good().as_ref().and_then(|(_, good)| good.binary.as_ref()) {
            ui::download(&file_name("spv"), binary);
        }
    };
    let labelled = move |verb: &'static str| {
        Signal::derive(move || format!("{verb} {}", target_title(target.get())))
    };
    let guarded = Signal::derive(move || state.write.with(|it| it.safety != Safety::default()));
    view! {
        <options::VersionSelect target />
        <options::EntrySelect />
        <span class="spacer"></span>
        <OutputTools pane />
        <Popover icon=icons::SLIDERS label="Safety code" active=guarded>
            <options::SafetyOptions />
        </Popover>
        <IconButton icon=icons::COPY label=labelled("Copy") disabled=empty on:click=copy />
        <Show
            when=move || target.get() == Target::Spirv && !empty.get()
            fallback=move || {
                view! {
                    <IconButton
                        icon=icons::DOWNLOAD
                        label=labelled("Download")
                        disabled=empty
                        on:click=download_text
                    />
                }
            }
        >
            <Popover icon=icons::DOWNLOAD label="Download SPIR-V">
                <button type="button" class="menu-item" on:click=download_binary>
                    "Binary (.spv)"
                </button>
                <button type="button" class="menu-item" on:click=download_text>
                    "Assembly (.spvasm)"
                </button>
            </Popover>
        </Show>
    }
}

pub(super) fn copy_and_tell(notices: Notices, text: &str, what: &'static str) {
    let copied = ui::copy_text(text);
    spawn_local(async move {
        match copied.await {
            true => notices.info(format!("{what} copied")),
            false => {
                notices.error("The browser did not allow copying. Select the text and copy it.")
            }
        }
    });
}
