//! Puts a file into a buffer or texture. The run worker reads it, by its format.

use crate::browser::transfer::{files_of, pick_file};
use crate::documents::{Arrivals, drafts};
use crate::runner::Runner;
use crate::state::{State, Status, Tab};
use crate::ui::{Icon, Notices, icons};
use gloo_file::File;
use leptos::html::Input;
use leptos::prelude::*;
use leptos::task::spawn_local;
use shaderlens_link::LoadedFile;
use shaderlens_model::reflection::{Access, BufferSpace, Dimension, Resource, ResourceKind};
use shaderlens_model::{FileFormat, Reflection};
use web_sys::HtmlInputElement;

/// The page keeps loaded files, so that every run can start from them.
const FILE_BYTES: u64 = 128 << 20;
const ALL_FILES_BYTES: u64 = 256 << 20;

#[derive(Clone, Copy)]
struct Loader {
    runner: Runner,
    notices: Notices,
}

#[component]
pub fn LoadButton(
    /// The memory to fill.
    name: String,
    is_texture: bool,
) -> impl IntoView {
    let (loader, input) = (Loader::get(), NodeRef::<Input>::new());
    let chosen = move |event| {
        let input: HtmlInputElement = event_target(&event);
        loader.load(files_of(input.files()).into_iter().map(|it| (it, name.clone())).collect());
        input.set_value("");
    };
    view! {
        <button type="button" class="menu-item" on:click=move |_| input.get().iter().for_each(|input| input.click())>
            <Icon path=icons::UPLOAD />
            {if is_texture { "Load a picture or file" } else { "Load a file" }}
        </button>
        <input type="file" hidden node_ref=input on:change=chosen />
    }
}

/// Only there for a shader that reads a picture.
#[component]
pub fn LoadPictureButton() -> impl IntoView {
    let (state, loader) = (State::get(), Loader::get());
    let texture = Memo::new(move |_| {
        let compiled = state.compiled.get().filter(|compiled| compiled.computes())?;
        Some(picture_inputs(compiled.reflection()).first()?.to_string())
    });
    let pick = move |_| {
        if let Some(texture) = texture.get_untracked() {
            pick_file("image/*", Box::new(move |file| loader.load(vec![(file, texture)])));
        }
    };
    view! {
        <button type="button" class="button" title="Or drop one on the page" hidden=move || texture.read().is_none() on:click=pick>
            <Icon path=icons::IMAGE />
            "Load picture"
        </button>
    }
}

/// Finds a place for each file that was dropped or opened, once the shader is compiled.
pub fn take_arrivals() {
    let (state, arrivals, loader) = (State::get(), Arrivals::get().0, Loader::get());
    Effect::new(move || {
        let status = state.status.get();
        if arrivals.read().is_empty() || matches!(status, Status::Loading | Status::Compiling) {
            return;
        }
        let compiled = state.compiled.get_untracked().filter(|_| status == Status::Good);
        let mut placed: Vec<(File, String)> = Vec::new();
        for (file, card) in std::mem::take(&mut *arrivals.write_untracked()) {
            let taken: Vec<_> = placed.iter().map(|(_, name)| name.as_str()).collect();
            let place = match &compiled {
                Some(compiled) => place_for(&file.name(), card, compiled.reflection(), &taken),
                None => Err("the shader has errors. Mend them, and drop it again"),
            };
            match place {
                Ok(name) => placed.push((file, name)),
                Err(reason) => loader.refuse(&file, reason),
            }
        }
        loader.load(placed);
    });
}

/// `card` is the memory that the file was dropped on, and `taken` those of the files beside it.
fn place_for(
    file: &str,
    card: Option<String>,
    reflection: &Reflection,
    taken: &[&str],
) -> Result<String, &'static str> {
    let is_picture = FileFormat::of_name(file).is_picture();
    let mut inputs = if is_picture { picture_inputs(reflection) } else { data_inputs(reflection) };
    // A picture that is dropped on the result is meant to be processed.
    let is_meant =
        |card: &String| !is_picture || inputs.is_empty() || inputs.contains(&card.as_str());
    if let Some(card) = card.filter(is_meant) {
        return Ok(card);
    }
    let stem = file.split('.').next().unwrap_or_default();
    inputs.retain(|name| !taken.contains(name));
    match inputs[..] {
        _ if inputs.contains(&stem) => Ok(stem.into()),
        [first, ..] if is_picture => Ok(first.into()),
        _ if reflection.resource_named(stem).is_some() => Ok(stem.into()),
        [only] => Ok(only.into()),
        [] if is_picture => Err(
            "this shader reads no texture. To fill a buffer with it, drop it on that buffer's card",
        ),
        _ => Err("it is not clear where it goes. Drop it on the card of its buffer, under Results"),
    }
}

/// The flat textures that a shader can read: first those that it can only read.
fn picture_inputs(reflection: &Reflection) -> Vec<&str> {
    let access = |resource: &Resource| match &resource.kind {
        _ if resource.count.is_some() => None,
        ResourceKind::Texture(it) => {
            (it.dimension == Dimension::D2 && !it.multisampled).then_some(Access::Read)
        }
        ResourceKind::StorageTexture(it) => (it.dimension == Dimension::D2).then_some(it.access),
        _ => None,
    };
    readable(reflection, access)
}

fn data_inputs(reflection: &Reflection) -> Vec<&str> {
    readable(reflection, |resource| match &resource.kind {
        ResourceKind::Buffer(it) => (it.space == BufferSpace::Storage).then_some(it.access),
        ResourceKind::Tensor(it) => Some(it.access),
        _ => None,
    })
}

/// The resources that are only read, or where there are none, those that are also written.
fn readable(reflection: &Reflection, access: fn(&Resource) -> Option<Access>) -> Vec<&str> {
    let with = |wanted| {
        let found = reflection.resources.iter().filter(|it| access(it) == Some(wanted));
        found.map(|it| it.name.as_str()).collect::<Vec<_>>()
    };
    Some(with(Access::Read)).filter(|it| !it.is_empty()).unwrap_or_else(|| with(Access::ReadWrite))
}

impl Loader {
    fn get() -> Self {
        Self { runner: Runner::get(), notices: Notices::get() }
    }

    /// Each file with the memory that it fills. Runs the shader with them.
    fn load(self, files: Vec<(File, String)>) {
        let state = self.runner.state;
        let shader = state.document.shader.get_untracked();
        spawn_local(async move {
            let mut has_loaded = false;
            for (file, resource) in files {
                match self.read(&file, resource).await {
                    _ if state.document.shader.get_untracked() != shader => {
                        return self.refuse(&file, "another shader was opened meanwhile");
                    }
                    Ok(loaded) => {
                        state.document.change("the loaded files", |document| document.load(loaded));
                        has_loaded = true;
                    }
                    Err(reason) => self.refuse(&file, &reason),
                }
            }
            if has_loaded {
                state.panes.show_tab(Tab::Results);
                // Whoever sees the result may reload at once, so the file is stored first.
                state.waits_for_run.set(true);
                drafts::files_stored().await;
                if state.document.shader.get_untracked() == shader {
                    self.runner.run();
                }
            }
        });
    }

    async fn read(self, file: &File, resource: String) -> Result<LoadedFile, String> {
        let document = self.runner.state.document.now();
        let others = document.files.iter().filter(|other| other.resource != resource);
        if file.size() > FILE_BYTES {
            return Err(format!("it is past the limit of {} MiB", FILE_BYTES >> 20));
        }
        if file.size() + others.map(|it| it.bytes.len() as u64).sum::<u64>() > ALL_FILES_BYTES {
            return Err(format!(
                "the loaded files together may have {} MiB",
                ALL_FILES_BYTES >> 20
            ));
        }
        let bytes = gloo_file::futures::read_as_bytes(file).await.map_err(|it| it.to_string())?;
        let name = file.name();
        Ok(LoadedFile { resource, format: FileFormat::of_name(&name), name, bytes: bytes.into() })
    }

    fn refuse(self, file: &File, reason: &str) {
        self.notices.error(format!("{} was not loaded: {reason}.", file.name()));
    }
}
