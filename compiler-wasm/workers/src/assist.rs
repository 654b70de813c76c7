//! The worker that answers the source editor. The page asks one question at a time.

use crate::port;
use js_sys::Uint8Array;
use serde_json::{Value, json};
use shaderlens_core::editor::{Analysis, Descriptions, indexer};
use shaderlens_model::Span;
use shaderlens_model::messages::assist::{Request, Response};
use shaderlens_model::offsets::{Positions, to_bytes, to_utf16};
use std::cell::RefCell;
use wasm_bindgen::JsValue;

thread_local! {
    static LATEST: RefCell<Option<Analysis>> = const { RefCell::new(None) };
}

pub fn receive(json: &str, attachments: Vec<JsValue>) {
    let Ok(Request { question, offset, options }) = serde_json::from_str(json) else {
        return port::report_failure("a question of the editor could not be read");
    };
    if let [source, descriptions] = &attachments[..] {
        let [source, descriptions] = [source, descriptions]
            .map(|it| String::from_utf8(Uint8Array::new(it).to_vec()).unwrap_or_default());
        let descriptions = Descriptions::parse(&descriptions, options.language);
        let indexer = indexer(options.language);
        LATEST.set(Analysis::new(&source, &options, indexer, descriptions));
    }
    let answer = LATEST.with_borrow_mut(|it| answer(it.as_mut()?, &question, offset));
    let response: Response = answer.map(|answer| answer.to_string());
    port::post(&response, &[]);
}

/// In the shapes of `Answers` in `app/glue/editor/host.ts`.
fn answer(analysis: &mut Analysis, question: &str, utf16: u32) -> Option<Value> {
    let offset = to_bytes(analysis.text(), utf16);
    Some(match question {
        "complete" => {
            let found = analysis.complete(offset)?;
            json!({ "from": to_utf16(analysis.text(), found.from), "items": found.items })
        }
        "hover" => {
            let hover = analysis.hover(offset)?;
            let [from, to] = ranges(analysis.text(), &[hover.span]).pop()?;
            json!({ "from": from, "to": to, "code": hover.code, "text": hover.text, "link": null })
        }
        "definition" => {
            let span = analysis.definition(offset)?;
            json!(ranges(analysis.text(), &[span]).pop()?)
        }
        "uses" => {
            let spans = analysis.uses(offset);
            json!(ranges(analysis.text(), &spans))
        }
        "signatures" => {
            let (overloads, text) = analysis.signatures(offset)?;
            json!({ "overloads": overloads, "text": text })
        }
        _ => return None,
    })
}

/// In UTF-16 units.
fn ranges(text: &str, spans: &[Span]) -> Vec<[u32; 2]> {
    let positions = Positions::new(text);
    spans.iter().map(|&span| positions.range(span)).collect()
}
