//! The open document, and all that has been made of it.

use super::compilation::{Compiled, OutputState, Status};
use super::document::{Home, OpenDocument};
use super::freshness::{Freshness, Shown};
use super::panes::Panes;
use super::run::{Activity, Outcome};
use crate::browser::guard::Guard;
use crate::browser::mode::Mode;
use leptos::prelude::*;
use shaderlens_link::{Document, Pane, Product};
use shaderlens_model::diagnostic::Origin;
use shaderlens_model::{Diagnostic, Language};
use std::sync::Arc;

pub const ORIGINS: [Origin; 4] = [Origin::Compiler, Origin::Script, Origin::Browser, Origin::Run];

#[derive(Clone, Copy)]
pub struct State {
    pub document: OpenDocument,
    /// The document's text, with `\n` line ends. Change it through `Editors`.
    pub source: Memo<Arc<str>>,
    pub language: Memo<Language>,
    pub title: Memo<String>,
    pub panes: Panes,
    /// The lesson that is open beside the panes.
    pub lesson: RwSignal<Option<String>>,
    /// Whether the document came from someone else's link, and so should not start heavy work.
    pub from_link: RwSignal<bool>,
    /// Set on opening when nothing should run until the user presses Run, who then clears it.
    pub waits_for_run: RwSignal<bool>,

    /// With the present source and options.
    pub status: Memo<Status>,
    /// The last version of this document that had no errors.
    pub compiled: RwSignal<Option<Arc<Compiled>>>,
    /// The last version whose declarations could be read, which some with errors can.
    pub declared: RwSignal<Option<Arc<Compiled>>>,
    /// What the two output panes show.
    pub outputs: [RwSignal<OutputState>; 2],
    /// The last run whose memories the worker still holds.
    pub outcome: RwSignal<Option<Arc<Outcome>>>,
    pub activity: RwSignal<Activity>,
    pub outdated: Freshness,

    verdict: RwSignal<(Status, Arc<Document>)>,
    /// For each origin, with the text that their spans refer to.
    diagnostics: RwSignal<[(Arc<str>, Vec<Diagnostic>); 4]>,
}

impl State {
    pub fn provide() -> Self {
        let document = OpenDocument::new();
        let verdict = RwSignal::new((Status::Loading, document.now()));
        let status = Memo::new(move |_| match verdict.get() {
            (Status::Loading, _) => Status::Loading,
            (status, of) if document.get().gives_same(Product::Reading, &of) => status,
            _ => Status::Compiling,
        });
        let (declared, outputs, outcome) = Default::default();
        let activity = RwSignal::new(Activity::Idle);
        let shown = Shown { status, declared, outputs, outcome, activity };
        let state = Self {
            document,
            source: document.part(|it| it.source.clone()),
            language: document.part(|it| it.read.language),
            title: document.part(|it| it.title.clone()),
            panes: Panes::new(document),
            lesson: RwSignal::new(None),
            from_link: RwSignal::new(false),
            waits_for_run: RwSignal::new(false),
            status,
            compiled: RwSignal::new(None),
            declared,
            outputs,
            outcome,
            activity,
            outdated: Freshness::new(document, shown),
            verdict,
            diagnostics: RwSignal::default(),
        };
        provide_context(state);
        state
    }

    pub fn get() -> Self {
        expect_context()
    }

    /// For `Editors::open`, which keeps the editor in step.
    pub fn open(self, mut document: Document, home: Home) {
        if Pane::ALL.iter().all(|pane| document.view.collapsed.contains(pane)) {
            document.view.collapsed.clear();
        }
        self.from_link.set(false);
        self.waits_for_run.set(Mode::get().waits_for_run || Guard::Run.suspects(&document.source));
        self.document.open(document, home);
        if self.status.get_untracked() != Status::Loading {
            self.set_status(Status::Compiling);
        }
        self.compiled.set(None);
        self.declared.set(None);
        self.diagnostics.set(Default::default());
        for output in self.outputs {
            output.set(OutputState::default());
        }
    }

    /// It holds until the source or the way to read it changes.
    pub fn set_status(self, status: Status) {
        self.verdict.set((status, self.document.now()));
    }

    /// Replaces the diagnostics of one origin. Their spans refer to the present source.
    pub fn set_diagnostics(self, origin: Origin, list: Vec<Diagnostic>) {
        let source = self.source.get_untracked();
        self.diagnostics.update(|all| all[origin_index(origin)] = (source, list));
    }

    /// The compiler's stay until its next verdict, so that they do not flicker with each key. The
    /// others go at the next edit.
    pub fn diagnostics(self, origin: Origin) -> Vec<Diagnostic> {
        let (source, list) = &self.diagnostics.read()[origin_index(origin)];
        let holds = origin == Origin::Compiler || list.is_empty() || *source == self.source.get();
        if holds { list.clone() } else { Vec::new() }
    }
}

fn origin_index(origin: Origin) -> usize {
    ORIGINS.iter().position(|other| *other == origin).unwrap_or(0)
}
