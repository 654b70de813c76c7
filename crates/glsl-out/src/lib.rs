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
    directive(&mut output, print::version(flavour));

    // The first entry point needs no macro, so it is the `#else`.
    for index in (1..entries.len()).chain([0]) {
        let entry = entries.get(index);
        if let Some(entry) = entry.filter(|_| entries.len() > 1) {
            let condition = match index {
                0 => "#else".into(),
                1 => "#if defined(ENTRY_POINT_1)".into(),
                _ => format!("#elif defined(ENTRY_POINT_{index})"),
            };
            directive(&mut output, "");
            directive(&mut output, &format!("{condition} // {}", entry.name.escape_default()));
        }
        let main = entry.map(|entry| EntryPoint { name: "main".into(), ..entry.clone() });
        raised.program.entry_points = main.into_iter().collect();
        let shader = print::shader(&raised, index == usize::from(entries.len() > 1))?;
        if !shader.output.text.starts_with('#') {
            directive(&mut output, "");
        }
        output.text += &shader.output.text;
        output.lines.extend(shader.output.lines);
        names.extend(shader.resources);
        if output.text.len() > MAX_BYTES {
            let message = format!("the output is over the limit of {} MiB", MAX_BYTES >> 20);
            return Err(Diagnostic::error(message, None));
        }
    }
    if entries.len() > 1 {
        directive(&mut output, "");
        directive(&mut output, "#endif");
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

fn directive(output: &mut Output, line: &str) {
    output.text.extend([line, "\n"]);
    output.lines.push(LineOrigin::None);
}
