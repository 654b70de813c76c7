//! Builds the npm package.

use crate::process::{Run, step};
use crate::tools::{Tools, WASM_TARGET};
use anyhow::{Context, Result};
use std::fs;
use std::path::PathBuf;

const BINARY: &str = "shaderlens-package";

/// Builds it with this Cargo profile, and returns the tarball.
pub fn build(tools: &Tools, profile: &str) -> Result<PathBuf> {
    let rust = tools.wasm_rust()?;
    tools.need_site_tools()?;
    let mut cargo = rust.command("cargo");
    cargo.args(["build", "--locked", "--target", WASM_TARGET, "--profile", profile]);
    cargo.args(["--package", "shaderlens-compiler-wasm", "--bin", BINARY]);
    step("Building the package's wasm", || cargo.run())?;
    // Built already, so this only says where.
    let messages = cargo.arg("--message-format=json").read()?;
    let executable =
        messages.rsplit_once("\"executable\":\"").and_then(|(_, rest)| rest.split('"').next());
    let wasm = executable.context("Cargo did not say where the wasm is")?.replace("\\\\", "\\");

    let (root, folder) = (&tools.root, tools.root.join("target/package"));
    let contents = folder.join("contents");
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    step("Packing it", || {
        let mut bindgen = tools.command("wasm-bindgen");
        bindgen
            .arg(&wasm)
            .args(["--target", "no-modules", "--no-typescript", "--out-dir"])
            .arg(&folder)
            .run()?;
        let (bound, packed) =
            (folder.join(format!("{BINARY}_bg.wasm")), contents.join("shaderlens.wasm"));
        tools
            .command("tsc")
            .args(["--project", "compiler-wasm/package", "--outDir"])
            .arg(&contents)
            .run()?;
        if profile == "dev" {
            fs::copy(bound, packed)?;
        } else {
            tools.command("wasm-opt").arg("-Os").arg(bound).arg("-o").arg(packed).run()?;
        }
        let glue = fs::read_to_string(folder.join(format!("{BINARY}.js")))?;
        let factory = format!(
            "export default function createBindings() {{\n{glue}\nreturn wasm_bindgen;\n}}\n"
        );
        fs::write(contents.join("bindings.js"), factory)?;
        fs::copy(root.join("compiler-wasm/package/package.json"), contents.join("package.json"))?;
        fs::copy(root.join("docs/package.md"), contents.join("README.md"))?;
        for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
            fs::copy(root.join(licence), contents.join(licence))?;
        }
        let name = tools
            .command("npm")
            .args(["pack", "--silent"])
            .arg(&contents)
            .current_dir(&folder)
            .read()?;
        let tarball = folder.join(name);
        eprintln!("    {}", tarball.display());
        Ok(tarball)
    })
}
