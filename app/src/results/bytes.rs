//! The few pages of a memory that are on show, fetched from the run worker as they are needed.

use crate::runner::Runner;
use js_sys::Uint8Array;
use leptos::prelude::*;
use shaderlens_model::Scalar;
use shaderlens_model::messages::run::{RunRequest, RunResponse};
use shaderlens_model::results::MemoryId;
use shaderlens_model::values::Value;
use std::collections::BTreeMap;
use std::sync::Arc;

const PAGE_BYTES: usize = 16 << 10;
/// Pages overlap by the largest texel, so that no value is split between two.
const OVERLAP_BYTES: usize = 16;
const MOST_PAGES: usize = 256;

#[derive(Clone, Copy)]
pub struct Bytes {
    runner: Runner,
    memory: MemoryId,
    pages: RwSignal<BTreeMap<usize, Arc<Page>>>,
    /// The revision at which each page was last asked for.
    asked: StoredValue<BTreeMap<usize, u32>>,
}

struct Page {
    revision: u32,
    /// As they are now, as they were before the run, and under Compare the other engine's.
    versions: Vec<Vec<u8>>,
}

/// A place in a memory.
pub struct Place {
    page: Arc<Page>,
    within: usize,
    /// False while the bytes of the run before stand in for those on their way.
    pub current: bool,
}

pub struct Reading {
    pub value: Value,
    /// Set where the run changed the value.
    pub before: Option<Value>,
    /// Set where the other engine disagrees.
    pub other: Option<Value>,
}

impl Bytes {
    pub fn new(memory: MemoryId) -> Self {
        Self {
            runner: Runner::get(),
            memory,
            pages: RwSignal::default(),
            asked: StoredValue::default(),
        }
    }

    /// `None` until its page has come. Tracked.
    pub fn at(self, offset: usize) -> Option<Place> {
        let (number, revision) = (offset / PAGE_BYTES, self.runner.revision.get());
        let page = self.pages.with(|pages| pages.get(&number).cloned());
        let current = page.as_ref().is_some_and(|page| page.revision == revision);
        if !current && self.asked.write_value().insert(number, revision) != Some(revision) {
            self.fetch(number, revision);
        }
        Some(Place { page: page?, within: offset % PAGE_BYTES, current })
    }

    fn fetch(self, number: usize, revision: u32) {
        let start = number * PAGE_BYTES;
        let request = RunRequest::Window {
            memory: self.memory,
            bytes: start..start + PAGE_BYTES + OVERLAP_BYTES,
        };
        self.runner.ask(request, Vec::new(), move |response, blobs| {
            if !matches!(response, RunResponse::Window { .. }) {
                return;
            }
            let versions = blobs.iter().map(|blob| Uint8Array::new(blob).to_vec()).collect();
            self.pages.try_update(|pages| {
                if pages.len() >= MOST_PAGES {
                    pages.clear();
                    self.asked.write_value().clear();
                }
                pages.insert(number, Arc::new(Page { revision, versions }));
            });
        });
    }
}

impl Place {
    /// The bytes from here on: version 0 is now, 1 before the run, and 2 the other engine's.
    pub fn bytes(&self, version: usize) -> Option<&[u8]> {
        self.page.versions.get(version)?.get(self.within..)
    }

    pub fn read(&self, scalar: Scalar) -> Option<Reading> {
        let version = |version| Value::read(scalar, self.bytes(version)?, 0);
        let value = version(0)?;
        Some(Reading {
            value,
            before: version(1).filter(|before| *before != value),
            other: version(2).filter(|other| !other.agrees_with(value)),
        })
    }
}

impl Reading {
    /// Everything known of the value, for a tooltip.
    pub fn details(&self, offset: usize) -> String {
        let mut text = format!("{} ({}) at byte {offset}", self.value, self.value.hex());
        if let Some(before) = self.before {
            text += &format!(", was {before}");
        }
        if let Some(other) = self.other {
            text += &format!("; {other} on the CPU");
        }
        if let Some(distance) = self.distance() {
            text += &format!(", {distance} away");
        }
        text
    }

    /// How far off the other engine's float is.
    pub fn distance(&self) -> Option<String> {
        Some(super::format::counted(self.value.ulps_from(self.other?)?, "ULP", "ULPs"))
    }
}
