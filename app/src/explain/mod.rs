//! Explains a shader and its translation.

use crate::state::Pane;
use leptos::prelude::*;

/// Provides this feature's state and editor hooks. Called once, before anything is shown.
pub fn install() {}

/// Buttons in the header of an output pane.
#[component]
pub fn OutputTools(pane: Pane) -> impl IntoView {
    let _ = pane;
}

#[component]
pub fn LayoutTab() -> impl IntoView {}

#[component]
pub fn DiffTab() -> impl IntoView {}
