//! The worker that answers the source editor. The page asks one question at a time.

use crate::port;
use js_sys::Uint8Array;
use serde_json::{Value, json};
use shaderlens_core::editor::{Analysis, Descriptions, indexer};
use shaderlens_model::Span;
use shaderlens_model::messages::assist::{Request, Response};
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
            json!({ "from": units(&analysis.text()[..found.from]), "items": found.items })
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

fn units(text: &str) -> usize {
    text.encode_utf16().count()
}

fn to_bytes(text: &str, utf16: u32) -> usize {
    let mut passed = 0;
    let is_past = |&(_, letter): &(usize, char)| {
        passed += letter.len_utf16();
        passed > utf16 as usize
    };
    text.char_indices().find(is_past).map_or(text.len(), |(at, _)| at)
}

/// Spans in source order, in UTF-16 units.
fn ranges(text: &str, spans: &[Span]) -> Vec<[usize; 2]> {
    let (mut done, mut passed) = (0, 0);
    let range = |span: &Span| {
        passed += units(text.get(done..span.start as usize)?);
        done = span.start as usize;
        Some([passed, passed + units(text.get(span.range())?)])
    };
    spans.iter().filter_map(range).collect()
}
