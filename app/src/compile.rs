//! Compiles as the user types. One request is out at a time, and answers to an earlier source are dropped.

use crate::browser::guard::Guard;
use crate::browser::mode::Mode;
use crate::browser::worker::{Event, Failure, Role, Worker};
use crate::state::{Compiled, OUTPUT_PANES, OutputState, State, Status, Written};
use gloo_timers::callback::Timeout;
use js_sys::{Int32Array, Uint8Array};
use leptos::prelude::*;
use shaderlens_link::{Document, Product};
use shaderlens_model::diagnostic::Origin;
use shaderlens_model::messages::compile::{Request, Response};
use shaderlens_model::options::{Target, WriteOptions};
use shaderlens_model::output::{LineOrigin, Output};
use shaderlens_model::{Diagnostic, limits};
use std::sync::Arc;
use wasm_bindgen::{JsCast, JsValue};

/// How long reading, or writing one target, may take.
const PATIENCE_SECONDS: u32 = 20;
/// A compile that takes this long may be hung: an edit ends it, and a reload does not repeat it.
const SLOW_MS: u32 = 3000;

#[derive(Clone, Copy)]
pub struct Compiler {
    state: State,
    wanted: Memo<Input>,
    worker: StoredValue<Option<Worker>, LocalStorage>,
    job: StoredValue<Option<Job>, LocalStorage>,
    /// The count of documents opened when the guard was last consulted.
    guarded: StoredValue<u32>,
}

#[derive(Clone)]
struct Input {
    opened: u32,
    document: Arc<Document>,
    /// For each output pane that is in use, its index and its target.
    outputs: Vec<(usize, Target)>,
}

struct Job {
    input: Input,
    has_read: bool,
    unwritten: Vec<(usize, Target)>,
    /// Whether it only finishes the targets that were left when another one failed.
    after_failure: bool,
    slow: bool,
    slow_timer: Option<Timeout>,
}

impl Compiler {
    pub fn provide(state: State) {
        let compiler = Self {
            state,
            wanted: Memo::new(move |_| Input::of(state)),
            worker: StoredValue::new_local(None),
            job: StoredValue::new_local(None),
            guarded: StoredValue::new(0),
        };
        let worker = Worker::new(Role::Compile, move |event| untrack(|| compiler.handle(event)));
        compiler.worker.set_value(Some(worker));
        Effect::new(move || {
            if compiler.wanted.with(|input| input.opened > 0) {
                untrack(|| compiler.compile());
            }
        });
        provide_context(compiler);
    }

    pub fn get() -> Self {
        expect_context()
    }

    /// Compiles the present source, now or when the worker is free.
    pub fn compile(self) {
        let input = self.wanted.get_untracked();
        match self.job.with_value(|job| job.as_ref().map(|job| (job.slow, job.input == input))) {
            Some((true, false)) => self.worker().stop(),
            Some((_, false)) => return,
            // It may have dropped answers while the source was different.
            Some((_, true)) => return self.job.update_value(Job::outdate),
            None => {}
        }
        self.job.set_value(None);
        let just_opened = self.guarded.get_value() != input.opened;
        self.guarded.set_value(input.opened);
        if just_opened && Guard::Compile.suspects(&input.document.source) {
            self.give_up(
                "This shader hung or crashed the compiler last time, so it was not compiled."
                    .into(),
            );
        } else if input.document.source.len() > limits::SOURCE_BYTES {
            let limit = limits::SOURCE_BYTES >> 20;
            let message = format!("the source is longer than the limit of {limit} MiB");
            self.show_read(&input, vec![Diagnostic::error(message, None)], None, None);
        } else {
            let outputs = input.outputs.clone();
            self.send(input, outputs, false);
        }
    }

    fn worker(self) -> Worker {
        self.worker.get_value().expect("set on construction")
    }

    fn send(self, input: Input, unwritten: Vec<(usize, Target)>, after_failure: bool) {
        let request = Request {
            source: input.document.source.to_string(),
            read: input.document.read.clone(),
            write: WriteOptions { line_map: true, ..input.document.write.clone() },
            targets: unwritten.iter().map(|(_, target)| *target).collect(),
        };
        let job =
            Job { input, has_read: false, unwritten, after_failure, slow: false, slow_timer: None };
        self.job.set_value(Some(job));
        let worker = self.worker();
        worker.post(&request, Vec::new());
        worker.watch(Some(PATIENCE_SECONDS));
        if worker.is_ready() {
            self.started();
        } else if self.state.status.get() != Status::Compiling {
            self.state.set_status(Status::Loading);
        }
    }

    fn started(self) {
        self.state.set_status(Status::Compiling);
        let timer = Timeout::new(SLOW_MS, move || untrack(|| self.turned_slow()));
        self.update_job(|job| job.slow_timer = Some(timer));
    }

    fn turned_slow(self) {
        let Some(input) = self.update_job(|job| {
            job.slow = true;
            job.input.clone()
        }) else {
            return;
        };
        if self.is_wanted(&input) {
            Guard::Compile.suspect(&input.document.source)
        } else {
            self.compile()
        }
    }

    fn update_job<R>(self, change: impl FnOnce(&mut Job) -> R) -> Option<R> {
        self.job.try_update_value(|job| job.as_mut().map(change)).flatten()
    }

    fn is_wanted(self, input: &Input) -> bool {
        self.wanted.with(|wanted| wanted == input)
    }

    fn handle(self, event: Event<Response>) {
        match event {
            Event::Ready => self.started(),
            Event::Downloading => {
                self.update_job(|job| job.slow_timer = None);
                self.state.set_status(Status::Loading);
            }
            Event::Message(response, attachments) => self.answered(response, &attachments),
            Event::Failed(failure) => self.failed(&failure),
        }
    }

    fn answered(self, response: Response, attachments: &[JsValue]) {
        let Some(mut job) = self.job.try_update_value(Option::take).flatten() else { return };
        let wanted = self.is_wanted(&job.input);
        match response {
            Response::Read { diagnostics, reflection, declarations } => {
                job.has_read = true;
                if reflection.is_none() {
                    job.unwritten.clear();
                }
                if wanted {
                    self.show_read(&job.input, diagnostics, reflection, declarations);
                }
            }
            Response::Written(mut result) if !job.unwritten.is_empty() => {
                let (index, target) = job.unwritten.remove(0);
                if wanted {
                    result.iter_mut().for_each(|output| reattach(output, attachments));
                    self.show_written(&job.input, index, target, result);
                }
            }
            Response::Written(_) => {}
        }
        if !job.unwritten.is_empty() {
            self.worker().watch(Some(PATIENCE_SECONDS));
            return self.job.set_value(Some(job));
        }
        self.worker().watch(None);
        if !wanted {
            return self.compile();
        }
        if !job.after_failure {
            Guard::Compile.clear();
        }
        if self.state.status.get() == Status::Compiling {
            self.state.set_status(Status::Good);
        }
    }

    fn failed(self, failure: &Failure) {
        let Some(mut job) = self.job.try_update_value(Option::take).flatten() else { return };
        if !failure.is_caused_by_shader() {
            return self.give_up(format!("The compiler {failure}."));
        }
        if !self.is_wanted(&job.input) {
            return self.compile();
        }
        Guard::Compile.suspect(&job.input.document.source);
        if !job.has_read || job.unwritten.is_empty() {
            return self.give_up(format!("The compiler {failure}. Your text is safe."));
        }
        let (index, target) = job.unwritten.remove(0);
        let error = Diagnostic::error(format!("the writer {failure}"), None);
        self.show_written(&job.input, index, target, Err(vec![error]));
        if job.unwritten.is_empty() {
            self.state.set_status(Status::Good);
        } else {
            self.send(job.input, job.unwritten, true);
        }
    }

    fn give_up(self, message: String) {
        self.state.set_diagnostics(Origin::Compiler, Vec::new());
        self.clear_refusals();
        self.state.set_status(Status::Failed(message));
    }

    fn clear_refusals(self) {
        for output in self.state.outputs {
            output.update(|output| output.errors.clear());
        }
    }

    fn show_read(
        self,
        input: &Input,
        diagnostics: Vec<Diagnostic>,
        reflection: Option<String>,
        declarations: Option<String>,
    ) {
        let state = self.state;
        state.set_diagnostics(Origin::Compiler, diagnostics);
        let Some(reflection) = reflection else {
            if let Some(declarations) = declarations {
                state.declared.set(Some(Compiled::new(input.document.clone(), declarations)));
            }
            self.clear_refusals();
            return state.set_status(Status::Errors);
        };
        for (index, output) in state.outputs.into_iter().enumerate() {
            if !input.outputs.iter().any(|(used, _)| *used == index) {
                output.set(OutputState::default());
            }
        }
        let same = |old: &Arc<Compiled>| old.document.gives_same(Product::Reading, &input.document);
        if !state.compiled.with(|old| old.as_ref().is_some_and(same)) {
            state.compiled.set(Some(Compiled::new(input.document.clone(), reflection)));
        }
        state.declared.set(state.compiled.get());
    }

    fn show_written(
        self,
        input: &Input,
        index: usize,
        target: Target,
        result: Result<Output, Vec<Diagnostic>>,
    ) {
        let document = input.document.clone();
        self.state.outputs[index].update(|shown| {
            *shown = match result {
                Ok(output) => {
                    let good = Some(Written { target, output: output.into(), document });
                    OutputState { good, errors: Vec::new() }
                }
                Err(errors) => {
                    // A crash refuses what it wrote before, which must not pass for current.
                    let is_earlier = |old: &Written| {
                        old.target == target && !old.document.gives_same(Product::Output, &document)
                    };
                    OutputState { good: shown.good.take().filter(is_earlier), errors }
                }
            }
        });
    }
}

fn reattach(output: &mut Output, attachments: &[JsValue]) {
    let bytes = |attachment: &JsValue| attachment.unchecked_ref::<Uint8Array>().to_vec();
    let [text, codes, binary @ ..] = attachments else { return };
    output.text = String::from_utf8(bytes(text)).unwrap_or_default();
    let codes = codes.unchecked_ref::<Int32Array>().to_vec();
    output.lines = codes.into_iter().map(LineOrigin::from_code).collect();
    output.binary = binary.first().map(bytes);
}

impl Job {
    /// Makes the job's answers unwanted, so that it is asked for again when it ends.
    fn outdate(job: &mut Option<Self>) {
        if let Some(job) = job {
            job.input.opened = 0;
        }
    }
}

impl Input {
    fn of(state: State) -> Self {
        let panes = state.panes;
        let in_use = |index: &usize| {
            let pane = OUTPUT_PANES[*index];
            panes.is_visible(pane) || panes.narrow.get() && Mode::get().shows(pane)
        };
        let targets = panes.targets.get();
        Self {
            opened: state.document.opened.get(),
            document: state.document.get(),
            outputs: (0..2).filter(in_use).map(|index| (index, targets[index])).collect(),
        }
    }
}

impl PartialEq for Input {
    fn eq(&self, other: &Self) -> bool {
        (self.opened, &self.outputs) == (other.opened, &other.outputs)
            && self.document.gives_same(Product::Output, &other.document)
    }
}
