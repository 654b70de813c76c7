//! The step debugger.

use leptos::prelude::*;

/// Provides this feature's state and editor hooks. Called once, before anything is shown.
pub fn install() {}

#[component]
pub fn DebugTab() -> impl IntoView {}
