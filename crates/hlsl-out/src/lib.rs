//! Writes a program as HLSL 2021: `passes` raises the tree into what HLSL can say, and `print` spells it.

mod commands;
mod model;
mod passes;
mod print;

use shaderlens_model::Diagnostic;
use shaderlens_model::options::WriteOptions;
use shaderlens_model::output::Output;
use shaderlens_tree::Program;

/// The spans of the error and of the notes are the program's own.
pub fn write(source: &Program, options: &WriteOptions) -> Result<Output, Diagnostic> {
    let asked = model::Asked::new(options.shader_model)?;
    let passes::Raised { mut program, reach, bindings, mut remarks } =
        passes::raise(source, options, asked)?;
    let model = model::choose(&program, &reach, asked)?;
    let names = print::names(&mut program, &reach, model);
    passes::relax(&mut program, &|function| names.is_overloaded(function));

    let entry_names: Vec<_> =
        program.entry_points.iter().map(|it| names.function(it.function).to_owned()).collect();
    let entries = || program.entry_points.iter().zip(&entry_names);
    for (entry, name) in entries().filter(|(entry, name)| entry.name != **name) {
        remarks.change(format!("the entry point `{}` is called `{name}`", entry.name));
    }
    Ok(Output {
        commands: entries().map(|(entry, name)| commands::own(model, entry.stage, name)).collect(),
        peer_commands: entries().filter_map(|it| commands::peer(&program, model, it.0)).collect(),
        host_changes: remarks.host_changes,
        notes: remarks.notes,
        bindings,
        ..print::print(&program, &reach, names, model).finish(options.line_map)?
    })
}
