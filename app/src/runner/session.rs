//! Starts and stops runs, and records how they went.

use super::line::Line;
use crate::browser::guard::Guard;
use crate::browser::worker::Failure;
use crate::state::{Activity, Outcome, State};
use gloo_timers::callback::{Interval, Timeout};
use js_sys::Uint8Array;
use leptos::prelude::*;
use shaderlens_link::{Document, LoadedFile, Product, RunOption};
use shaderlens_model::Diagnostic;
use shaderlens_model::debug::Finding;
use shaderlens_model::diagnostic::Origin;
use shaderlens_model::messages::run::{
    FrameStatus, InputFile, LiveCommand, RunJob, RunRequest, RunResponse,
};
use shaderlens_model::results::{RunSettings, SliderPosition, Summary};
use shaderlens_model::sources::LineIndex;
use std::rc::Rc;
use std::sync::Arc;
use wasm_bindgen::JsValue;

/// A busy worker that has not heard a request by then is in code that never yields, and is ended.
/// That is the last resort: ending a worker whose GPU is stuck can freeze the page.
const DEAF_MS: u32 = 2000;
/// A run this long may be one that hangs, so a reload will not start it unasked.
const SUSPECT_MS: u32 = 2000;
/// How often tables and plots are read again while a demo plays.
const REFRESH_SECONDS: f64 = 0.5;

#[derive(Clone, Copy)]
pub struct Runner {
    /// Why the last run did not start or did not end.
    pub trouble: RwSignal<Vec<String>>,
    pub frame: RwSignal<FrameStatus>,
    /// Changes whenever the worker's memories do.
    pub revision: RwSignal<u32>,
    pub state: State,
    /// What the worker was last told to run, with the sliders that it was last told of.
    pub(super) sent: StoredValue<Option<Arc<Document>>>,
    line: Line,
    turn: StoredValue<Turn, LocalStorage>,
}

/// One run, or one stretch of play.
#[derive(Default)]
struct Turn {
    /// So that the end of an earlier one is not taken for this one's.
    number: u32,
    is_slow: bool,
    /// Whether it goes on from a demo that is playing.
    continues: bool,
    /// Whether it starts playing if it turns out to be a demo.
    plays_after: bool,
    /// It repeats, since the time that the worker takes to download does not count.
    _slow_timer: Option<Interval>,
    deaf_timer: Option<Timeout>,
}

impl Runner {
    pub(super) fn provide() -> Self {
        let runner = Self {
            trouble: RwSignal::default(),
            frame: RwSignal::default(),
            revision: RwSignal::new(0),
            state: State::get(),
            sent: StoredValue::new(None),
            line: Line::new(),
            turn: StoredValue::new_local(Turn::default()),
        };
        runner.line.connect(move |failure| runner.fail(failure));
        provide_context(runner);
        runner
    }

    pub fn get() -> Self {
        expect_context()
    }

    /// Calls `listener` with each answer, or with `Failed` if the worker ends first.
    pub fn ask(
        self,
        request: RunRequest,
        attachments: Vec<JsValue>,
        listener: impl Fn(RunResponse, Vec<JsValue>) + 'static,
    ) {
        self.line.ask(request, attachments, Rc::new(listener));
    }

    /// Sends a command that has no answer worth hearing.
    pub fn tell(self, command: LiveCommand, attachments: Vec<JsValue>) {
        self.ask(RunRequest::Live(command), attachments, |_, _| {});
    }

    /// Runs the open document. A demo that is playing goes on with it.
    pub fn run(self) {
        self.start(false);
    }

    /// The same, when nobody has asked for it.
    pub(super) fn run_unasked(self) {
        self.start(true);
    }

    fn start(self, is_automatic: bool) {
        let document = self.state.document.now();
        self.state.waits_for_run.set(false);
        let continues = self.state.activity.get_untracked() == Activity::Playing;
        let follows_slow = self.turn.read_value().is_slow;
        let (inputs, blobs) = document.files.iter().map(input).unzip();
        let job = RunJob {
            source: document.source.to_string(),
            read: document.read.clone(),
            settings: RunSettings { is_automatic, ..document.run_settings() },
            inputs,
            sliders: document.sliders.clone(),
            keep_state: continues,
        };
        self.sent.set_value(Some(document.clone()));
        if !continues {
            self.frame.set(FrameStatus::default());
        }
        self.take_turn(RunRequest::Run(job), blobs, document, continues);
        if follows_slow {
            self.end_worker_if_deaf(if is_automatic { Self::run_unasked } else { Self::run });
        }
    }

    /// Changes an option, and runs with it. An empty value restores the default.
    pub fn run_with(self, option: RunOption, value: &str) {
        self.state.document.change("the run settings", |document| option.set(document, value));
        self.run();
    }

    /// Runs the open document, and plays it if it is a demo.
    pub(super) fn run_and_play(self) {
        self.run_unasked();
        self.turn.write_value().plays_after = true;
    }

    /// Whether the last run was of the open document, as when Run was pressed before the compiler
    /// answered. Sliders are followed apart.
    pub(super) fn has_run(self, product: Product) -> bool {
        let sent = self.sent.get_value();
        sent.is_some_and(|sent| sent.gives_same(product, &self.state.document.now()))
    }

    /// Plays, resets or steps the demo that last ran, or moves a slider of a still picture.
    pub fn drive(self, command: LiveCommand) {
        if let (Some(outcome), Some(sent)) =
            (self.state.outcome.get_untracked(), self.sent.get_value())
        {
            let document = with_sliders(&outcome.document, sent.sliders.clone());
            self.take_turn(RunRequest::Live(command), Vec::new(), document, false);
        }
    }

    pub fn stop(self) {
        if self.state.activity.get_untracked() != Activity::Idle {
            self.interrupt(|runner| runner.trouble.set(vec!["Stopped.".into()]));
        }
    }

    /// Drops everything that belongs to the last document.
    pub(super) fn forget(self) {
        if self.state.activity.get_untracked() != Activity::Idle {
            self.end_turn();
            self.interrupt(|_| {});
            // The next run finds out whether the worker is still deaf.
            self.turn.write_value().is_slow = true;
        }
        self.sent.set_value(None);
        self.state.outcome.set(None);
        self.trouble.set(Vec::new());
    }

    fn interrupt(self, if_deaf: fn(Self)) {
        self.ask(RunRequest::Stop, Vec::new(), move |_, _| {
            self.turn.write_value().deaf_timer = None
        });
        self.end_worker_if_deaf(if_deaf);
    }

    fn end_worker_if_deaf(self, then: fn(Self)) {
        let timer = Timeout::new(DEAF_MS, move || {
            self.end_worker();
            then(self);
        });
        self.turn.write_value().deaf_timer = Some(timer);
    }

    fn take_turn(
        self,
        request: RunRequest,
        blobs: Vec<JsValue>,
        document: Arc<Document>,
        continues: bool,
    ) {
        let plays = request == RunRequest::Live(LiveCommand::Play);
        let source = document.source.clone();
        let turn_slow = move || {
            if self.line.is_ready() {
                Guard::Run.suspect(&source);
                self.turn.write_value().is_slow = true;
            }
        };
        let number = self.turn.read_value().number + 1;
        let _slow_timer = (!plays).then(|| Interval::new(SUSPECT_MS, turn_slow));
        self.turn.set_value(Turn {
            number,
            continues,
            plays_after: continues,
            _slow_timer,
            ..Turn::default()
        });
        self.state.activity.set(if plays || continues {
            Activity::Playing
        } else {
            Activity::Running(None)
        });
        self.ask(request, blobs, move |response, _| {
            if response == RunResponse::Abandoned {
                self.state.outcome.set(None);
            }
            if self.turn.read_value().number == number {
                self.advance(response, &document);
            }
        });
    }

    fn end_turn(self) {
        let number = self.turn.read_value().number + 1;
        self.turn.set_value(Turn { number, ..Turn::default() });
        self.state.activity.set(Activity::Idle);
    }

    fn advance(self, response: RunResponse, document: &Arc<Document>) {
        let (continues, plays_after) = self.turn.with_value(|it| (it.continues, it.plays_after));
        match response {
            RunResponse::Heard => self.turn.write_value().deaf_timer = None,
            RunResponse::Progress(progress) if !continues => {
                self.state.activity.set(Activity::Running(Some(progress)))
            }
            RunResponse::Frame(status) => {
                let period = |status: FrameStatus| (status.time / REFRESH_SECONDS).floor();
                if period(status) != period(self.frame.get_untracked()) {
                    self.revision.update(|revision| *revision += 1);
                }
                self.frame.set(status);
            }
            RunResponse::Ran(summary) => {
                let plays_on = plays_after && summary.animated && summary.finished;
                self.record(*summary, document.clone());
                if plays_on {
                    self.drive(LiveCommand::Play);
                }
            }
            RunResponse::Failed(reason) => {
                self.end_turn();
                self.state.outcome.set(None);
                self.trouble.set(vec![reason]);
            }
            RunResponse::Abandoned => {
                self.end_turn();
                self.trouble.set(vec!["Stopped. WebGPU cannot be interrupted, so it was left behind with its results.".into()]);
            }
            _ => {}
        }
    }

    fn record(self, summary: Summary, mut document: Arc<Document>) {
        let (state, continued) = (self.state, self.turn.read_value().continues);
        self.end_turn();
        if summary.finished {
            Guard::Run.clear();
        }
        if document.source == state.source.get_untracked() {
            self.publish(&summary);
            document = self.drop_lapsed_sliders(&summary, &document);
        }
        let errors = summary.diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
        let mut trouble: Vec<_> = errors.map(|error| in_words(error, &document.source)).collect();
        // An edit with errors leaves the earlier demo playing.
        if let Some(earlier) = state
            .outcome
            .get_untracked()
            .filter(|_| continued && summary.finished && !trouble.is_empty())
        {
            document = earlier.document.clone();
        }
        if trouble.is_empty() && !summary.finished {
            trouble.push("Stopped. These are the values at that moment.".into());
        }
        self.trouble.set(trouble);
        state
            .outcome
            .set(summary.engine.is_some().then(|| Arc::new(Outcome { summary, document })));
        self.revision.update(|revision| *revision += 1);
    }

    /// Tells the editor what the run found.
    fn publish(self, summary: &Summary) {
        let findings = summary.observations.findings.iter().map(Finding::diagnostic);
        let all: Vec<_> = summary.diagnostics.iter().cloned().chain(findings).collect();
        for origin in [Origin::Browser, Origin::Run] {
            let own = all.iter().filter(|diagnostic| diagnostic.origin == origin);
            self.state.set_diagnostics(origin, own.cloned().collect());
        }
    }

    /// Once a typed value has won over a slider's position, typing the old one must not revive it.
    fn drop_lapsed_sliders(self, summary: &Summary, ran: &Arc<Document>) -> Arc<Document> {
        let holds = |position: &SliderPosition| {
            summary.sliders.iter().all(|it| it.name != position.name || position.applies_to(it))
        };
        let pruned = |document: &Arc<Document>| {
            with_sliders(
                document,
                document.sliders.iter().filter(|it| holds(it)).cloned().collect(),
            )
        };
        self.state.document.amend(|document| document.sliders.retain(holds));
        self.sent.update_value(|sent| *sent = sent.as_ref().map(pruned));
        pruned(ran)
    }

    fn fail(self, failure: &Failure) {
        if failure.is_caused_by_shader() {
            Guard::Run.suspect(&self.state.source.get_untracked());
        }
        self.end_worker();
        self.trouble
            .set(vec![format!("The engine {failure}. Your text is safe: press Run to try again.")]);
    }

    fn end_worker(self) {
        self.end_turn();
        self.state.outcome.set(None);
        self.line.end();
    }
}

pub(super) fn with_sliders(document: &Document, sliders: Vec<SliderPosition>) -> Arc<Document> {
    Arc::new(Document { sliders, ..document.clone() })
}

fn input(file: &LoadedFile) -> (InputFile, JsValue) {
    let LoadedFile { resource, name, format, bytes } = file.clone();
    (InputFile { name: resource, file_name: name, format }, Uint8Array::from(&*bytes).into())
}

fn in_words(diagnostic: &Diagnostic, source: &str) -> String {
    let line = diagnostic.span.map(|span| LineIndex::new(source).line(span.start));
    let place = line.map(|line| format!("Line {line}: "));
    let notes = diagnostic.notes.iter().filter(|note| note.span.is_none());
    notes.fold(
        format!("{}{}", place.as_deref().unwrap_or("Error: "), diagnostic.message),
        |text, note| format!("{text}; {}", note.message),
    )
}
