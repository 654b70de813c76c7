//! The dialog that names the open shader and lists the others.

use super::backup;
use crate::browser::transfer::pick_file;
use crate::documents::{Arrivals, Documents, drafts};
use crate::state::{Home, State};
use crate::ui::{Dialog, Icon, IconButton, counted, icons, is_repeat};
use leptos::prelude::*;
use leptos::task::spawn_local;
use shaderlens_link::Draft;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Row {
    id: String,
    title: String,
    facts: String,
}

#[component]
pub fn DraftsDialog(open: RwSignal<bool>) -> impl IntoView {
    view! {
        <Dialog title="Drafts" open>
            <DraftList open />
        </Dialog>
    }
}

#[component]
fn DraftList(open: RwSignal<bool>) -> impl IntoView {
    let (state, documents) = (State::get(), Documents::get());
    let arrivals = Arrivals::get();
    // Said here, since the dialog covers the notices.
    let report = RwSignal::new(None::<Result<String, String>>);
    let reported = move || {
        let (class, text) = report.get()?.map_or_else(|it| ("error", it), |it| ("good", it));
        Some(view! { <p class=format!("banner {class}")>{text}</p> })
    };
    let export =
        move |_| spawn_local(async move { _ = report.try_set(Some(backup::export().await)) });
    let (rows, changed) = (RwSignal::new(None::<Vec<Row>>), Trigger::new());
    Effect::new(move || {
        changed.track();
        let home = state.document.home.get();
        let has_open = |rows: &Vec<Row>| rows.iter().any(|row| home == Home::Draft(row.id.clone()));
        // Naming a shader is one way to make it a draft.
        if !rows.read_untracked().as_ref().is_some_and(has_open) {
            state.title.track();
        }
        spawn_local(async move {
            let listing = drafts::list().await;
            if !listing.is_whole {
                report.try_set(Some(Err("The saved drafts could not be read.".into())));
            }
            let listed = listing.drafts.into_iter().filter(|it| drafts::is_listed(&it.id));
            rows.try_set(Some(listed.map(Row::new).collect()));
        });
    });
    let rename = move |event| {
        state.document.change("the name", |document| document.title = event_target_value(&event));
    };
    let import = move |_| {
        let read = move |file| {
            spawn_local(async move {
                report.try_set(Some(backup::import(file).await));
                changed.notify();
            })
        };
        pick_file(".jsonl", Box::new(read));
    };
    let open_file = move |_| {
        documents.pick_file(arrivals);
        open.set(false);
    };
    let start = move |_| {
        documents.start_draft();
        open.set(false);
    };
    view! {
        <label class="field stacked">
            <span>"Name of this shader"</span>
            <input class="input" placeholder="Untitled" maxlength="100" prop:value=state.title on:input=rename />
        </label>
        <p class="empty" hidden=move || !rows.read().as_ref().is_some_and(Vec::is_empty)>
            "Nothing yet. Whatever you edit is saved here."
        </p>
        <ul class="drafts">
            <For each=move || rows.get().unwrap_or_default() key=Row::clone children=move |it| row(it, open, changed) />
        </ul>
        <p class="muted">"Drafts stay in this browser, which may clear them. Export keeps them all in one file, with your lessons."</p>
        <div role="status">{reported}</div>
        <div class="dialog-actions">
            <button type="button" class="button quiet" on:click=export>
                <Icon path=icons::DOWNLOAD />
                "Export all"
            </button>
            <button type="button" class="button quiet" on:click=import>"Import…"</button>
            <span class="spacer"></span>
            <button type="button" class="button" on:click=open_file>
                <Icon path=icons::UPLOAD />
                "Open file…"
            </button>
            <button type="button" class="button primary" on:click=start>
                <Icon path=icons::PLUS />
                "New draft"
            </button>
        </div>
    }
}

fn row(Row { id, title, facts }: Row, open: RwSignal<bool>, changed: Trigger) -> impl IntoView {
    let (state, documents, id) = (State::get(), Documents::get(), StoredValue::new(id));
    let is_current = move || state.document.home.get() == Home::Draft(id.get_value());
    let name = Memo::new(move |_| {
        let title = if is_current() { state.title.get() } else { title.clone() };
        Some(title.trim()).filter(|it| !it.is_empty()).unwrap_or("Untitled").to_owned()
    });
    let choose = move |_| {
        // Opening it again would lose its undo history.
        if !untrack(is_current) {
            documents.open_draft(id.get_value());
        }
        open.set(false);
    };
    let confirming = RwSignal::new(false);
    let delete = move |click| {
        let id = id.get_value();
        if !is_repeat(&click) {
            spawn_local(async move {
                documents.delete_draft(&id).await;
                changed.notify();
            });
        }
    };
    view! {
        <li aria-current=move || is_current().then_some("true")>
            <button type="button" class="draft" on:click=choose>
                <Icon path=icons::FILE />
                <span class="draft-name ellipsis">{name}</span>
                <span class="muted">{facts}</span>
            </button>
            <IconButton
                icon=icons::TRASH
                label=Signal::derive(move || format!("Delete {}", name.get()))
                on_click=move |_| confirming.update(|it| *it = !*it)
            />
            <button type="button" class="button danger" hidden=move || !confirming.get() on:click=delete>
                "Delete for good"
            </button>
        </li>
    }
}

impl Row {
    fn new(Draft { id, saved, document, .. }: Draft) -> Self {
        let mut facts = vec![
            document.read.language.title().into(),
            counted(document.source.lines().count() as u64, "line"),
        ];
        facts.extend(
            (!document.files.is_empty())
                .then(|| counted(document.files.len() as u64, "loaded file")),
        );
        facts.push(age(saved));
        Self { id, title: document.title, facts: facts.join(" · ") }
    }
}

fn age(saved: u64) -> String {
    match (js_sys::Date::now() as u64).saturating_sub(saved) / 60_000 {
        0 => "just now".into(),
        minutes @ 1..60 => format!("{minutes} min ago"),
        minutes @ 60..2880 => format!("{} h ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1440),
    }
}
