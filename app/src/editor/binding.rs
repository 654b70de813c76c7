//! The class in `app/glue/editor/editor.ts`. Its offsets count UTF-16 units.

use serde::Serialize;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "glue/editor/editor.ts")]
extern "C" {
    #[derive(Clone)]
    pub type Editor;

    #[wasm_bindgen(constructor)]
    pub fn new(host: JsValue, label: &str, is_source: bool) -> Editor;
    #[wasm_bindgen(method)]
    pub fn attach(this: &Editor, parent: &web_sys::HtmlElement);
    #[wasm_bindgen(method)]
    pub fn load(this: &Editor, text: &str);
    #[wasm_bindgen(method)]
    pub fn replace(this: &Editor, from: u32, to: u32, insert: &str, step: u32);
    #[wasm_bindgen(method)]
    pub fn record(this: &Editor, step: u32);
    #[wasm_bindgen(method)]
    pub fn undo(this: &Editor);
    #[wasm_bindgen(method)]
    pub fn redo(this: &Editor);
    #[wasm_bindgen(method)]
    pub fn configure(this: &Editor, syntax: &str, read_only: bool, wraps: bool);
    #[wasm_bindgen(method, js_name = setDiagnostics)]
    pub fn set_diagnostics(this: &Editor, json: &str);
    #[wasm_bindgen(method, js_name = setOrigins)]
    pub fn set_origins(this: &Editor, lines: &[i32]);
    #[wasm_bindgen(method, js_name = setLinkedLine)]
    pub fn set_linked_line(this: &Editor, source_line: u32, reveal: bool);
    #[wasm_bindgen(method, js_name = setFolds)]
    pub fn set_folds(this: &Editor, pairs: &[u32]);
    #[wasm_bindgen(method, js_name = setBreakpoints)]
    pub fn set_breakpoints(this: &Editor, json: &str);
    #[wasm_bindgen(method, js_name = setHeat)]
    pub fn set_heat(this: &Editor, json: &str);
    #[wasm_bindgen(method)]
    pub fn mark(this: &Editor, class: &str, pairs: &[u32]);
    #[wasm_bindgen(method, js_name = markLines)]
    pub fn mark_lines(this: &Editor, class: &str, lines: &[u32]);
    #[wasm_bindgen(method)]
    pub fn select(this: &Editor, from: u32, to: u32, focus: bool);
    #[wasm_bindgen(method, js_name = scrollToLine)]
    pub fn scroll_to_line(this: &Editor, line: u32);
}

pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("editor data has only string keys")
}
