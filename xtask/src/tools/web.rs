//! What building the site needs.

use super::install::{conda_bin, provide};
use super::{Tools, join};
use crate::process::{Run, step};
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

pub const WASM_TARGET: &str = "wasm32-unknown-unknown";
/// conda-forge's compiler and wasm library must be of one version.
const CONDA_RUST: [&str; 2] = ["rust=1.96.0", "rust-std-wasm32-unknown-unknown=1.96.0"];
const WASM_SPLIT: [&str; 3] = ["wasm_split_cli_support@0.2.4", "--features", "build-binary"];

/// A Rust tool chain that has the wasm target.
pub struct WasmRust<'a> {
    tools: &'a Tools,
    /// `None` for the machine's own.
    conda_bin: Option<PathBuf>,
}

impl WasmRust<'_> {
    pub fn command(&self, program: &str) -> Command {
        let Some(bin) = &self.conda_bin else { return self.tools.command(program) };
        let own = bin.join(program);
        let mut command =
            if own.exists() { self.tools.command(own) } else { self.tools.command(program) };
        let path = std::iter::once(bin.clone()).chain(self.tools.search_path()).collect();
        // Two compilers in one target folder would rebuild each other's build scripts.
        command
            .env("PATH", join(path))
            .env("CARGO_TARGET_DIR", self.tools.root.join("target/wasm"));
        command.env_remove("CARGO");
        command
    }
}

impl Tools {
    pub fn wasm_rust(&self) -> Result<WasmRust<'_>> {
        let bin = conda_bin(&self.folder("rust"));
        let has_target = |rustc: &Path| {
            let folder = self
                .command(rustc)
                .args(["--print", "target-libdir", "--target", WASM_TARGET])
                .read();
            folder.is_ok_and(|folder| Path::new(&folder).is_dir())
        };
        let rustup = || {
            self.command("rustup")
                .args(["target", "add", WASM_TARGET])
                .run_within(Duration::from_secs(90))
        };
        provide(
            "Rust's wasm target",
            || has_target(Path::new("rustc")) || has_target(&bin.join("rustc")),
            &[&rustup, &|| self.conda("rust", &CONDA_RUST)],
            "run `rustup target add wasm32-unknown-unknown`, or install micromamba",
        )?;
        Ok(WasmRust { tools: self, conda_bin: (!has_target(Path::new("rustc"))).then_some(bin) })
    }

    pub fn need_site_tools(&self) -> Result<()> {
        self.need_npm_packages()?;
        provide(
            "Trunk",
            || self.find("trunk").is_some(),
            &[&|| self.conda("trunk", &["trunk=0.21"]), &|| {
                self.cargo_install(&["--locked", "trunk@0.21.14"])
            }],
            "install Trunk 0.21 and put it on PATH",
        )?;
        provide(
            "wasm-opt",
            || self.find("wasm-opt").is_some(),
            &[&|| self.conda("binaryen", &["binaryen"]), &|| self.npm_install("binaryen")],
            "install Binaryen and put wasm-opt on PATH",
        )?;
        provide(
            "wasm-split-cli",
            || self.find("wasm-split-cli").is_some(),
            &[&|| self.cargo_install(&WASM_SPLIT)],
            &format!("run `cargo install {}`", WASM_SPLIT.join(" ")),
        )?;
        let lock = std::fs::read_to_string(self.root.join("Cargo.lock"))?;
        let version =
            locked_version(&lock, "wasm-bindgen").context("Cargo.lock lacks wasm-bindgen")?;
        provide(
            &format!("wasm-bindgen {version}"),
            || {
                self.command("wasm-bindgen")
                    .arg("--version")
                    .read()
                    .is_ok_and(|said| said.split(' ').any(|word| word == version))
            },
            &[&|| {
                self.cargo_install(&[
                    "wasm-bindgen-cli",
                    "--version",
                    version,
                    "--bin",
                    "wasm-bindgen",
                ])
            }],
            &format!("run `cargo install wasm-bindgen-cli --version {version}`"),
        )
    }

    pub fn need_npm_packages(&self) -> Result<()> {
        ensure!(self.find("npm").is_some(), "npm is not on PATH: install Node.js 20 or later");
        let lock = std::fs::read(self.root.join("package-lock.json"))?;
        let installed = self.root.join("node_modules/.installed-from");
        if std::fs::read(&installed).is_ok_and(|earlier| earlier == lock) {
            return Ok(());
        }
        step("Installing npm packages", || {
            self.command("npm").args(["ci", "--ignore-scripts"]).run()
        })?;
        Ok(std::fs::write(installed, lock)?)
    }
}

fn locked_version<'a>(lock: &'a str, package: &str) -> Option<&'a str> {
    let name = format!("name = \"{package}\"");
    lock.lines().skip_while(|line| *line != name).nth(1)?.split('"').nth(1)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_locked_version_is_that_of_the_exact_name() {
        let lock =
            "name = \"a-b\"\r\nversion = \"1.0.0\"\r\n\r\nname = \"a\"\r\nversion = \"0.2.3\"\r\n";
        assert_eq!(super::locked_version(lock, "a"), Some("0.2.3"));
        assert_eq!(super::locked_version(lock, "b"), None);
    }
}
