//! Reads WGSL with naga, and repairs what naga refuses of the WGSL that Chrome takes.

mod alignments;
mod buffer_views;
mod constant_arrays;
mod constant_vectors;
mod declarations;
mod extensions;
mod half_frexp;
mod lane_ids;
mod limits;
mod linear_indexing;
mod patched;
mod printf_vectors;
mod reflect;
mod repairs;
mod returns;
mod standard_layout;
mod statement_spans;
mod tokens;

use crate::Reading;
use extensions::Extensions;
use naga::Module;
use naga::front::wgsl::ParseError;
use naga::valid::ModuleInfo;
use patched::Patched;
use shaderlens_ir::passes::{bind_arguments, is_global_pointer, rewrite, sentence, validate};
use shaderlens_ir::{Lowered, from_naga_span};
use shaderlens_model::{Diagnostic, Span};
use tokens::Tokens;

/// Each repair means parsing again. This many bytes may be parsed again, in as many rounds.
const REPAIR_BYTES: usize = 8 << 20;
const REPAIR_ROUNDS: usize = 64;

struct Parsed {
    module: Module,
    info: ModuleInfo,
    /// By global.
    declared_types: Vec<naga::Handle<naga::Type>>,
}

/// `text` has had its pasted lines blanked.
pub fn read(text: &str) -> Reading {
    let tokens = Tokens::new(text);
    let checks = [limits::check_characters, limits::check_chains, constant_arrays::check];
    if let Err(error) = checks.iter().try_for_each(|check| check(&tokens)) {
        return Reading::failed(error);
    }
    let mut extensions = Extensions::find(&tokens);
    let mut patched = Patched::new(text);
    let views = buffer_views::disguise(&tokens);
    let vectors = constant_vectors::spell_out(&tokens);
    extensions.buffer_views = !views.is_empty();
    patched.apply(
        std::mem::take(&mut extensions.edits).into_iter().chain(views).chain(vectors).collect(),
    );
    let alignments = alignments::Alignments::spell_out(&mut patched);
    let outcome = parse_with_repairs(&mut patched, &extensions);
    let mut reading = Reading { diagnostics: extensions.notes, ..Reading::default() };
    match outcome {
        Ok(Parsed { mut module, info, declared_types }) => {
            patched.restore_spans(&mut module);
            statement_spans::fill(&mut module, &tokens);
            let uses = |entry, global: naga::Handle<naga::GlobalVariable>| {
                !info.get_entry_point(entry)[global].is_empty()
            };
            let reflection =
                reflect::reflect(&module, &declared_types, &alignments, &tokens, &uses);
            reading.lowered = Some(Lowered {
                module,
                sources: shaderlens_model::SourceMap::new(text),
                reflection,
                ..Lowered::default()
            });
        }
        Err(mut error) => {
            patched.restore_diagnostic(&mut error);
            let says = |it: &str| {
                it.contains("laying out") || it.contains("too large") || it.contains("size exceeds")
            };
            if error.span.is_none() && says(&error.message) {
                error = Diagnostic::error(
                    "a type is larger than the limit of 2 GiB",
                    limits::longest_array(&tokens),
                );
            }
            reading.diagnostics.push(error);
            reading.declarations = declarations::reflect(&tokens);
        }
    }
    reading
}

/// The same text with the directives that Chrome has retired blanked.
pub fn for_browser(text: &str) -> String {
    let mut patched = Patched::new(text);
    patched.apply(extensions::blank_retired(&Tokens::new(text)));
    patched.text.into_owned()
}

fn parse_with_repairs(
    patched: &mut Patched,
    extensions: &Extensions,
) -> Result<Parsed, Diagnostic> {
    let (mut bytes, mut rounds) = (0, 0);
    loop {
        let error = match parse(&patched.text, extensions) {
            Ok(parsed) => return Ok(parsed),
            Err(error) => error,
        };
        let edits = repairs::edits_for(&Tokens::new(&patched.text), &error);
        bytes += patched.text.len() + edits.iter().map(|edit| edit.text.len()).sum::<usize>();
        rounds += 1;
        if edits.is_empty() || bytes > REPAIR_BYTES || rounds > REPAIR_ROUNDS {
            return Err(error);
        }
        patched.apply(edits);
    }
}

fn parse(text: &str, extensions: &Extensions) -> Result<Parsed, Diagnostic> {
    let mut module = naga::front::wgsl::parse_str(text).map_err(|error| describe(text, &error))?;
    limits::check_types(&module)?;
    repairs::long_arrays::join(&mut module);
    extensions.restore(&mut module);
    crate::passes::long_chains::run(&mut module);
    if !text.contains("wgpu_int16") {
        half_frexp::widen_exponents(&mut module);
    }
    for function in shaderlens_ir::passes::visit::functions_mut(&mut module) {
        if !returns::complete(function) {
            let name = function.name.as_deref().unwrap_or_default();
            return Err(missing_return(text, name, &function.body));
        }
    }
    bind_arguments(&mut module, is_global_pointer)?;
    if extensions.buffer_views {
        buffer_views::resolve(&mut module)?;
    }
    rewrite(&mut module, &mut lane_ids::UnsignedLaneIds);
    rewrite(&mut module, &mut printf_vectors::PrintfVectors);
    if extensions.linear_indexing {
        linear_indexing::derive(&mut module);
    }
    let declared_types = standard_layout::lower(&mut module);
    let info = validate(&module).map_err(|mut error| {
        // naga keeps no span for an entry point.
        let named =
            |entry: &&naga::EntryPoint| error.message.ends_with(&format!("`{}`", entry.name));
        if let (None, Some(entry)) = (error.span, module.entry_points.iter().find(named)) {
            error.span = function_span(text, &entry.name, |name, _| name);
        }
        error
    })?;
    Ok(Parsed { module, info, declared_types })
}

fn missing_return(text: &str, name: &str, body: &naga::Block) -> Diagnostic {
    let mut bare_return = None;
    shaderlens_ir::passes::visit::statements(body, &mut |statement, span| {
        if matches!(statement, naga::Statement::Return { value: None }) {
            bare_return = bare_return.or(from_naga_span(span));
        }
    });
    let span = bare_return.or_else(|| function_span(text, name, |_, closing_brace| closing_brace));
    Diagnostic::error(format!("`{name}` must return a value here"), span)
}

/// `pick` chooses between the function's name and its closing brace.
fn function_span(text: &str, name: &str, pick: fn(usize, usize) -> usize) -> Option<Span> {
    let tokens = Tokens::new(text);
    let (name, body) = tokens.functions().find(|&(at, _)| tokens.text(at) == name)?;
    Some(tokens.span(pick(name, body.end - 1)))
}

fn describe(text: &str, error: &ParseError) -> Diagnostic {
    let tokens = Tokens::new(text);
    if error.notes().chain([error.message()]).any(|note| note.contains("recursion limit")) {
        let message = "expressions and blocks are nested past the limit of the WGSL parser";
        return Diagnostic::error(message, limits::deepest_bracket(&tokens));
    }

    let mut labels =
        error.labels().filter_map(|(span, label)| Some((from_naga_span(span)?, label)));
    let first = labels.next();
    let span = first.map(|(span, _)| span);
    if let Some(message) = span.and_then(|span| extensions::unsupported_feature(&tokens, span)) {
        return Diagnostic::error(message, span);
    }
    let mut diagnostic = Diagnostic::error(sentence(error.message()), span);
    for (span, label) in labels.filter(|(_, label)| !label.is_empty()) {
        diagnostic = diagnostic.with_note(sentence(label), span);
    }
    error.notes().fold(diagnostic, |diagnostic, note| diagnostic.with_note(sentence(note), None))
}
