//! What the WGSL for a few of the project's shaders reads like.

use shaderlens_model::Language;
use shaderlens_model::options::{ReadOptions, WriteOptions};
use shaderlens_model::output::{LineOrigin, Output};
use shaderlens_wgsl::Outcome;

fn example(name: &str) -> String {
    std::fs::read_to_string(format!("{}/../../public/examples/{name}", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
}

fn written(language: Language, source: &str) -> Output {
    let program = match (language, ReadOptions { language, ..ReadOptions::default() }) {
        (Language::Wgsl, _) => match shaderlens_wgsl::read(source).outcome {
            Outcome::Valid(program) => program,
            _ => panic!("it does not read:\n{source}"),
        },
        (_, options) => shaderlens_front::read(source, &options, None).program.unwrap(),
    };
    shaderlens_wgsl_out::write(&program, &WriteOptions { line_map: true, ..Default::default() })
        .unwrap()
}

#[test]
fn examples_read_well() {
    let examples = [
        ("blur.hlsl", Language::Hlsl),
        ("generic-reduction.slang", Language::Slang),
        ("ripples.comp", Language::Glsl),
        ("n-body.wgsl", Language::Wgsl),
    ];
    for (name, language) in examples {
        insta::assert_snapshot!(name, written(language, &example(name)).text);
    }
}

#[test]
fn its_own_output_comes_back_unchanged() {
    for name in ["bitonic-sort.wgsl", "life.wgsl", "path-tracer.wgsl", "subgroup-shuffle.wgsl"] {
        let once = written(Language::Wgsl, &example(name)).text;
        assert_eq!(written(Language::Wgsl, &once).text, once, "{name}");
    }
}

#[test]
fn lines_lead_to_their_source() {
    let source = "RWBuffer<float> o;\n[numthreads(1, 1, 1)] void main() {\n  float x = 2;\n  o[0] = x * x;\n}";
    let output = written(Language::Hlsl, source);
    let origin = |part: &str| {
        output.lines[output.text.lines().position(|line| line.contains(part)).unwrap()]
    };
    assert_eq!(
        [origin("@binding"), origin("let x"), origin("x * x")],
        [1, 3, 4].map(LineOrigin::Source)
    );
}

#[test]
fn arrays_of_packed_vectors_move_without_a_copy() {
    let source = "struct S { int3 v[2][2]; int n; }; RWStructuredBuffer<S> b;
        [numthreads(1, 1, 1)] void main() { S s = b[0]; s.n++; b[1] = s; }";
    let text = written(Language::Hlsl, source).text;
    assert_eq!(text.matches("array<array<i32, 3>").count(), 1, "{text}");
    written(Language::Wgsl, &text);
}
