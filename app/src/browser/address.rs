//! The address bar.

use leptos::prelude::window;
use wasm_bindgen::JsValue;

/// This site, without a query or a fragment.
pub fn site() -> String {
    let location = window().location();
    location.origin().unwrap_or_default() + &location.pathname().unwrap_or_default()
}

/// Without its `#`.
pub fn fragment() -> String {
    window().location().hash().unwrap_or_default().trim_start_matches('#').to_owned()
}

/// Changes the fragment without opening it, as a new entry in the history.
pub fn push(fragment: &str) {
    if let (Ok(history), Some(address)) = (window().history(), changed_to(fragment)) {
        _ = history.push_state_with_url(&JsValue::NULL, "", Some(&address));
    }
}

/// Removes the fragment in place.
pub fn clear() {
    if let (Ok(history), Some(address)) = (window().history(), changed_to("")) {
        _ = history.replace_state_with_url(&JsValue::NULL, "", Some(&address));
    }
}

fn changed_to(target: &str) -> Option<String> {
    let location = window().location();
    let page = location.pathname().ok()? + &location.search().ok()?;
    let mark = if target.is_empty() { "" } else { "#" };
    (target != fragment()).then(|| format!("{page}{mark}{target}"))
}
