mod declarations;
mod expressions;
mod limits;
mod preprocessor;
mod recovery;
mod show;

use shaderlens_model::Language;
use shaderlens_syntax::{Options, Parsed};

fn parse(language: Language, text: &str) -> Parsed {
    shaderlens_syntax::parse(text, &Options { language, ..Options::default() })
}

/// The declarations as text, with every expression in brackets.
#[track_caller]
fn tree(language: Language, text: &str) -> String {
    let parsed = parse(language, text);
    assert_eq!(parsed.diagnostics, []);
    show::declarations(&parsed.module.declarations)
}

/// Each diagnostic as `LINE: MESSAGE`.
fn messages(language: Language, text: &str) -> Vec<String> {
    let diagnostics = parse(language, text).diagnostics;
    let line = |start: u32| text[..start as usize].matches('\n').count() + 1;
    let show = |d: &shaderlens_model::Diagnostic| {
        format!("{}: {}", d.span.map_or(0, |span| line(span.start)), d.message)
    };
    diagnostics.iter().map(show).collect()
}
