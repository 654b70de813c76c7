//! Which document is open, and where its changes go. A link or an example is only looked at until
//! it is changed; then it becomes a new draft. So opening something never destroys anything.

mod database;
pub mod drafts;
mod files;
mod opening;
pub mod progress;
mod saving;

pub use files::Arrivals;
pub use opening::Documents;

use crate::browser::mode::Mode;
use gloo_events::EventListener;
use leptos::prelude::*;

pub fn provide() {
    let documents = Documents::new();
    EventListener::new(&window(), "hashchange", move |_| documents.follow_address()).forget();
    let arrivals = Arrivals::new();
    if !Mode::get().embed {
        documents.saver.start();
        documents.follow_other_tabs();
        documents.accept_files(arrivals);
    }
    provide_context(documents);
    provide_context(arrivals);
    documents.follow_address();
}
