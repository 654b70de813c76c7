//! Share: a permalink, and a snippet that embeds the page.

use crate::browser::address;
use crate::browser::mode::Mode;
use crate::browser::transfer::copy_text;
use crate::documents::Documents;
use crate::state::{Pane, State};
use crate::ui::{Dialog, Icon, Switch, counted, icons};
use leptos::prelude::*;
use leptos::task::spawn_local;
use shaderlens_link::{Document, FILE_BYTES, LoadedFile, encode, files_that_fit};
use web_sys::HtmlInputElement;

/// Chat and mail programs start to cut links off at about this length.
const LONG_LINK: usize = 8000;

/// The permalink, or the bare site if the document does not fit in one.
fn address_of(document: &Document) -> String {
    address::site() + &encode(document).map(|fragment| format!("#{fragment}")).unwrap_or_default()
}

/// Opening it makes the link, and copies it.
#[component]
pub fn ShareDialog(open: RwSignal<bool>) -> impl IntoView {
    view! {
        <Dialog title="Share" open>
            {share()}
        </Dialog>
    }
}

fn share() -> impl IntoView {
    let (state, example) = (State::get(), Documents::get().untouched_example());
    let whole = state.document.now();
    // For each loaded file, whether it goes along.
    let included = RwSignal::new(files_that_fit(&whole.files));
    let files = file_choices(&whole.files, included);
    let shared = Memo::new(move |_| {
        let (mut document, mut included) = (Document::clone(&whole), included.get().into_iter());
        document.keep_files(|_| included.next() == Some(true));
        document
    });
    let encoded = Memo::new(move |_| match &example {
        Some(id) => Ok(format!("example={id}")),
        None => encode(&shared.read()),
    });
    let fragment = Signal::derive(move || encoded.get().unwrap_or_default());
    let link = Signal::derive(move || format!("{}#{}", address::site(), fragment.get()));
    let copied = RwSignal::new("");
    // At once, while the click still allows it, and again whenever the link changes.
    let copy_link = move || encoded.get().is_ok().then(|| copy(&link.get(), "Link copied", copied));
    untrack(copy_link);
    Effect::watch(move || encoded.track(), move |_, _, _| untrack(copy_link), false);

    let contents = move || {
        let names: Vec<_> = shared.read().files.iter().map(|file| file.name.clone()).collect();
        let files = match names.len() {
            0 => String::new(),
            _ => format!(", and the name and contents of {}", names.join(" and ")),
        };
        format!(
            "The link itself holds the shader with its options, sliders and views{files}. Nothing is uploaded."
        )
    };
    let caution = move || match (encoded.get(), link.read().len()) {
        (Err(error), _) => Some(format!("No link was made: {error}. Use Save file instead.")),
        (_, length) => (length > LONG_LINK).then(|| {
            format!("This link has {length} characters. Some programs cut such links off.")
        }),
    };
    let has_link = move || encoded.read().is_ok();
    view! {
        <h3>"Link"</h3>
        <p class="muted">{contents}</p>
        <Show when=has_link>{copyable("Link", "Copy link", "Link copied", link, copied)}</Show>
        {move || caution().map(warning)}
        {files}
        <Show when=has_link>{embed(state, fragment, copied)}</Show>
        <p class="share-status" role="status">{copied}</p>
    }
}

/// A switch for each file that can travel, and a warning for each that cannot.
fn file_choices(files: &[LoadedFile], included: RwSignal<Vec<bool>>) -> impl IntoView + use<> {
    let fits = included.get_untracked();
    let choice = |(index, file): (usize, &LoadedFile)| {
        if !fits[index] {
            let limit = FILE_BYTES >> 10;
            return warning(format!("{} is too big to travel in a link, which holds {limit} KiB of files. Send it separately.", file.name)).into_any();
        }
        let label = format!("Include {} ({})", file.name, counted(file.bytes.len() as u64, "byte"));
        let checked = Signal::derive(move || included.read()[index]);
        view! { <Switch label checked on_change=move |on| included.write()[index] = on /> }
            .into_any()
    };
    files.iter().enumerate().map(choice).collect_view()
}

fn copy(text: &str, done: &'static str, status: RwSignal<&'static str>) {
    let copied = copy_text(text);
    spawn_local(async move {
        status.try_set(if copied.await { done } else { "Select the text and copy it" });
    });
}

fn warning(text: String) -> impl IntoView {
    view! {
        <div class="banner warning">
            <Icon path=icons::WARNING />
            <span>{text}</span>
        </div>
    }
}

fn embed(state: State, fragment: Signal<String>, copied: RwSignal<&'static str>) -> impl IntoView {
    let panes = RwSignal::new([true, false, false, true]);
    let read_only = RwSignal::new(false);
    let snippet = Signal::derive(move || {
        snippet(&state.title.get(), &fragment.get(), panes.get(), read_only.get())
    });
    let pane_switch = move |pane: Pane| {
        let index = pane as usize;
        let checked = Signal::derive(move || panes.get()[index]);
        let is_last = Signal::derive(move || panes.get() == Pane::ALL.map(|other| other == pane));
        let label = untrack(|| state.panes.title(pane));
        view! { <Switch label checked disabled=is_last on_change=move |on| panes.write()[index] = on /> }
    };
    view! {
        <h3>"Embed"</h3>
        <div class="switch-row" role="group" aria-label="Embed options">
            {Pane::ALL.map(pane_switch)}
            <Switch label="Read-only" checked=read_only on_change=move |on| read_only.set(on) />
        </div>
        {copyable("Embed code", "Copy code", "Embed code copied", snippet, copied)}
    }
}

fn copyable(
    label: &'static str,
    action: &'static str,
    done: &'static str,
    text: Signal<String>,
    copied: RwSignal<&'static str>,
) -> impl IntoView {
    let select_all = |event: web_sys::FocusEvent| event_target::<HtmlInputElement>(&event).select();
    view! {
        <div class="copyable">
            <input
                class="input code"
                readonly
                aria-label=label
                prop:value=text
                on:focus=select_all
            />
            <button type="button" class="button" on:click=move |_| copy(&text.get_untracked(), done, copied)>
                <Icon path=icons::COPY />
                {action}
            </button>
        </div>
    }
}

fn snippet(title: &str, fragment: &str, panes: [bool; 4], read_only: bool) -> String {
    let shown = Pane::ALL.into_iter().filter(|pane| panes[*pane as usize]).map(Mode::pane_name);
    let panes = shown.collect::<Vec<_>>().join(",");
    let read_only = if read_only { "&readonly" } else { "" };
    let source = escape(&format!("{}?embed&panes={panes}{read_only}#{fragment}", address::site()));
    let title = escape(if title.trim().is_empty() { "Shader" } else { title });
    format!(
        r#"<iframe src="{source}" title="{title}" width="100%" height="560" loading="lazy" allow="clipboard-write; fullscreen" style="border:0"></iframe>"#
    )
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('"', "&quot;").replace('<', "&lt;").replace('>', "&gt;")
}

/// Leads from an embed to the whole page.
#[component]
pub fn OpenLink() -> impl IntoView {
    let state = State::get();
    // Made when it is about to be used: compressing the source on each key press would be wasteful.
    let target = RwSignal::new(address::site());
    let refresh = move || target.set(address_of(&state.document.now()));
    view! {
        <a
            class="button quiet"
            href=target
            target="_blank"
            aria-label="Open in Shaderlens"
            title="Open in Shaderlens"
            on:focus=move |_| refresh()
            on:pointerdown=move |_| refresh()
            on:click=move |_| refresh()
        >
            <Icon path=icons::EXTERNAL />
            <span class="wide-only">"Open"</span>
        </a>
    }
}
