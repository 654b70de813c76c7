//! The source pane: the language and its options, the editor, and the compiler's verdict.

use crate::browser::mode::Mode;
use crate::compile::Compiler;
use crate::content::starter;
use crate::editor::{EditorView, Editors};
use crate::state::{Extra, Extras, Pane, Problems, State, Status, Tab, nothing};
use crate::ui::{Icon, Popover, Select, counted, icons};
use leptos::prelude::*;
use shaderlens_link::Document;
use shaderlens_model::options::ReadOptions;
use shaderlens_model::{Language, Severity, Stage};

#[component]
pub fn SourcePane(
    /// The button at the end of its header.
    collapse: AnyView,
) -> impl IntoView {
    let (state, editors, compiler) = (State::get(), Editors::get(), Compiler::get());
    let language = state.language;
    let languages = Language::ALL.map(|it| (it.id().to_owned(), it.title().to_owned()));
    let choose = move |id: String| {
        let (old, language) = (state.document.now(), Language::from_id(&id).unwrap_or_default());
        if old.source == starter(old.read.language).source {
            let Document { source, read, .. } = starter(language);
            editors.replace_document(Document { source, read, ..Document::clone(&old) });
        } else {
            state.document.change("the language", |document| document.read.language = language);
        }
        state.document.note_chosen_language();
    };
    let failure = move || {
        let Status::Failed(message) = state.status.get() else { return None };
        Some(view! {
            <div class="banner error" role="alert">
                <Icon path=icons::WARNING />
                <span>{message}</span>
                <button type="button" class="button" on:click=move |_| compiler.compile()>
                    "Try again"
                </button>
            </div>
        })
    };
    let position = move || {
        let cursor = editors.cursor(Pane::Source);
        format!("Ln {}, Col {}", cursor.line, cursor.column)
    };
    view! {
        <div class="pane-header">
            <Select
                label="Language"
                class="title"
                options=languages.to_vec()
                value=Signal::derive(move || language.get().id().to_owned())
                on_change=choose
                attr:disabled=Mode::get().read_only
            />
            <Show when=move || language.get() != Language::Wgsl && !Mode::get().read_only>
                {Extras::get().show(Extra::ReadControls, nothing)}
            </Show>
            <span class="spacer"></span>
            <span class="cursor-position">{position}</span>
            <Verdict />
            {collapse}
        </div>
        {failure}
        <EditorView pane=Pane::Source />
    }
}

#[component]
pub fn ReadControls() -> impl IntoView {
    let document = State::get().document;
    let read = document.part(|document| document.read.clone());
    let change = move |change: &dyn Fn(&mut ReadOptions)| {
        document.change("the source options", |document| change(&mut document.read));
    };
    let mut stages = vec![(String::new(), "Stage: auto".to_owned())];
    stages.extend(Stage::ALL.map(|it| (it.id().to_owned(), format!("Stage: {}", it.name()))));
    let set_entry = move |event| {
        let name = event_target_value(&event).trim().to_owned();
        change(&|read| read.entry = Some(name.clone()).filter(|name| !name.is_empty()));
    };
    let set_defines = move |event| {
        change(&|read| read.defines = parse_defines(&event_target_value(&event)));
    };
    let customised =
        Signal::derive(move || read.with(|read| read.entry.is_some() || !read.defines.is_empty()));
    let defines = move || {
        let line = |(name, value): &(String, String)| format!("{name}={value}\n");
        read.with(|read| read.defines.iter().map(line).collect::<String>())
    };
    view! {
        <Select
            label="Stage"
            class="quiet"
            options=stages
            value=Signal::derive(move || read.with(|it| it.stage.map_or("", Stage::id).to_owned()))
            on_change=move |id: String| change(&|read| read.stage = Stage::from_id(&id))
        />
        <Popover icon=icons::SLIDERS label="Source options" active=customised>
            <label class="field stacked">
                <span>"Entry function, if the source marks none"</span>
                <input
                    class="input code"
                    placeholder="main"
                    spellcheck="false"
                    prop:value=move || read.with(|read| read.entry.clone().unwrap_or_default())
                    on:change=set_entry
                />
            </label>
            <label class="field stacked">
                <span>"Macros, one a line"</span>
                <textarea
                    class="input code"
                    rows="3"
                    placeholder="TILE=16"
                    spellcheck="false"
                    prop:value=defines
                    on:change=set_defines
                ></textarea>
            </label>
        </Popover>
    }
}

fn parse_defines(text: &str) -> Vec<(String, String)> {
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let pairs = lines.map(|line| line.split_once(['=', ' ']).unwrap_or((line, "1")));
    pairs.map(|(name, value)| (name.into(), value.trim_start_matches([' ', '=']).into())).collect()
}

#[component]
fn Verdict() -> impl IntoView {
    let (state, problems) = (State::get(), Problems::get());
    // While compiling it keeps the last verdict, so that it does not flicker with each key.
    let verdict = Memo::new(move |last: Option<&(&'static str, String)>| {
        let [errors, warnings] =
            [Severity::Error, Severity::Warning].map(|it| problems.count(it) as u32);
        match (state.status.get(), last) {
            (Status::Loading, _) => ("busy", "Loading the compiler".to_owned()),
            (Status::Compiling, Some(last)) if last.0 != "busy" => last.clone(),
            (Status::Compiling, _) => ("busy", "Compiling".to_owned()),
            (Status::Failed(_), _) => ("error", "Not compiled".to_owned()),
            _ if errors > 0 => ("error", counted(errors, "error")),
            _ if warnings > 0 => ("warning", counted(warnings, "warning")),
            _ => ("good", "Compiled".to_owned()),
        }
    });
    let show_problems = move |_| {
        if Mode::get().shows(Pane::Bottom) {
            state.panes.show_tab(Tab::Problems);
        }
    };
    view! {
        <button
            type="button"
            class=move || format!("compile-status {}", verdict.get().0)
            title="Show the problems"
            on:click=show_problems
        >
            <span aria-live="polite">{move || verdict.get().1}</span>
        </button>
    }
}
