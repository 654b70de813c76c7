//! Writes a program as GLSL: 4.60 for OpenGL or Vulkan, or ES 3.00.

mod host;
mod passes;
mod print;
mod raise;
mod types;

use shaderlens_model::Diagnostic;
use shaderlens_model::options::WriteOptions;
use shaderlens_model::output::{LineOrigin, Output};
use shaderlens_tree::{EntryPoint, Program};

/// The longest output. Each entry point repeats all that it uses.
const MAX_BYTES: usize = 64 << 20;

/// A file has one `main`, so macros choose between several entry points. The spans of the error and
/// of the notes are the program's own.
pub fn write(program: &Program, options: &WriteOptions) -> Result<Output, Diagnostic> {
    let (mut raised, flavour) = (raise::raise(program, options)?, options.glsl);
    let entries = std::mem::take(&mut raised.program.entry_points);
    let (mut output, mut names) = (Output::default(), host::Names::default());
    paragraph(&mut output, print::version(flavour), &[LineOrigin::None]);

    for index in 0..entries.len().max(1) {
        let main = entries.get(index).map(|it| EntryPoint { name: "main".into(), ..it.clone() });
        raised.program.entry_points = main.into_iter().collect();
        let shader = print::shader(&raised)?;
        let (header, text) = shader.output.text.split_at(shader.header.0);
        let (header_lines, lines) = shader.output.lines.split_at(shader.header.1);
        if index == 0 {
            paragraph(&mut output, header, header_lines);
        }
        if entries.len() > 1 {
            paragraph(&mut output, &condition(&entries, index), &[LineOrigin::None]);
        }
        paragraph(&mut output, text, lines);
        names.extend(shader.resources);
        if output.text.len() > MAX_BYTES {
            let message = format!("the output is over the limit of {} MiB", MAX_BYTES >> 20);
            return Err(Diagnostic::error(message, None));
        }
    }
    if entries.len() > 1 {
        paragraph(&mut output, "#endif\n", &[LineOrigin::None]);
    }

    for (index, entry) in entries.iter().enumerate() {
        output.commands.push(host::command(flavour, entry.stage, index));
        output.peer_commands.extend(host::peer_command(program.language, flavour, entry));
    }
    raised.program.entry_points = entries;
    output.bindings = host::bindings(&raised, &names);
    output.host_changes = host::changes(&raised, program, &names);
    if !options.line_map {
        output.lines.clear();
    }
    Ok(output)
}

/// The line that opens the section of an entry point. The first needs no macro.
fn condition(entries: &[EntryPoint], index: usize) -> String {
    let name = entries[index].name.escape_default();
    if index > 0 {
        return format!("#elif defined(ENTRY_POINT_{index}) // {name}\n");
    }
    let others: Vec<_> =
        (1..entries.len()).map(|at| format!("!defined(ENTRY_POINT_{at})")).collect();
    format!("#if {} // {name}\n", others.join(" && "))
}

/// Adds whole lines after an empty one, though extensions follow the version at once.
fn paragraph(output: &mut Output, text: &str, lines: &[LineOrigin]) {
    let joins = output.lines.len() == 1 && text.starts_with("#extension");
    if !(output.lines.is_empty() || text.is_empty() || text.starts_with('\n') || joins) {
        output.text.push('\n');
        output.lines.push(LineOrigin::None);
    }
    output.text += text;
    output.lines.extend(lines);
}
