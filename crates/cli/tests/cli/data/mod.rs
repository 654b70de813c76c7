//! Data files, in and out.

mod arrays;
mod pictures;
mod tables;

use crate::support::{Outcome, Shader};

/// A shader that changes nothing, and whose `data` has this WGSL type.
fn holding(ty: &str, script: &str) -> Shader {
    let script: String = script.split(';').map(|line| format!("//! {line}\n")).collect();
    let space = if ty.starts_with("texture") { "" } else { "<storage, read_write>" };
    let source = format!(
        "enable f16;\n{script}
        struct Point {{ at: vec3f, id: i32, tags: array<u32, 2> }}
        struct Cloud {{ turn: mat2x2f, count: u32, points: array<Point> }}
        @group(0) @binding(0) var{space} data: {ty};
        @compute @workgroup_size(1) fn main() {{}}"
    );
    Shader::new("a.wgsl", &source)
}

/// Loads a file into `data`, and prints that as JSON.
fn load(ty: &str, name: &str, contents: impl AsRef<[u8]>) -> Outcome {
    let shader = holding(ty, "").with_file(name, contents);
    let mut outcome =
        shader.command(&format!("run --engine cpu --input data={name} --output data=out.json"));
    if outcome.status == 0 {
        outcome.stdout = String::from_utf8(shader.file("out.json")).unwrap();
    }
    outcome
}

#[track_caller]
fn loaded(ty: &str, name: &str, contents: impl AsRef<[u8]>) -> String {
    load(ty, name, contents).succeeds().stdout
}

#[test]
fn every_kind_of_memory_comes_back_bit_for_bit_from_every_format() {
    for (ty, script) in [
        ("array<f32>", "buffer data = 0.1, -0.0, nan, inf, -inf, 1e-40, 3.4e38, 7.038531e-26"),
        ("array<u32>", "buffer data = 0xffffffff, 0"),
        ("array<f16>", "buffer data 6 = randn(1)"),
        ("array<vec3f>", "buffer data 3 = randn(1)"),
        ("array<mat2x3f>", "buffer data 3 = randn(1)"),
        ("array<array<i32, 40>>", "buffer data 2 = i - 9"),
        ("array<Point>", "buffer data 3 = i * 7 + c"),
        ("Cloud", "buffer data 2 = i + c; set data.turn = 1, 2, 3, 4; set data.count = 2"),
        ("Point", "set data = 1, 2, 3, -4, 5, 6"),
        ("vec4f", "set data = 1, 2, 3, 4"),
        ("f32", "set data = 1.5"),
        ("texture_storage_2d<rgba8unorm, write>", "texture data 5 3 = rand(1)"),
        ("texture_storage_2d<r32sint, write>", "texture data 5 3 = x - y"),
        ("texture_storage_2d<rgba16float, write>", "texture data 2 3 = randn(1)"),
        ("texture_storage_1d<rg32float, write>", "texture data 5 = randn(1)"),
        ("texture_storage_3d<r32float, write>", "texture data 2 3 4 = randn(1)"),
        ("texture_2d_array<u32>", "texture data 2 3 3 = i + c"),
        ("texture_cube<f32>", "texture data 2 2 = rand(1)"),
    ] {
        let (saver, loader) = (holding(ty, script), holding(ty, ""));
        let outputs =
            ["bin", "csv", "json", "npy"].map(|it| format!("--output data=d.{it}")).join(" ");
        saver.command(&format!("run --engine cpu {outputs}")).succeeds();
        for file in ["d.csv", "d.json", "d.npy"] {
            std::fs::copy(saver.path(file), loader.path(file)).unwrap();
            let outcome = loader
                .command(&format!("run --engine cpu --input data={file} --output data=d.bin"));
            assert!(
                outcome.status == 0 && !outcome.stderr.contains("warning"),
                "{ty} {file}: {outcome:?}"
            );
            assert_eq!(loader.file("d.bin"), saver.file("d.bin"), "{ty} {file}");
        }
    }
}

#[test]
fn a_tensor_takes_a_files_shape() {
    let source = "#version 460\n#extension GL_ARM_tensors : enable
        layout(local_size_x = 1) in;
        layout(binding = 0) uniform tensorARM<int, 2> data;
        void main() {}";
    let shader = Shader::new("a.comp", source)
        .with_file("0.json", "[[1,2,3],[4,5,6]]")
        .with_file("m.csv", "1,2,3\n4,5,6");
    for (from, to) in
        [("0.json", "1.npy"), ("1.npy", "2.csv"), ("2.csv", "3.json"), ("m.csv", "4.json")]
    {
        shader
            .command(&format!("run --engine cpu --input data={from} --output data={to}"))
            .succeeds();
    }
    assert_eq!([shader.file("3.json"), shader.file("4.json")], [b"[[1,2,3],[4,5,6]]"; 2]);
    shader
        .with_file("deep.json", "[[[1,2],[3,4]],[[5,6],[7,8]]]")
        .command("run --input data=deep.json")
        .fails(1, &["rank 2"]);
}

#[test]
fn sizes_can_follow_a_file_that_no_line_declares() {
    let source = "//! buffer total len(data) * 2
        StructuredBuffer<float> data; RWStructuredBuffer<float> total, other;
        [numthreads(1, 1, 1)] void main() {}";
    let shader = Shader::new("a.hlsl", source).with_file("d.csv", "7\n".repeat(100));
    shader.command("run --engine cpu --input data=d.csv --output total=t.bin").succeeds();
    assert_eq!(shader.file("t.bin").len(), 800);
}

#[test]
fn a_file_may_be_shorter_than_the_list_that_it_replaces() {
    let shader = holding("array<u32>", "buffer data = 1, 2, 3, 4").with_file("d.json", "[9]");
    shader.command("run --engine cpu --input data=d.json --output data=out.json").succeeds();
    assert_eq!(shader.file("out.json"), b"[9]");
}

#[test]
fn formats_that_are_not_known_are_refused_by_name() {
    for name in ["a.avif", "a.HEIC", "a.exr", "a.npz", "a.xlsx"] {
        load("array<u32>", name, [0; 16]).fails(2, &[name, "not read"]);
    }
    for name in ["a.jpg", "a.exr", "a.tsv"] {
        holding("array<u32>", "")
            .command(&format!("run --output data={name}"))
            .fails(2, &["saved only as"]);
    }
}
