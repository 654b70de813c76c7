//! A shader that has no errors.

use shaderlens_ir::Lowered;
use shaderlens_model::options::{Target, WriteOptions};
use shaderlens_model::output::Output;
use shaderlens_model::{Diagnostic, Reflection};

/// A shader that has no errors, whatever its language was.
#[derive(Debug)]
pub struct Program(pub(crate) Lowered);

/// An output, or why its target cannot say what the shader does.
pub type Written = Result<Output, Vec<Diagnostic>>;

impl Program {
    /// What it declares, in the names, types and offsets of its own language.
    pub fn reflection(&self) -> &Reflection {
        &self.0.reflection
    }

    /// For SPIR-V, the text is the disassembly of the binary.
    pub fn write(&self, target: Target, options: &WriteOptions) -> Written {
        shaderlens_compiler::write(&self.0, target, options)
    }

    /// SPIR-V without its disassembly, which is quicker.
    pub fn write_spirv_binary(&self, options: &WriteOptions) -> Written {
        shaderlens_compiler::write_spirv_binary(&self.0, options)
    }
}
