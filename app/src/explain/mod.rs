//! Explains a shader and its translation.

mod diff;
mod graph;
mod language;
mod layout;
mod pinned_run;
mod spirv;

pub use diff::DiffTab;
pub use layout::LayoutTab;
pub use spirv::OutputTools;

use crate::site::fetch_text;
use gloo_events::EventListener;
use leptos::prelude::*;
use leptos::task::spawn_local;

/// Provides this feature's state and editor hooks. Called once, before anything is shown.
pub fn install() {
    let in_use = RwSignal::new(false);
    for event in ["pointermove", "pointerdown", "keydown"] {
        EventListener::once(&window(), event, move |_| in_use.set(true)).forget();
    }
    language::install(reference("reference/builtins.txt", in_use));
    spirv::install(reference("reference/spirv.txt", in_use));
}

/// A file that is fetched once someone uses the page. It is empty until then, or if that fails.
fn reference(path: &'static str, in_use: RwSignal<bool>) -> RwSignal<String> {
    let text = RwSignal::new(String::new());
    Effect::new(move || {
        if in_use.get() && text.with_untracked(String::is_empty) {
            spawn_local(async move { text.set(fetch_text(path).await.unwrap_or_default()) });
        }
    });
    text
}

/// Such as `1 byte` or `16 bytes`.
fn counted(count: impl Into<u64>, noun: &str) -> String {
    let count = count.into();
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
