//! What a run left in its buffers and textures.

use leptos::prelude::*;

#[component]
pub fn ResultsTab() -> impl IntoView {}
