//! How this visitor likes the page to look. None of it travels in links.

use super::Mode;
use crate::storage;
use leptos::prelude::*;

#[derive(Clone, Copy)]
pub struct Preferences {
    pub theme: RwSignal<Theme>,
    pub bands: RwSignal<bool>,
    pub wraps: RwSignal<bool>,
    pub presenting: RwSignal<bool>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Theme {
    #[default]
    System,
    Light,
    Dark,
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
        storage::set("theme", theme.id().into());
    }

    pub fn choose_wrapping(self, wraps: bool) {
        self.wraps.set(wraps);
        storage::set("wraps", wraps.to_string());
    }

    pub fn choose_bands(self, shown: bool) {
        self.bands.set(shown);
        storage::set("bands", shown.to_string());
    }
}

impl Theme {
    pub const ALL: [Self; 3] = [Self::System, Self::Light, Self::Dark];

    pub fn id(self) -> &'static str {
        match self {
            Self::System => "system",
            Self::Light => "light",
            Self::Dark => "dark",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::System => "System",
            Self::Light => "Light",
            Self::Dark => "Dark",
        }
    }

    pub fn from_id(id: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|theme| theme.id() == id)
    }
}
