//! What the gallery and the list of lessons share.

use crate::content::{Entry, index};
use leptos::prelude::*;
use leptos::task::spawn_local;

/// Fetches an index, and shows it once it has arrived.
pub fn with_index(
    folder: &'static str,
    show: impl Fn(Vec<Entry>) -> AnyView + Send + 'static,
) -> impl IntoView {
    let loaded = RwSignal::new(None);
    spawn_local(async move { _ = loaded.try_set(Some(index(folder).await)) });
    move || match loaded.get() {
        None => view! { <p class="empty">"Loading…"</p> }.into_any(),
        Some(Err(reason)) => view! { <p class="empty" role="alert">{reason}</p> }.into_any(),
        Some(Ok(entries)) => untrack(|| show(entries)),
    }
}

/// Whether a click on a link is meant to open it here, rather than in another tab.
pub fn opens_here(event: &web_sys::MouseEvent) -> bool {
    let here = !(event.ctrl_key() || event.meta_key() || event.shift_key());
    if here {
        event.prevent_default();
    }
    here
}
