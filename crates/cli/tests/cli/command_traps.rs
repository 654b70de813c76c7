//! Ways in which the command could lose a file, mislead, or pass when it should fail.

use crate::support::{Outcome, Shader, floats, project_shader, utf16, words};

fn trap(name: &str) -> Shader {
    Shader::new(name, &project_shader(&format!("command-line/{name}")))
}

const ONE: &str = "RWStructuredBuffer<uint> o;\n[numthreads(1, 1, 1)] void main() { o[0] = 1; }\n";

#[test]
fn an_include_may_use_backslashes() {
    let header = project_shader("command-line/inc/k.hlsli");
    assert_eq!(
        words(&trap("backslash-include.hlsl").with_file("inc/k.hlsli", header).output("cpu", "o"))
            [0],
        1
    );
}

#[test]
fn a_closed_standard_error_changes_no_status() {
    for (flags, status) in [("", 0), ("--entry missing", 1), ("--input o=missing", 2)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let shader = trap("closed-stderr.hlsl");
        Outcome::of(shader.process(&format!("run --engine cpu {flags}")).stderr(writer))
            .fails(status, &[]);
    }
}

/// No GPU's subgroups have 128 lanes, so the engines differ wherever the size is used.
fn compared(ty: &str, value: &str, flags: &str) -> Outcome {
    let source = format!(
        "//! buffer v 1
        @group(0) @binding(0) var<storage, read_write> v: array<{ty}>;
        @compute @workgroup_size(128) fn main(@builtin(subgroup_size) lanes: u32) {{
          let differs = {ty}(lanes == 128u);
          v[0] = {value};
        }}"
    );
    let shader = Shader::new("a.wgsl", &format!("enable subgroups;\n{source}"));
    shader.command(&format!("run --engine compare --subgroup-size 128 {flags}"))
}

#[test]
fn compare_fails_where_integers_differ_or_floats_are_far_apart() {
    compared("u32", "1000000000 + differs", "").fails(1, &["disagree on `v`", "integers"]);
    compared("f32", "1 + differs / 100", "").fails(1, &["--tolerance is 1e-4"]);
    compared("f32", "1 + differs / 100", "--tolerance 0.02").succeeds();
    assert!(compared("f32", "1000 + differs / 100", "").succeeds().stdout.contains("differ"));
    compared("f32", "1 / differs", "--tolerance 2").fails(1, &["infinity"]);
}

#[test]
fn compare_fails_when_only_one_engine_ran() {
    let source = "RWStructuredBuffer<double> o;\n[numthreads(1, 1, 1)] void main() { o[0] *= 2; }";
    Shader::new("a.hlsl", source)
        .command("run --engine compare --baseline")
        .fails(1, &["not compared"]);
}

#[test]
fn an_entry_point_that_the_script_overrules_is_remarked_on() {
    let shader = trap("entry-ignored.wgsl");
    shader.command("run --engine cpu --entry second").fails(1, &["`second` is not used"]);
    shader.command("run --engine cpu --entry second --groups 1").succeeds();
}

#[test]
fn text_in_another_language_than_its_name_gets_a_hint() {
    let shader = trap("hlsl-named.comp");
    shader.command("compile -t spirv-asm").fails(1, &["--language hlsl"]);
    shader.command("run").fails(1, &["--language hlsl"]);
    shader.command("compile -t spirv-asm --language hlsl").succeeds();
    assert!(
        !Shader::new("a.hlsl", &ONE.replace("= 1", "= oops"))
            .command("run")
            .stderr
            .contains("--language")
    );
}

#[test]
fn a_check_that_is_not_understood_fails() {
    trap("ignored-expect.wgsl")
        .command("run --engine cpu")
        .fails(1, &["a line of its own", "did you mean `expect`"]);
    let run =
        |line: &str| Shader::new("a.hlsl", &format!("{line}\n{ONE}")).command("run --engine cpu");
    for line in ["EXPECT o[0] == 1", "assert o[0] = 1", "Expect: o[0] > 0", "- expect o[0] = 1"] {
        run(&format!("//! {line}")).fails(1, &["command"]);
    }
    for prose in
        ["//! Expects a buffer.", "//! Check the bounds first", "static int a; //!< expect a lot"]
    {
        run(prose).succeeds();
    }
}

#[test]
fn a_check_that_is_never_reached_fails() {
    for (block, flags) in
        [("for k in 0..0", ""), ("frame", "--frames 0"), ("for k in 0..1", "--groups 1")]
    {
        let shader = Shader::new(
            "a.hlsl",
            &format!("//! run main\n//! {block}\n//! expect o[0] = 1\n//! end\n{ONE}"),
        );
        shader
            .command(&format!("run --engine cpu {flags}"))
            .fails(1, &["never reached", "a.hlsl:3"]);
    }
}

#[test]
fn a_slang_tests_checks_are_made_or_fail() {
    let name = "slang-define-skips-checks.slang";
    trap(name).command("run --engine cpu -D K=1").fails(1, &["the output goes on"]);
    let with = |check: &str| {
        Shader::new(
            name,
            &project_shader(&format!("command-line/{name}")).replace("CHECK: 99", check),
        )
    };
    with("CHECK: 1").command("run --engine cpu -D K=1").succeeds();
    with("CHECK: 1").command("run --engine cpu").fails(1, &["needs `K=1`"]);
    for check in ["CHECK: [[VALUE:.*]]", "CHECK-NXT: 1", "CHEK: 1"] {
        with(check).command("run --engine cpu -D K=1").fails(1, &["not checked"]);
    }
    with("CHECK: 99\n//! run computeMain")
        .command("run --engine cpu -D K=1")
        .fails(1, &["goes on"]);
}

#[test]
fn what_is_saved_loads_again() {
    let shader = trap("load-and-save.wgsl");
    for file in ["d.csv", "d.json", "d.npy", "D.CSV", "D.Npy"] {
        shader.command(&format!("run --engine cpu --output data={file}")).succeeds();
        shader
            .command(&format!("run --engine cpu --input data={file} --output data=again.bin"))
            .succeeds();
        assert_eq!(floats(&shader.file("again.bin")), [1.0, 2.0, 3.0, 4.0], "{file}");
        assert_ne!(shader.file(file), shader.file("again.bin"));
    }
}

#[test]
fn auto_runs_a_long_loop_to_its_end() {
    let shader = trap("long-loop.wgsl");
    let on_gpu = shader.command("run --engine gpu").stderr;
    let auto = shader.command("run").succeeds().stderr;
    assert_eq!(auto.contains("software adapter"), on_gpu.contains("llvmpipe"), "{auto}");
}

#[test]
fn a_member_of_a_block_is_saved_and_loaded_alone() {
    let shader = trap("member-output.comp");
    shader.command("run --engine cpu --output tail=t.json --output tail=t.bin --output tail=t.csv --output head=h.json").succeeds();
    assert_eq!(words(&shader.file("t.bin")), [5, 5]);
    assert_eq!([shader.file("t.json"), shader.file("h.json")], [&b"[5,5]"[..], b"9"]);
    assert_eq!(shader.file("t.csv"), b"index,value\n0,5\n1,5\n");
    let shader = shader
        .with_file("in.json", "[1, 2, 3]")
        .with_file("in.bin", [1u32, 2, 3].map(u32::to_le_bytes).concat());
    for file in ["in.json", "in.bin"] {
        shader
            .command(&format!("run --engine cpu --input tail={file} --output B=b.bin"))
            .succeeds();
        assert_eq!(words(&shader.file("b.bin")), [9, 1, 2, 3]);
    }
}

#[test]
fn no_input_is_overwritten() {
    let source = format!("#include \"k.h\"\n{}", project_shader("command-line/overwrite.hlsl"));
    let files = [("x.hlsl", &*source), ("k.h", "// k"), ("in.bin", "1234"), ("s.txt", "run main")];
    let shader = files
        .iter()
        .fold(Shader::new("x.hlsl", ""), |shader, (name, text)| shader.with_file(name, text));
    std::fs::hard_link(shader.path("x.hlsl"), shader.path("link.hlsl")).unwrap();
    for command in [
        "compile -t hlsl -o x.hlsl",
        "compile -t hlsl --json -o ./x.hlsl",
        "compile -t hlsl -o link.hlsl",
        "compile -t hlsl -o k.h",
        "run --engine cpu --output o=x.hlsl",
        "run --engine cpu --input o=in.bin --output o=in.bin",
        "run --engine cpu --script s.txt --output o=s.txt",
    ] {
        shader.command(command).fails(2, &["would be overwritten"]);
    }
    files.iter().for_each(|(name, text)| assert_eq!(shader.file(name), text.as_bytes()));
    shader
        .command("run --engine cpu --output o=new.bin --output o=./new.bin")
        .fails(2, &["two outputs"]);
}

#[test]
fn a_short_input_comes_back_with_all_that_was_written() {
    let shader = trap("short-input.wgsl").with_file("in.bin", [0; 4]);
    shader
        .command("run --engine cpu --input data=in.bin --output data=out.bin")
        .fails(0, &["4 bytes where 16"]);
    assert_eq!(words(&shader.file("out.bin")), [1, 2, 3, 4]);
}

#[test]
fn raw_bytes_that_make_no_whole_element_are_remarked_on() {
    let run = |length| {
        Shader::new("a.hlsl", &ONE.replace("uint", "float"))
            .with_file("in.bin", vec![0; length])
            .command("run --engine cpu --input o=in.bin")
    };
    run(7).fails(0, &["the last 3 of its 7 bytes"]);
    run(0).fails(0, &["it has 0 bytes"]);
    assert!(!run(8).succeeds().stderr.contains("warning"));
}

#[test]
fn utf16_reads_as_the_same_text() {
    let source = format!("// é\r\n#include \"k.h\"\r\n{}", ONE.replace("= 1", "= K + o[1]"));
    for bytes_of in [u16::to_le_bytes, u16::to_be_bytes] {
        let shader = [
            ("a.hlsl", &*source),
            ("k.h", "#define K 6\r\n"),
            ("s.txt", "buffer o = 0, 1\r\nexpect o = 7, 1\r\n"),
        ]
        .iter()
        .fold(Shader::new("a.hlsl", ""), |shader, (name, text)| {
            shader.with_file(name, utf16(text, bytes_of))
        });
        assert_eq!(words(&shader.output("cpu", "o"))[0], 6);
        assert!(shader.command("run --engine cpu --script s.txt").succeeds().stdout.contains('✓'));
    }
}

#[test]
fn bytes_that_are_not_text_are_named_as_the_cause() {
    let with = |bytes: &[u8]| {
        Shader::new("a.hlsl", "").with_file("a.hlsl", bytes).command("run --engine cpu")
    };
    with(&utf16(ONE, u16::to_le_bytes)[2..]).fails(2, &["UTF-16 without a byte order mark"]);
    with(&[b"// \xa9 2020\n", ONE.as_bytes()].concat())
        .fails(0, &["not valid UTF-8", "a.hlsl:1:4"]);
}

#[cfg(target_os = "linux")]
#[test]
fn what_a_driver_prints_as_it_loads_stays_out() {
    let shader = Shader::new("a.hlsl", ONE);
    let outcome =
        Outcome::of(shader.process("run --engine gpu").env("VK_LOADER_DEBUG", "info")).succeeds();
    assert!(outcome.stderr.starts_with("WebGPU ("), "{}", outcome.stderr);
}

#[cfg(unix)]
#[test]
fn a_long_run_shows_progress_on_a_terminal() {
    use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
    use std::io::BufRead;
    let terminal = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    grantpt(&terminal).and_then(|()| unlockpt(&terminal)).unwrap();
    let name = ptsname(&terminal, Vec::new()).unwrap();
    let screen = std::fs::File::options().write(true).open(name.to_str().unwrap()).unwrap();
    let shader = Shader::new("a.hlsl", &ONE.replace("o[0] = 1;", "while (o[0] == 0) o[1]++;"));
    let mut child =
        shader.process("run --engine cpu --step-budget 2000000000").stderr(screen).spawn().unwrap();
    let (mut shown, mut terminal) =
        (Vec::new(), std::io::BufReader::new(std::fs::File::from(terminal)));
    _ = terminal.read_until(b'%', &mut shown);
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(String::from_utf8_lossy(&shown), "\rRunning: 0%");
}
