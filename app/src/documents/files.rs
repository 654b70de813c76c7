//! Files that are opened, dropped or pasted, and saving the source as one.

use super::opening::Documents;
use crate::browser::transfer::{download, files_of, pick_file};
use gloo_events::{EventListener, EventListenerOptions};
use gloo_file::File;
use leptos::prelude::*;
use leptos::task::spawn_local;
use shaderlens_link::Document;
use shaderlens_model::sources::LineIndex;
use shaderlens_model::{FileFormat, Language, Stage, file_name, limits, pasted};
use wasm_bindgen::JsCast;
use web_sys::{ClipboardEvent, DragEvent, Element, KeyboardEvent};

/// Data files that wait for the shader to be compiled, which says where they can go. Each has the
/// memory whose card it was dropped on, if any.
#[derive(Clone, Copy)]
pub struct Arrivals(pub RwSignal<Vec<(File, Option<String>)>, LocalStorage>);

impl Arrivals {
    pub(super) fn new() -> Self {
        Self(RwSignal::new_local(Vec::new()))
    }

    pub fn get() -> Self {
        expect_context()
    }
}

impl Documents {
    pub fn save_file(self) {
        let document = self.state.document.now();
        let name =
            file_name::of_source(&document.title, document.read.language, document.read.stage);
        download(&name, &*document.source);
    }

    pub fn pick_file(self, arrivals: Arrivals) {
        pick_file("", Box::new(move |file| self.take_files(vec![file], None, arrivals)));
    }

    /// Dropped and pasted files, and the keys for opening and saving.
    pub(super) fn accept_files(self, arrivals: Arrivals) {
        let listen = |name: &'static str, listener: Box<dyn Fn(&web_sys::Event)>| {
            let options = EventListenerOptions::enable_prevent_default();
            EventListener::new_with_options(&window(), name, options, listener).forget();
        };
        let carried = |event: &web_sys::Event| {
            let data = match event.dyn_ref::<DragEvent>() {
                Some(drag) => drag.data_transfer()?,
                // Copied text may come with a picture of itself.
                None => event
                    .dyn_ref::<ClipboardEvent>()?
                    .clipboard_data()
                    .filter(|data| !data.types().includes(&"text/plain".into(), 0))?,
            };
            data.types().includes(&"Files".into(), 0).then(|| event.prevent_default())?;
            Some(files_of(data.files()))
        };
        let take = move |event: &web_sys::Event| {
            let card = || event.target()?.dyn_ref::<Element>()?.closest("[data-memory]").ok()?;
            if let Some(files) = carried(event) {
                self.take_files(
                    files,
                    card().and_then(|it| it.get_attribute("data-memory")),
                    arrivals,
                );
            }
        };
        listen("dragover", Box::new(move |event| _ = carried(event)));
        listen("drop", Box::new(take));
        listen("paste", Box::new(take));
        let on_key = move |event: &web_sys::Event| {
            let Some(event) = event.dyn_ref::<KeyboardEvent>() else { return };
            if !(event.ctrl_key() || event.meta_key()) || event.shift_key() || event.alt_key() {
                return;
            }
            match event.key().as_str() {
                "s" => self.save_file(),
                "o" => self.pick_file(arrivals),
                _ => return,
            }
            event.prevent_default();
        };
        listen("keydown", Box::new(on_key));
    }

    /// Each shader becomes a draft. The data goes into the last of them, or into the open shader.
    fn take_files(self, files: Vec<File>, memory: Option<String>, arrivals: Arrivals) {
        spawn_local(async move {
            let (data, shaders): (Vec<_>, Vec<_>) =
                files.into_iter().partition(|file| is_data(&file.name(), memory.is_some()));
            for file in shaders {
                if let Err(reason) = self.open_source(&file).await {
                    self.notices.error(format!("{} was not opened: {reason}.", file.name()));
                }
            }
            arrivals
                .0
                .update(|all| all.extend(data.into_iter().map(|file| (file, memory.clone()))));
        });
    }

    async fn open_source(self, file: &File) -> Result<(), String> {
        let (name, text) = (file.name(), read_text(file).await?);
        if let Some((before, _)) = text.split_once(char::REPLACEMENT_CHARACTER) {
            self.notices.error(format!(
                "{name} is not UTF-8 or UTF-16, so some of its characters show as �, the first on \
                 line {}. Save it as UTF-8 and open it again to keep them.",
                LineIndex::new(before).count()
            ));
        }
        let language = Language::from_path(&name).or_else(|| pasted::clean(&text).language());
        let mut document =
            Document::new(text, language.unwrap_or(self.state.language.get_untracked()));
        document.read.stage = Stage::from_path(&name);
        document.title = name;
        self.open_new_draft(document);
        self.saver.save(true);
        Ok(())
    }
}

/// Raw bytes have no extension of their own, so a card takes anything that is not a shader.
fn is_data(name: &str, is_on_card: bool) -> bool {
    let extension = name.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
    FileFormat::of_name(name) != FileFormat::Raw
        || ["bin", "raw", "dat"].contains(&extension.as_str())
        || is_on_card && Language::from_path(name).is_none()
}

async fn read_text(file: &File) -> Result<String, String> {
    if file.name().ends_with(".jsonl") {
        return Err("to bring exported drafts in, click the shader's name and then Import".into());
    }
    if file.size() > limits::SOURCE_BYTES as u64 {
        return Err(format!("it is over the limit of {} MiB", limits::SOURCE_BYTES >> 20));
    }
    let text = gloo_file::futures::read_as_text(file).await.map_err(|error| error.to_string())?;
    if text.contains('\0') { Err("it is not a text file".into()) } else { Ok(text) }
}
