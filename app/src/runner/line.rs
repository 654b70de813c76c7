//! Pairs each request to the run worker with its answers.

use crate::browser::worker::{Event, Failure, Role, Worker};
use leptos::prelude::*;
use shaderlens_model::messages::run::{Numbered, RunRequest, RunResponse};
use std::collections::BTreeMap;
use std::rc::Rc;
use wasm_bindgen::JsValue;

type Listener = Rc<dyn Fn(RunResponse, Vec<JsValue>)>;

#[derive(Clone, Copy)]
pub struct Line(StoredValue<Calls, LocalStorage>);

#[derive(Default)]
struct Calls {
    worker: Option<Worker>,
    listeners: BTreeMap<u32, Listener>,
    requests: u32,
}

impl Line {
    pub fn new() -> Self {
        Self(StoredValue::new_local(Calls::default()))
    }

    pub fn connect(self, on_failure: impl Fn(&Failure) + 'static) {
        let worker = Worker::new(Role::Run, move |event| match event {
            Event::Ready | Event::Downloading => {}
            Event::Message(answer, attachments) => self.deliver(answer, attachments),
            Event::Failed(failure) => on_failure(&failure),
        });
        self.0.write_value().worker = Some(worker);
    }

    /// Calls `listener` with each answer, or with `Failed` if the worker ends first.
    pub fn ask(self, body: RunRequest, attachments: Vec<JsValue>, listener: Listener) {
        let calls = &mut *self.0.write_value();
        calls.requests += 1;
        calls.listeners.insert(calls.requests, listener);
        if let Some(worker) = &calls.worker {
            worker.post(&Numbered { id: calls.requests, body }, attachments);
        }
    }

    pub fn is_ready(self) -> bool {
        self.0.read_value().worker.as_ref().is_some_and(Worker::is_ready)
    }

    /// Ends the worker. The next request starts another.
    pub fn end(self) {
        self.0.read_value().worker.iter().for_each(Worker::stop);
        let listeners = std::mem::take(&mut self.0.write_value().listeners);
        for listener in listeners.into_values() {
            listener(RunResponse::Failed("the run was ended".into()), Vec::new());
        }
    }

    fn deliver(self, Numbered { id, body }: Numbered<RunResponse>, attachments: Vec<JsValue>) {
        let listener = match body.is_final() {
            true => self.0.write_value().listeners.remove(&id),
            false => self.0.read_value().listeners.get(&id).cloned(),
        };
        if let Some(listener) = listener {
            listener(body, attachments);
        }
    }
}
