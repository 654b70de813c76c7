//! Each reader and writer as a value. One that is made in a constant links in its own code alone,
//! so that a page can download it when it is first needed.

use crate::program::{Program, Written};
use crate::reading::Reading;
use shaderlens_compiler::{self as compiler, Includes};
use shaderlens_ir::Lowered;
use shaderlens_model::Language;
use shaderlens_model::options::{ReadOptions, Target, WriteOptions};

/// [`crate::read`] for WGSL, or for the other languages.
#[derive(Clone, Copy)]
pub struct Reader(compiler::Reader);

/// [`Program::write`] for one target.
#[derive(Clone, Copy)]
pub struct Writer(compiler::Writer);

/// Stock naga, which stands in for a writer under `Safety::as_wgpu`.
#[derive(Clone, Copy)]
pub struct AsWgpu(fn(compiler::Writer, &Lowered, &WriteOptions) -> Written);

impl Reader {
    pub const fn of(language: Language) -> Self {
        Self(compiler::reader(language))
    }

    pub fn read(self, source: &str, options: &ReadOptions, includes: Option<Includes>) -> Reading {
        Reading::new(self.0(source, options, includes), source, options)
    }
}

impl Writer {
    pub const fn of(target: Target) -> Self {
        Self(compiler::writer(target))
    }

    /// Unless [`AsWgpu::is_needed`].
    pub fn write(self, program: &Program, options: &WriteOptions) -> Written {
        self.0(&program.0, options)
    }
}

impl AsWgpu {
    pub const NAGA: Self = Self(compiler::write_as_wgpu);

    pub fn is_needed(target: Target, options: &WriteOptions) -> bool {
        compiler::is_as_wgpu(target, options)
    }

    pub fn write(self, writer: Writer, program: &Program, options: &WriteOptions) -> Written {
        self.0(writer.0, &program.0, options)
    }
}
