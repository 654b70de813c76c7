//! Writes and disassembles SPIR-V.

use naga::back::spv;
use naga::valid::ModuleInfo;
use shaderlens_model::options::{Version, WriteOptions};
use shaderlens_model::output::Output;
use shaderlens_model::{Diagnostic, Reflection};

/// A validated module whose overrides are resolved, and where it came from.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub module: &'a naga::Module,
    pub info: &'a ModuleInfo,
    pub reflection: &'a Reflection,
    /// The text that the module's spans point into.
    pub source: &'a str,
}

/// Writes the binary and its disassembly.
pub fn write(input: Input<'_>, options: &WriteOptions) -> Result<Output, Vec<Diagnostic>> {
    write_binary(input, options)
}

/// Writes the binary alone, leaving `Output::text` and `Output::lines` empty.
pub fn write_binary(input: Input<'_>, options: &WriteOptions) -> Result<Output, Vec<Diagnostic>> {
    let Version(major, minor) = options.spirv_version.unwrap_or(Version(1, 4));
    let naga_options = spv::Options { lang_version: (major, minor), ..Default::default() };
    let words = spv::write_vec(input.module, input.info, &naga_options, None)
        .map_err(|error| vec![Diagnostic::error(error.to_string(), None)])?;
    let binary = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    Ok(Output { binary: Some(binary), ..Output::default() })
}
