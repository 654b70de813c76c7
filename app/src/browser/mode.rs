//! The query parameters, which `docs/links.md` specifies.

use leptos::prelude::window;
use shaderlens_link::Pane;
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

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Theme {
    #[default]
    System,
    Light,
    Dark,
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
