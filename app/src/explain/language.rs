//! Takes the source editor's questions to a worker of their own, which asks the checker.

use crate::browser::worker::{Event, Role, Worker};
use crate::editor::{Editors, Question};
use crate::state::State;
use js_sys::Uint8Array;
use leptos::prelude::*;
use shaderlens_model::messages::assist::{Request, Response};
use shaderlens_model::options::ReadOptions;
use shaderlens_model::symbols::MAX_BYTES;
use std::collections::VecDeque;
use std::sync::Arc;

const PATIENCE_SECONDS: u32 = 10;

#[derive(Clone, Copy)]
struct Assistant {
    state: State,
    descriptions: RwSignal<String>,
    worker: StoredValue<Option<Worker>, LocalStorage>,
    queue: StoredValue<Queue, LocalStorage>,
}

#[derive(Default)]
struct Queue {
    /// With the worker. The rest wait here, where a later one can replace them.
    asked: Option<Question>,
    waiting: VecDeque<Question>,
    /// What the worker holds.
    sent: Option<Subject>,
    /// What crashed or hung it, and would again.
    refused: Option<Subject>,
}

/// All that an analysis depends on.
#[derive(Clone, PartialEq)]
struct Subject {
    source: Arc<str>,
    options: ReadOptions,
    is_described: bool,
}

pub fn install(descriptions: RwSignal<String>) {
    let (worker, queue) = (StoredValue::new_local(None), StoredValue::new_local(Queue::default()));
    let assistant = Assistant { state: State::get(), descriptions, worker, queue };
    worker.set_value(Some(Worker::new(Role::Assist, move |event| assistant.receive(event))));
    Editors::get().on_question(move |question| assistant.ask(question));
}

impl Assistant {
    fn ask(self, question: Question) {
        let replaced = self.update(|queue| {
            let index = queue.waiting.iter().position(|it| it.kind == question.kind);
            queue.waiting.push_back(question);
            queue.waiting.remove(index?)
        });
        if let Some(replaced) = replaced {
            replaced.answer(None);
        }
        self.send_next();
    }

    fn send_next(self) {
        let Some(worker) = self.worker.get_value() else { return };
        let subject = Subject {
            source: self.state.source.get_untracked(),
            options: self.state.document.now().read.clone(),
            is_described: !self.descriptions.read_untracked().is_empty(),
        };
        while let Some(question) =
            self.update(|queue| queue.asked.is_none().then(|| queue.waiting.pop_front())?)
        {
            let is_refused = self.update(|queue| queue.refused.as_ref() == Some(&subject));
            if is_refused || subject.source.len() > MAX_BYTES || question.text != subject.source {
                question.answer(None);
                continue;
            }
            let mut attachments = Vec::new();
            if self.update(|queue| queue.sent.replace(subject.clone())).as_ref() != Some(&subject) {
                let texts = [&*subject.source, &self.descriptions.read_untracked()];
                attachments.extend(texts.map(|text| Uint8Array::from(text.as_bytes()).into()));
            }
            let (offset, options) = (question.utf16, subject.options.clone());
            let request = Request { question: question.kind.clone(), offset, options };
            self.update(|queue| queue.asked = Some(question));
            worker.post(&request, attachments);
            worker.watch(Some(PATIENCE_SECONDS));
        }
    }

    fn receive(self, event: Event<Response>) {
        let answer = match event {
            Event::Ready | Event::Downloading => return,
            Event::Message(answer, _) => answer,
            Event::Failed(failure) => {
                let is_lasting = failure.is_caused_by_shader();
                self.update(|queue| queue.refused = queue.sent.take().filter(|_| is_lasting));
                None
            }
        };
        self.worker.get_value().inspect(|worker| worker.watch(None));
        if let Some(question) = self.update(|queue| queue.asked.take()) {
            let is_current = question.text == self.state.source.get_untracked();
            question.answer(answer.filter(|_| is_current));
        }
        self.send_next();
    }

    fn update<T>(self, change: impl FnOnce(&mut Queue) -> T) -> T {
        change(&mut self.queue.write_value())
    }
}
