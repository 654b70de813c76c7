//! Opening and saving the source as a file.

use super::{Documents, drafts};
use crate::state::State;
use crate::ui;
use gloo_events::{EventListener, EventListenerOptions};
use leptos::prelude::*;
use leptos::task::spawn_local;
use shaderlens_link::Document;
use shaderlens_model::{Language, Stage, limits, pasted};
use wasm_bindgen::JsCast;
use web_sys::{DragEvent, File, HtmlInputElement, KeyboardEvent};

/// The title as a file name without an extension.
pub fn file_stem(state: State) -> String {
    let title = state.title.get();
    let stem = match title.rsplit_once('.') {
        Some((stem, _)) if Language::from_path(&title).is_some() => stem,
        _ => &title,
    };
    let words = stem.split(|c: char| !c.is_alphanumeric() && !"_.".contains(c));
    let stem = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    if stem.is_empty() { "shader".into() } else { stem }
}

impl Documents {
    pub fn save_file(self) {
        let (read, title) = (self.state.read.get_untracked(), self.state.title.get_untracked());
        let extension = match read.stage.or(Stage::from_path(&title)) {
            Some(stage) if read.language == Language::Glsl => stage.id(),
            _ => read.language.id(),
        };
        let name = format!("{}.{extension}", untrack(|| file_stem(self.state)));
        ui::download(&name, self.state.source.get_untracked().as_bytes());
    }

    pub fn pick_file(self) {
        let Ok(input) = document().create_element("input") else { return };
        let input: HtmlInputElement = input.unchecked_into();
        input.set_type("file");
        let picker = input.clone();
        let open = move |_: &_| self.open_file(picker.files().and_then(|files| files.get(0)));
        EventListener::once(&input, "change", open).forget();
        input.click();
    }

    /// Dropped files, and the keys for opening and saving.
    pub(super) fn accept_files(self) {
        let listen = |name: &'static str, listener: Box<dyn Fn(&web_sys::Event)>| {
            let options = EventListenerOptions::enable_prevent_default();
            EventListener::new_with_options(&window(), name, options, listener).forget();
        };
        let carried = |event: &web_sys::Event| {
            let data = event.dyn_ref::<DragEvent>()?.data_transfer()?;
            data.types().includes(&"Files".into(), 0).then(|| event.prevent_default())?;
            data.files()?.get(0)
        };
        listen("dragover", Box::new(move |event| _ = carried(event)));
        listen("drop", Box::new(move |event| self.open_file(carried(event))));
        let on_key = move |event: &web_sys::Event| {
            let Some(event) = event.dyn_ref::<KeyboardEvent>() else { return };
            if !(event.ctrl_key() || event.meta_key()) || event.shift_key() || event.alt_key() {
                return;
            }
            match event.key().as_str() {
                "s" => self.save_file(),
                "o" => self.pick_file(),
                _ => return,
            }
            event.prevent_default();
        };
        listen("keydown", Box::new(on_key));
    }

    fn open_file(self, file: Option<File>) {
        let Some(file) = file.map(gloo_file::File::from) else { return };
        spawn_local(async move {
            let name = file.name();
            match read_text(&file).await {
                Ok(text) => self.open_text(name, text),
                Err(reason) => self.notices.error(format!("{name} was not opened: {reason}.")),
            }
        });
    }

    fn open_text(self, name: String, text: String) {
        let language = Language::from_path(&name).or_else(|| pasted::clean(&text).language());
        let current = self.state.read.with_untracked(|read| read.language);
        let mut document = Document::new(text, language.unwrap_or(current));
        document.read.stage = Stage::from_path(&name);
        document.title = name;
        let id = drafts::new_id();
        self.open_draft(id.clone(), document);
        untrack(|| self.store(&id));
    }
}

async fn read_text(file: &gloo_file::File) -> Result<String, String> {
    if file.size() > limits::SOURCE_BYTES as u64 {
        return Err(format!("it is over the limit of {} MiB", limits::SOURCE_BYTES >> 20));
    }
    let text = gloo_file::futures::read_as_text(file).await.map_err(|error| error.to_string())?;
    if text.contains('\0') { Err("it is not a text file".into()) } else { Ok(text) }
}
