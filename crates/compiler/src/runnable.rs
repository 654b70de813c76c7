//! WGSL for the GPU engine to run.

use crate::targets::failed;
use naga::back::wgsl;
use shaderlens_ir::Program;
use shaderlens_ir::passes::specialize;
use shaderlens_model::{Diagnostic, pasted};

/// The WGSL compiler that will read the text. They disagree on which directives exist.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Consumer {
    Browser,
    /// wgpu on a native GPU, which reads WGSL with naga.
    Native,
}

/// Generated WGSL with one entry point and no overrides. Resources keep their bindings.
#[derive(Clone, Debug)]
pub struct Runnable {
    pub wgsl: String,
    /// The entry point's name in `wgsl`, which differs from the source's where WGSL reserves that.
    pub entry: String,
    /// What `wgsl` was written from.
    pub module: naga::Module,
}

/// Generates WGSL for one entry point of a program in any language, with the values of its
/// overrides (given by name) built in.
pub fn runnable_wgsl(
    program: &Program,
    entry: &str,
    overrides: &[(String, f64)],
    consumer: Consumer,
) -> Result<Runnable, Vec<Diagnostic>> {
    let mut specialized =
        specialize(program, Some(entry), overrides).map_err(|error| vec![error])?;
    let entry = "main".to_owned();
    specialized.module.entry_points[0].name.clone_from(&entry);
    let mut wgsl =
        wgsl::write_string(&specialized.module, &specialized.info, wgsl::WriterFlags::empty())
            .map_err(failed)?;
    if consumer == Consumer::Browser && wgsl.contains("subgroup") {
        wgsl.insert_str(0, "enable subgroups;\n");
    }
    Ok(Runnable { wgsl, entry, module: specialized.module })
}

/// A user's WGSL as the browser should get it: only pasted lines and retired directives are
/// blanked, so the browser's byte offsets are the user's.
pub fn wgsl_for_browser(source: &str) -> String {
    crate::wgsl::for_browser(&pasted::clean(source).text)
}
