//! The text, commands and tables that each language gets as HLSL.

mod buffers;
mod compilers;
mod drop_in;
mod expressions;
mod models;
mod stages;

use shaderlens_model::options::{ReadOptions, WriteOptions};
use shaderlens_model::output::Output;
use shaderlens_model::{Diagnostic, Language, Stage};
use shaderlens_wgsl::Outcome;

/// The name's extension gives the language, and the stage of GLSL.
fn try_write(name: &str, source: &str, options: &WriteOptions) -> Result<Output, Diagnostic> {
    let (language, stage) = (Language::from_path(name).unwrap(), Stage::from_path(name));
    let program = if language == Language::Wgsl {
        let reading = shaderlens_wgsl::read(source);
        let Outcome::Valid(program) = reading.outcome else { panic!("{:?}", reading.diagnostics) };
        program
    } else {
        let options = ReadOptions { language, stage, ..ReadOptions::default() };
        let reading = shaderlens_front::read(source, &options, None);
        reading.program.unwrap_or_else(|| panic!("{:?}", reading.diagnostics))
    };
    shaderlens_hlsl_out::write(&program, options)
}

/// It also checks that the text reads back.
#[track_caller]
fn write(name: &str, source: &str) -> Output {
    let output = try_write(name, source, &WriteOptions::default()).unwrap();
    let options = ReadOptions { language: Language::Hlsl, ..ReadOptions::default() };
    let reading = shaderlens_front::read(&output.text, &options, None);
    assert!(reading.program.is_some(), "{}\n{:?}", output.text, reading.diagnostics);
    output
}

/// `path` starts at the root of the repository.
#[track_caller]
fn write_file(path: &str) -> Output {
    let source = std::fs::read_to_string(format!("{}/../../{path}", env!("CARGO_MANIFEST_DIR")));
    write(path, &source.unwrap())
}

#[track_caller]
fn assert_has(output: &Output, parts: &[&str]) {
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    for part in parts {
        assert!(words(&output.text).contains(&words(part)), "no `{part}` in:\n{}", output.text);
    }
}

fn slots(output: &Output) -> Vec<String> {
    output.bindings.iter().map(|it| format!("{}: {}", it.name, it.output_slot)).collect()
}

fn kernel(declarations: &str, body: &str) -> String {
    format!(
        "{declarations}
        @group(0) @binding(0) var<storage, read_write> o: array<i32, 8>;
        @compute @workgroup_size(1) fn main() {{ {body} }}"
    )
}

#[test]
fn examples_read_like_their_sources() {
    for name in ["blur.hlsl", "generic-reduction.slang", "histogram.wgsl", "ripples.comp"] {
        insta::assert_snapshot!(name, write_file(&format!("public/examples/{name}")).text);
    }
}
