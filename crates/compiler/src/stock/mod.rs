//! WGSL as naga itself reads it: for output that is to be what wgpu emits, and for the extensions of
//! wgpu's that the typed tree cannot hold.

mod reflect;

use crate::Consumer;
use crate::targets::{Translation, Writer, Written, wgsl};
use naga::front::wgsl::ParseError;
use shaderlens_ir::passes::{sentence, validate};
use shaderlens_ir::{Lowered, from_naga_span};
use shaderlens_model::options::{Target, WriteOptions};
use shaderlens_model::output::{LineOrigin, Output};
use shaderlens_model::{Diagnostic, Language, SourceMap};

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

/// Has `writer` write what wgpu would make of the shader, or gives wgpu's reason for refusing it.
/// Other languages reach wgpu as the WGSL that we write for them.
pub fn write_as_wgpu(writer: Writer, lowered: &Lowered, options: &WriteOptions) -> Written {
    let refused = |subject: &str, error: Diagnostic| {
        vec![Diagnostic { message: format!("wgpu refuses {subject}: {}", error.message), ..error }]
    };
    if lowered.reflection.language == Language::Wgsl {
        let stock =
            read(&lowered.sources.files()[0].text).map_err(|error| refused("this", error))?;
        return writer(&Lowered { reflection: lowered.reflection.clone(), ..stock }, options);
    }
    let between = generated_wgsl(lowered, options).map_err(|error| vec![error])?;
    // Places in the generated text mean nothing to the user.
    let unplaced = |mut diagnostic: Diagnostic| {
        diagnostic.notes.retain(|note| note.span.is_none());
        Diagnostic { span: None, ..diagnostic }
    };
    let stock =
        read(&between.text).map_err(|error| refused("the WGSL for this", unplaced(error)))?;
    let written = writer(&stock, &WriteOptions { entry: None, ..options.clone() });
    let mut output =
        written.map_err(|errors| errors.into_iter().map(unplaced).collect::<Vec<_>>())?;
    for origin in &mut output.lines {
        if let LineOrigin::Source(line) = *origin {
            *origin = between.lines.get(line as usize - 1).copied().unwrap_or_default();
        }
    }
    output.notes =
        between.notes.into_iter().chain(output.notes.into_iter().map(unplaced)).collect();
    Ok(output)
}

fn generated_wgsl(lowered: &Lowered, options: &WriteOptions) -> Result<Output, Diagnostic> {
    let options = WriteOptions { safety: Default::default(), ..options.clone() };
    wgsl::write_for(Translation::new(lowered, Target::Wgsl, &options)?, Consumer::Native)
}
