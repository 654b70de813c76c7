//! The part of SPIR-V's grammar that we write. The whole of it would double this crate's size.

pub mod enumerants;
mod opcodes;

pub use opcodes::Op;

use std::ops::Range;

pub mod class {
    pub const UNIFORM_CONSTANT: u32 = 0;
    pub const INPUT: u32 = 1;
    pub const UNIFORM: u32 = 2;
    pub const OUTPUT: u32 = 3;
    pub const PUSH_CONSTANT: u32 = 9;
    pub const STORAGE_BUFFER: u32 = 12;
}

pub mod decoration {
    pub const SPEC_ID: u32 = 1;
    pub const BLOCK: u32 = 2;
    pub const COL_MAJOR: u32 = 5;
    pub const ARRAY_STRIDE: u32 = 6;
    pub const MATRIX_STRIDE: u32 = 7;
    pub const BUILT_IN: u32 = 11;
    pub const NON_READABLE: u32 = 25;
    pub const BINDING: u32 = 33;
    pub const DESCRIPTOR_SET: u32 = 34;
    pub const OFFSET: u32 = 35;
    pub const SATURATED_FLOAT8: u32 = 4216;
}

pub mod capability {
    pub const FLOAT16: u32 = 9;
    pub const FLOAT64: u32 = 10;
    pub const INT64: u32 = 11;
    pub const INT16: u32 = 22;
    pub const INT8: u32 = 39;
    pub const READ_WITHOUT_FORMAT: u32 = 55;
    pub const GROUP_NON_UNIFORM: u32 = 61;
    pub const GROUP_ARITHMETIC: u32 = 63;
    pub const TENSORS: u32 = 4174;
    pub const TENSOR_ARRAY_DYNAMIC_INDEXING: u32 = 4175;
    pub const FLOAT8: u32 = 4212;
    pub const DRAW_PARAMETERS: u32 = 4427;
    pub const STORAGE_BUFFER_16: u32 = 4433;
    pub const UNIFORM_16: u32 = 4434;
    pub const PUSH_CONSTANT_16: u32 = 4435;
    pub const INPUT_OUTPUT_16: u32 = 4436;
    pub const BFLOAT16: u32 = 5116;
    pub const RUNTIME_DESCRIPTOR_ARRAY: u32 = 5302;
}

pub mod encoding {
    pub const BFLOAT16: u32 = 0;
    pub const E4M3: u32 = 4214;
    pub const E5M2: u32 = 4215;
}

/// Splits the words after an instruction's result into operands, each a kind and a range of words.
pub fn operands(op: Op, words: &[u32]) -> impl Iterator<Item = (u8, Range<usize>)> {
    let ([b't', _, kinds @ ..] | [b'r', kinds @ ..] | kinds) = op.signature();
    // `repeated` has the kinds after the `*`, once that is passed.
    let (mut kinds, mut repeated, mut at) = (kinds, &[][..], 0);
    std::iter::from_fn(move || {
        let rest = words.get(at..).filter(|rest| !rest.is_empty())?;
        match kinds {
            [] => kinds = repeated,
            [b'*', after @ ..] => (kinds, repeated) = (after, after),
            _ => {}
        }
        let kind = *kinds.split_off_first()?;
        let length = match kind {
            b's' => rest.iter().position(|word| word >> 24 == 0).map_or(rest.len(), |end| end + 1),
            b'c' => rest.len(),
            _ => 1,
        };
        at += length;
        Some((kind, at - length..at))
    })
}

pub fn read_string(words: &[u32]) -> String {
    let mut bytes = Vec::with_capacity(4 * words.len());
    words.iter().for_each(|word| bytes.extend_from_slice(&word.to_le_bytes()));
    bytes.truncate(bytes.iter().position(|&byte| byte == 0).unwrap_or(bytes.len()));
    String::from_utf8(bytes).unwrap_or_default()
}

pub fn string_words(text: &str) -> impl Iterator<Item = u32> {
    let (whole, rest) = text.as_bytes().as_chunks();
    let last = rest.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
    whole.iter().map(|&bytes| u32::from_le_bytes(bytes)).chain([last])
}
