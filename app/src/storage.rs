//! The browser's storage, which may be full or denied. What it refuses is kept in memory instead.
//!
//! An embed is given no local storage at all, so that it cannot touch the visitor's drafts.

use crate::shell::Mode;
use leptos::prelude::window;
use std::cell::RefCell;
use std::collections::BTreeMap;
use web_sys::Storage;

const PREFIX: &str = "shaderlens:";

thread_local! {
    static REFUSED: RefCell<BTreeMap<String, String>> = const { RefCell::new(BTreeMap::new()) };
}

fn local() -> Option<Storage> {
    if Mode::get().embed { None } else { window().local_storage().ok()? }
}

fn session() -> Option<Storage> {
    window().session_storage().ok()?
}

pub fn get(key: &str) -> Option<String> {
    REFUSED
        .with_borrow(|refused| refused.get(key).cloned())
        .or_else(|| local()?.get_item(&format!("{PREFIX}{key}")).ok()?)
}

/// Also retries whatever was refused before.
pub fn set(key: &str, value: String) {
    REFUSED.with_borrow_mut(|refused| refused.insert(key.to_owned(), value));
    retry();
}

pub fn remove(key: &str) {
    REFUSED.with_borrow_mut(|refused| refused.remove(key));
    if let Some(storage) = local() {
        _ = storage.remove_item(&format!("{PREFIX}{key}"));
    }
    retry();
}

fn retry() {
    let Some(storage) = local() else { return };
    REFUSED.with_borrow_mut(|refused| {
        refused.retain(|key, value| storage.set_item(&format!("{PREFIX}{key}"), value).is_err());
    });
}

/// Whether a value under this prefix would be lost with the tab.
pub fn any_refused(prefix: &str) -> bool {
    REFUSED.with_borrow(|refused| refused.keys().any(|key| key.starts_with(prefix)))
}

/// The keys that start with `prefix`, less that prefix.
pub fn keys(prefix: &str) -> Vec<String> {
    let mut all: Vec<String> = REFUSED.with_borrow(|refused| refused.keys().cloned().collect());
    if let Some(storage) = local() {
        let stored = (0..storage.length().unwrap_or(0)).filter_map(|at| storage.key(at).ok()?);
        all.extend(stored.filter_map(|key| Some(key.strip_prefix(PREFIX)?.to_owned())));
    }
    let mut found = Vec::new();
    for key in all.iter().filter_map(|key| key.strip_prefix(prefix)) {
        if !found.iter().any(|other| other == key) {
            found.push(key.to_owned());
        }
    }
    found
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
