//! Short messages in the corner of the page.

use super::{Icon, IconButton, icons};
use gloo_timers::callback::Timeout;
use leptos::prelude::*;

const INFO_MS: u32 = 5000;

#[derive(Clone, Copy)]
pub struct Notices(RwSignal<Vec<Notice>>);

#[derive(Clone)]
struct Notice {
    text: String,
    is_error: bool,
}

impl Notices {
    pub fn provide() {
        provide_context(Self(RwSignal::default()));
    }

    pub fn get() -> Self {
        expect_context()
    }

    /// Goes away by itself.
    pub fn info(self, text: impl Into<String>) {
        let text = text.into();
        self.add(text.clone(), false);
        Timeout::new(INFO_MS, move || self.dismiss(&text)).forget();
    }

    /// Stays until it is dismissed.
    pub fn error(self, text: impl Into<String>) {
        self.add(text.into(), true);
    }

    fn add(self, text: String, is_error: bool) {
        self.dismiss(&text);
        self.0.update(|all| all.push(Notice { text, is_error }));
    }

    fn dismiss(self, text: &str) {
        self.0.update(|all| all.retain(|notice| notice.text != text));
    }
}

#[component]
pub fn NoticeList() -> impl IntoView {
    let notices = Notices::get();
    let notice = move |Notice { text, is_error }| {
        let own = text.clone();
        view! {
            <div class="notice" class:error=is_error role=is_error.then_some("alert")>
                <Icon path=if is_error { icons::WARNING } else { icons::CHECK } />
                <span>{text}</span>
                <IconButton icon=icons::CLOSE label="Dismiss" on:click=move |_| notices.dismiss(&own) />
            </div>
        }
    };
    view! {
        <div class="notices" aria-live="polite">
            {move || notices.0.get().into_iter().map(notice).collect_view()}
        </div>
    }
}
