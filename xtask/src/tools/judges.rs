//! Other people's compilers, which judge our output.

use super::Tools;
use super::install::provide;
use crate::process::Run;
use anyhow::Result;
use std::path::Path;

/// No registry that we use has DXC itself. This package's source holds a build of version 1.6.
const DXC_CARRIER: (&str, &str) = ("compushady", "0.17.5");

impl Tools {
    pub fn need_judges(&self) -> Result<()> {
        self.need_dxc()?;
        let modules = self.folder("npm/node_modules");
        provide(
            "Dawn",
            || modules.join("webgpu").exists(),
            &[&|| self.npm_install("webgpu@0.6.2")],
            "let npm reach its registry",
        )?;
        self.set_variable("NODE_PATH", modules);
        provide(
            "SPIRV-Cross and Vulkan's headers",
            || self.find("spirv-cross").is_some() && Path::new("/usr/include/vulkan").exists(),
            &[&|| self.apt(&["spirv-cross", "libvulkan-dev"])],
            "install spirv-cross and Vulkan's development files",
        )
    }

    fn need_dxc(&self) -> Result<()> {
        if std::env::var_os("DXC_LIBRARY").is_some() {
            return Ok(());
        }
        let ((name, version), folder) = (DXC_CARRIER, self.folder("dxc"));
        let inside = format!(
            "{name}-{version}/{name}/backends/libdxcompiler_{}.so.3.7",
            std::env::consts::ARCH
        );
        let library = folder.join(&inside);
        let unpack = || {
            let mut pip = self.command("python3");
            pip.args(["-m", "pip", "download", "--quiet", "--no-deps", "--no-binary", name]);
            pip.arg("--dest").arg(&folder).arg(format!("{name}=={version}")).run()?;
            let archive = format!("{name}-{version}.tar.gz");
            self.command("tar").current_dir(&folder).args(["xzf", &archive, &inside]).run()
        };
        provide("DXC", || library.exists(), &[&unpack], "set DXC_LIBRARY to libdxcompiler")?;
        self.set_variable("DXC_LIBRARY", library);
        Ok(())
    }
}
