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

/// Stock naga, which stands in for a writer under `Safety::as_wgpu`, and for both reader and writer
/// where WGSL has an extension that only wgpu knows.
#[derive(Clone, Copy)]
pub struct Naga {
    read: fn(&mut compiler::Reading),
    write: fn(&Lowered, Target, &WriteOptions) -> Written,
}

impl Reader {
    pub const fn of(language: Language) -> Self {
        Self(compiler::reader(language))
    }

    /// Ask [`Naga::must_read`] of what it gives.
    pub fn read(self, source: &str, options: &ReadOptions, includes: Option<Includes>) -> Reading {
        Reading::new(self.0(source, options, includes), source, options)
    }
}

impl Writer {
    pub const fn of(target: Target) -> Self {
        Self(compiler::writer(target))
    }

    /// Unless [`Naga::must_write`].
    pub fn write(self, program: &Program, options: &WriteOptions) -> Written {
        self.0(&program.0, options)
    }
}

impl Naga {
    pub const STOCK: Self =
        Self { read: compiler::Reading::finish_by_naga, write: compiler::write_by_naga };

    pub fn must_read(reading: &Reading) -> bool {
        reading.rest.is_for_naga()
    }

    pub fn read(self, reading: &mut Reading) {
        (self.read)(&mut reading.rest);
        reading.take_results();
    }

    pub fn must_write(program: &Program, target: Target, options: &WriteOptions) -> bool {
        compiler::is_for_naga(&program.0, target, options)
    }

    pub fn write(self, program: &Program, target: Target, options: &WriteOptions) -> Written {
        (self.write)(&program.0, target, options)
    }
}
