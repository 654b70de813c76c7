//! Small values in the browser's local and session storage, which may be full or denied.
//!
//! An embed is given no local storage at all, so that it cannot touch the visitor's settings.

use super::mode::Mode;
use leptos::prelude::window;
use web_sys::Storage;

const PREFIX: &str = "shaderlens:";

fn local() -> Option<Storage> {
    if Mode::get().embed { None } else { window().local_storage().ok()? }
}

fn session() -> Option<Storage> {
    window().session_storage().ok()?
}

pub fn get(key: &str) -> Option<String> {
    local()?.get_item(&format!("{PREFIX}{key}")).ok()?
}

/// Whether the browser took it.
pub fn set(key: &str, value: &str) -> bool {
    local().is_some_and(|storage| storage.set_item(&format!("{PREFIX}{key}"), value).is_ok())
}

pub fn remove(key: &str) {
    if let Some(storage) = local() {
        _ = storage.remove_item(&format!("{PREFIX}{key}"));
    }
}

/// The keys that start with `prefix`, less that prefix.
pub fn keys(prefix: &str) -> Vec<String> {
    let Some(storage) = local() else { return Vec::new() };
    let all = (0..storage.length().unwrap_or(0)).filter_map(|at| storage.key(at).ok()?);
    all.filter_map(|key| Some(key.strip_prefix(PREFIX)?.strip_prefix(prefix)?.to_owned())).collect()
}

/// A value of this tab alone, which survives a reload.
pub fn get_for_tab(key: &str) -> Option<String> {
    session()?.get_item(&format!("{PREFIX}{key}")).ok()?
}

pub fn set_for_tab(key: &str, value: Option<&str>) {
    let (Some(storage), key) = (session(), format!("{PREFIX}{key}")) else { return };
    _ = match value {
        Some(value) => storage.set_item(&key, value),
        None => storage.remove_item(&key),
    };
}
