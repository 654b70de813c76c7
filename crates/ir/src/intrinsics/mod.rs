//! What the lowered module holds that naga has no type or instruction for.
//!
//! An intrinsic is a function that lowering adds. Its name is an operation, one colon, and what it
//! applies to, which no source language can spell. The CPU engine's checks do not look inside one.

pub mod tensor;
pub mod texel;

use naga::Function;
use shaderlens_model::Scalar;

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

/// The name of the function from a buffer's `ArrayLength` in words to its bytes.
pub const BYTE_LENGTH: &str = "bytes:buffer";

pub fn name(operation: &str, subject: &str) -> String {
    format!("{operation}:{subject}")
}

pub fn is_intrinsic(function: &Function) -> bool {
    let parts = function.name.as_deref().and_then(|name| name.split_once(':'));
    parts.is_some_and(|(_, subject)| !subject.starts_with(':'))
}

/// Whether it converts to or from bfloat16 or fp8.
pub fn is_conversion(function: &Function) -> bool {
    let name = function.name.as_deref().unwrap_or_default();
    is_intrinsic(function) && (name.starts_with("decode_") || name.starts_with("encode_"))
}

pub fn is_byte_length(function: &Function) -> bool {
    function.name.as_deref() == Some(BYTE_LENGTH)
}
