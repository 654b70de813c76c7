//! Which panes and tabs are in view.

use super::document::OpenDocument;
use crate::browser::mode::Mode;
use gloo_events::EventListener;
use leptos::prelude::*;
use shaderlens_link::Pane;
use shaderlens_model::options::Target;

pub const OUTPUT_PANES: [Pane; 2] = [Pane::First, Pane::Second];

/// In a window like this the panes are tabs. The height is that of a phone on its side.
const NARROW: &str = "(max-width: 760px), (max-height: 480px)";
/// An embed's height is its author's choice.
const NARROW_EMBED: &str = "(max-width: 760px)";

#[derive(Clone, Copy)]
pub struct Panes {
    /// What the two output panes show.
    pub targets: Memo<[Target; 2]>,
    pub tab: Memo<Tab>,
    /// Whether the window is so small that the panes are tabs.
    pub narrow: RwSignal<bool>,
    /// The pane in front in such a window; `None` for the lesson.
    pub front: RwSignal<Option<Pane>>,
    collapsed: Memo<Vec<Pane>>,
    document: OpenDocument,
}

/// A tab of the bottom pane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tab {
    #[default]
    Results,
    Problems,
    Layout,
    Diff,
    Debug,
}

impl Panes {
    pub(super) fn new(document: OpenDocument) -> Self {
        let (mode, narrow) = (Mode::get(), RwSignal::new(false));
        let query = window().match_media(if mode.embed { NARROW_EMBED } else { NARROW });
        if let Ok(Some(query)) = query {
            narrow.set(query.matches());
            EventListener::new(&query.clone(), "change", move |_| narrow.set(query.matches()))
                .forget();
        }
        Self {
            targets: document.part(|it| it.view.targets),
            tab: document.part(|it| Tab::from_id(&it.view.tab)),
            narrow,
            front: RwSignal::new(Pane::ALL.into_iter().find(|pane| mode.shows(*pane))),
            collapsed: document.part(|it| it.view.collapsed.clone()),
            document,
        }
    }

    /// Opens a pane if it is collapsed, or brings it to the front in a narrow window.
    pub fn show(self, pane: Pane) {
        self.front.set(Some(pane));
        self.document.look(|view| view.collapsed.retain(|other| *other != pane));
    }

    pub fn collapse(self, pane: Pane) {
        self.document.look(|view| view.collapsed.push(pane));
    }

    pub fn show_tab(self, tab: Tab) {
        let id = if tab == Tab::default() { "" } else { tab.id() };
        self.document.look(|view| view.tab = id.into());
        self.show(Pane::Bottom);
    }

    pub fn is_visible(self, pane: Pane) -> bool {
        let mode = Mode::get();
        mode.shows(pane)
            && if self.narrow.get() {
                self.front.get() == Some(pane)
            } else {
                mode.embed || !self.collapsed.read().contains(&pane)
            }
    }

    pub fn title(self, pane: Pane) -> &'static str {
        match pane {
            Pane::Source => "Source",
            Pane::First => self.targets.get()[0].title(),
            Pane::Second => self.targets.get()[1].title(),
            Pane::Bottom => "Results",
        }
    }
}

impl Tab {
    pub const ALL: [Self; 5] =
        [Self::Results, Self::Problems, Self::Layout, Self::Diff, Self::Debug];

    /// The name in links.
    pub fn id(self) -> &'static str {
        match self {
            Self::Results => "results",
            Self::Problems => "problems",
            Self::Layout => "layout",
            Self::Diff => "diff",
            Self::Debug => "debug",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Results => "Results",
            Self::Problems => "Problems",
            Self::Layout => "Layout",
            Self::Diff => "Diff",
            Self::Debug => "Debug",
        }
    }

    fn from_id(id: &str) -> Self {
        Self::ALL.into_iter().find(|tab| tab.id() == id).unwrap_or_default()
    }
}
