//! A modal dialog.

use super::controls::IconButton;
use super::icons;
use leptos::prelude::*;

/// Its children exist only while it is open. Escape, the backdrop and its button close it.
#[component]
pub fn Dialog(
    title: &'static str,
    open: RwSignal<bool>,
    /// `wide` fills most of the window.
    #[prop(optional)]
    class: &'static str,
    children: ChildrenFn,
) -> impl IntoView {
    let dialog = NodeRef::<leptos::html::Dialog>::new();
    let is_open = Memo::new(move |_| open.get());
    Effect::new(move || match (dialog.get(), is_open.get()) {
        // Once the children are there, so that one of them can take the focus.
        (Some(dialog), true) => request_animation_frame(move || {
            if open.get_untracked() {
                _ = dialog.show_modal();
            }
        }),
        (Some(dialog), false) => dialog.close(),
        (None, _) => {}
    });
    let close_on_backdrop = move |event: web_sys::MouseEvent| {
        if event_target::<web_sys::Element>(&event).tag_name() == "DIALOG" {
            open.set(false);
        }
    };
    view! {
        <dialog
            class=format!("dialog {class}")
            aria-label=title
            node_ref=dialog
            on:close=move |_: web_sys::Event| open.set(false)
            on:mousedown=close_on_backdrop
        >
            <div class="dialog-header">
                <h2>{title}</h2>
                <IconButton icon=icons::CLOSE label="Close" on_click=move |_| open.set(false) />
            </div>
            <div class="dialog-body">{move || is_open.get().then(|| untrack(|| children()))}</div>
        </dialog>
    }
}
