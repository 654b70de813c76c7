//! The ways to install a tool, and the order in which to try them.

use super::Tools;
use crate::process::{Run, step};
use anyhow::{Context, Result, bail, ensure};
use std::path::{Path, PathBuf};

/// The conda environments whose programs go on `PATH`.
pub const CONDA_PROGRAMS: [&str; 5] =
    ["trunk", "binaryen", "spirv-tools", "glslang", "geckodriver"];

pub fn conda_bin(prefix: &Path) -> PathBuf {
    prefix.join(if cfg!(windows) { "Library/bin" } else { "bin" })
}

type Attempt<'a> = &'a dyn Fn() -> Result<()>;

/// Tries each way in turn until `present` holds, and gives the advice if none works.
pub fn provide(
    name: &str,
    present: impl Fn() -> bool,
    ways: &[Attempt],
    advice: &str,
) -> Result<()> {
    if present() {
        return Ok(());
    }
    step(&format!("Installing {name}"), || {
        for way in ways {
            match way() {
                Ok(()) if present() => return Ok(()),
                Ok(()) => eprintln!("    that did not provide {name}"),
                Err(error) => eprintln!("    {error:#}"),
            }
        }
        bail!("{advice}, then run this command again")
    })
}

impl Tools {
    /// Each tool gets its own environment, so that none has to be solved against another.
    pub(super) fn conda(&self, environment: &str, packages: &[&str]) -> Result<()> {
        let client = ["micromamba", "mamba", "conda"].into_iter().find_map(|name| self.find(name));
        let mut command = self.command(client.context("no micromamba, mamba or conda is on PATH")?);
        command.args([
            "create",
            "--yes",
            "--quiet",
            "--override-channels",
            "--channel",
            "conda-forge",
        ]);
        command.arg("--prefix").arg(self.folder(environment)).args(packages).run()
    }

    pub(super) fn cargo_install(&self, arguments: &[&str]) -> Result<()> {
        // Unoptimised, these tools build in a third of the time and are still fast enough.
        let mut command = self.command("cargo");
        command
            .env("CARGO_PROFILE_DEV_DEBUG", "false")
            .args(["install", "--debug", "--force", "--root"])
            .arg(self.folder("cargo"))
            .args(arguments)
            .run()
    }

    pub(super) fn npm_install(&self, package: &str) -> Result<()> {
        self.command("npm").args(["install", "--prefix"]).arg(self.folder("npm")).arg(package).run()
    }

    /// Only for root, as in a container: a password prompt has no place in a build.
    pub(super) fn apt(&self, packages: &[&str]) -> Result<()> {
        ensure!(self.find("apt-get").is_some(), "no apt-get is on PATH");
        ensure!(self.command("id").arg("-u").read()? == "0", "apt-get needs root");
        self.command("apt-get").args(["update", "-qq"]).run()?;
        let mut command = self.command("apt-get");
        command
            .env("DEBIAN_FRONTEND", "noninteractive")
            .args(["install", "-y", "-qq"])
            .args(packages)
            .run()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::cell::Cell;

    #[test]
    fn ways_are_tried_until_the_tool_is_there() {
        let installed = Cell::new(false);
        let install = || {
            installed.set(true);
            Ok(())
        };
        let ways: [Attempt; 4] =
            [&|| bail!("offline"), &|| Ok(()), &install, &|| panic!("one too many")];
        provide("a tool", || installed.get(), &ways, "fetch it").unwrap();
        assert!(installed.get());
    }

    #[test]
    fn the_advice_is_given_when_no_way_works() {
        let error = provide("a tool", || false, &[&|| bail!("offline")], "fetch it").unwrap_err();
        assert!(format!("{error:#}").contains("fetch it, then run this command again"));
    }
}
