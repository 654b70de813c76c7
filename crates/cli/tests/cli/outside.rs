//! `--set` and `--script`, which run a shader without editing it.

use crate::script::source;
use crate::support::{Shader, floats, words};

fn dst(script: &str, flags: &str) -> Vec<f32> {
    let shader =
        Shader::new("a.wgsl", &source(&format!("buffer src 4 = i; buffer dst 4; {script}")));
    let shader = shader.with_file("src.json", "[5, 6, 7, 8]");
    shader.command(&format!("run --engine cpu --output dst=out.bin {flags}")).succeeds();
    floats(&shader.file("out.bin"))
}

#[test]
fn a_setting_outranks_whatever_the_script_says() {
    for script in [
        "let k = 0",
        "set params.scale = 9",
        "set scale = 9; run scale",
        "set params = 9, 0, 0, 0, 0; run scale",
        "slider params.scale 0 1; run scale",
        "for k in 0..2; set params.scale = k; run scale; end",
        "frame; set params.scale = time; end",
    ] {
        for target in ["params.scale", "scale"] {
            assert_eq!(dst(script, &format!("--set {target}=2")), [0.0, 2.0, 4.0, 6.0], "{script}");
        }
    }
    assert_eq!(
        dst("let k = 1; set params.scale = k", "--set k=3 --set OFFSET=1"),
        [1.0, 4.0, 7.0, 10.0]
    );
    assert_eq!(dst("set scale = 1", "--set src=4,3,2,1"), [4.0, 3.0, 2.0, 1.0]);
    assert_eq!(dst("set scale = 1", "--input src=src.json --set src[1]=0"), [5.0, 0.0, 7.0, 8.0]);
}

#[test]
fn sizes_follow_a_setting() {
    let shader = Shader::new("a.wgsl", &source("buffer counts OFFSET + 1; run count"));
    shader
        .command("run --engine cpu --set OFFSET=2 --set count=7 --output counts=out.bin")
        .succeeds();
    assert_eq!(words(&shader.file("out.bin")), [7, 0, 0]);
}

#[test]
fn a_wrong_setting_is_pointed_at() {
    let shader = Shader::new("a.wgsl", &source("run scale"));
    shader.command("run --set params.scal=1").fails(1, &["--set:1:8", "did you mean `scale`"]);
    shader.command("run --set params.count=-1").fails(1, &["--set:1:14", "unsigned"]);
    shader.command("run --set scale").fails(2, &["TARGET=VALUES"]);
}

#[test]
fn a_script_file_takes_the_place_of_the_shaders_lines() {
    let run = |script: &str| {
        let shader = Shader::new("a.wgsl", &source("buffer counts 9; expect counts = 5; nonsense"));
        shader.with_file("s.txt", script).command("run --engine cpu --script s.txt --set count=3")
    };
    let script = "\u{feff}# Counts twice.\r\n//! buffer counts 1\r\n\r\n// loop\r\nfor k in 0..2\r\n  run count\r\nend\r\n";
    assert!(
        run(&format!("{script}expect counts = 6"))
            .succeeds()
            .stdout
            .contains("✓ expect counts = 6")
    );
    run(&format!("{script}expect counts = 7")).fails(1, &["s.txt:8:1", "is 6, not 7"]);
    run("Run count").fails(1, &["s.txt:1:1", "did you mean `run`"]);
    run("dispatch count").fails(1, &["no run script command"]);
}
