//! A card's buttons for taking its memory out as a file, and for loading one.

use crate::browser::transfer::download;
use crate::run::LoadButton;
use crate::runner::Runner;
use crate::state::Outdated;
use crate::ui::{Icon, IconButton, Notices, Popover, icons};
use leptos::prelude::*;
use shaderlens_model::Scalar;
use shaderlens_model::messages::run::{
    ExportFormat, ExportRequest, ImageSource, RunRequest, RunResponse,
};
use shaderlens_model::results::MemoryId;
use wasm_bindgen::JsCast;

const MORE: &str = "M3.5 8h.01M8 8h.01m4.49 0h.01";

const FORMATS: [(ExportFormat, &str); 5] = [
    (ExportFormat::Png, "Export PNG"),
    (ExportFormat::Csv, "Export CSV"),
    (ExportFormat::Json, "Export JSON"),
    (ExportFormat::Npy, "Export NumPy array"),
    (ExportFormat::Raw, "Export raw bytes"),
];

#[component]
pub fn FileButtons(
    memory: MemoryId,
    name: String,
    is_texture: bool,
    view_as: Memo<Option<Scalar>>,
    /// The picture that the card shows, if it shows one.
    image: Memo<Option<ImageSource>>,
) -> impl IntoView {
    let (runner, notices) = (Runner::get(), Notices::get());
    let outdated = runner.state.outdated.results;
    // The worker would answer with the values of the run that is under way, not with those in view.
    let disabled = Signal::derive(move || outdated.get() == Some(Outdated::Pending));
    let export = move |format: ExportFormat| {
        let (view_as, image) = (view_as.get_untracked(), image.get_untracked());
        save(runner, notices, ExportRequest { memory, format, view_as, image });
    };
    let item = move |(format, title): (ExportFormat, &'static str)| {
        let hidden = move || format == ExportFormat::Png && image.read().is_none();
        view! {
            <button type="button" class="menu-item" hidden=hidden disabled=disabled on:click=move |_| export(format)>
                <Icon path=icons::DOWNLOAD />
                {move || Outdated::label(outdated.get(), title)}
            </button>
        }
    };
    let action = format!("Save {name} as PNG");
    let label = Signal::derive(move || Outdated::label(outdated.get(), &action));
    view! {
        <span class="card-files">
            <Show when=move || image.read().is_some()>
                <IconButton icon=icons::DOWNLOAD label disabled on_click=move |_| export(ExportFormat::Png) />
            </Show>
            <Popover icon=MORE label=format!("Export or load {name}")>
                {FORMATS.map(item)}
                <hr />
                <LoadButton name is_texture />
            </Popover>
        </span>
    }
}

fn save(runner: Runner, notices: Notices, request: ExportRequest) {
    let outdated = runner.state.outdated.results.get_untracked();
    runner.ask(RunRequest::Export(request), Vec::new(), move |response, blobs| {
        match (response, blobs.first()) {
            (RunResponse::Exported { file_name, remarks, .. }, Some(blob)) => {
                let name = Outdated::mark_file(outdated, file_name, notices);
                download(&name, blob.unchecked_ref::<js_sys::Uint8Array>().buffer());
                remarks.iter().for_each(|remark| notices.warning(format!("In {name}, {remark}.")));
            }
            (RunResponse::Failed(reason), _) => {
                notices.error(format!("Nothing was exported: {reason}."))
            }
            _ => {}
        }
    });
}
