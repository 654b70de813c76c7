//! Large shaders run, and ones past a limit are refused by name, under caps on memory and time.
//!
//! In `tests/shaders/limits.json`, every second part of a text is repeated, with `#` counting.
#![cfg(target_os = "linux")]

use crate::support::{project_shader, words};
use serde_json::Value;
use std::process::Command;

/// Far above what any case needs. They turn a runaway into a failure.
const CAPS: &str = "ulimit -v 2000000 && ulimit -t 60";

fn text(parts: &Value, times: u64) -> String {
    let parts = parts.as_array().into_iter().flatten().map(|part| part.as_str().unwrap());
    let repeat = |part: &str| (0..times).map(|n| part.replace('#', &n.to_string())).collect();
    parts
        .enumerate()
        .map(|(index, part)| if index % 2 == 1 { repeat(part) } else { part.to_owned() })
        .collect()
}

fn holds_for(language: &str) {
    let table: Value = serde_json::from_str(&project_shader("limits.json")).unwrap();
    let name = format!("a.{}", language.replace("glsl", "comp"));
    let mut faults = Vec::new();
    for case in table["cases"].as_array().unwrap() {
        if case["only"].as_array().is_some_and(|only| !only.contains(&language.into())) {
            continue;
        }
        let part = |key: &str| text(&case[key], case["times"].as_u64().unwrap_or(0));
        let source = table["frames"][language]
            .as_str()
            .unwrap()
            .replace("GLOBAL", &part("global"))
            .replace("BODY", &part("body"));
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(&name), source).unwrap();
        let steps = [
            format!("compile {name} -t hlsl -o out"),
            format!("compile {name} -t spirv -o out"),
            format!("run {name} --engine cpu --output o=out"),
        ];
        let script =
            steps.iter().fold(CAPS.to_owned(), |script, step| format!("{script} && \"$0\" {step}"));
        let output = Command::new("sh")
            .args(["-c", &script, env!("CARGO_BIN_EXE_shaderlens")])
            .current_dir(&folder)
            .output()
            .unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        let names_limit = said.contains("limit of") || said.contains("more than");
        let right = match case["gives"].as_u64() {
            Some(value) => {
                output.status.success()
                    && words(&std::fs::read(folder.path().join("out")).unwrap())[0] == value as u32
            }
            None => {
                output.status.code() == Some(1)
                    && names_limit
                    && (said.contains(&format!("{name}:")) || said.contains("MiB"))
            }
        };
        if !right {
            faults.push(format!(
                "{}: {}: {}",
                case["name"],
                output.status,
                said.chars().take(300).collect::<String>()
            ));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn in_wgsl() {
    holds_for("wgsl");
}

#[test]
fn in_hlsl() {
    holds_for("hlsl");
}

#[test]
fn in_slang() {
    holds_for("slang");
}

#[test]
fn in_glsl() {
    holds_for("glsl");
}
