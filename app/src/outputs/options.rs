//! The options that shape the outputs. Both panes share them.

use crate::state::{OpenDocument, State, Status};
use crate::ui::{Select, Switch};
use leptos::prelude::*;
use shaderlens_model::options::{Safety, Target, Version, WriteOptions};

type VersionField = fn(&mut WriteOptions) -> &mut Option<Version>;

#[derive(Clone, Copy)]
struct Options {
    now: Memo<WriteOptions>,
    document: OpenDocument,
}

impl Options {
    fn get() -> Self {
        let document = State::get().document;
        Self { now: document.part(|document| document.write.clone()), document }
    }

    fn change(self, change: impl FnOnce(&mut WriteOptions)) {
        self.document.change("the output options", |document| change(&mut document.write));
    }
}

#[component]
pub fn VersionSelect(target: Memo<Target>) -> impl IntoView {
    let write = Options::get();
    move || match target.get() {
        Target::Hlsl => {
            let models = [Version(5, 1)].into_iter().chain((0..=9).map(|minor| Version(6, minor)));
            Some(version_select(
                write,
                "Shader model",
                ["SM ", "SM auto"],
                models.collect(),
                |it| &mut it.shader_model,
            ))
        }
        Target::Spirv => {
            let versions = (0..=6).map(|minor| Version(1, minor)).collect();
            Some(version_select(write, "SPIR-V version", ["", "Auto"], versions, |it| {
                &mut it.spirv_version
            }))
        }
        _ => None,
    }
}

fn version_select(
    write: Options,
    label: &'static str,
    [prefix, automatic]: [&'static str; 2],
    versions: Vec<Version>,
    field: VersionField,
) -> impl IntoView {
    let id = |version: Version| format!("{}.{}", version.0, version.1);
    let mut options = vec![(String::new(), automatic.to_owned())];
    options.extend(versions.iter().map(|&it| (id(it), format!("{prefix}{}", id(it)))));
    let choose = move |chosen: String| {
        write.change(|write| *field(write) = versions.iter().copied().find(|it| id(*it) == chosen));
    };
    let value = Signal::derive(move || field(&mut write.now.get()).map(id).unwrap_or_default());
    view! { <Select label class="quiet" options value on_change=choose /> }
}

/// Goes back to all entry points when the chosen one is renamed or removed.
pub fn forget_missing_entry(state: State) {
    let write = Options::get();
    Effect::new(move || {
        let compiled = state.compiled.get().filter(|_| state.status.get() == Status::Good);
        let (Some(compiled), Some(name)) = (compiled, write.now.get().entry) else { return };
        if compiled.reflection().entry_point_named(&name).is_none() {
            state.document.amend(|document| document.write.entry = None);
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

#[component]
pub fn SafetyOptions() -> impl IntoView {
    let write = Options::get();
    let switch = move |label, field: fn(&mut Safety) -> &mut bool| {
        let checked = Signal::derive(move || *field(&mut write.now.with(|write| write.safety)));
        let on_change = move |on| {
            write.change(|write| {
                write.safety.as_wgpu = false;
                *field(&mut write.safety) = on;
            })
        };
        view! { <Switch label checked on_change /> }
    };
    let preset = move |label: &'static str, safety: Safety| {
        view! {
            <button
                type="button"
                aria-pressed=move || write.now.with(|write| write.safety == safety).to_string()
                on:click=move |_| write.change(|write| write.safety = safety)
            >
                {label}
            </button>
        }
    };
    view! {
        <p class="popover-title">"Safety code"</p>
        <div class="segmented">
            {preset("Readable", Safety::default())} {preset("As wgpu emits", Safety::WGPU)}
        </div>
        {switch("Bound loops", |safety| &mut safety.bound_loops)}
        {switch("Clamp indices", |safety| &mut safety.clamp_indices)}
        {switch("Zero workgroup memory", |safety| &mut safety.zero_workgroup_memory)}
        <p class="muted">"These change only what the panes show. A run is always safe."</p>
    }
}
