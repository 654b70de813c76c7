//! Measures the product and its peers in one run, and prints one table.

use crate::conformance::build_command_line;
use crate::process::{Run, step};
use crate::site;
use crate::tools::Tools;
use anyhow::{Result, ensure};
use std::path::Path;

const PARTS: [&str; 2] = ["native", "browser"];

/// Runs the named parts, or both when none is named.
pub fn run(tools: &Tools, parts: &[&str]) -> Result<()> {
    ensure!(parts.iter().all(|part| PARTS.contains(part)), "the parts are {}", PARTS.join(" and "));
    let wanted = |part: &str| parts.is_empty() || parts.contains(&part);
    let folder = tools.root.join("target/bench");
    std::fs::create_dir_all(&folder)?;

    let mut table =
        String::from("| Measure | Shaderlens | Beside | Ratio | Target |\n|---|---|---|---|---|\n");
    if wanted("native") {
        table += &native(tools, &folder)?;
        table += "\n";
    }
    if wanted("browser") {
        table += &browser(tools, &folder)?;
    }
    println!("\n{table}");
    Ok(())
}

fn native(tools: &Tools, folder: &Path) -> Result<String> {
    tools.need_validators()?;
    let (slangc, shaderlens) = (tools.slangc()?, build_command_line(tools)?);
    step("Measuring the compiler", || harness(tools).arg(folder).arg(shaderlens).arg(slangc).read())
}

fn browser(tools: &Tools, folder: &Path) -> Result<String> {
    tools.need_chromium()?;
    let (site, rows) = (site::build(tools)?, folder.join("browser.md"));
    harness(tools).arg("--shaders").arg(folder).run()?;
    std::fs::write(&rows, "")?;
    step("Measuring in Chromium", || {
        tools
            .command("playwright")
            .env("DIST", site)
            .args(["test", "--config", "bench/browser"])
            .run()
    })?;
    Ok(std::fs::read_to_string(rows)?)
}

fn harness(tools: &Tools) -> std::process::Command {
    let mut cargo = tools.command("cargo");
    cargo.args(["run", "--locked", "--release", "--package", "shaderlens-bench", "--"]);
    cargo
}
