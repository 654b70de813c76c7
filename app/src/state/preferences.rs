//! How this visitor likes the page to look. None of it travels in links.

use crate::browser::mode::{Mode, Theme};
use crate::browser::storage;
use leptos::prelude::*;

#[derive(Clone, Copy)]
pub struct Preferences {
    pub theme: RwSignal<Theme>,
    pub bands: RwSignal<bool>,
    pub wraps: RwSignal<bool>,
    pub presenting: RwSignal<bool>,
}

impl Preferences {
    pub fn provide() {
        let mode = Mode::get();
        let theme = mode.theme.or_else(|| Theme::from_id(&storage::get("theme")?));
        let preferences = Self {
            theme: RwSignal::new(theme.unwrap_or_default()),
            bands: RwSignal::new(storage::get("bands").as_deref() != Some("false")),
            wraps: RwSignal::new(storage::get("wraps").as_deref() == Some("true")),
            presenting: RwSignal::new(mode.present),
        };
        Effect::new(move || {
            let Some(root) = document().document_element() else { return };
            _ = root.set_attribute("data-theme", preferences.theme.get().id());
            _ = root.toggle_attribute_with_force("data-bands", preferences.bands.get());
            _ = root.toggle_attribute_with_force("data-presenting", preferences.presenting.get());
        });
        provide_context(preferences);
    }

    pub fn get() -> Self {
        expect_context()
    }

    pub fn choose_theme(self, theme: Theme) {
        self.theme.set(theme);
        storage::set("theme", theme.id());
    }

    pub fn choose_wrapping(self, wraps: bool) {
        self.wraps.set(wraps);
        storage::set("wraps", &wraps.to_string());
    }

    pub fn choose_bands(self, shown: bool) {
        self.bands.set(shown);
        storage::set("bands", &shown.to_string());
    }
}
