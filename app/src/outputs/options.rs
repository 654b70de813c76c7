//! The options in an output pane's header. Both panes share them.

use crate::state::{OpenDocument, State, Status};
use crate::ui::Select;
use leptos::prelude::*;
use shaderlens_model::options::{GlslFlavour, Target, Version, WriteOptions};

type VersionField = fn(&mut WriteOptions) -> &mut Option<Version>;

#[derive(Clone, Copy)]
pub(super) struct Options {
    pub now: Memo<WriteOptions>,
    document: OpenDocument,
}

impl Options {
    pub fn get() -> Self {
        let document = State::get().document;
        Self { now: document.part(|document| document.write.clone()), document }
    }

    pub fn change(self, change: impl FnOnce(&mut WriteOptions)) {
        self.document.change("the output options", |document| change(&mut document.write));
    }
}

#[component]
pub fn VersionSelect(target: Memo<Target>) -> impl IntoView {
    let write = Options::get();
    move || match target.get() {
        Target::Hlsl => {
            let models = [Version(5, 1)].into_iter().chain((0..=9).map(|minor| Version(6, minor)));
            let field: VersionField = |it| &mut it.shader_model;
            Some(version_select(write, "Shader model", ["SM ", "SM auto"], models.collect(), field))
        }
        Target::Spirv => {
            let versions = (0..=6).map(|minor| Version(1, minor)).collect();
            Some(version_select(write, "SPIR-V version", ["", "Auto"], versions, |it| {
                &mut it.spirv_version
            }))
        }
        Target::Glsl => Some(flavour_select(write)),
        _ => None,
    }
}

fn flavour_select(write: Options) -> AnyView {
    const FLAVOURS: [(GlslFlavour, &str); 3] = [
        (GlslFlavour::OpenGl, "OpenGL"),
        (GlslFlavour::Vulkan, "Vulkan"),
        (GlslFlavour::Es, "WebGL 2"),
    ];
    let options = FLAVOURS.map(|(_, name)| (name.to_owned(), name.to_owned())).to_vec();
    let choose = move |chosen: String| {
        let found = FLAVOURS.into_iter().find(|it| it.1 == chosen);
        write.change(|write| write.glsl = found.map(|it| it.0).unwrap_or_default());
    };
    let value = Signal::derive(move || {
        let now = write.now.with(|write| write.glsl);
        FLAVOURS.into_iter().find(|it| it.0 == now).map_or("", |it| it.1).to_owned()
    });
    view! { <Select label="GLSL flavour" class="quiet" options value on_change=choose /> }
        .into_any()
}

fn version_select(
    write: Options,
    label: &'static str,
    [prefix, automatic]: [&'static str; 2],
    versions: Vec<Version>,
    field: VersionField,
) -> AnyView {
    let id = |version: Version| format!("{}.{}", version.0, version.1);
    let mut options = vec![(String::new(), automatic.to_owned())];
    options.extend(versions.iter().map(|&it| (id(it), format!("{prefix}{}", id(it)))));
    let choose = move |chosen: String| {
        write.change(|write| *field(write) = versions.iter().copied().find(|it| id(*it) == chosen));
    };
    let value = Signal::derive(move || field(&mut write.now.get()).map(id).unwrap_or_default());
    view! { <Select label class="quiet" options value on_change=choose /> }.into_any()
}

/// Drops the chosen entry point, and the values of constants, when those are renamed or removed.
pub fn forget_missing_names(state: State) {
    let write = Options::get();
    Effect::new(move || {
        let compiled = state.compiled.get().filter(|_| state.status.get() == Status::Good);
        let Some(compiled) = compiled else { return };
        let (reflection, mut kept) = (compiled.reflection(), write.now.get());
        kept.entry.take_if(|name| reflection.entry_point_named(name).is_none());
        kept.constants.retain(|(name, _)| reflection.overrides.iter().any(|it| it.name == *name));
        if write.now.with(|now| *now != kept) {
            state.document.amend(|document| document.write = kept);
        }
    });
}

/// Only there when there is a choice.
#[component]
pub fn EntrySelect() -> impl IntoView {
    let (state, write) = (State::get(), Options::get());
    let options = Memo::new(move |_| {
        let mut options = vec![(String::new(), "All entry points".to_owned())];
        if let Some(compiled) = state.compiled.get() {
            let entries = compiled.reflection().entry_points.iter();
            options.extend(entries.map(|entry| (entry.name.clone(), entry.name.clone())));
        }
        options
    });
    let choose = move |name: String| {
        write.change(|write| write.entry = Some(name).filter(|name| !name.is_empty()));
    };
    view! {
        <Show when=move || { options.with(Vec::len) > 2 }>
            <Select
                label="Entry point"
                class="quiet"
                options
                value=Signal::derive(move || write.now.get().entry.unwrap_or_default())
                on_change=choose
            />
        </Show>
    }
}
