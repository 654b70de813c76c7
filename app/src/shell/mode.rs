//! The query parameters, which `docs/links.md` specifies.

use super::preferences::Theme;
use crate::state::Pane;
use leptos::prelude::window;
use web_sys::UrlSearchParams;

#[derive(Clone, Copy)]
pub struct Mode {
    pub embed: bool,
    pub read_only: bool,
    pub present: bool,
    pub waits_for_run: bool,
    pub theme: Option<Theme>,
    /// In the order of `Pane::ALL`.
    shown: [bool; 4],
}

thread_local! {
    static MODE: Mode = Mode::from_address();
}

impl Mode {
    pub fn get() -> Self {
        MODE.with(|mode| *mode)
    }

    pub fn shows(self, pane: Pane) -> bool {
        self.shown[pane as usize]
    }

    /// A pane's name in the `panes` parameter.
    pub fn pane_name(pane: Pane) -> &'static str {
        match pane {
            Pane::Source => "source",
            Pane::First => "output1",
            Pane::Second => "output2",
            Pane::Bottom => "results",
        }
    }

    fn from_address() -> Self {
        let search = window().location().search().unwrap_or_default();
        let parameters = UrlSearchParams::new_with_str(&search).ok();
        let get = |name| parameters.as_ref().and_then(|parameters| parameters.get(name));
        let flag = |name| get(name).is_some_and(|value| value != "0" && value != "false");
        let embed = flag("embed");
        let panes = get("panes").filter(|_| embed).unwrap_or_default();
        let named = Pane::ALL.map(|pane| panes.split(',').any(|it| it == Self::pane_name(pane)));
        Self {
            embed,
            read_only: embed && flag("readonly"),
            present: flag("present"),
            waits_for_run: flag("wait"),
            theme: get("theme").and_then(|id| Theme::from_id(&id)),
            shown: if named.contains(&true) { named } else { [true; 4] },
        }
    }
}
