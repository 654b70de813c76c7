//! What every part of the page shares: the open document, what the compiler made of it, and the view.

use crate::guard::Guard;
use crate::shell::Mode;
use crate::worker::read_answer;
use leptos::prelude::*;
use shaderlens_link::{Document, LoadedFile, View};
use shaderlens_model::diagnostic::Origin;
use shaderlens_model::options::{ReadOptions, Target, WriteOptions};
use shaderlens_model::output::Output;
use shaderlens_model::{Diagnostic, Reflection};
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

pub use shaderlens_link::Pane;

const LONGEST_TITLE: usize = 200;

pub const OUTPUT_PANES: [Pane; 2] = [Pane::First, Pane::Second];
pub const ORIGINS: [Origin; 4] = [Origin::Compiler, Origin::Script, Origin::Browser, Origin::Run];

#[derive(Clone, Copy)]
pub struct State {
    /// The editor's text, with `\n` line ends. Change it through `Editors::replace_source`.
    pub source: ReadSignal<Arc<str>>,
    pub title: RwSignal<String>,
    pub read: RwSignal<ReadOptions>,
    pub write: RwSignal<WriteOptions>,
    /// Run options that travel in links and drafts, such as `engine`.
    pub run_options: RwSignal<BTreeMap<String, String>>,
    /// Loaded buffers and images. The small ones travel in links and drafts.
    pub files: RwSignal<Vec<LoadedFile>>,
    /// Counts the documents opened so far. Track it to drop what belongs to the last one.
    pub opened: RwSignal<u32>,
    /// Whether the document came from someone else's link, and so should not start heavy work.
    pub from_link: RwSignal<bool>,
    /// Set on opening when nothing should run until the user presses Run, who then clears it.
    pub waits_for_run: RwSignal<bool>,

    pub status: RwSignal<Status>,
    /// The last version of this document that had no errors.
    pub compiled: RwSignal<Option<Arc<Compiled>>>,
    /// While the status is `Errors`: what the source declares, if the browser may still run it.
    pub declarations: RwSignal<Option<Arc<Compiled>>>,
    /// What the two output panes show.
    pub outputs: [RwSignal<OutputState>; 2],
    /// The `expect` lines of the last run of the present source. Lessons watch it.
    pub checks: RwSignal<Option<Checks>>,

    pub targets: RwSignal<[Target; 2]>,
    pub collapsed: RwSignal<Vec<Pane>>,
    pub tab: RwSignal<Tab>,
    /// Whether the window is so narrow that the panes are tabs.
    pub narrow: RwSignal<bool>,
    /// The pane in front in a narrow window; `None` for the lesson.
    pub front: RwSignal<Option<Pane>>,

    set_source: WriteSignal<Arc<str>>,
    diagnostics: RwSignal<[Vec<Diagnostic>; 4]>,
}

/// Where the compiler stands with the present source and options.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    /// The compiler has not arrived yet.
    Loading,
    Compiling,
    Good,
    Errors,
    /// The compiler gave no verdict; this says why.
    Failed(String),
}

#[derive(Debug)]
pub struct Compiled {
    /// The text that the spans in the reflection refer to.
    pub source: Arc<str>,
    pub read: ReadOptions,
    json: String,
    reflection: OnceLock<Reflection>,
}

impl Compiled {
    pub fn new(source: Arc<str>, read: ReadOptions, json: String) -> Arc<Self> {
        Arc::new(Self { source, read, json, reflection: OnceLock::new() })
    }

    /// Only the extras call this, which keeps its parser out of the first download.
    pub fn reflection(&self) -> &Reflection {
        self.reflection
            .get_or_init(|| read_answer(&self.json).expect("the worker is of this build"))
    }
}

#[derive(Clone, Debug, Default)]
pub struct OutputState {
    /// The last good output, and its target.
    pub good: Option<(Target, Arc<Output>)>,
    /// Whether `good` is of an earlier source, because the present one has errors.
    pub stale: bool,
    /// Why the target refused the present source.
    pub errors: Vec<Diagnostic>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Checks {
    pub passed: u32,
    pub failed: u32,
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

impl State {
    pub fn provide() -> Self {
        let (source, set_source) = signal(Arc::from(""));
        let state = Self {
            source,
            set_source,
            title: RwSignal::default(),
            read: RwSignal::default(),
            write: RwSignal::default(),
            run_options: RwSignal::default(),
            files: RwSignal::default(),
            opened: RwSignal::new(0),
            from_link: RwSignal::new(false),
            waits_for_run: RwSignal::new(false),
            status: RwSignal::new(Status::Loading),
            compiled: RwSignal::new(None),
            declarations: RwSignal::new(None),
            outputs: Default::default(),
            checks: RwSignal::new(None),
            targets: RwSignal::new(View::default().targets),
            collapsed: RwSignal::default(),
            tab: RwSignal::default(),
            narrow: RwSignal::new(false),
            front: RwSignal::new(Pane::ALL.into_iter().find(|pane| Mode::get().shows(*pane))),
            diagnostics: RwSignal::default(),
        };
        provide_context(state);
        state
    }

    pub fn get() -> Self {
        expect_context()
    }

    /// Replaces the diagnostics of one origin. Their spans refer to the present source. Those of
    /// the browser and of a run are dropped at the next edit.
    pub fn set_diagnostics(self, origin: Origin, list: Vec<Diagnostic>) {
        let slot = origin_index(origin);
        if self.diagnostics.with_untracked(|all| all[slot] != list) {
            self.diagnostics.update(|all| all[slot] = list);
        }
    }

    pub fn diagnostics(self, origin: Origin) -> Vec<Diagnostic> {
        self.diagnostics.with(|all| all[origin_index(origin)].clone())
    }

    /// Opens a pane if it is collapsed, or brings it to the front in a narrow window.
    pub fn show(self, pane: Pane) {
        self.front.set(Some(pane));
        if self.collapsed.with_untracked(|collapsed| collapsed.contains(&pane)) {
            self.collapsed.update(|collapsed| collapsed.retain(|other| *other != pane));
        }
    }

    pub fn show_tab(self, tab: Tab) {
        self.tab.set(tab);
        self.show(Pane::Bottom);
    }

    pub fn is_visible(self, pane: Pane) -> bool {
        Mode::get().shows(pane)
            && if self.narrow.get() {
                self.front.get() == Some(pane)
            } else {
                !self.collapsed.with(|collapsed| collapsed.contains(&pane))
            }
    }

    /// The document with the loaded files that can travel, and the names of those that cannot.
    pub fn document(self) -> (Document, Vec<String>) {
        let (files, left_out) = self.files.with(|files| shaderlens_link::files_that_fit(files));
        let tab = self.tab.get();
        let document = Document {
            title: self.title.get(),
            source: self.source.get().to_string(),
            read: self.read.get(),
            write: self.write.get(),
            view: View {
                targets: self.targets.get(),
                collapsed: self.collapsed.get(),
                tab: if tab == Tab::default() { String::new() } else { tab.id().into() },
            },
            run: self.run_options.get(),
            files,
        };
        (document, left_out)
    }

    /// Tracks all that `document` reads, without the cost of making one.
    pub fn track_document(self) {
        self.source.track();
        self.title.track();
        self.read.track();
        self.write.track();
        self.run_options.track();
        self.files.track();
        self.targets.track();
        self.collapsed.track();
        self.tab.track();
    }

    /// For `Editors::open`, which keeps the editor in step.
    pub fn open(self, document: Document) {
        let Document { title, source, read, write, mut view, run, files } = document;
        let mode = Mode::get();
        if mode.embed || Pane::ALL.iter().all(|pane| view.collapsed.contains(pane)) {
            view.collapsed.clear();
        }
        self.waits_for_run.set(mode.waits_for_run || Guard::Run.suspects(&source));
        self.edited(source.into());
        self.title.set(title.chars().take(LONGEST_TITLE).collect());
        self.read.set(read);
        self.write.set(write);
        self.run_options.set(run);
        self.files.set(files);
        self.targets.set(view.targets);
        self.collapsed.set(view.collapsed);
        self.tab.set(Tab::ALL.into_iter().find(|tab| tab.id() == view.tab).unwrap_or_default());
        self.compiled.set(None);
        self.diagnostics.set(Default::default());
        for output in self.outputs {
            output.set(OutputState::default());
        }
        self.opened.update(|count| *count += 1);
    }

    /// For the source editor, when its text has changed.
    pub fn edited(self, source: Arc<str>) {
        self.set_source.set(source);
        if self.status.get_untracked() != Status::Loading {
            self.status.set(Status::Compiling);
        }
        self.checks.set(None);
        self.declarations.set(None);
        self.set_diagnostics(Origin::Browser, Vec::new());
        self.set_diagnostics(Origin::Run, Vec::new());
    }
}

fn origin_index(origin: Origin) -> usize {
    ORIGINS.iter().position(|other| *other == origin).unwrap_or(0)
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
}
