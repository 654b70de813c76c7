//! What the reader says of a text. The command line's tests check what valid texts compute.

mod constants;
mod limits;
mod recovery;
mod rules;
mod spelling;
mod uniformity;

use shaderlens_model::{Diagnostic, Span, limits::STACK_BYTES};
use shaderlens_wgsl::Reading;

fn read(source: &str) -> Reading {
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    std::thread::scope(|scope| {
        thread.spawn_scoped(scope, || shaderlens_wgsl::read(source)).unwrap().join().unwrap()
    })
}

/// A compute shader with a run-time `r: i32` and the input `lane`.
fn kernel(declarations: &str, body: &str) -> String {
    format!(
        "{declarations}\n@compute @workgroup_size(4)
        fn main(@builtin(local_invocation_index) lane: u32) {{ var r = 1; {body} }}"
    )
}

fn at(source: &str, span: Option<Span>, message: &str) -> String {
    format!("{}: {message}", span.map_or("", |span| &source[span.range()]))
}

/// Each diagnostic, after the text that it points at.
fn said(source: &str) -> Vec<String> {
    read(source).diagnostics.iter().map(|it| at(source, it.span, &it.message)).collect()
}

#[track_caller]
fn accepts(source: &str) {
    assert_eq!(said(source), [""; 0], "{source}");
}

/// There is one error, and it starts so.
#[track_caller]
fn refuses(source: &str, start: &str) {
    let errors = read(source).diagnostics.into_iter().filter(Diagnostic::is_error);
    let errors: Vec<_> = errors.map(|it| at(source, it.span, &it.message)).collect();
    assert!(matches!(&errors[..], [only] if only.starts_with(start)), "{errors:#?}\n{source}");
}
