//! WGSL for the GPU engine to run.

use crate::passes::guard_buffers;
use crate::targets::{Translation, wgsl};
use shaderlens_ir::Lowered;
use shaderlens_ir::passes::resolve_overrides;
use shaderlens_model::options::{Safety, Target, WriteOptions};
use shaderlens_model::{Diagnostic, Language, pasted};

const STAGES: [&str; 3] = ["@compute", "@vertex", "@fragment"];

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
    lowered: &Lowered,
    entry: &str,
    overrides: &[(String, f64)],
    consumer: Consumer,
) -> Result<Runnable, Vec<Diagnostic>> {
    let options =
        WriteOptions { entry: Some(entry.into()), safety: Safety::WGPU, ..Default::default() };
    let generate = || {
        let mut translation = Translation::new(lowered, Target::Wgsl, &options)?;
        resolve_overrides(&mut translation.module, overrides)?;
        if lowered.reflection.language != Language::Wgsl {
            guard_buffers::run(&mut translation.module);
        }
        let wgsl = wgsl::listing(&mut translation, consumer)?.into_output(false).text;
        let mut from_attributes =
            wgsl.lines().skip_while(|line| !STAGES.iter().any(|it| line.starts_with(it)));
        let signature = from_attributes.find_map(|line| line.strip_prefix("fn ")?.split_once('('));
        let entry = signature.map_or(entry, |(name, _)| name).to_owned();
        Ok(Runnable { wgsl, entry, module: translation.module })
    };
    generate().map_err(|error| vec![error])
}

/// A user's WGSL as the browser should get it: only pasted lines and retired directives are
/// blanked, so the browser's byte offsets are the user's.
pub fn wgsl_for_browser(source: &str) -> String {
    shaderlens_wgsl::for_browser(&pasted::clean(source).text)
}
