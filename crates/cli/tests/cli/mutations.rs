//! The examples, cut off and garbled as while typing: each gives a diagnostic or valid output.

use crate::content::{index, public};
use shaderlens_model::options::{ReadOptions, Target, WriteOptions};
use shaderlens_model::{Diagnostic, Language, limits};
use std::process::Command;

/// For each example. `MUTATIONS` asks for more, and `SEED` for others.
const ROUNDS: u64 = 120;
const TARGETS: [Target; 5] = [Target::Hlsl, Target::Spirv, Target::Wgsl, Target::Glsl, Target::Msl];
const STRAYS: [&str; 14] =
    ["(", ")", "{", "}", "[", "<", ",", ";", "0", "-1", "4294967296", "1e39", "é", "\n#"];

struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as usize % bound
    }
}

/// Words, and single other characters with the space after them.
fn tokens(source: &str) -> Vec<&str> {
    let is_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii();
    let joined = |a: &u8, b: &u8| (is_word(*a) && is_word(*b)) || b.is_ascii_whitespace();
    source.as_bytes().chunk_by(joined).map(|token| str::from_utf8(token).unwrap()).collect()
}

fn garble(source: &str, dice: &mut Dice) -> String {
    let mut tokens = tokens(source);
    let (at, other) = (dice.below(tokens.len()), dice.below(tokens.len()));
    let is_word = |token: &str| token.starts_with(char::is_alphanumeric);
    match dice.below(8) {
        0 => tokens.truncate(at),
        1 => drop(tokens.remove(at)),
        2 => tokens.swap(at, other),
        3 => tokens.insert(at, tokens[other]),
        4 => tokens[at] = STRAYS[dice.below(STRAYS.len())],
        // A token of the same kind usually gets past the parser.
        _ => {
            tokens[at] = tokens
                .iter()
                .cycle()
                .skip(other)
                .find(|token| is_word(token) == is_word(tokens[at]))
                .unwrap()
        }
    }
    tokens.concat()
}

fn assert_sound(diagnostics: &[Diagnostic], source: &str) {
    assert!(diagnostics.iter().any(Diagnostic::is_error), "no output and no error");
    for diagnostic in diagnostics {
        assert!(
            diagnostic.span.is_none_or(|span| source.get(span.range()).is_some()),
            "{diagnostic:?}"
        );
    }
}

fn compile(source: &str, language: Language, validate: bool) {
    let reading = shaderlens_compiler::read(
        source,
        &ReadOptions { language, ..ReadOptions::default() },
        None,
    );
    let Some(lowered) = reading.lowered else { return assert_sound(&reading.diagnostics, source) };
    shaderlens_script::check(source, &lowered.reflection);
    for target in TARGETS {
        match shaderlens_compiler::write(
            &lowered,
            target,
            &WriteOptions { line_map: true, ..WriteOptions::default() },
        ) {
            Err(errors) => assert_sound(&errors, source),
            Ok(output) => output.binary.filter(|_| validate).into_iter().for_each(assert_valid),
        }
    }
}

fn assert_valid(spirv: Vec<u8>) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, spirv).unwrap();
    let verdict = Command::new("spirv-val")
        .args(["--target-env", "vulkan1.3", "--scalar-block-layout"])
        .arg(file.path())
        .output()
        .unwrap();
    assert!(verdict.status.success(), "{}", String::from_utf8_lossy(&verdict.stderr));
}

#[test]
fn garbled_examples_give_a_diagnostic_or_valid_output() {
    let setting = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let mut dice = Dice(setting("SEED", 1));
    let mut faults = Vec::new();
    for row in index("examples") {
        let name = row["file"].as_str().unwrap();
        let (original, language) = (
            std::fs::read_to_string(public("examples").join(name)).unwrap(),
            Language::from_path(name).unwrap(),
        );
        for _ in 0..setting("MUTATIONS", ROUNDS) {
            let source = garble(&original, &mut dice);
            // A change to a comment leaves the SPIR-V as it was.
            let change = source
                .lines()
                .zip(original.lines())
                .find(|(new, old)| new != old)
                .map_or("(cut off)", |lines| lines.0);
            let (validate, text) = (!change.starts_with("//"), source.clone());
            let thread = std::thread::Builder::new().stack_size(limits::STACK_BYTES);
            if thread.spawn(move || compile(&text, language, validate)).unwrap().join().is_err() {
                faults.push(format!("{name}: {change}"));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
