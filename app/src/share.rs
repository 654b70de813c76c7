//! Share: a permalink, and a snippet that embeds the page.

use crate::documents::Documents;
use crate::outputs::target_title;
use crate::shell::Mode;
use crate::state::{Pane, State};
use crate::ui::{Dialog, Icon, Switch, copy_text, icons};
use leptos::prelude::*;
use leptos::task::spawn_local;
use shaderlens_link::{Encoded, Error};
use web_sys::HtmlInputElement;

/// Chat and mail programs start to cut links off at about this length.
const LONG_LINK: usize = 8000;

/// This site, without a query or a fragment.
fn site_address() -> String {
    let location = window().location();
    location.origin().unwrap_or_default() + &location.pathname().unwrap_or_default()
}

/// The permalink, or the bare site if the document does not fit in one.
fn address_of(state: State) -> String {
    let fragment = encode(state).map(|encoded| format!("#{}", encoded.fragment));
    site_address() + &fragment.unwrap_or_default()
}

fn encode(state: State) -> Result<Encoded, Error> {
    let (document, left_out) = state.document();
    Ok(Encoded { left_out, ..shaderlens_link::encode(&document)? })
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

fn share() -> AnyView {
    let (state, documents) = (State::get(), Documents::get());
    // Saving may change the title, which travels in the link.
    documents.save();
    let encoded = match documents.untouched_example() {
        Some(id) => Ok(Encoded { fragment: format!("example={id}"), left_out: Vec::new() }),
        None => encode(state),
    };
    match encoded {
        Ok(encoded) => {
            let copied = RwSignal::new("");
            copy(&format!("{}#{}", site_address(), encoded.fragment), "Link copied", copied);
            documents.show_in_address(&encoded.fragment);
            details(state, encoded, copied).into_any()
        }
        Err(error) => {
            warning(format!("No link was made: {error}. Use Save file instead.")).into_any()
        }
    }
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

fn details(state: State, encoded: Encoded, copied: RwSignal<&'static str>) -> impl IntoView {
    let Encoded { fragment, left_out } = encoded;
    let link = format!("{}#{fragment}", site_address());
    let mut warnings: Vec<_> = left_out
        .iter()
        .map(|name| format!("{name} is too big to travel in a link. Send it separately."))
        .collect();
    if link.len() > LONG_LINK {
        warnings.push(format!(
            "This link has {} characters. Some programs cut such links off.",
            link.len()
        ));
    }

    let panes = RwSignal::new([true, false, false, true]);
    let read_only = RwSignal::new(false);
    let title = state.title.get_untracked();
    let snippet = Signal::derive(move || snippet(&title, &fragment, panes.get(), read_only.get()));
    let [first, second] = state.targets.get_untracked().map(target_title);
    let pane_switch = move |(index, label): (usize, &'static str)| {
        let checked = Signal::derive(move || panes.get()[index]);
        view! { <Switch label checked on_change=move |on| panes.update(|panes| panes[index] = on) /> }
    };
    let switches = ["Source", first, second, "Results"].into_iter().enumerate().map(pane_switch);
    view! {
        <h3>"Link"</h3>
        <p class="muted">"The link itself holds the shader and its options. Nothing is uploaded."</p>
        {copyable("Link", "Copy link", "Link copied", link.into(), copied)}
        {warnings.into_iter().map(warning).collect_view()}
        <h3>"Embed"</h3>
        <div class="switch-row" role="group" aria-label="Embed options">
            {switches.collect_view()}
            <Switch label="Read-only" checked=read_only on_change=move |on| read_only.set(on) />
        </div>
        {copyable("Embed code", "Copy code", "Embed code copied", snippet, copied)}
        <p class="share-status" role="status">{copied}</p>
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
    let address = escape(&format!("{}?embed&panes={panes}{read_only}#{fragment}", site_address()));
    let title = escape(if title.trim().is_empty() { "Shader" } else { title });
    format!(
        r#"<iframe src="{address}" title="{title}" width="100%" height="560" loading="lazy" allow="clipboard-write" style="border:0"></iframe>"#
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
    let address = RwSignal::new(site_address());
    let refresh = move || address.set(untrack(|| address_of(state)));
    view! {
        <a
            class="button quiet"
            href=address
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
