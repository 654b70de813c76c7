//! Holds the public shader test suites at the levels reached.

use crate::process::{Run, step};
use crate::tools::Tools;
use anyhow::{Context, Result, bail, ensure};
use std::path::{Path, PathBuf};

/// Runs each line of `.ci/conformance`, whose first word names a script in `folder`.
pub fn run(tools: &Tools, folder: &Path) -> Result<()> {
    let folder = folder.canonicalize().with_context(|| format!("no {}", folder.display()))?;
    tools.need_validators()?;
    tools.need_vulkan_driver()?;
    tools.need_judges()?;
    let slangc = tools.slangc()?;
    let binary = build_command_line(tools)?;

    let levels = std::fs::read_to_string(tools.root.join(".ci/conformance"))?;
    let mut fallen = Vec::new();
    for line in levels.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (run, bounds) = line.split_once(" => ").unwrap_or((line, ""));
        let (script, arguments) = run.split_once(' ').unwrap_or((run, ""));
        let mut command = tools.command("python3");
        command.arg(folder.join(script)).arg("--binary").arg(&binary);
        for word in arguments.split_whitespace() {
            command.arg(word).args((word == "--slangc").then_some(&slangc));
        }
        let hold = || match bounds {
            "" => command.run(),
            _ => hold_figures(&command.read()?, bounds),
        };
        if step(&format!("Conformance: {line}"), hold).is_err() {
            fallen.push(line);
        }
    }
    ensure!(fallen.is_empty(), "below the level reached:\n  {}", fallen.join("\n  "));
    Ok(())
}

/// For a script that only prints. `bounds` is as in `length <= 1.2, kept >= 98`, and each word must be
/// followed by such a number on every line.
fn hold_figures(printed: &str, bounds: &str) -> Result<()> {
    println!("{printed}");
    ensure!(!printed.is_empty(), "nothing was measured");
    for bound in bounds.split(", ") {
        let [word, relation, limit] = bound.split(' ').collect::<Vec<_>>()[..] else {
            bail!("`{bound}` is not a bound");
        };
        for line in printed.lines() {
            let mut after = line.split(' ').skip_while(|it| *it != word).skip(1);
            let figure = after.next().with_context(|| format!("no `{word}` in `{line}`"))?;
            let (figure, limit): (f64, f64) =
                (figure.trim_end_matches([',', '%']).parse()?, limit.parse()?);
            let holds = if relation == "<=" { figure <= limit } else { figure >= limit };
            ensure!(holds, "`{bound}` does not hold");
        }
    }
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

#[cfg(test)]
mod tests {
    use super::hold_figures;

    #[test]
    fn every_line_must_keep_every_bound() {
        let printed = "a (2): length 1.10, names kept 99%\nb (3): length 1.30, names kept 97%";
        assert!(hold_figures(printed, "length <= 1.3, kept >= 97").is_ok());
        for broken in ["length <= 1.2", "kept >= 98", "invented <= 4"] {
            assert!(hold_figures(printed, broken).is_err(), "{broken}");
        }
    }
}
