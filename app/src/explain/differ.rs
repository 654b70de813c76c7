//! Has a worker compare each output pane with what was pinned.

use crate::browser::worker::{Event, Role, Worker};
use js_sys::Uint8Array;
use leptos::prelude::*;
use shaderlens_explain::diff::TextDiff;
use shaderlens_model::messages::diff::{Request, Response};

/// Of each output's diff.
const SHOWN_LINES: usize = 1000;

#[derive(Clone, Copy)]
pub struct Differ {
    worker: StoredValue<Worker, LocalStorage>,
    panes: [PaneDiff; 2],
    requests: StoredValue<u32>,
}

#[derive(Clone, Copy, Default)]
pub struct PaneDiff {
    /// The last answer, or why there was none.
    pub found: RwSignal<Option<Result<Response<TextDiff>, String>>>,
    /// The request that will outdate it.
    pub awaited: RwSignal<Option<u32>>,
}

impl Differ {
    pub fn new() -> Self {
        let panes: [PaneDiff; 2] = Default::default();
        let worker = Worker::new(Role::Diff, move |event: Event<Response<TextDiff>>| {
            let (id, found) = match event {
                Event::Ready | Event::Downloading => return,
                Event::Message(response, _) => (Some(response.id), Ok(response)),
                Event::Failed(failure) => (None, Err(format!("The comparison {failure}."))),
            };
            for pane in panes {
                if pane.awaited.get_untracked().is_some_and(|it| id.is_none_or(|id| id == it)) {
                    pane.found.set(Some(found.clone()));
                    pane.awaited.set(None);
                }
            }
        });
        Self { worker: StoredValue::new_local(worker), panes, requests: StoredValue::new(0) }
    }

    pub fn pane(self, index: usize) -> PaneDiff {
        self.panes[index]
    }

    pub fn compare(self, index: usize, old: &str, new: &str) {
        let id = self.requests.get_value() + 1;
        self.requests.set_value(id);
        self.panes[index].awaited.set(Some(id));
        let texts = [old, new].map(|text| Uint8Array::from(text.as_bytes()).into());
        self.worker.get_value().post(&Request { id, most_lines: SHOWN_LINES }, texts.into());
    }

    pub fn forget(self, index: usize) {
        self.panes[index].awaited.set(None);
        self.panes[index].found.set(None);
    }
}
