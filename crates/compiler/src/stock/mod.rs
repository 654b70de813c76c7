//! naga's own reading and writing: for output that is to be what wgpu emits, and for the extensions of
//! wgpu's that the typed tree cannot hold.

mod reflect;
mod writers;

use crate::translation::Translation;
use naga::front::wgsl::ParseError;
use shaderlens_ir::passes::{sentence, validate};
use shaderlens_ir::{Lowered, from_naga_span};
use shaderlens_model::options::{Target, WriteOptions};
use shaderlens_model::output::{LineOrigin, Output};
use shaderlens_model::{Diagnostic, Language, SourceMap};
use shaderlens_wgsl_out::Consumer;

/// The text must be within our own reader's limits, which keep naga's inside the stack.
pub fn read(text: &str) -> Result<Lowered, Diagnostic> {
    let module = naga::front::wgsl::parse_str(text).map_err(|error| describe(&error))?;
    let reflection = reflect::reflect(&module, &validate(&module)?);
    Ok(Lowered { module, reflection, sources: SourceMap::new(text), ..Lowered::default() })
}

fn describe(error: &ParseError) -> Diagnostic {
    let mut labels =
        error.labels().filter_map(|(span, label)| Some((from_naga_span(span)?, label)));
    let mut diagnostic =
        Diagnostic::error(sentence(error.message()), labels.next().map(|(span, _)| span));
    for (span, label) in labels.filter(|(_, label)| !label.is_empty()) {
        diagnostic = diagnostic.with_note(sentence(label), span);
    }
    error.notes().fold(diagnostic, |diagnostic, note| diagnostic.with_note(sentence(note), None))
}

/// Writes what wgpu would make of the shader, or gives wgpu's reason for refusing it. Other languages
/// reach wgpu as the WGSL that we write for them.
pub fn write(
    lowered: &Lowered,
    target: Target,
    options: &WriteOptions,
) -> Result<Output, Diagnostic> {
    let write = |stock: &Lowered, options: &WriteOptions| {
        writers::write(Translation::new(stock, target, options)?)
    };
    let refused = |subject: &str, error: Diagnostic| Diagnostic {
        message: format!("wgpu refuses {subject}: {}", error.message),
        ..error
    };
    let Some(program) = &lowered.program else { return write(lowered, options) };
    if program.language == Language::Wgsl {
        let stock = read(&lowered.sources.files()[0].text).map_err(|it| refused("this", it))?;
        return write(&Lowered { reflection: lowered.reflection.clone(), ..stock }, options);
    }
    let plain = WriteOptions { safety: Default::default(), ..options.clone() };
    let between = shaderlens_wgsl_out::write_as(program, &plain, Consumer::Naga)?;
    // Places in the generated text mean nothing to the user.
    let unplaced = |mut diagnostic: Diagnostic| {
        diagnostic.notes.retain(|note| note.span.is_none());
        Diagnostic { span: None, ..diagnostic }
    };
    let stock = read(&between.text).map_err(|it| refused("the WGSL for this", unplaced(it)))?;
    let rest = WriteOptions { entry: None, constants: Vec::new(), ..options.clone() };
    let mut output = write(&stock, &rest).map_err(unplaced)?;
    for origin in &mut output.lines {
        if let LineOrigin::Source(line) = *origin {
            *origin = between.lines.get(line as usize - 1).copied().unwrap_or_default();
        }
    }
    output.notes =
        between.notes.into_iter().chain(output.notes.into_iter().map(unplaced)).collect();
    output.host_changes.extend(between.host_changes);
    Ok(output)
}
