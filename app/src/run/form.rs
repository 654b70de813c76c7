//! The form that edits the run script's lines, and the files that have been loaded.

use super::Runner;
use crate::editor::Editors;
use crate::shell::Mode;
use crate::state::State;
use crate::ui::{IconButton, icons};
use leptos::prelude::*;
use shaderlens_script::{FormField, edit, form};

/// A shader may have any number of uniforms, but a form this long already needs scrolling.
const MOST_FIELDS: usize = 200;
const LONG_VALUE: &str = "A long list: edit it in the source";

/// A browser takes seconds to lay out a megabyte in one field.
fn is_too_long(field: &FormField) -> bool {
    field.value.len() > 10_000
}

#[component]
pub fn SetupForm() -> impl IntoView {
    let (state, editors, runner) = (State::get(), Editors::get(), Runner::get());
    let read_only = Mode::get().read_only;
    let fields = Memo::new(move |_| {
        let compiled = state.compiled.get();
        compiled
            .map(|compiled| form(&compiled.source, compiled.reflection()).fields)
            .unwrap_or_default()
    });
    // Keyed by what it sets, so that the field being edited keeps the focus.
    let keys = move || fields.get().into_iter().take(MOST_FIELDS).map(|field| field.key);
    let row = move |key| {
        let field = Memo::new(move |_| {
            fields.with(|all| all.iter().find(|field| field.key == key).cloned())
        });
        let text = move |read: fn(FormField) -> String| field.get().map(read).unwrap_or_default();
        let is_long = move || field.with(|field| field.as_ref().is_some_and(is_too_long));
        let changed = move |event| {
            let (Some(field), Some(compiled)) =
                (field.get_untracked(), state.compiled.get_untracked())
            else {
                return;
            };
            let mut source = state.source.get_untracked().to_string();
            if let Some(change) =
                edit(&source, compiled.reflection(), &field.key, &event_target_value(&event))
            {
                source.replace_range(change.span.range(), &change.text);
                editors.replace_source(&source);
            }
        };
        view! {
            <label class="field" title=move || text(|field| field.type_name)>
                <span>{move || text(|field| field.label)}</span>
                <input
                    class="input"
                    spellcheck="false"
                    autocapitalize="off"
                    readonly=move || read_only || is_long()
                    placeholder=move || text(|field| if is_too_long(&field) { LONG_VALUE.into() } else { field.placeholder })
                    prop:value=move || text(|field| if is_too_long(&field) { String::new() } else { field.value })
                    on:change=changed
                />
            </label>
        }
    };
    let loaded = move || {
        let names: Vec<_> = state.files.with(|files| {
            files.iter().map(|file| (file.resource.clone(), file.name.clone())).collect()
        });
        let row = move |(resource, name): (String, String)| {
            let text = format!("{resource} from {name}");
            let remove = move |_| {
                state.files.update(|files| files.retain(|file| file.resource != resource));
                runner.run();
            };
            view! {
                <div class="field">
                    <span>{text}</span>
                    <IconButton icon=icons::TRASH label=format!("Remove {name}") on:click=remove />
                </div>
            }
        };
        names.into_iter().map(row).collect_view()
    };
    view! {
        <section class="setup" aria-label="Setup">
            <p class="muted">
                "These edit the " <code>"//!"</code> " lines of the source. A fill is a list, or an expression of "
                <code>"i"</code> " such as " <code>"i * 2"</code> " or " <code>"rand(1)"</code> "."
            </p>
            {loaded}
            <For each=keys key=|key| key.clone() children=row />
        </section>
    }
}
