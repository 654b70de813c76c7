//! Explains a shader and its translation.

mod changes;
mod diff;
mod differ;
mod graph;
mod language;
mod layout;
mod pinned_run;
mod spirv;

pub use diff::DiffTab;
pub use layout::LayoutTab;
pub use spirv::OutputTools;

use crate::browser::site::fetch_text;
use leptos::prelude::*;
use leptos::task::spawn_local;

/// Provides this feature's state and editor hooks.
pub fn install() {
    language::install(reference("reference/builtins.txt"));
    spirv::install(reference("reference/spirv.txt"));
}

/// A file's text. It is empty until it has been fetched, or if that fails.
fn reference(path: &'static str) -> RwSignal<String> {
    let text = RwSignal::new(String::new());
    spawn_local(async move { text.set(fetch_text(path).await.unwrap_or_default()) });
    text
}
