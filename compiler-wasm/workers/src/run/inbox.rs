//! The requests that wait their turn, and the way to answer one.

use crate::port;
use js_sys::Uint8Array;
use shaderlens_model::messages::run::{Numbered, RunRequest, RunResponse};
use std::cell::RefCell;
use std::collections::VecDeque;
use wasm_bindgen::JsValue;

pub struct Letter {
    pub id: u32,
    pub request: RunRequest,
    pub attachments: Vec<JsValue>,
}

thread_local! {
    static WAITING: RefCell<VecDeque<Letter>> = const { RefCell::new(VecDeque::new()) };
}

pub fn push(letter: Letter) {
    WAITING.with_borrow_mut(|waiting| waiting.push_back(letter));
}

pub fn pop() -> Option<Letter> {
    WAITING.with_borrow_mut(VecDeque::pop_front)
}

pub fn holds(is_wanted: fn(&RunRequest) -> bool) -> bool {
    WAITING.with_borrow(|waiting| waiting.iter().any(|letter| is_wanted(&letter.request)))
}

pub fn is_waiting(id: u32) -> bool {
    WAITING.with_borrow(|waiting| waiting.iter().any(|letter| letter.id == id))
}

pub fn answer(id: u32, body: RunResponse, blobs: &[Vec<u8>]) {
    let blobs: Vec<JsValue> = blobs.iter().map(|blob| Uint8Array::from(&blob[..]).into()).collect();
    port::post(&Numbered { id, body }, &blobs);
}
