//! Running a shader.

use leptos::prelude::*;

/// Provides this feature's state. Called once, before anything is shown.
pub fn install() {}

#[component]
pub fn RunControls() -> impl IntoView {}
