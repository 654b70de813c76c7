//! Tests of the front end through its public entry point.

mod diagnostics;
mod half_typed;
mod kept;
mod limits;

use shaderlens_model::limits::STACK_BYTES;
use shaderlens_model::options::ReadOptions;
use shaderlens_model::{Diagnostic, Language, Stage};

fn read(language: Language, source: &str) -> Vec<Diagnostic> {
    let options = ReadOptions { language, stage: Some(Stage::Compute), ..ReadOptions::default() };
    let reading = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        let read = || {
            let mut reading = shaderlens_front::read(source, &options, None);
            let lowered = reading.program.and_then(|program| {
                let lowering = shaderlens_lower::lower(&program);
                reading.diagnostics.extend(lowering.diagnostics);
                lowering.lowered
            });
            (lowered.is_some(), reading.diagnostics)
        };
        thread.spawn_scoped(scope, read).unwrap().join()
    });
    let (has_program, diagnostics) = reading.unwrap_or_else(|_| panic!("panicked on:\n{source}"));
    assert_ne!(has_program, diagnostics.iter().any(Diagnostic::is_error), "{source}");
    diagnostics
}

/// Declarations, and then an entry point with these statements.
fn shader(language: Language, declarations: &str, statements: &str) -> String {
    match language {
        Language::Glsl => format!("#version 450\n{declarations}\nvoid main() {{ {statements} }}"),
        _ => format!("{declarations}\n[numthreads(1, 1, 1)] void main() {{ {statements} }}"),
    }
}

/// Each error as the text that it points at, and its message.
fn errors(language: Language, declarations: &str, statements: &str) -> Vec<String> {
    let source = shader(language, declarations, statements);
    let show = |error: Diagnostic| {
        format!("{}: {}", error.span.map_or("", |span| &source[span.range()]), error.message)
    };
    read(language, &source).into_iter().filter(Diagnostic::is_error).map(show).collect()
}
