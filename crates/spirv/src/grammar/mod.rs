//! The part of SPIR-V's grammar that we write. The whole of it would double this crate's size.

pub mod enumerants;
mod opcodes;

pub(crate) use enumerants::word;
pub use opcodes::Op;

use std::ops::Range;

pub mod class {
    use super::word;

    pub const UNIFORM_CONSTANT: u32 = word!(STORAGE_CLASS, UniformConstant);
    pub const INPUT: u32 = word!(STORAGE_CLASS, Input);
    pub const UNIFORM: u32 = word!(STORAGE_CLASS, Uniform);
    pub const OUTPUT: u32 = word!(STORAGE_CLASS, Output);
    pub const WORKGROUP: u32 = word!(STORAGE_CLASS, Workgroup);
    pub const PRIVATE: u32 = word!(STORAGE_CLASS, Private);
    pub const FUNCTION: u32 = word!(STORAGE_CLASS, Function);
    pub const PUSH_CONSTANT: u32 = word!(STORAGE_CLASS, PushConstant);
    pub const IMAGE: u32 = word!(STORAGE_CLASS, Image);
    pub const STORAGE_BUFFER: u32 = word!(STORAGE_CLASS, StorageBuffer);
}

pub mod encoding {
    pub const BFLOAT16: u32 = 0;
    pub const E4M3: u32 = 4214;
    pub const E5M2: u32 = 4215;
}

/// Splits the words after an instruction's result into operands, each a kind and a range of words.
pub fn operands(op: Op, words: &[u32]) -> impl Iterator<Item = (u8, Range<usize>)> {
    let kinds_of = |op: Op| {
        let ([b't', _, kinds @ ..] | [b'r', kinds @ ..] | kinds) = op.signature();
        kinds
    };
    // `repeated` has the kinds after the `*`, once that is passed.
    let (mut kinds, mut repeated, mut at) = (kinds_of(op), &[][..], 0);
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
            b'c' | b'w' => rest.len(),
            b'o' => {
                kinds = kinds_of(Op::from_number(rest[0])?);
                1
            }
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
