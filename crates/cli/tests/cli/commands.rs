//! Flags, exit statuses and what is printed.

use crate::support::{ENGINES, Shader, floats, words};

const DOUBLE: &str = "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
@compute @workgroup_size(2) fn main(@builtin(global_invocation_id) id: vec3u) { data[id.x] *= 2u; }
";

const POINTS: &str = "//! buffer points 2
//! set points.at = i + 0.5, -i
//! set points[1].id = 7
struct Point { at: vec2f, id: i32 }
@group(0) @binding(0) var<storage, read_write> points: array<Point>;
@compute @workgroup_size(1) fn main() { points[0].id = -1; }
";

#[test]
fn compile_writes_text_and_binaries() {
    let shader = Shader::new("a.wgsl", DOUBLE);
    assert!(
        shader.command("compile --target hlsl").succeeds().stdout.contains("[numthreads(2, 1, 1)]")
    );
    assert!(
        shader
            .command("compile --target spirv-asm")
            .succeeds()
            .stdout
            .contains("OpEntryPoint GLCompute")
    );
    shader.command("compile --target spirv -o a.spv").succeeds();
    assert_eq!(words(&shader.file("a.spv"))[0], 0x0723_0203);
    let json: serde_json::Value =
        serde_json::from_str(&shader.command("compile -t hlsl --json").succeeds().stdout).unwrap();
    assert!(json["output"]["text"].as_str().unwrap().contains("numthreads"));
}

#[test]
fn a_fault_is_placed_by_line_and_column_in_characters() {
    for start in ["", "\u{feff}"] {
        let shader = Shader::new("a.wgsl", &format!("{start}/* é */ const a = oops;\r\n"));
        shader.command("compile --target hlsl").fails(1, &["a.wgsl:1:19"]);
        shader.command("run").fails(1, &["a.wgsl:1:19"]);
    }
}

#[test]
fn every_line_ending_counts_once() {
    let shader = Shader::new("a.wgsl", "// one\r// two\r\n// three\nconst a = oops;\r");
    shader.command("compile --target hlsl").fails(1, &["a.wgsl:4:11"]);
}

#[test]
fn wrong_usage_exits_with_2() {
    let shader = Shader::new("a.wgsl", DOUBLE);
    shader.command("compile --target dxil").fails(2, &["dxil"]);
    shader.command("run --groups 1,2,3,4").fails(2, &["--groups"]);
    shader.command("run --subgroup-size 3").fails(2, &["power of two"]);
    shader.command("run --input data=missing.bin").fails(2, &["cannot read missing.bin"]);
    shader.command("run --engine cpu --output nothing=out.bin").fails(2, &["`nothing`"]);
    shader.command("run --engine gpu --check").fails(2, &["--check"]);
    Shader::new("a.txt", "").command("compile --target hlsl").fails(2, &["--language"]);
    Shader::new("a.txt", DOUBLE).command("compile --target hlsl --language wgsl").succeeds();
}

#[test]
fn includes_and_macros_come_from_flags() {
    let source = "#include \"scale.h\"\nRWStructuredBuffer<uint> data;\n[numthreads(1,1,1)] void main() { data[0] = SCALE * BASE; }";
    let shader = Shader::new("a.hlsl", source).with_file("lib/scale.h", "#define SCALE 6\n");
    shader.command("compile -t hlsl -DBASE=7").fails(1, &["a.hlsl:1", "scale.h"]);
    shader.command("run --engine cpu -I lib -D BASE=7 --output data=out.bin").succeeds();
    assert_eq!(words(&shader.file("out.bin"))[0], 42);
}

#[test]
fn an_input_replaces_the_scripts_length_and_fill() {
    let input: Vec<u8> = [1u32, 2, 3, 4, 5].into_iter().flat_map(u32::to_le_bytes).collect();
    let shader = Shader::new(
        "a.wgsl",
        &format!("//! buffer data 64 = 9\n//! set data[0] = 8\n//! run main 32\n{DOUBLE}"),
    );
    let shader = shader.with_file("in.bin", input);
    for engine in ENGINES {
        shader
            .command(&format!(
                "run --engine {engine} --groups 2 --input data=in.bin --output data=out.bin"
            ))
            .succeeds();
        assert_eq!(words(&shader.file("out.bin")), [2, 4, 6, 8, 5]);
    }
}

#[test]
fn an_input_longer_than_a_fixed_type_comes_back_whole() {
    let source = "@group(0) @binding(0) var<storage, read_write> x: f32; @compute @workgroup_size(1) fn main() { x = 1; }";
    let shader = Shader::new("a.wgsl", source).with_file("in.bin", [7; 10]);
    for engine in ENGINES {
        shader
            .command(&format!("run --engine {engine} --input x=in.bin --output x=out.bin"))
            .succeeds();
        let bytes = shader.file("out.bin");
        assert_eq!((floats(&bytes)[0], &bytes[4..]), (1.0, &[7; 6][..]));
    }
}

#[test]
fn results_print_as_typed_tables() {
    let shader = Shader::new("a.wgsl", POINTS);
    let table = shader.command("run --engine cpu").succeeds().stdout;
    let rows: Vec<Vec<&str>> =
        table.lines().skip(1).map(|line| line.split_whitespace().collect()).collect();
    assert_eq!(
        rows,
        [&["at.x", "at.y", "id"][..], &["[0]", "0.5", "0", "-1"], &["[1]", "1.5", "-1", "7"]]
    );
    let hex = shader.command("run --engine cpu --hex --rows 1").succeeds().stdout;
    assert!(hex.contains("0x3f000000") && hex.contains("… 1 more"), "{hex}");
}

#[test]
fn results_export_as_json_and_csv() {
    let shader = Shader::new("a.wgsl", POINTS);
    let json: serde_json::Value =
        serde_json::from_str(&shader.command("run --engine cpu --json").succeeds().stdout).unwrap();
    assert_eq!(
        json["values"]["points"],
        serde_json::json!([{"at": [0.5, 0], "id": -1}, {"at": [1.5, -1], "id": 7}])
    );
    assert_eq!(json["summary"]["engine"]["kind"], "cpu");
    shader.command("run --engine cpu --output points=out.csv").succeeds();
    assert_eq!(
        String::from_utf8(shader.file("out.csv")).unwrap(),
        "index,at.x,at.y,id\n0,0.5,0,-1\n1,1.5,-1,7\n"
    );
}

#[test]
fn compare_reports_agreement() {
    let outcome = Shader::new("a.wgsl", POINTS).command("run --engine compare").succeeds();
    assert!(outcome.stdout.contains("The two engines agree."), "{outcome:?}");
}

#[test]
fn check_fails_on_a_race() {
    let racy = Shader::new("a.wgsl", &DOUBLE.replace("data[id.x] *= 2u", "data[0] = id.x"));
    racy.command("run --check").fails(1, &["a.wgsl:2"]);
    assert!(
        Shader::new("a.wgsl", DOUBLE)
            .command("run --check")
            .succeeds()
            .stdout
            .contains("found nothing")
    );
}

#[test]
fn an_endless_loop_ends_at_the_step_budget() {
    let shader = Shader::new(
        "a.wgsl",
        &DOUBLE.replace("data[id.x] *= 2u;", "\nwhile data[0] == 0u { data[1]++; }"),
    );
    shader.command("run --engine cpu --step-budget 10000").fails(1, &["a.wgsl:3"]);
}

#[test]
fn a_link_holds_the_source() {
    let link = Shader::new("a.wgsl", DOUBLE)
        .command("link --base https://example.org/play/")
        .succeeds()
        .stdout;
    let fragment = link.trim().strip_prefix("https://example.org/play/#").unwrap();
    let Ok(shaderlens_link::Link::Document(document)) = shaderlens_link::decode(fragment) else {
        panic!("{link}")
    };
    assert_eq!((&*document.source, document.title.as_str()), (DOUBLE, "a.wgsl"));
}
