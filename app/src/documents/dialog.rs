//! The list of drafts.

use super::drafts::{self, Draft};
use super::{Documents, Home};
use crate::ui::{Dialog, Icon, IconButton, icons};
use leptos::prelude::*;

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
    let documents = Documents::get();
    let title = documents.state.title;
    let changed = Trigger::new();
    let list = move || {
        changed.track();
        untrack(|| documents.save());
        let rows: Vec<_> = drafts::list().into_iter().map(|it| row(it, open, changed)).collect();
        match rows.is_empty() {
            true => view! { <p class="empty">"Nothing yet. Whatever you edit is saved here."</p> }
                .into_any(),
            false => view! { <ul class="drafts">{rows}</ul> }.into_any(),
        }
    };
    let rename = move |event| {
        documents.rename(event_target_value(&event));
        changed.notify();
    };
    let then_close = move |act: fn(Documents)| {
        move |_| {
            act(documents);
            open.set(false);
        }
    };
    view! {
        <label class="field stacked">
            <span>"Name of this shader"</span>
            <input class="input" placeholder="Untitled" maxlength="100" prop:value=title on:input=rename />
        </label>
        {list}
        <div class="dialog-actions">
            <span class="muted">"Drafts stay in this browser."</span>
            <button type="button" class="button" on:click=then_close(Documents::pick_file)>
                <Icon path=icons::UPLOAD />
                "Open file…"
            </button>
            <button type="button" class="button primary" on:click=then_close(Documents::start_draft)>
                <Icon path=icons::PLUS />
                "New draft"
            </button>
        </div>
    }
}

fn row(draft: Draft, open: RwSignal<bool>, changed: Trigger) -> impl IntoView {
    let documents = Documents::get();
    let Draft { id, saved, document } = draft;
    let is_current = documents.home.get_untracked() == Home::Draft(id.clone());
    let name = Some(document.title.trim()).filter(|it| !it.is_empty()).unwrap_or("Untitled");
    let (lines, language) = (document.source.lines().count(), document.read.language.title());
    let facts =
        format!("{language} · {lines} line{} · {}", if lines == 1 { "" } else { "s" }, age(saved));
    let id = StoredValue::new(id);
    let choose = move |_| {
        if let Some(draft) = drafts::load(&id.get_value()) {
            documents.open_draft(draft.id, draft.document);
        }
        open.set(false);
    };
    let confirming = RwSignal::new(false);
    let delete = move |_| {
        documents.delete(&id.get_value());
        changed.notify();
    };
    view! {
        <li aria-current=is_current.then_some("true")>
            <button type="button" class="draft" on:click=choose>
                <Icon path=icons::FILE />
                <span class="draft-name ellipsis">{name.to_owned()}</span>
                <span class="muted">{facts}</span>
            </button>
            <IconButton
                icon=icons::TRASH
                label=format!("Delete {name}")
                on:click=move |_| confirming.update(|it| *it = !*it)
            />
            <button type="button" class="button danger" hidden=move || !confirming.get() on:click=delete>
                "Delete for good"
            </button>
        </li>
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

impl Documents {
    /// Naming a link or an example keeps it as a draft.
    fn rename(self, title: String) {
        self.state.title.set(title);
        let id = match self.home.get_untracked() {
            Home::Draft(id) if drafts::load(&id).is_some() => return,
            Home::Draft(id) => id,
            _ => drafts::new_id(),
        };
        untrack(|| self.store(&id));
        self.settle(Home::Draft(id));
        if self.lesson.with_untracked(Option::is_none) {
            super::set_address("", false);
        }
    }

    fn delete(self, id: &str) {
        drafts::delete(id);
        if self.home.get_untracked() == Home::Draft(id.into()) {
            super::set_address("", false);
            self.follow_address();
        }
    }
}
