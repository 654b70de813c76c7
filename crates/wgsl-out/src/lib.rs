//! Writes a program as WGSL: for people and browsers, and for wgpu.

mod host;
mod needs;
mod passes;
mod print;
mod raise;
mod support;

pub use needs::{Feature, Needs};

use passes::{literals, names, uniformity};
use shaderlens_interface::{Api, Bindings};
use shaderlens_model::Diagnostic;
use shaderlens_model::options::{Safety, WriteOptions};
use shaderlens_model::output::Output;
use shaderlens_raise::{Reach, boundary, flow, select};
use shaderlens_tree::{GlobalId, Program, Storage};

/// The compiler that will read the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Consumer {
    Browser,
    /// wgpu on a native GPU. It has 64-bit types, more atomics and arrays of resources, asks for no
    /// proof of uniformity, and lacks the newer features of the language.
    Naga,
}

#[derive(Clone, Copy, Debug)]
pub struct Environment {
    pub consumer: Consumer,
    /// Without it, halves are held in `f32` and rounded after each operation.
    pub has_f16: bool,
    pub safety: Safety,
    pub line_map: bool,
}

#[derive(Debug)]
pub struct Module {
    pub output: Output,
    /// As it was printed, so each resource has the type and the access that it is declared with.
    pub program: Program,
    /// What the entry points are called in the text.
    pub entries: Vec<String>,
    pub needs: Needs,
}

/// The spans of the error and of the notes are the program's own.
pub fn write(program: &Program, options: &WriteOptions) -> Result<Output, Diagnostic> {
    write_as(program, options, Consumer::Browser)
}

pub fn write_as(
    source: &Program,
    options: &WriteOptions,
    consumer: Consumer,
) -> Result<Output, Diagnostic> {
    // Bindings and the types of textures are those of the whole source, as in its reflection.
    let mut program = select(source, None)?;
    flow::set_overrides(&mut program, &options.constants)?;
    let mut bindings = boundary::bind_resources(&mut program, Api::WebGpu, &options.shifts)?;
    if options.entry.is_some() {
        program = select(&program, options.entry.as_deref())?;
    }
    let WriteOptions { safety, line_map, .. } = *options;
    let environment = Environment { consumer, has_f16: true, safety, line_map };
    let output = write_for(program, &mut bindings, &environment)?.output;
    let peer_commands = host::peer_commands(source, options, &output).unwrap_or_default();
    Ok(Output { peer_commands, ..output })
}

/// Writes a program that `bind_resources` has seen, and keeps every binding.
pub fn write_for(
    mut program: Program,
    bindings: &mut Bindings,
    environment: &Environment,
) -> Result<Module, Diagnostic> {
    let consumer = environment.consumer;
    let is_settable = |storage| matches!(storage, Storage::Override { derived: false, .. });
    let settable =
        (0..).map(GlobalId).zip(&program.globals).filter(|(_, it)| is_settable(it.storage));
    let overrides: Vec<_> = settable.map(|(id, global)| (id, global.name.clone())).collect();
    let entries: Vec<_> = program.entry_points.iter().map(|entry| entry.name.clone()).collect();

    let mut remarks = Output::default();

    raise::raise(&mut program, bindings, environment, &mut remarks)?;
    literals::prune_written(&mut program, consumer == Consumer::Browser);
    literals::choose_suffixes(&mut program, consumer == Consumer::Naga);
    // WebGPU refuses a value for an override that the module lacks, so unused ones stay.
    let mut reach = Reach::of(&program);
    for (id, name) in overrides.iter().filter(|(id, _)| is_settable(program[*id].storage)) {
        let is_wide = program.types.scalar_of(program[*id].ty).is_some_and(|it| it.size() == 8);
        if is_wide && !reach.has_global(*id) {
            remarks
                .host_changes
                .push(format!("give `{name}` no value: it is unused, and left out"));
        } else {
            reach.add_global(&program, *id);
        }
    }
    let needs = Needs::of(&program, &reach, consumer)?;
    let extensions = needs.0.iter().filter_map(|(feature, _)| feature.extension(consumer));
    let rules = uniformity::broken_rules(&program, consumer)?.into_iter();
    let directives: Vec<_> = (extensions.map(|name| format!("enable {name};")))
        .chain(rules.map(|name| format!("diagnostic(off, {name});")))
        .collect();

    remarks.host_changes.splice(..0, bindings.host_changes.iter().cloned());
    host::note_features(&program, &reach, &needs, &mut remarks);
    names::unhide_built_ins(&mut program, &reach);
    let names = print::names(&program, &reach);
    host::note_renamed(&program, &names, &overrides, &entries, &mut remarks);
    let entries =
        program.entry_points.iter().map(|it| names.function(it.function).into()).collect();
    let printed =
        print::module(&program, &reach, names, &directives, (consumer, environment.line_map))?;
    let bindings = host::binding_table(&program, &reach, bindings);
    let output = Output { text: printed.text, lines: printed.lines, bindings, ..remarks };
    Ok(Module { output, program, entries, needs })
}
