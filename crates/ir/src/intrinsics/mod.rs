//! Operations that naga has no instruction for, kept as calls to named functions.
//!
//! Each function has a portable body, so engines and text targets treat it like any other. The
//! SPIR-V writer knows some of them by name and writes native instructions instead. A name is an
//! operation, one colon, and what it applies to, which no source language can spell.

mod import;
pub mod small_float;
pub mod tensor;
pub mod texel;
mod words;

pub use import::Importer;

use naga::{Function, GlobalVariable, Handle, Module};
use rustc_hash::FxHashMap;
use shaderlens_model::{Diagnostic, Scalar};
use tensor::TensorVariable;

/// Values have the type that [`carrier`] gives. `components` is 1 for a scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Intrinsic {
    /// `(bits) -> f32`, exactly. `from` is `BF16`, `E5M2` or `E4M3`.
    Decode {
        from: Scalar,
        components: u32,
    },
    /// `(value) -> bits`, rounded once, to the nearest with ties to even. `from` is a 32- or 64-bit
    /// type. Too large a value becomes infinity (NaN in `E4M3`), or with `saturate` the largest
    /// finite value.
    Encode {
        from: Scalar,
        to: Scalar,
        components: u32,
        saturate: bool,
    },
    /// `([array index,] byte offset, value)`, all `u32`: stores the low 1 or 2 bytes, and leaves the
    /// rest of the word to other invocations. `buffer` is an array of `atomic<u32>`, a struct of just
    /// that, or a binding array of such structs.
    StoreNarrow {
        buffer: Handle<GlobalVariable>,
        bytes: u32,
    },
    /// `(words) -> u32`: the bytes in a buffer, given its `ArrayLength` as words. An engine that
    /// knows of bytes after the last whole word counts those too.
    ByteLength,
    /// `([array index,] coordinates: array<u32, rank> [, fallback]) -> element`, or an array of
    /// `length` elements along the innermost dimension. Without a fallback, zero lies out of bounds.
    TensorRead {
        tensor: TensorVariable,
        length: Option<u32>,
        fallback: bool,
        non_temporal: bool,
    },
    /// `([array index,] coordinates, element or array)`. Writes out of bounds are dropped.
    TensorWrite {
        tensor: TensorVariable,
        length: Option<u32>,
        non_temporal: bool,
    },
    /// `([array index,] dimension: u32) -> u32`.
    TensorSize {
        tensor: TensorVariable,
    },
    TexelAtomic(texel::TexelAtomic),
}

/// Adds intrinsics to one module, each once.
#[derive(Debug, Default)]
pub struct Intrinsics {
    known: FxHashMap<Intrinsic, Handle<Function>>,
    importer: Importer,
}

impl Intrinsics {
    /// Appends the function on first use, so ask before appending its caller.
    pub fn function(
        &mut self,
        module: &mut Module,
        intrinsic: Intrinsic,
    ) -> Result<Handle<Function>, Diagnostic> {
        if let Some(&function) = self.known.get(&intrinsic) {
            return Ok(function);
        }
        let (source, buffer) = match intrinsic {
            Intrinsic::TexelAtomic(atomic) => {
                return Ok(*self.known.entry(intrinsic).or_insert(atomic.declare(module)));
            }
            Intrinsic::Decode { from, components } => {
                (small_float::decoder(from, components), None)
            }
            Intrinsic::Encode { from, to, components, saturate } => {
                (small_float::encoder(from, to, components, saturate), None)
            }
            Intrinsic::StoreNarrow { buffer, bytes } => {
                (words::narrow_store(module, buffer, bytes), Some(buffer))
            }
            Intrinsic::ByteLength => {
                ("fn bytes_OF_buffer(words: u32) -> u32 { return words * 4u; }".into(), None)
            }
            Intrinsic::TensorRead { tensor, length, fallback, non_temporal } => {
                (tensor.reader(length, fallback, non_temporal), Some(tensor.global))
            }
            Intrinsic::TensorWrite { tensor, length, non_temporal } => {
                (tensor.writer(length, non_temporal), Some(tensor.global))
            }
            Intrinsic::TensorSize { tensor } => (tensor.size_query(), Some(tensor.global)),
        };
        let function = self.importer.import(module, &source, buffer)?;
        self.known.insert(intrinsic, function);
        Ok(function)
    }
}

/// The naga type that holds a value. 8-bit integers are extended to 32 bits, with their sign if they
/// have one. `BF16`, `E5M2` and `E4M3` are their bits, in the low end of a `u32`.
pub fn carrier(scalar: Scalar) -> naga::Scalar {
    match scalar {
        Scalar::Bool => naga::Scalar::BOOL,
        Scalar::I8 | Scalar::I32 => naga::Scalar::I32,
        Scalar::U8 | Scalar::U32 | Scalar::BF16 | Scalar::E5M2 | Scalar::E4M3 => naga::Scalar::U32,
        Scalar::I16 => naga::Scalar::I16,
        Scalar::U16 => naga::Scalar::U16,
        Scalar::I64 => naga::Scalar::I64,
        Scalar::U64 => naga::Scalar::U64,
        Scalar::F16 => naga::Scalar::F16,
        Scalar::F32 => naga::Scalar::F32,
        Scalar::F64 => naga::Scalar::F64,
    }
}

pub fn is_intrinsic(function: &Function) -> bool {
    function.name.as_deref().and_then(operation).is_some()
}

pub fn is_byte_length(function: &Function) -> bool {
    function.name.as_deref().and_then(operation) == Some("bytes")
}

fn operation(name: &str) -> Option<&str> {
    let (operation, subject) = name.split_once(':')?;
    (!subject.starts_with(':')).then_some(operation)
}

/// An intrinsic that SPIR-V has instructions for. Its types are those of its function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Native {
    Decode { from: Scalar },
    Encode { to: Scalar, saturate: bool },
    TensorRead { fallback: bool, non_temporal: bool },
    TensorWrite { non_temporal: bool },
    TensorSize,
}

impl Native {
    pub fn from_name(name: &str) -> Option<Self> {
        let words: Vec<&str> = operation(name)?.split('_').collect();
        let has = |word| words.contains(&word);
        Some(match words[..] {
            ["decode", format, ..] => Self::Decode { from: small_float::named(format)? },
            ["encode", format, ..] => {
                Self::Encode { to: small_float::named(format)?, saturate: has("saturated") }
            }
            ["tensor", "read", ..] => {
                Self::TensorRead { fallback: has("or"), non_temporal: has("nontemporal") }
            }
            ["tensor", "write", ..] => Self::TensorWrite { non_temporal: has("nontemporal") },
            ["tensor", "size"] => Self::TensorSize,
            _ => return None,
        })
    }
}

/// A carrier's name in WGSL.
fn wgsl_name(scalar: Scalar) -> String {
    let naga::Scalar { kind, width } = carrier(scalar);
    match kind {
        naga::ScalarKind::Bool => "bool".into(),
        naga::ScalarKind::Sint => format!("i{}", width * 8),
        naga::ScalarKind::Uint => format!("u{}", width * 8),
        _ => format!("f{}", width * 8),
    }
}

#[cfg(test)]
mod tests;
