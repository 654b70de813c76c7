//! The gallery of examples.

use super::index::{opens_here, with_index};
use crate::browser::site;
use crate::content::Entry;
use crate::documents::Documents;
use crate::ui::Dialog;
use leptos::prelude::*;
use shaderlens_model::Language;

#[component]
pub fn GalleryDialog(open: RwSignal<bool>) -> impl IntoView {
    view! {
        <Dialog title="Examples" open class="wide">
            <Gallery open />
        </Dialog>
    }
}

#[component]
fn Gallery(open: RwSignal<bool>) -> impl IntoView {
    let documents = Documents::get();
    let search = RwSignal::new(String::new());
    let only = RwSignal::new(None::<Language>);
    let filter = move |language: Option<Language>| {
        view! {
            <button
                type="button"
                aria-pressed=move || (only.get() == language).to_string()
                on:click=move |_| only.set(language)
            >
                {language.map_or("All", Language::title)}
            </button>
        }
    };
    let cards = move |entries: Vec<Entry>| {
        let cards = move || {
            let (search, only) = (search.get().to_ascii_lowercase(), only.get());
            let found = entries.iter().filter(|entry| matches(entry, &search, only));
            let cards: Vec<_> = found.map(|entry| card(entry.clone(), documents, open)).collect();
            match cards.is_empty() {
                true => {
                    view! { <p class="empty" role="status">"No example matches."</p> }.into_any()
                }
                false => view! { <ul class="gallery">{cards}</ul> }.into_any(),
            }
        };
        cards.into_any()
    };
    view! {
        <div class="gallery-filters">
            <input
                class="input"
                type="search"
                placeholder="Search examples"
                aria-label="Search examples"
                autofocus
                on:input=move |event| search.set(event_target_value(&event))
            />
            <div class="segmented" role="group" aria-label="Language of the examples">
                {filter(None)} {Language::ALL.into_iter().map(|it| filter(Some(it))).collect_view()}
            </div>
        </div>
        {with_index("examples", cards)}
    }
}

fn language(entry: &Entry) -> Language {
    Language::from_path(&entry.file).unwrap_or_default()
}

fn matches(entry: &Entry, search: &str, only: Option<Language>) -> bool {
    let Entry { title, summary, tags, .. } = entry;
    let text = format!("{title} {summary} {} {}", tags.join(" "), language(entry).id());
    let text = text.to_ascii_lowercase();
    only.is_none_or(|only| only == language(entry))
        && search.split_whitespace().all(|word| text.contains(word))
}

fn card(entry: Entry, documents: Documents, open: RwSignal<bool>) -> impl IntoView {
    let language = language(&entry);
    let fragment = format!("example={}", entry.id);
    let address = format!("#{fragment}");
    let choose = move |event| {
        if opens_here(&event) {
            documents.visit(&fragment);
            open.set(false);
        }
    };
    let picture = match entry.picture {
        Some(file) => {
            view! { <img src=site::build_url(&format!("examples/{file}")) alt="" loading="lazy" /> }
                .into_any()
        }
        None => view! { <span aria-hidden="true">{entry.file}</span> }.into_any(),
    };
    view! {
        <li>
            <a class="example" href=address data-language=language.id() on:click=choose>
                <div class="example-picture">{picture}</div>
                <div class="example-title">
                    <strong>{entry.title}</strong>
                    <span class="badge">{language.title()}</span>
                </div>
                <p class="muted">{entry.summary}</p>
            </a>
        </li>
    }
}
