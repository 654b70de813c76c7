//! The conversation with the run worker.

use crate::guard::Guard;
use crate::state::{Checks, Compiled, State};
use crate::worker::{Event, Failure, Role, Worker};
use gloo_timers::callback::Timeout;
use js_sys::Uint8Array;
use leptos::prelude::*;
use shaderlens_model::Diagnostic;
use shaderlens_model::diagnostic::Origin;

use shaderlens_model::messages::run::{
    FrameStatus, InputFile, LiveCommand, Numbered, RunJob, RunRequest, RunResponse,
};
use shaderlens_model::options::ReadOptions;
use shaderlens_model::results::{Progress, Summary};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;
use wasm_bindgen::JsValue;

/// How long a run may take to heed Stop before its worker is ended.
const STOP_MS: u32 = 500;
/// A run this long may be one that hangs, so a reload will not start it unasked.
const SUSPECT_MS: u32 = 2000;
/// How often tables and plots are read again while a demo plays.
const REFRESH_SECONDS: f64 = 0.5;

#[derive(Clone, Copy)]
pub struct Runner {
    /// The last run whose memories the worker still holds.
    pub outcome: RwSignal<Option<Arc<Outcome>>>,
    /// Why the last run did not start or did not end.
    pub trouble: RwSignal<Vec<String>>,
    pub activity: RwSignal<Activity>,
    pub frame: RwSignal<FrameStatus>,
    /// Changes whenever the worker's memories do.
    pub revision: RwSignal<u32>,
    pub(super) state: State,
    line: StoredValue<Line, LocalStorage>,
}

#[derive(Debug, PartialEq)]
pub struct Outcome {
    pub summary: Summary,
    /// The text that ran.
    pub source: Arc<str>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Activity {
    Idle,
    Running(Option<Progress>),
    Playing,
}

type Listener = Rc<dyn Fn(RunResponse, Vec<JsValue>)>;

#[derive(Default)]
struct Line {
    worker: Option<Worker>,
    listeners: BTreeMap<u32, Listener>,
    requests: u32,
    /// Counts runs and plays, so that the end of an earlier one is not taken for the present one's.
    turn: u32,
    /// What was last sent to run.
    sent: Option<(Arc<str>, ReadOptions)>,
    slow: bool,
    /// Whether the run in progress starts playing if it turns out to be a demo.
    autoplay: bool,
    timer: Option<Timeout>,
}

impl Runner {
    pub(super) fn provide() -> Self {
        let runner = Self {
            outcome: RwSignal::new(None),
            trouble: RwSignal::default(),
            activity: RwSignal::new(Activity::Idle),
            frame: RwSignal::default(),
            revision: RwSignal::new(0),
            state: State::get(),
            line: StoredValue::new_local(Line::default()),
        };
        let worker = Worker::new(Role::Run, move |event| runner.hear(event));
        runner.line.update_value(|line| line.worker = Some(worker));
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
        self.line.update_value(|line| {
            line.requests += 1;
            line.listeners.insert(line.requests, Rc::new(listener));
            if let Some(worker) = &line.worker {
                worker.post(&Numbered { id: line.requests, body: request }, attachments);
            }
        });
    }

    /// Runs the present source. A demo that is playing goes on with it.
    pub fn run(self) {
        let state = self.state;
        state.waits_for_run.set(false);
        let playing = self.activity.get_untracked() == Activity::Playing;
        if self.line.with_value(|line| line.slow) {
            // A dispatch on the GPU cannot be interrupted, only left behind.
            self.end_worker();
        }
        let source = state.source.get_untracked();
        let (inputs, blobs) = state.files.with_untracked(|files| {
            let input = |file: &shaderlens_link::LoadedFile| {
                let bytes = JsValue::from(Uint8Array::from(file.bytes.as_slice()));
                (InputFile { name: file.resource.clone(), image: file.size }, bytes)
            };
            files.iter().map(input).unzip()
        });
        let job = RunJob {
            source: source.to_string(),
            read: state.read.get_untracked(),
            settings: untrack(|| self.settings()),
            inputs,
            keep_state: playing,
        };
        self.line.update_value(|line| line.sent = Some((source.clone(), job.read.clone())));
        if !playing {
            self.frame.set(FrameStatus::default());
        }
        self.take_turn(RunRequest::Run(job), blobs, source, playing);
    }

    /// Runs the present source, and plays it if it is a demo.
    pub(super) fn run_and_play(self) {
        self.run();
        self.line.update_value(|line| line.autoplay = true);
    }

    /// Whether the last run was of just this, as when Run was pressed before the compiler answered.
    pub(super) fn has_run(self, compiled: &Compiled) -> bool {
        let same = |(source, read): &(Arc<str>, ReadOptions)| {
            *source == compiled.source && *read == compiled.read
        };
        self.line.with_value(|line| line.sent.as_ref().is_some_and(same))
    }

    /// Plays, resets or steps the demo that last ran, or moves a slider of a still picture.
    pub(super) fn drive(self, command: LiveCommand) {
        if let Some(outcome) = self.outcome.get_untracked() {
            self.take_turn(RunRequest::Live(command), Vec::new(), outcome.source.clone(), false);
        }
    }

    /// Sends a command that has no answer worth hearing.
    pub fn tell(self, command: LiveCommand, attachments: Vec<JsValue>) {
        self.ask(RunRequest::Live(command), attachments, |_, _| {});
    }

    pub fn stop(self) {
        if self.activity.get_untracked() == Activity::Idle {
            return;
        }
        self.ask(RunRequest::Stop, Vec::new(), |_, _| {});
        let timer = Timeout::new(STOP_MS, move || {
            self.end_worker();
            self.trouble.set(vec!["Stopped.".into()]);
        });
        self.line.update_value(|line| line.timer = Some(timer));
    }

    /// Drops everything that belongs to the last document.
    pub(super) fn forget(self) {
        if self.activity.get_untracked() != Activity::Idle {
            self.end_worker();
        }
        self.outcome.set(None);
        self.trouble.set(Vec::new());
    }

    fn take_turn(
        self,
        request: RunRequest,
        blobs: Vec<JsValue>,
        source: Arc<str>,
        then_play: bool,
    ) {
        let plays = request == RunRequest::Live(LiveCommand::Play);
        let suspect = source.clone();
        let timer = (!plays).then(|| {
            Timeout::new(SUSPECT_MS, move || {
                if self.line.with_value(|line| line.worker.as_ref().is_some_and(Worker::is_ready)) {
                    Guard::Run.suspect(&suspect);
                    self.line.update_value(|line| line.slow = true);
                }
            })
        });
        let turn = self.next_turn(timer);
        self.activity.set(if plays || then_play {
            Activity::Playing
        } else {
            Activity::Running(None)
        });
        self.ask(request, blobs, move |response, _| {
            if self.line.with_value(|line| line.turn) == turn {
                self.advance(response, &source, then_play);
            }
        });
    }

    fn next_turn(self, timer: Option<Timeout>) -> u32 {
        self.line.update_value(|line| {
            (line.turn, line.timer) = (line.turn + 1, timer);
            (line.slow, line.autoplay) = (false, false);
        });
        self.line.with_value(|line| line.turn)
    }

    fn advance(self, response: RunResponse, source: &Arc<str>, then_play: bool) {
        match response {
            RunResponse::Progress(progress) if !then_play => {
                self.activity.set(Activity::Running(Some(progress)))
            }
            RunResponse::Frame(status) => {
                let period = |status: FrameStatus| (status.time / REFRESH_SECONDS).floor();
                if period(status) != period(self.frame.get_untracked()) {
                    self.revision.update(|revision| *revision += 1);
                }
                self.frame.set(status);
            }
            RunResponse::Ran(summary) => {
                let wanted = then_play || self.line.with_value(|line| line.autoplay);
                let plays_on = wanted && summary.animated && summary.finished;
                self.record(*summary, source.clone());
                if plays_on {
                    self.drive(LiveCommand::Play);
                }
            }
            RunResponse::Failed(reason) => {
                self.next_turn(None);
                self.activity.set(Activity::Idle);
                self.trouble.set(vec![reason]);
            }
            _ => {}
        }
    }

    fn record(self, summary: Summary, source: Arc<str>) {
        self.next_turn(None);
        self.activity.set(Activity::Idle);
        if summary.finished {
            Guard::Run.clear();
        }
        if source == self.state.source.get_untracked() {
            self.publish(&summary);
        }
        let errors = summary.diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
        let mut trouble: Vec<_> = errors.map(|error| in_words(error, &source)).collect();
        if trouble.is_empty() && !summary.finished {
            trouble.push("Stopped. These are the values at that moment.".into());
        }
        self.trouble.set(trouble);
        self.outcome.set(summary.engine.is_some().then(|| Arc::new(Outcome { summary, source })));
        self.revision.update(|revision| *revision += 1);
    }

    /// Tells the editor and the lessons what the run found.
    fn publish(self, summary: &Summary) {
        for origin in [Origin::Browser, Origin::Run] {
            let own = summary.diagnostics.iter().filter(|diagnostic| diagnostic.origin == origin);
            self.state.set_diagnostics(origin, own.cloned().collect());
        }
        let passed = summary.verdicts.iter().filter(|verdict| verdict.passed).count() as u32;
        let failed = summary.verdicts.len() as u32 - passed;
        self.state
            .checks
            .set((summary.finished && passed + failed > 0).then_some(Checks { passed, failed }));
    }

    fn hear(self, event: Event<Numbered<RunResponse>>) {
        match event {
            Event::Ready | Event::Downloading => {}
            Event::Message(Numbered { id, body }, attachments) => {
                let listener = self.line.with_value(|line| line.listeners.get(&id).cloned());
                if body.is_final() {
                    self.line.update_value(|line| drop(line.listeners.remove(&id)));
                }
                if let Some(listener) = listener {
                    listener(body, attachments);
                }
            }
            Event::Failed(failure) => self.fail(&failure),
        }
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
        self.next_turn(None);
        let mut listeners = BTreeMap::new();
        self.line.update_value(|line| {
            line.worker.iter().for_each(Worker::stop);
            std::mem::swap(&mut listeners, &mut line.listeners);
        });
        self.activity.set(Activity::Idle);
        self.outcome.set(None);
        for listener in listeners.into_values() {
            listener(RunResponse::Failed("the run was ended".into()), Vec::new());
        }
    }
}

fn in_words(diagnostic: &Diagnostic, source: &str) -> String {
    let before = diagnostic.span.and_then(|span| source.get(..span.start as usize));
    let place = before.map(|text| format!("Line {}: ", text.matches('\n').count() + 1));
    let notes = diagnostic.notes.iter().filter(|note| note.span.is_none());
    notes.fold(
        format!("{}{}", place.as_deref().unwrap_or("Error: "), diagnostic.message),
        |text, note| format!("{text}; {}", note.message),
    )
}
