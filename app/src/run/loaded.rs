//! The list of loaded files, where they are removed.

use crate::runner::Runner;
use crate::ui::{IconButton, icons};
use leptos::prelude::*;
use shaderlens_link::Document;

/// A memory, and the name of its file if that is here.
type Row = (String, Option<String>);

#[component]
pub fn LoadedFiles() -> impl IntoView {
    let runner = Runner::get();
    let (state, rows) = (runner.state, runner.state.document.part(rows_of));
    let row = move |(resource, file): Row| {
        let (own, is_absent) = (resource.clone(), file.is_none());
        let is_unused = Memo::new(move |_| {
            let outcome = state.outcome.get().filter(|_| state.outdated.results.get().is_none());
            !is_absent
                && outcome.is_some_and(|it| it.summary.loaded.iter().all(|it| it.name != own))
        });
        let (text, label) = match &file {
            Some(file) => (format!("{resource} from {file}"), format!("Remove {file}")),
            None => (
                format!("{resource} had a file that is not here, so the results may differ"),
                format!("Forget the file of {resource}"),
            ),
        };
        let remove = move |_| {
            state.document.change("the loaded files", |document| document.unload(&resource));
            runner.run();
        };
        view! {
            <li class:warning=move || is_absent || is_unused.get()>
                <span>{text} {move || is_unused.get().then_some(", which this shader does not use")}</span>
                <IconButton icon=icons::CLOSE label on_click=remove />
            </li>
        }
    };
    view! {
        <ul class="loaded-files" aria-label="Loaded files" hidden=move || rows.read().is_empty()>
            <For each=move || rows.get() key=Row::clone children=row />
        </ul>
    }
}

fn rows_of(document: &Document) -> Vec<Row> {
    let here = document.files.iter().map(|file| (file.resource.clone(), Some(file.name.clone())));
    here.chain(document.absent.iter().map(|name| (name.clone(), None))).collect()
}
