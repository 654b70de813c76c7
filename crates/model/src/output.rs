//! What a target writes.

use crate::Diagnostic;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Output {
    /// For SPIR-V, the disassembly.
    pub text: String,
    /// SPIR-V only.
    pub binary: Option<Vec<u8>>,
    /// Where each line of `text` came from. Empty unless a line map was asked for and could be made.
    pub lines: Vec<LineOrigin>,
    /// How to compile this output, such as one `dxc` command for each entry point.
    pub commands: Vec<String>,
    /// How the source language's own compiler gives the same interface from the source.
    #[serde(default)]
    pub peer_commands: Vec<String>,
    /// What a host must do otherwise than it would for the source, a sentence each.
    #[serde(default)]
    pub host_changes: Vec<String>,
    pub bindings: Vec<OutputBinding>,
    /// Remarks on the translation, such as that tensors became buffers.
    pub notes: Vec<Diagnostic>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LineOrigin {
    #[default]
    None,
    /// Helper code that no source line asked for by name.
    Generated,
    /// A source line, counted from 1.
    Source(u32),
}

impl LineOrigin {
    /// The line's number, 0 for none, or -1 for generated code.
    pub fn code(self) -> i32 {
        match self {
            Self::None => 0,
            Self::Generated => -1,
            Self::Source(line) => i32::try_from(line).unwrap_or(0),
        }
    }

    pub fn from_code(code: i32) -> Self {
        match code {
            0 => Self::None,
            ..0 => Self::Generated,
            line => Self::Source(line.unsigned_abs()),
        }
    }
}

/// A row of an output's binding table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OutputBinding {
    pub name: String,
    pub type_name: String,
    /// Such as `group 0, binding 1`.
    pub source_slot: String,
    /// Such as `u1, space0`.
    pub output_slot: String,
}
