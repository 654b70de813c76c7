//! Holds the public shader test suites at the levels reached.

use crate::process::{Run, step};
use crate::tools::Tools;
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};

/// Runs each line of `.ci/conformance` through the `check` script in `folder`.
pub fn run(tools: &Tools, folder: &Path) -> Result<()> {
    let check = folder
        .join("check")
        .canonicalize()
        .with_context(|| format!("{} has no `check`", folder.display()))?;
    tools.need_validators()?;
    tools.need_vulkan_driver()?;
    let slangc = tools.slangc()?;
    let binary = build_command_line(tools)?;

    let levels = std::fs::read_to_string(tools.root.join(".ci/conformance"))?;
    let mut fallen = Vec::new();
    for line in levels.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let mut command = tools.command("python3");
        command.arg(&check).arg("--binary").arg(&binary);
        for word in line.split_whitespace() {
            command.arg(word).args((word == "--slangc").then_some(&slangc));
        }
        if step(&format!("Conformance: {line}"), || command.run()).is_err() {
            fallen.push(line);
        }
    }
    ensure!(fallen.is_empty(), "below the level reached:\n  {}", fallen.join("\n  "));
    Ok(())
}

/// Builds the optimised `shaderlens`, and returns its path.
pub fn build_command_line(tools: &Tools) -> Result<PathBuf> {
    let target = tools.root.join("target");
    step("Building the command line", || {
        let mut cargo = tools.command("cargo");
        cargo
            .args(["build", "--locked", "--release", "--package", "shaderlens", "--target-dir"])
            .arg(&target)
            .run()
    })?;
    Ok(target.join(format!("release/shaderlens{}", std::env::consts::EXE_SUFFIX)))
}
