//! Builds and serves the site.

use crate::process::{Run, step};
use crate::tools::Tools;
use anyhow::Result;
use std::path::PathBuf;
use std::process::Command;

/// Builds the optimised site, and returns its folder.
pub fn build(tools: &Tools) -> Result<PathBuf> {
    let mut trunk = trunk(tools, "build")?;
    step("Building the site (several minutes the first time)", || trunk.run())?;
    let folder = tools.root.join("dist");
    eprintln!("    {} works from any path of a static host", folder.display());
    Ok(folder)
}

/// Like `build`, while `work` goes on: most of the build keeps only one core busy.
pub fn build_during(tools: &Tools, work: impl FnOnce() -> Result<()>) -> Result<PathBuf> {
    let mut trunk = trunk(tools, "build")?;
    std::thread::scope(|scope| {
        let building = scope.spawn(move || trunk.read());
        let outcome = work();
        step("Finishing the site", || building.join().expect("it only runs a program"))?;
        outcome.map(|()| tools.root.join("dist"))
    })
}

pub fn serve(tools: &Tools, port: &str) -> Result<()> {
    let mut trunk = trunk(tools, "serve")?;
    // Trunk's reload script is inline, which the page's Content-Security-Policy forbids.
    trunk.args(["--no-autoreload", "--port", port]);
    let title = format!(
        "Building the site (several minutes the first time) to serve it at http://localhost:{port}/"
    );
    step(&title, || trunk.run())
}

fn trunk(tools: &Tools, verb: &str) -> Result<Command> {
    let rust = tools.wasm_rust()?;
    tools.need_site_tools()?;
    let mut command = rust.command("trunk");
    // Offline, Trunk uses the tools on PATH instead of downloading its own. It also keeps Cargo offline.
    rust.command("cargo").args(["fetch", "--locked"]).run()?;
    command.args([verb, "--release", "--offline"]);
    Ok(command)
}
