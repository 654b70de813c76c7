//! Random programs: what is written for each target, read back and run, agrees with the source.
//!
//! `SEED=500 PROGRAMS=100 cargo test --test cli random_programs` hunts further. With `SPIRV_CROSS` set
//! to that program, the SPIR-V is read back through it too.

mod expressions;
mod generator;
mod statements;

use crate::support::{Outcome, Shader};
use generator::{Generator, WORDS};
use shaderlens_model::Language;
use std::process::Command;

#[test]
fn wgsl() {
    hunt(Language::Wgsl, "a.wgsl");
}

#[test]
fn hlsl() {
    hunt(Language::Hlsl, "a.hlsl");
}

#[test]
fn slang() {
    hunt(Language::Slang, "a.slang");
}

#[test]
fn glsl() {
    hunt(Language::Glsl, "a.comp");
}

fn hunt(language: Language, name: &str) {
    let setting = |name, default| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let (first, count): (u64, u64) = (setting("SEED", 1), setting("PROGRAMS", 3));
    let mut faults = Vec::new();
    for seed in first..first + count {
        let mut generator = Generator::new(language, seed);
        let source = generator.program();
        let input: Vec<_> = (0..WORDS).flat_map(|_| generator.word().to_le_bytes()).collect();
        if let Err(fault) = compare(language, name, &source, &input) {
            let kept = format!("{}/random-{seed}-{name}", env!("CARGO_TARGET_TMPDIR"));
            std::fs::write(&kept, &source).unwrap();
            std::fs::write(format!("{kept}.bin"), &input).unwrap();
            faults.push(format!("{kept}: {fault}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn compare(language: Language, name: &str, source: &str, input: &[u8]) -> Result<(), String> {
    let (shader, is_wgsl) = (Shader::new(name, source), language == Language::Wgsl);
    let expected =
        run(name, source, input, !is_wgsl).map_err(|error| format!("the source: {error}"))?;
    let spirv = std::env::var("SPIRV_CROSS").ok().map(|_| ("spirv", "b.comp"));
    for (target, again) in
        [("hlsl", "b.hlsl"), ("glsl", "b.comp"), ("wgsl", "b.wgsl")].into_iter().chain(spirv)
    {
        // An index out of bounds means something in WGSL, and is a fault of ours elsewhere.
        let is_checked = !is_wgsl || target != "wgsl";
        match translate(&shader, target).and_then(|text| run(again, &text, input, is_checked)) {
            Ok(found) if found == expected => {}
            Ok(_) => return Err(format!("as {target}, the results differ")),
            Err(error) => return Err(format!("as {target}: {error}")),
        }
    }
    Ok(())
}

fn text_of(outcome: Outcome) -> Result<String, String> {
    if outcome.status == 0 { Ok(outcome.stdout) } else { Err(outcome.stderr + &outcome.stdout) }
}

fn translate(shader: &Shader, target: &str) -> Result<String, String> {
    let (Ok(cross), "spirv") = (std::env::var("SPIRV_CROSS"), target) else {
        return text_of(shader.command(&format!("compile --target {target}")));
    };
    text_of(shader.command("compile --target spirv -o a.spv"))?;
    text_of(Outcome::of(Command::new(cross).arg("-V").arg(shader.path("a.spv"))))
}

/// What the buffer holds afterwards.
fn run(name: &str, source: &str, input: &[u8], is_checked: bool) -> Result<Vec<u8>, String> {
    let shader = Shader::new(name, source).with_file("in.bin", input);
    let checks = if is_checked { "--check" } else { "" };
    let run =
        format!("run --engine cpu {checks} --groups 1,1,1 --input o=in.bin --output o=out.bin");
    text_of(shader.command(&run)).map(|_| shader.file("out.bin"))
}
