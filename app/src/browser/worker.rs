//! A worker that can be ended at any moment, and that starts again when it is next needed.

use super::site;
use gloo_events::EventListener;
use gloo_timers::callback::Timeout;
use serde::{Serialize, de::DeserializeOwned};
use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{MessageEvent, WorkerOptions, WorkerType};

#[wasm_bindgen(raw_module = "glue/port.ts")]
extern "C" {
    #[wasm_bindgen(js_name = postPacket)]
    fn post_packet(to: &web_sys::Worker, json: &str, attachments: Vec<JsValue>);
}

#[derive(Clone, Copy)]
pub enum Role {
    Compile,
    Run,
    Diff,
    Assist,
}

pub enum Event<M> {
    /// The worker has started, and has been given the messages that waited for it.
    Ready,
    /// The worker waits for a part of its code, and is not ready until that has come.
    Downloading,
    /// A message and its attachments.
    Message(M, Vec<JsValue>),
    /// The worker has been ended, with all that it held. The next message starts another.
    Failed(Failure),
}

/// Displays as a predicate, to follow "The compiler".
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    Download(String),
    OtherBuild,
    Trap(String),
    Hung { seconds: u32 },
}

/// Cheap to clone. Keep one in a `StoredValue::new_local`.
#[derive(Clone)]
pub struct Worker(Rc<Shared>);

struct Shared {
    role: Role,
    on_event: Box<dyn Fn(Event<String>) -> serde_json::Result<()>>,
    instance: RefCell<Option<Instance>>,
}

struct Instance {
    worker: web_sys::Worker,
    ready: bool,
    waiting: Vec<(String, Vec<JsValue>)>,
    patience_seconds: Option<u32>,
    watchdog: Option<Timeout>,
    _listeners: [EventListener; 2],
}

impl Worker {
    /// Nothing starts until the first message.
    pub fn new<M: DeserializeOwned>(role: Role, on_event: impl Fn(Event<M>) + 'static) -> Self {
        let on_event = Box::new(move |event: Event<String>| {
            on_event(match event {
                Event::Ready => Event::Ready,
                Event::Downloading => Event::Downloading,
                Event::Message(json, rest) => Event::Message(read_answer(&json)?, rest),
                Event::Failed(failure) => Event::Failed(failure),
            });
            Ok(())
        });
        Self(Rc::new(Shared { role, on_event, instance: RefCell::new(None) }))
    }

    /// Array buffers, typed arrays, bitmaps and canvases among the attachments are moved.
    pub fn post(&self, message: &impl Serialize, attachments: Vec<JsValue>) {
        let json = serde_json::to_string(message).expect("messages have only string keys");
        self.post_json(json, attachments);
    }

    /// Fails the worker unless this is called again within that many seconds; `None` disarms.
    /// Call it after `post`. The time that the worker takes to start or to download does not count.
    pub fn watch(&self, seconds: Option<u32>) {
        if let Some(instance) = self.0.instance.borrow_mut().as_mut() {
            instance.patience_seconds = seconds;
            instance.watchdog = seconds.filter(|_| instance.ready).map(|seconds| {
                let this = self.clone();
                Timeout::new(seconds * 1000, move || this.fail(Failure::Hung { seconds }))
            });
        }
    }

    /// Ends the worker at once. Nothing more is heard from it.
    pub fn stop(&self) {
        if let Some(instance) = self.0.instance.take() {
            instance.worker.terminate();
        }
    }

    pub fn is_ready(&self) -> bool {
        self.0.instance.borrow().as_ref().is_some_and(|instance| instance.ready)
    }

    fn post_json(&self, json: String, attachments: Vec<JsValue>) {
        if self.0.instance.borrow().is_none() {
            match self.spawn() {
                Ok(instance) => *self.0.instance.borrow_mut() = Some(instance),
                Err(error) => {
                    // Events never arrive in the middle of the caller's own work.
                    let this = self.clone();
                    spawn_local(
                        async move { this.fail(Failure::Download(site::describe(&error))) },
                    );
                }
            }
        }
        match self.0.instance.borrow_mut().as_mut() {
            Some(instance) if instance.ready => post_packet(&instance.worker, &json, attachments),
            Some(instance) => instance.waiting.push((json, attachments)),
            None => {}
        }
    }

    fn spawn(&self) -> Result<Instance, JsValue> {
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        options.set_name(match self.0.role {
            Role::Compile => "compile",
            Role::Run => "run",
            Role::Diff => "diff",
            Role::Assist => "assist",
        });
        let worker = web_sys::Worker::new_with_options(&site::build_url("worker.js"), &options)?;

        let this = self.clone();
        let on_message = EventListener::new(&worker, "message", move |event| {
            this.receive(&event.unchecked_ref::<MessageEvent>().data());
        });
        // A running worker reports its own errors, so this one means that it never ran.
        let this = self.clone();
        let on_error = EventListener::new(&worker, "error", move |_| {
            this.fail(Failure::Download("its script did not load".into()));
        });
        spawn_local(self.clone().send_module(worker.clone()));
        Ok(Instance {
            worker,
            ready: false,
            waiting: Vec::new(),
            patience_seconds: None,
            watchdog: None,
            _listeners: [on_message, on_error],
        })
    }

    async fn send_module(self, worker: web_sys::Worker) {
        let module = JsFuture::from(site::worker_module()).await;
        let current = self.0.instance.borrow().as_ref().is_some_and(|it| it.worker == worker);
        if current && let Err(error) = module.and_then(|module| worker.post_message(&module)) {
            self.fail(Failure::Download(site::describe(&error)));
        }
    }

    fn receive(&self, data: &JsValue) {
        let field = |name: &str| js_sys::Reflect::get(data, &name.into()).unwrap_or_default();
        if let Some(json) = field("json").as_string() {
            let attachments = js_sys::Array::from(&field("attachments")).to_vec();
            self.emit(Event::Message(json, attachments));
        } else if let Some(reason) = field("failed").as_string() {
            self.fail(Failure::Trap(reason));
        } else if field("download") == "started" {
            self.await_download();
        } else if field("download") == "failed" {
            self.fail(Failure::Download("a part of it did not load".into()));
        } else if field("ready").as_string() == Some(site::build_id()) {
            self.become_ready();
        } else {
            self.fail(Failure::OtherBuild);
        }
    }

    fn await_download(&self) {
        if let Some(instance) = self.0.instance.borrow_mut().as_mut() {
            (instance.ready, instance.watchdog) = (false, None);
        }
        self.emit(Event::Downloading);
    }

    fn become_ready(&self) {
        let patience = self.0.instance.borrow_mut().as_mut().and_then(|instance| {
            instance.ready = true;
            for (json, attachments) in instance.waiting.drain(..) {
                post_packet(&instance.worker, &json, attachments);
            }
            instance.patience_seconds
        });
        self.watch(patience);
        self.emit(Event::Ready);
    }

    fn fail(&self, failure: Failure) {
        self.stop();
        self.emit(Event::Failed(failure));
    }

    fn emit(&self, event: Event<String>) {
        if let Err(error) = (self.0.on_event)(event) {
            self.fail(Failure::Trap(format!("its answer could not be read: {error}")));
        }
    }
}

/// A worker's types may nest deeper than `serde_json` allows by default. The compiler bounds them.
pub fn read_answer<T: DeserializeOwned>(json: &str) -> serde_json::Result<T> {
    let mut reader = serde_json::Deserializer::from_str(json);
    reader.disable_recursion_limit();
    T::deserialize(&mut reader)
}

impl Failure {
    /// Whether the same shader would fail in the same way again.
    pub fn is_caused_by_shader(&self) -> bool {
        matches!(self, Self::Trap(_) | Self::Hung { .. })
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Download(reason) => write!(formatter, "could not be downloaded ({reason})"),
            Self::OtherBuild => {
                formatter.write_str("belongs to another version of this site: reload the page")
            }
            Self::Trap(reason) => write!(formatter, "crashed ({})", reason.replace('\n', " ")),
            Self::Hung { seconds } => {
                write!(formatter, "was stopped after {seconds} seconds without an answer")
            }
        }
    }
}
