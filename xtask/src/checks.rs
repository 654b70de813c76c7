//! Every lint and test.

use crate::process::{Run, step};
use crate::tools::{Tools, WASM_TARGET};
use crate::{layers, package, site};
use anyhow::{Result, ensure};
use std::path::PathBuf;

const PARTS: [&str; 3] = ["lint", "native", "browser"];
/// These need a browser's APIs.
const WASM_PACKAGES: [&str; 3] =
    ["shaderlens-app", "shaderlens-compiler-wasm", "shaderlens-workers"];

/// Runs the named parts, or all of them when none is named.
pub fn run(tools: &Tools, names: &[&str]) -> Result<()> {
    ensure!(names.iter().all(|name| PARTS.contains(name)), "the parts are {}", PARTS.join(", "));
    let wanted = |part: &str| names.is_empty() || names.contains(&part);
    if wanted("lint") {
        lint(tools)?;
    }
    match (wanted("native"), wanted("browser")) {
        (true, true) => browser(tools, site::build_during(tools, || native(tools))?),
        (true, false) => native(tools),
        (false, true) => browser(tools, site::build(tools)?),
        (false, false) => Ok(()),
    }
}

fn lint(tools: &Tools) -> Result<()> {
    let wasm = tools.wasm_rust()?;
    tools.need_npm_packages()?;
    step("rustfmt", || tools.command("cargo").args(["fmt", "--all", "--check"]).run())?;
    step("The page's layers", || layers::check(&tools.root.join("app/src")))?;
    step("oxlint", || tools.command("oxlint").arg("--deny-warnings").run())?;
    step("tsc", || tools.command("tsc").run())?;
    let deny_warnings = ["--all-targets", "--", "--deny", "warnings"];
    step("Clippy, native", || native_cargo(tools, "clippy").args(deny_warnings).run())?;
    step("Clippy, wasm", || {
        let mut cargo = wasm.command("cargo");
        cargo.args(["clippy", "--locked", "--target", WASM_TARGET]);
        cargo
            .args(WASM_PACKAGES.iter().flat_map(|package| ["--package", package]))
            .args(deny_warnings)
            .run()
    })
}

fn native(tools: &Tools) -> Result<()> {
    tools.need_validators()?;
    tools.need_vulkan_driver()?;
    step("Native tests", || native_cargo(tools, "test").arg("--no-fail-fast").run())
}

fn browser(tools: &Tools, site: PathBuf) -> Result<()> {
    tools.need_chromium()?;
    tools.need_other_browsers()?;
    let package = package::build(tools, "dev")?;
    step("Browser tests", || {
        tools
            .command("playwright")
            .env("DIST", site)
            .env("PACKAGE", package)
            .args(["test", "--config", "tests/browser"])
            .run()
    })
}

fn native_cargo(tools: &Tools, verb: &str) -> std::process::Command {
    let mut cargo = tools.command("cargo");
    cargo.args([verb, "--locked", "--workspace"]);
    cargo.args(WASM_PACKAGES.iter().flat_map(|package| ["--exclude", package]));
    cargo
}
