//! What the tests and benchmarks need: browsers, a Vulkan driver, and other people's compilers.

use super::Tools;
use super::install::provide;
use crate::process::Run;
use anyhow::{Context, Result};
use std::path::PathBuf;
use std::time::Duration;

impl Tools {
    /// The validators that judge our SPIR-V and GLSL.
    pub fn need_validators(&self) -> Result<()> {
        // Older releases know neither tensors nor fp8.
        let recent = || {
            let said = self.command("spirv-val").arg("--version").read().unwrap_or_default();
            release(&said).is_some_and(|release| release >= (2025, 3))
        };
        provide(
            "SPIRV-Tools",
            recent,
            &[&|| self.conda("spirv-tools", &["spirv-tools>=2025.3"])],
            "install micromamba, or put spirv-val and spirv-dis 2025.3 or later on PATH (the Vulkan SDK has them)",
        )?;
        provide(
            "glslang",
            || self.find("glslang").is_some(),
            &[&|| self.conda("glslang", &["glslang"])],
            "install micromamba, or put glslang on PATH (the Vulkan SDK has it)",
        )
    }

    /// On Linux the tests use Mesa's software driver, which has f16 and subgroups and needs no GPU.
    pub fn need_vulkan_driver(&self) -> Result<()> {
        if !cfg!(target_os = "linux") || std::env::var_os("VK_DRIVER_FILES").is_some() {
            return Ok(());
        }
        let prefix = self.folder("lavapipe");
        let driver =
            prefix.join(format!("share/vulkan/icd.d/lvp_icd.{}.json", std::env::consts::ARCH));
        provide(
            "lavapipe",
            || driver.exists(),
            &[&|| self.conda("lavapipe", &["mesa-lavapipe", "libvulkan-loader"])],
            "install micromamba, or set VK_DRIVER_FILES to the manifest of a Vulkan 1.3 driver",
        )?;
        // The loader alone goes on the library path: conda's other libraries would shadow the machine's.
        let loader = self.folder("vulkan-loader");
        std::fs::create_dir_all(&loader)?;
        if !loader.join("libvulkan.so.1").exists() {
            std::fs::copy(prefix.join("lib/libvulkan.so.1"), loader.join("libvulkan.so.1"))?;
        }
        self.set_variable("VK_DRIVER_FILES", driver);
        self.set_variable("LD_LIBRARY_PATH", loader);
        Ok(())
    }

    pub fn need_chromium(&self) -> Result<()> {
        self.need_npm_packages()?;
        let browsers = self.folder("browsers");
        let download = || {
            let mut command = self.command("playwright");
            command.env("PLAYWRIGHT_BROWSERS_PATH", &browsers).args([
                "install",
                "--no-shell",
                "chromium",
            ]);
            command.run_within(Duration::from_secs(600))
        };
        let downloaded = || {
            let mut command = self.command("node");
            command.env("PLAYWRIGHT_BROWSERS_PATH", &browsers);
            let path =
                command.args(["-p", "require('playwright-core').chromium.executablePath()"]).read();
            path.ok().map(PathBuf::from).filter(|path| path.exists())
        };
        let find = || {
            let on_path = || {
                ["chromium", "chromium-browser", "google-chrome"]
                    .iter()
                    .find_map(|name| self.find(name))
            };
            std::env::var_os("CHROMIUM").map(PathBuf::from).or_else(on_path).or_else(downloaded)
        };
        provide(
            "Chromium",
            || find().is_some(),
            &[&|| self.apt(&["chromium"]), &download],
            "install Chromium or Chrome, and put it on PATH or its path in CHROMIUM",
        )?;
        self.set_variable("CHROMIUM", find().context("Chromium is gone")?);
        Ok(())
    }

    /// Firefox and WebKitGTK, with their WebDriver servers. They are tested on Linux only.
    pub fn need_other_browsers(&self) -> Result<()> {
        if !cfg!(target_os = "linux") {
            return Ok(());
        }
        let firefox = || {
            let on_path = || self.find("firefox-esr").or_else(|| self.find("firefox"));
            std::env::var_os("FIREFOX").map(PathBuf::from).or_else(on_path)
        };
        provide(
            "Firefox",
            || firefox().is_some(),
            &[&|| self.apt(&["firefox-esr"])],
            "install Firefox (firefox-esr in Debian), and put it on PATH or its path in FIREFOX",
        )?;
        self.set_variable("FIREFOX", firefox().context("Firefox is gone")?);
        provide(
            "geckodriver",
            || self.find("geckodriver").is_some(),
            &[&|| self.conda("geckodriver", &["geckodriver"]), &|| {
                self.cargo_install(&["--locked", "geckodriver"])
            }],
            "install micromamba, or put geckodriver on PATH",
        )?;
        provide(
            "WebKitGTK",
            || ["WebKitWebDriver", "xvfb-run", "xauth"].iter().all(|it| self.find(it).is_some()),
            &[&|| self.apt(&["webkit2gtk-driver", "xvfb", "xauth"])],
            "put WebKitWebDriver, xvfb-run and xauth on PATH (Debian's webkit2gtk-driver, xvfb and xauth)",
        )
    }

    /// Slang's makers ship `slangc` inside their PyTorch package, whose dependencies we do not need.
    pub fn slangc(&self) -> Result<PathBuf> {
        let folder = self.folder("slang");
        let unpacked =
            folder.join("slangtorch/bin").join(format!("slangc{}", std::env::consts::EXE_SUFFIX));
        let find = || self.find("slangc").or(unpacked.exists().then(|| unpacked.clone()));
        let pip = || {
            let mut command = self.command("python3");
            command
                .args(["-m", "pip", "install", "--quiet", "--no-deps", "--target"])
                .arg(&folder)
                .arg("slangtorch")
                .run()?;
            if cfg!(unix) { self.command("chmod").arg("+x").arg(&unpacked).run() } else { Ok(()) }
        };
        provide(
            "slangc",
            || find().is_some(),
            &[&pip],
            "put slangc on PATH (the Vulkan SDK has it)",
        )?;
        find().context("slangc is gone")
    }
}

/// The year and number in "SPIRV-Tools v2025.4 ...".
fn release(version_text: &str) -> Option<(u32, u32)> {
    let (year, rest) = version_text.split_once(' ')?.1.trim_start_matches('v').split_once('.')?;
    Some((year.parse().ok()?, rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_release_is_read_from_the_version_text() {
        assert_eq!(super::release("SPIRV-Tools v2025.4 v2025.4.rc1-0-g7f2d9ee"), Some((2025, 4)));
        assert_eq!(super::release("SPIRV-Tools v2023.1-dev"), Some((2023, 1)));
        assert_eq!(super::release("SPIRV-Tools 2026.4 2026.4, 0"), Some((2026, 4)));
        assert_eq!(super::release(""), None);
    }
}
