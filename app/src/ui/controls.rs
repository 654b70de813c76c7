//! Small controls.

use leptos::html;
use leptos::prelude::*;
use std::sync::atomic::{AtomicU32, Ordering};
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, KeyboardEvent, MouseEvent};

#[component]
pub fn Icon(
    /// One of [`super::icons`], or any path on a grid of 16 by 16.
    path: &'static str,
) -> impl IntoView {
    view! {
        <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
            <path d=path />
        </svg>
    }
}

#[component]
pub fn IconButton(
    icon: &'static str,
    /// Its name and tooltip.
    #[prop(into)]
    label: Signal<String>,
    #[prop(into, optional)] disabled: Signal<bool>,
    /// Not `on:click`: on a component, that keeps its first closure when a list is drawn again.
    on_click: impl FnMut(MouseEvent) + 'static,
) -> impl IntoView {
    icon_button(icon, label, disabled, Box::new(on_click))
}

fn icon_button(
    icon: &'static str,
    label: Signal<String>,
    disabled: Signal<bool>,
    on_click: Box<dyn FnMut(MouseEvent)>,
) -> impl IntoView {
    view! {
        <button type="button" class="icon-button" aria-label=label title=label disabled=disabled on:click=on_click>
            <Icon path=icon />
        </button>
    }
}

/// Whether this is the second click of a double click. That may land on a button which the first
/// put under the pointer, so a button that destroys something ignores it.
pub fn is_repeat(click: &MouseEvent) -> bool {
    click.detail() > 1
}

#[component]
pub fn Select(
    /// Its name and tooltip.
    #[prop(into)]
    label: String,
    /// Each value with its text.
    #[prop(into)]
    options: Signal<Vec<(String, String)>>,
    #[prop(into)] value: Signal<String>,
    #[prop(into)] on_change: Callback<String>,
    #[prop(optional)] class: &'static str,
) -> impl IntoView {
    let options = Memo::new(move |_| options.get());
    let option = move |(id, text): (String, String)| {
        let own = id.clone();
        view! { <option value=id prop:selected=move || value.get() == own>{text}</option> }
    };
    view! {
        <select
            class=format!("select {class}")
            aria-label=label.clone()
            title=label
            on:change=move |event| on_change.run(event_target_value(&event))
        >
            {move || options.get().into_iter().map(option).collect_view()}
        </select>
    }
}

#[component]
pub fn Switch(
    #[prop(into)] label: String,
    #[prop(into)] checked: Signal<bool>,
    #[prop(into)] on_change: Callback<bool>,
    #[prop(into, optional)] disabled: Signal<bool>,
) -> impl IntoView {
    view! {
        <label class="switch">
            <input
                type="checkbox"
                role="switch"
                prop:checked=checked
                disabled=disabled
                on:change=move |event| on_change.run(event_target_checked(&event))
            />
            <span>{label}</span>
        </label>
    }
}

/// An icon button that opens a panel under itself. A click on a `.menu-item` closes the panel.
#[component]
pub fn Popover(
    icon: &'static str,
    #[prop(into)] label: String,
    /// Highlights the button, to show that something in the panel is not at its default.
    #[prop(into, optional)]
    active: Signal<bool>,
    children: Children,
) -> impl IntoView {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    let id = format!("popover-{}", COUNT.fetch_add(1, Ordering::Relaxed));
    let (button, panel) = (NodeRef::<html::Button>::new(), NodeRef::<html::Div>::new());
    let anchor = RwSignal::new((0.0, 0.0));
    let place = move |_| {
        if let Some(bounds) = button.get_untracked().map(|it| it.get_bounding_client_rect()) {
            anchor.set((bounds.right(), bounds.bottom()));
        }
    };
    let close_after_choice = move |event: MouseEvent| {
        let chosen = event_target::<web_sys::Element>(&event).closest(".menu-item");
        if let (Ok(Some(_)), Some(panel)) = (chosen, panel.get_untracked()) {
            _ = panel.hide_popover();
        }
    };
    view! {
        <button
            type="button"
            class="icon-button"
            aria-label=label.clone()
            title=label.clone()
            class:active=active
            popovertarget=id.clone()
            node_ref=button
            on:click=place
        >
            <Icon path=icon />
        </button>
        <div
            class="popover"
            id=id
            popover="auto"
            role="group"
            aria-label=label
            node_ref=panel
            style=("--right", move || format!("{}px", anchor.get().0))
            style=("--top", move || format!("{}px", anchor.get().1))
            on:click=close_after_choice
        >
            {children()}
        </div>
    }
}

/// The arrow, Home and End keys of a `role="tablist"`.
pub fn move_among_tabs(event: KeyboardEvent) {
    let tab: HtmlElement = event_target(&event);
    let Some(list) = tab.parent_element() else { return };
    let next = match event.key().as_str() {
        "ArrowRight" => tab.next_element_sibling().or(list.first_element_child()),
        "ArrowLeft" => tab.previous_element_sibling().or(list.last_element_child()),
        "Home" => list.first_element_child(),
        "End" => list.last_element_child(),
        _ => None,
    };
    if let Some(next) = next.and_then(|next| next.dyn_into::<HtmlElement>().ok()) {
        event.prevent_default();
        next.click();
        _ = next.focus();
    }
}
