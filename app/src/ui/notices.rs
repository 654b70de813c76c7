//! Short messages in the corner of the page.

use super::controls::{Icon, IconButton};
use super::icons;
use crate::browser::transfer::copy_text;
use gloo_timers::callback::Timeout;
use leptos::prelude::*;
use leptos::task::spawn_local;

const INFO_MS: u32 = 5000;
const WARNING_MS: u32 = 12_000;

#[derive(Clone, Copy)]
pub struct Notices(RwSignal<Vec<Notice>>);

#[derive(Clone, PartialEq, Eq, Hash)]
struct Notice {
    text: String,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Info,
    Warning,
    Error,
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
        self.add(text.into(), Kind::Info, Some(INFO_MS));
    }

    /// Goes away by itself, after longer.
    pub fn warning(self, text: impl Into<String>) {
        self.add(text.into(), Kind::Warning, Some(WARNING_MS));
    }

    /// Stays until it is dismissed.
    pub fn error(self, text: impl Into<String>) {
        self.add(text.into(), Kind::Error, None);
    }

    /// Copies a text, and says how that went. `caveat` is what is amiss with the text, if anything.
    pub fn copy(self, text: &str, what: &'static str, caveat: Option<&'static str>) {
        let copied = copy_text(text);
        spawn_local(async move {
            match (copied.await, caveat) {
                (true, None) => self.info(format!("{what} copied")),
                (true, Some(caveat)) => {
                    self.warning(format!("The {what} on the clipboard is {caveat}."))
                }
                (false, _) => {
                    self.error("The browser did not allow copying. Select the text and copy it.")
                }
            }
        });
    }

    fn add(self, text: String, kind: Kind, milliseconds: Option<u32>) {
        self.dismiss(&text);
        self.0.update(|all| all.push(Notice { text: text.clone(), kind }));
        if let Some(milliseconds) = milliseconds {
            Timeout::new(milliseconds, move || self.dismiss(&text)).forget();
        }
    }

    fn dismiss(self, text: &str) {
        self.0.update(|all| all.retain(|notice| notice.text != text));
    }
}

#[component]
pub fn NoticeList() -> impl IntoView {
    let notices = Notices::get();
    let notice = move |Notice { text, kind }| {
        let own = text.clone();
        view! {
            <div
                class="notice"
                class:warning={kind == Kind::Warning}
                class:error={kind == Kind::Error}
                role=(kind == Kind::Error).then_some("alert")
            >
                <Icon path=if kind == Kind::Info { icons::CHECK } else { icons::WARNING } />
                <span>{text}</span>
                <IconButton icon=icons::CLOSE label="Dismiss" on_click=move |_| notices.dismiss(&own) />
            </div>
        }
    };
    view! {
        <div class="notices" aria-live="polite">
            <For each=move || notices.0.get() key=Notice::clone children=notice />
        </div>
    }
}
