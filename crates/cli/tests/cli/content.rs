//! Every example and lesson under `public/`, on both engines.

use crate::support::{ENGINES, Shader};
use serde_json::Value;
use std::path::{Path, PathBuf};

pub fn public(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../public").join(path)
}

pub fn index(folder: &str) -> Vec<Value> {
    serde_json::from_slice(&std::fs::read(public(folder).join("index.json")).unwrap()).unwrap()
}

fn open(path: &Path) -> Shader {
    Shader::new(
        path.file_name().unwrap().to_str().unwrap(),
        &std::fs::read_to_string(path).unwrap(),
    )
}

/// Compiles for both panes, and runs to the end with every `expect` line met.
fn works(path: &Path) {
    eprintln!("{}", path.display());
    let shader = open(path);
    for target in ["hlsl", "spirv"] {
        assert_eq!(
            shader
                .command(&format!("compile --target {target} -o out"))
                .succeeds()
                .stderr
                .matches("warning")
                .count(),
            0
        );
    }
    for engine in ENGINES {
        shader.command(&format!("run --engine {engine}")).succeeds();
    }
}

#[test]
fn every_example_works_and_is_listed() {
    let mut listed = vec![public("examples/index.json")];
    for row in index("examples") {
        works(&public("examples").join(row["file"].as_str().unwrap()));
        listed.extend(
            ["file", "picture"]
                .iter()
                .filter_map(|key| Some(public("examples").join(row[key].as_str()?))),
        );
    }
    let mut present: Vec<_> =
        public("examples").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    listed.sort();
    present.sort();
    assert_eq!(listed, present);
}

#[test]
fn every_solution_passes_and_every_exercise_fails_its_checks() {
    for row in index("lessons") {
        let folder = public("lessons").join(row["id"].as_str().unwrap());
        let [exercise, solution] =
            ["file", "solution"].map(|key| folder.join(row[key].as_str().unwrap()));
        works(&solution);
        open(&solution).command("run --check").succeeds();
        for engine in ENGINES {
            let outcome = open(&exercise).command(&format!("run --engine {engine} --json"));
            let report: Value = serde_json::from_str(&outcome.stdout).unwrap();
            let checks = report["summary"]["verdicts"].as_array().unwrap();
            assert!(
                outcome.status == 1 && checks.iter().any(|check| check["passed"] == false),
                "{exercise:?}: {outcome:?}"
            );
        }
    }
}

fn lesson_file(row: &Value, name: &str) -> String {
    std::fs::read_to_string(public("lessons").join(row["id"].as_str().unwrap()).join(name)).unwrap()
}

/// The rule of docs/content.md.
fn solves(row: &Value, answer: &str) -> bool {
    let file = row["file"].as_str().unwrap();
    let is_kept = |line| answer.lines().any(|kept| kept == line);
    let exercise = lesson_file(row, file);
    let flag = if row["checks"] == true { "--check" } else { "" };
    exercise.lines().filter(|line| line.starts_with("//! expect")).all(is_kept)
        && Shader::new(file, answer).command(&format!("run --engine cpu {flag}")).status == 0
}

#[test]
fn every_solution_solves_its_lesson_and_checks_are_explained() {
    for row in index("lessons") {
        assert!(solves(&row, &lesson_file(&row, row["solution"].as_str().unwrap())), "{row}");
        let text = lesson_file(&row, "lesson.md");
        let explains = text.contains("**Checks**") && text.contains("**Run settings**");
        assert_eq!(explains, row["checks"] == true, "{row}");
    }
}

#[test]
fn a_race_that_gives_the_right_values_solves_nothing() {
    let lessons = index("lessons");
    for (id, right, wrong) in [
        ("reduction", "    }\n    workgroupBarrier();", "    }"),
        ("reduction", "values[index];\n  workgroupBarrier();", "values[index];"),
        ("prefix-sums", "    }\n    workgroupBarrier();", "    }"),
        ("prefix-sums", "earlier;\n    workgroupBarrier();", "earlier;"),
        ("tiled-matmul", "    }\n    workgroupBarrier();", "    }"),
    ] {
        let row = lessons.iter().find(|row| row["id"] == id).unwrap();
        let answer = lesson_file(row, "solution.wgsl").replace(right, wrong);
        Shader::new("answer.wgsl", &answer).command("run --engine cpu").succeeds();
        assert!(!solves(row, &answer), "{id} without {right:?}");
    }
}

#[test]
fn every_shader_that_a_lesson_links_to_works() {
    for row in index("lessons") {
        let folder = public("lessons").join(row["id"].as_str().unwrap());
        let text = std::fs::read_to_string(folder.join("lesson.md")).unwrap();
        assert!(text.contains("## Hint") && text.contains("## Solution"), "{folder:?}");
        let links = text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| {
            !link.starts_with('#') && row["file"] != *link && row["solution"] != *link
        }) {
            works(&folder.join(link));
        }
    }
}

#[test]
fn the_shaders_that_teach_races_have_one() {
    for path in ["examples/race.wgsl", "lessons/races/hidden.wgsl", "lessons/races/exercise.wgsl"] {
        open(&public(path)).command("run --check").fails(1, &["race"]);
    }
}
