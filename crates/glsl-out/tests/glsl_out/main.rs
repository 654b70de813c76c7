//! Tests of the text, the bindings and the errors. Those that run it are in the command line's tests.

mod es;
mod opengl;
mod vulkan;

use shaderlens_model::options::{GlslFlavour, ReadOptions, WriteOptions};
use shaderlens_model::output::Output;
use shaderlens_model::{Diagnostic, Language, Stage};
use shaderlens_tree::Program;
use shaderlens_wgsl::Outcome;

/// The extension of the name gives the language.
#[track_caller]
fn read(name: &str, source: &str) -> Program {
    let (language, stage) = (Language::from_path(name).unwrap(), Stage::from_path(name));
    if language == Language::Wgsl {
        let reading = shaderlens_wgsl::read(source);
        let Outcome::Valid(program) = reading.outcome else { panic!("{:?}", reading.diagnostics) };
        return program;
    }
    let options = ReadOptions { language, stage, ..ReadOptions::default() };
    let reading = shaderlens_front::read(source, &options, None);
    reading.program.unwrap_or_else(|| panic!("{:?}\n{source}", reading.diagnostics))
}

#[track_caller]
fn try_write(name: &str, source: &str, glsl: GlslFlavour) -> Result<Output, Diagnostic> {
    let options = WriteOptions { glsl, line_map: true, ..WriteOptions::default() };
    shaderlens_glsl_out::write(&read(name, source), &options)
}

/// Each entry point of the output must read back.
#[track_caller]
fn write(name: &str, source: &str, flavour: GlslFlavour) -> Output {
    let output = try_write(name, source, flavour).unwrap();
    assert_eq!(output.lines.len(), output.text.lines().count());
    for (index, command) in output.commands.iter().enumerate() {
        let stage = command.split(' ').skip_while(|word| *word != "-S").nth(1).unwrap();
        let chosen = output.text.replacen('\n', &format!("\n#define ENTRY_POINT_{index}\n"), 1);
        read(&format!("out.{stage}"), &chosen);
    }
    output
}

fn project_file(path: &str) -> String {
    std::fs::read_to_string(format!("{}/../../{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no `{part}` in:\n{text}"));
}

/// Each row of the binding table.
fn slots(output: &Output) -> Vec<String> {
    output.bindings.iter().map(|row| format!("{}: {}", row.name, row.output_slot)).collect()
}

#[test]
fn whole_shaders_read_well() {
    let material = "tests/shaders/glsl-output/material.hlsl";
    for (name, path, flavour) in [
        ("material_opengl", material, GlslFlavour::OpenGl),
        ("material_vulkan", material, GlslFlavour::Vulkan),
        ("material_es", material, GlslFlavour::Es),
        ("ripples", "public/examples/ripples.comp", GlslFlavour::OpenGl),
        ("histogram", "public/examples/histogram.wgsl", GlslFlavour::OpenGl),
    ] {
        let output = write(path, &project_file(path), flavour);
        let beside = [&output.commands[..], &slots(&output), &output.host_changes].concat();
        insta::assert_snapshot!(name, format!("{}\n{}", output.text, beside.join("\n")));
    }
}
