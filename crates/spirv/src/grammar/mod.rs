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
    let mut cursor = Cursor::new(op);
    std::iter::from_fn(move || cursor.advance(words))
}

/// Steps through operands without holding on to their words, so that those can be changed.
pub struct Cursor {
    kinds: &'static [u8],
    /// The kinds after the `*`, once that is passed.
    repeated: &'static [u8],
    at: usize,
}

impl Cursor {
    pub fn new(op: Op) -> Self {
        let ([b't', _, kinds @ ..] | [b'r', kinds @ ..] | kinds) = op.signature();
        Self { kinds, repeated: &[], at: 0 }
    }

    #[inline]
    pub fn advance(&mut self, words: &[u32]) -> Option<(u8, Range<usize>)> {
        let rest = words.get(self.at..).filter(|rest| !rest.is_empty())?;
        match self.kinds {
            [] => self.kinds = self.repeated,
            [b'*', repeated @ ..] => (self.kinds, self.repeated) = (repeated, repeated),
            _ => {}
        }
        let kind = *self.kinds.split_off_first()?;
        let length = match kind {
            b's' => rest.iter().position(|word| word >> 24 == 0).map_or(rest.len(), |end| end + 1),
            b'c' => rest.len(),
            _ => 1,
        };
        self.at += length;
        Some((kind, self.at - length..self.at))
    }
}

pub fn read_string(words: &[u32]) -> String {
    let mut bytes =
        words.iter().map(|word| word.to_le_bytes()).collect::<Vec<_>>().into_flattened();
    bytes.truncate(bytes.iter().position(|&byte| byte == 0).unwrap_or(bytes.len()));
    String::from_utf8(bytes).unwrap_or_default()
}

pub fn string_words(text: &str) -> Vec<u32> {
    let mut words = vec![0; text.len() / 4 + 1];
    for (index, byte) in text.bytes().enumerate() {
        words[index / 4] |= u32::from(byte) << (index % 4 * 8);
    }
    words
}
