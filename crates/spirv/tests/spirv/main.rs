//! These tests need `spirv-val`, `spirv-dis` and `spirv-as`, which `cargo xtask test` installs.

mod code;
mod constants;
mod interface;
mod listing;
mod native;
mod stock;
mod validity;

use shaderlens_model::options::{ReadOptions, Version, WriteOptions};
use shaderlens_model::output::Output;
use shaderlens_model::{Diagnostic, Language, Stage};
use shaderlens_tree::Program;

/// `name` gives the language, and the stage of a `main`.
fn read(name: &str, source: &str) -> Program {
    let (language, stage) = (Language::from_path(name).unwrap(), Stage::from_path(name));
    if language == Language::Wgsl {
        let reading = shaderlens_wgsl::read(source);
        let shaderlens_wgsl::Outcome::Valid(program) = reading.outcome else {
            panic!("{:?}", reading.diagnostics)
        };
        return program;
    }
    let options = ReadOptions { language, stage, ..Default::default() };
    let reading = shaderlens_front::read(source, &options, None);
    reading.program.unwrap_or_else(|| panic!("{:?}", reading.diagnostics))
}

/// Checked by `spirv-val`, under the command that the pane shows.
fn try_write(name: &str, source: &str, options: &WriteOptions) -> Result<Output, Diagnostic> {
    let output = shaderlens_spirv::write(&read(name, source), options)?;
    validate(&output);
    Ok(output)
}

fn validate(output: &Output) {
    let words: Vec<_> = output.commands[0].split(' ').collect();
    tool(words[0], &words[1..words.len() - 1], output);
}

fn write(name: &str, source: &str) -> Output {
    try_write(name, source, &WriteOptions { line_map: true, ..Default::default() }).unwrap()
}

fn try_wgsl(source: &str, options: &WriteOptions) -> Result<Output, Diagnostic> {
    try_write("a.wgsl", source, options)
}

fn wgsl(source: &str) -> Output {
    write("a.wgsl", source)
}

fn version(minor: u8) -> WriteOptions {
    WriteOptions { spirv_version: Some(Version(1, minor)), ..Default::default() }
}

/// Each part is in the listing, or with `!` before it, is not.
#[track_caller]
fn assert_has(output: &Output, parts: &[&str]) {
    for part in parts {
        let (is_wanted, part) = part.strip_prefix('!').map_or((true, *part), |part| (false, part));
        assert_eq!(output.text.contains(part), is_wanted, "{part}\n{}", output.text);
    }
}

/// The instructions whose results have this decoration.
fn decorated(output: &Output, decoration: &str) -> Vec<String> {
    let targets = output.text.lines().filter_map(|line| {
        line.strip_prefix("OpDecorate ")?.strip_suffix(decoration)?.strip_suffix(' ')
    });
    let opcode = |id: &str| {
        let mut lines = output.text.lines();
        let rest = lines.find_map(|line| line.trim().strip_prefix(id)?.strip_prefix(" = "));
        rest.unwrap().split(' ').next().unwrap().to_owned()
    };
    targets.map(opcode).collect()
}

fn tool(name: &str, arguments: &[&str], output: &Output) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, output.binary.as_ref().unwrap()).unwrap();
    let done = std::process::Command::new(name).args(arguments).arg(file.path()).output();
    let done = done.unwrap_or_else(|error| panic!("cannot run {name}: {error}"));
    assert!(done.status.success(), "{}\n{}", String::from_utf8_lossy(&done.stderr), output.text);
    String::from_utf8(done.stdout).unwrap()
}

fn assert_reads_like_spirv_dis(output: &Output) {
    let instructions = |text: &str| -> Vec<String> {
        let lines = text.lines().filter(|line| !line.is_empty() && !line.trim().starts_with(';'));
        lines.map(|line| line.trim_start().into()).collect()
    };
    let (ours, theirs) =
        (instructions(&output.text), instructions(&tool("spirv-dis", &[], output)));
    ours.iter().zip(&theirs).for_each(|(ours, theirs)| assert_eq!(ours, theirs));
    assert_eq!(ours.len(), theirs.len());
}

const SHADERS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/shaders");

fn kernels() -> impl Iterator<Item = String> {
    let files = std::fs::read_dir(format!("{SHADERS}/kernels")).unwrap();
    files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap())
}

/// `path` is under `tests/shaders`.
fn trap(path: &str) -> Output {
    write(path, &std::fs::read_to_string(format!("{SHADERS}/{path}")).unwrap())
}
