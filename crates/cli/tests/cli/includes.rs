//! What is in an included file is reported at that file's own line.

use crate::support::{ENGINES, Shader};

const SOURCE: &str = "//! buffer result 4
RWStructuredBuffer<uint> result;
#include \"lib/outer.h\"
[numthreads(2, 1, 1)] void main(uint i : SV_GroupIndex) { work(i); }";

fn including(header: &str) -> Shader {
    Shader::new("a.hlsl", SOURCE)
        .with_file("lib/outer.h", "#include \"work.h\"")
        .with_file("lib/work.h", header)
}

#[test]
fn an_error_and_its_notes() {
    let header = "\u{feff}void work(uint i) { i = missing; }\r\nvoid work(uint i) {}";
    let parts = [
        "--> lib/work.h:1:25",
        "i = missing;",
        "--> lib/work.h:2:6",
        "the first definition is here",
        "included from a.hlsl:3",
    ];
    let outcome = including(header).command("compile -t hlsl").fails(1, &parts);
    assert!(!outcome.stderr.contains("#include"), "{}", outcome.stderr);
}

#[test]
fn a_remark_of_a_target() {
    let header = "void work(uint i) {\n  printf(\"%u\", i);\n}";
    including(header).command("compile -t wgsl").fails(0, &["cannot print", "--> lib/work.h:2:3"]);
}

#[test]
fn a_race() {
    let header = "void work(uint i) {\n  result[0] = i;\n}";
    let parts = ["on line 2 of lib/work.h", "--> lib/work.h:2:3", "result[0] = i;"];
    including(header).command("run --check").fails(1, &parts);
}

#[test]
fn a_printed_line() {
    for engine in ENGINES {
        let header = "void work(uint i) {\n  printf(\"lane %u\", i);\n}";
        let printed =
            including(header).command(&format!("run --engine {engine}")).succeeds().stdout;
        assert!(printed.contains("lib/work.h:2 (1, 0, 0): lane 1"), "{printed}");
    }
}

/// A script from outside has offsets past the shader's, as included files do.
#[test]
fn a_script_is_not_taken_for_an_included_file() {
    let shader =
        including("void work(uint i) { result[i] = 1; }").with_file("s.txt", "\nexpect result = 5");
    shader.command("run --engine cpu --script s.txt").fails(1, &["--> s.txt:2"]);
}
