//! The handle between two panes.

use leptos::prelude::*;
use web_sys::{Element, KeyboardEvent, PointerEvent};

const SMALLEST_SHARE: f64 = 0.12;
const KEY_STEP: f64 = 0.04;

#[component]
pub fn Splitter(
    label: &'static str,
    /// Whether it lies between panes that are above one another.
    #[prop(optional)]
    horizontal: bool,
    /// The ids of the elements on either side, which may change as panes collapse.
    #[prop(into)]
    between: Signal<[&'static str; 2]>,
    /// The part of their joint size that the first takes.
    #[prop(into)]
    share: Signal<f64>,
    #[prop(into)] on_resize: Callback<f64>,
) -> impl IntoView {
    let dragging = RwSignal::new(false);
    let resize = move |to: f64| on_resize.run(to.clamp(SMALLEST_SHARE, 1.0 - SMALLEST_SHARE));
    let start = move |event: PointerEvent| {
        event.prevent_default();
        dragging
            .set(event_target::<Element>(&event).set_pointer_capture(event.pointer_id()).is_ok());
    };
    let drag = move |event: PointerEvent| {
        if !dragging.get_untracked() {
            return;
        }
        let bounds = |id| Some(document().get_element_by_id(id)?.get_bounding_client_rect());
        let [Some(first), Some(second)] = between.get_untracked().map(bounds) else { return };
        let (at, from, to) = if horizontal {
            (event.client_y(), first.top(), second.bottom())
        } else {
            (event.client_x(), first.left(), second.right())
        };
        resize((f64::from(at) - from) / (to - from).max(1.0));
    };
    let step = move |event: KeyboardEvent| {
        let change = match event.key().as_str() {
            "ArrowLeft" | "ArrowUp" => -KEY_STEP,
            "ArrowRight" | "ArrowDown" => KEY_STEP,
            "Home" => -1.0,
            "End" => 1.0,
            _ => return,
        };
        event.prevent_default();
        resize(share.get_untracked() + change);
    };
    view! {
        <div
            class="splitter"
            class:dragging=dragging
            role="separator"
            tabindex="0"
            aria-label=label
            aria-orientation=if horizontal { "horizontal" } else { "vertical" }
            aria-valuenow=move || ((share.get() * 100.0).round() as u32).to_string()
            on:pointerdown=start
            on:pointermove=drag
            on:pointerup=move |_| dragging.set(false)
            on:pointercancel=move |_| dragging.set(false)
            on:dblclick=move |_| resize(0.5)
            on:keydown=step
        ></div>
    }
}
