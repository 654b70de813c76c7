//! The form that edits the run script's lines.

use super::loaded::LoadedFiles;
use crate::browser::mode::Mode;
use crate::editor::Editors;
use crate::state::State;
use crate::ui::with_code;
use leptos::prelude::*;
use shaderlens_link::Document;
use shaderlens_script::{FieldKey, FormField, edit, form};

/// A shader may have any number of uniforms, but a form this long already needs scrolling.
const MOST_FIELDS: usize = 200;
/// A browser takes seconds to lay out a megabyte in one field.
const LONGEST_VALUE: usize = 10_000;

#[component]
pub fn SetupForm() -> impl IntoView {
    let state = State::get();
    let fields = Memo::new(move |_| {
        let Some(compiled) = state.compiled.get() else { return Vec::new() };
        let mut form = form(&compiled.document.source, compiled.reflection());
        if let Some(run) =
            state.outcome.get().filter(|run| run.document.source == compiled.document.source)
        {
            form.follow_run(&run.summary, compiled.reflection());
        }
        form.fields
    });
    // Keyed by what it sets, so that the field being edited keeps the focus.
    let keys = move || fields.get().into_iter().take(MOST_FIELDS).map(|field| field.key);
    let row = move |key| {
        let field = Memo::new(move |_| fields.read().iter().find(|it| it.key == key).cloned());
        view! { <Row field /> }
    };
    view! {
        <section class="setup" aria-label="Setup">
            <p class="muted">
                "These edit the " <code>"//!"</code> " lines of the source. A fill is a list, or an expression of "
                <code>"i"</code> " such as " <code>"i * 2"</code> " or " <code>"rand(1)"</code> "."
            </p>
            <LoadedFiles />
            <For each=keys key=|key| key.clone() children=row />
        </section>
    }
}

#[component]
fn Row(field: Memo<Option<FormField>>) -> impl IntoView {
    let (state, editors) = (State::get(), Editors::get());
    let text = move |read: fn(FormField) -> String| field.get().map(read).unwrap_or_default();
    let locked = Memo::new(move |_| lock(field.read().as_ref()?, &state.document.get()));
    let refusal = RwSignal::new(None::<String>);
    Effect::new(move || {
        field.track();
        refusal.set(None);
    });
    let changed = move |event| {
        let (field, compiled) = (field.get_untracked()?, state.compiled.get_untracked()?);
        let mut source = state.source.get_untracked().to_string();
        let change = edit(&source, compiled.reflection(), &field.key, &event_target_value(&event));
        refusal.set(change.clone().err());
        let change = change.ok()??;
        source.replace_range(change.span.range(), &change.text);
        editors.replace_source(&source);
        Some(())
    };
    view! {
        <label class="field" title=move || text(|field| field.type_name)>
            <span>{move || text(|field| field.label)}</span>
            <input
                class="input"
                spellcheck="false"
                autocapitalize="off"
                readonly=move || Mode::get().read_only || locked.read().is_some()
                aria-invalid=move || refusal.read().is_some().to_string()
                placeholder=move || locked.get().unwrap_or_else(|| text(|field| field.placeholder))
                prop:value=move || if locked.read().is_some() { String::new() } else { text(|field| field.value) }
                on:change=move |event| _ = changed(event)
            />
        </label>
        {move || refusal.get().map(|why| view! { <p class="refusal" role="alert">"Not set: " {with_code(&why)} "."</p> })}
    }
}

/// Why a field cannot be typed in, to show in its place.
fn lock(field: &FormField, document: &Document) -> Option<String> {
    let memory = match &field.key {
        FieldKey::Size(name) | FieldKey::Fill(name) => Some(name.as_str()),
        FieldKey::Value(path) => path.split(['.', '[']).next(),
        FieldKey::Groups(_) => None,
    };
    // Raw bytes do not say what size a texture or tensor is.
    let is_set_by = |file: &&shaderlens_link::LoadedFile| {
        let needs_shape =
            matches!(field.key, FieldKey::Size(_)) && !field.label.ends_with("length");
        let has_shape =
            file.format.is_picture() || file.format == shaderlens_model::FileFormat::Npy;
        Some(file.resource.as_str()) == memory && (has_shape || !needs_shape)
    };
    match document.files.iter().find(is_set_by) {
        Some(file) => Some(format!("from {}", file.name)),
        None => {
            (field.value.len() > LONGEST_VALUE).then(|| "A long list: edit it in the source".into())
        }
    }
}
