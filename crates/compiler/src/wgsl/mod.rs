//! Reads WGSL with naga, and repairs what naga refuses of the WGSL that Chrome takes.

mod reflect;

use crate::Reading;
use shaderlens_ir::passes::{sentence, validate};
use shaderlens_ir::{Program, from_naga_span};
use shaderlens_model::{Diagnostic, Span};

pub fn read(text: &str) -> Reading {
    let program = || {
        let module = naga::front::wgsl::parse_str(&for_naga(text)).map_err(|error| {
            let span = error.labels().find_map(|(span, _)| from_naga_span(span));
            Diagnostic::error(sentence(error.message()), span)
        })?;
        let info = validate(&module)?;
        let reflection = reflect::reflect(&module, &info, &|_| Span::default());
        Ok(Program { module, reflection, ..Program::default() })
    };
    match program() {
        Ok(program) => Reading { program: Some(program), ..Reading::default() },
        Err(error) => Reading::failed(error),
    }
}

pub fn for_naga(text: &str) -> String {
    ["enable subgroups;", "enable subgroups_f16;"]
        .iter()
        .fold(text.to_owned(), |text, line| text.replace(line, &" ".repeat(line.len())))
}
