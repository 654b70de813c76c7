//! HLSL, from text to the bytes that a run leaves.

mod faults;
mod language;
mod layout;
mod resources;

use crate::support::{Shader, project_shader, words};

/// Every test writes its results here.
const OUT: &str = "RWStructuredBuffer<uint> result;\n";

/// Runs one workgroup with these words in the named buffers, and gives the last buffer's words.
/// WebGPU must agree wherever it has the types.
#[track_caller]
fn run(source: &str, buffers: &[(&str, Vec<u32>)]) -> Vec<u32> {
    let (mut shader, mut arguments) = (Shader::new("shader.hlsl", source), String::new());
    for (name, words) in buffers {
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        shader = shader.with_file(name, bytes);
        arguments += &format!(" --input {name}={name}");
    }
    shader.command("compile --target spirv -o shader.spv").succeeds();
    shader.command("compile --target hlsl").succeeds();
    let [on_cpu, preferred] = ["cpu", "auto"].map(|engine| {
        let last = buffers.last().unwrap().0;
        shader
            .command(&format!("run --engine {engine} --output {last}=after {arguments}"))
            .succeeds();
        words(&shader.file("after"))
    });
    assert_eq!(on_cpu, preferred);
    on_cpu
}

/// Expects `result` to begin with these words, given buffers whose words count up from zero.
#[track_caller]
fn check(source: &str, counting: &[&str], expected: &[u32]) {
    let mut buffers: Vec<_> = counting.iter().map(|&name| (name, (0..256).collect())).collect();
    buffers.push(("result", vec![0; expected.len()]));
    assert_eq!(run(&format!("{OUT}{source}"), &buffers), expected);
}

#[test]
fn a_typed_buffer_is_written() {
    let source = project_shader("traps/hlsl-typed-buffer.hlsl");
    assert_eq!(run(&source, &[("data", vec![0; 4])]), [1, 4, 7, 10]);
}
