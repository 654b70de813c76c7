//! Writes SPIR-V for Vulkan from the typed tree, and disassembles it.
//!
//! `passes` raises the program, `emit` turns it into instructions, and `finish` adds what follows
//! from the whole module. [`stock`] is apart from all that, and has naga write the module.

mod disassemble;
mod emit;
mod finish;
mod grammar;
mod host;
mod module;
mod passes;
pub mod stock;

use module::Module;
use shaderlens_model::options::{Version, WriteOptions};
use shaderlens_model::output::Output;
use shaderlens_model::{Diagnostic, Language, SourceMap};
use shaderlens_tree::Program;

/// What Vulkan 1.2 takes.
pub const DEFAULT_VERSION: Version = Version(1, 5);

/// Writes the binary and its disassembly.
pub fn write(program: &Program, options: &WriteOptions) -> Result<Output, Diagnostic> {
    let (module, output) = translate(program, options)?;
    Ok(with_listing(output, &module, &program.sources, options))
}

/// Writes the binary alone, leaving `Output::text` and `Output::lines` empty.
pub fn write_binary(program: &Program, options: &WriteOptions) -> Result<Output, Diagnostic> {
    Ok(translate(program, options)?.1)
}

/// The name of every instruction that can be written, with extended ones such as `Sqrt`.
pub fn instruction_names() -> impl Iterator<Item = String> {
    let core = grammar::Op::ALL.iter().map(|op| format!("Op{}", op.name()));
    core.chain(grammar::enumerants::names(b'x').map(String::from))
}

/// The kind and name of every built-in, decoration, execution mode and model, and storage class.
pub fn enumerant_names() -> impl Iterator<Item = (&'static str, &'static str)> {
    let kinds = [
        (b'B', "BuiltIn"),
        (b'D', "Decoration"),
        (b'E', "Mode"),
        (b'X', "Execution Model"),
        (b'S', "Storage Class"),
    ];
    let named = |(code, kind)| grammar::enumerants::names(code).map(move |name| (kind, name));
    kinds.into_iter().flat_map(named)
}

fn translate(program: &Program, options: &WriteOptions) -> Result<(Module, Output), Diagnostic> {
    let minor_version = minor_version(options)?;
    let raised = passes::raise(program, options, minor_version)?;
    let program = &raised.program;
    let mut emitted = emit::emit(program, &raised.owners, minor_version, options.entry.is_none())?;
    // WGSL has no way to say that an index differs between invocations, and lets any do so.
    finish::finish(&mut emitted.module, &emitted.marks, program.language == Language::Wgsl);
    let output = host::describe(&raised, &emitted, options);
    let mut module = emitted.module;
    if options.debug_info {
        let name = host::file_name(program);
        finish::add_debug_info(&mut module, &program.sources, program.language, &name);
    }
    let binary = Some(module.to_bytes()?);
    Ok((module, Output { binary, ..output }))
}

fn minor_version(options: &WriteOptions) -> Result<u8, Diagnostic> {
    match options.spirv_version.unwrap_or(DEFAULT_VERSION) {
        Version(1, minor @ ..=6) => Ok(minor),
        Version(major, minor) => {
            let message = format!("there is no SPIR-V {major}.{minor}; pick one from 1.0 to 1.6");
            Err(Diagnostic::error(message, None))
        }
    }
}

fn with_listing(
    output: Output,
    module: &Module,
    sources: &SourceMap,
    options: &WriteOptions,
) -> Output {
    let listing = disassemble::disassemble(module, options.line_map.then_some(sources));
    let lines = if options.line_map { listing.lines } else { Vec::new() };
    Output { text: listing.text, lines, ..output }
}
