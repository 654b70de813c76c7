use shaderlens_compiler::{Reading, read, write};
use shaderlens_model::options::{ReadOptions, Target, WriteOptions};
use shaderlens_model::output::Output;
use shaderlens_model::{Diagnostic, limits, pasted};

pub const TEXT_TARGETS: [Target; 4] = [Target::Hlsl, Target::Msl, Target::Glsl, Target::Wgsl];

/// A compute shader with `body` in `main`, on line 3, and a buffer of integers `o`.
pub fn kernel(declarations: &str, body: &str) -> String {
    format!(
        "{declarations}\n@group(0) @binding(0) var<storage, read_write> o: array<i32, 16>;\n\
         @compute @workgroup_size(1) fn main() {{ {body} }}"
    )
}

pub fn project_shader(path: &str) -> String {
    std::fs::read_to_string(format!("{}/../../tests/shaders/{path}", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
}

fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let thread = std::thread::Builder::new().stack_size(limits::STACK_BYTES);
    std::thread::scope(|scope| thread.spawn_scoped(scope, work).unwrap().join().unwrap())
}

pub fn reading(source: &str) -> Reading {
    let language = pasted::clean(source).language().unwrap_or_default();
    on_large_stack(|| read(source, &ReadOptions { language, ..Default::default() }, None))
}

pub fn try_write(
    source: &str,
    target: Target,
    options: &WriteOptions,
) -> Result<Output, Diagnostic> {
    let Reading { lowered, diagnostics, .. } = reading(source);
    let lowered = lowered.unwrap_or_else(|| panic!("{diagnostics:?}"));
    on_large_stack(move || write(&lowered, target, options)).map_err(|mut errors| errors.remove(0))
}

pub fn output(source: &str, target: Target) -> Output {
    try_write(source, target, &WriteOptions::default()).unwrap()
}

/// The message of the first error, and the text that it points at.
pub fn error(source: &str) -> (String, &str) {
    let error =
        reading(source).diagnostics.into_iter().find(Diagnostic::is_error).expect("an error");
    (error.message, &source[error.span.expect("a place").range()])
}

#[track_caller]
pub fn assert_has(text: &str, wanted: &[&str]) {
    for part in wanted {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}
