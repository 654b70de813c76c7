//! Getting things into and out of the page.

use gloo_events::EventListener;
use gloo_file::{Blob, BlobContents, File, ObjectUrl};
use gloo_timers::callback::Timeout;
use leptos::prelude::{document, window};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{FileList, HtmlAnchorElement, HtmlInputElement};

/// Long enough for the browser to have taken the bytes.
const DOWNLOAD_MS: u32 = 60_000;

/// Whether the browser allowed it. Call it straight from a click.
pub fn copy_text(text: &str) -> impl Future<Output = bool> + use<> {
    let clipboard = window().navigator().clipboard();
    // A page served over plain HTTP has no clipboard.
    let written = (!clipboard.is_undefined()).then(|| JsFuture::from(clipboard.write_text(text)));
    async move {
        match written {
            Some(written) => written.await.is_ok(),
            None => false,
        }
    }
}

pub fn download(name: &str, contents: impl BlobContents) {
    let url = ObjectUrl::from(Blob::new_with_options(contents, Some("application/octet-stream")));
    if let Ok(anchor) = document().create_element("a") {
        let anchor: HtmlAnchorElement = anchor.unchecked_into();
        anchor.set_href(&url);
        anchor.set_download(name);
        anchor.click();
    }
    Timeout::new(DOWNLOAD_MS, move || drop(url)).forget();
}

/// Asks the user for a file. `accept` is as for an `<input>`. Call it straight from a click.
pub fn pick_file(accept: &str, chosen: Box<dyn FnOnce(File)>) {
    let Ok(input) = document().create_element("input") else { return };
    let input: HtmlInputElement = input.unchecked_into();
    input.set_type("file");
    input.set_accept(accept);
    let picker = input.clone();
    let changed = move |_: &_| files_of(picker.files()).into_iter().next().map_or((), chosen);
    EventListener::once(&input, "change", changed).forget();
    input.click();
}

pub fn files_of(list: Option<FileList>) -> Vec<File> {
    list.map(|list| gloo_file::FileList::from(list).to_vec()).unwrap_or_default()
}
