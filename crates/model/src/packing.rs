//! The rules by which each language places data in a buffer. Sizes and alignments are in bytes.

use crate::Scalar;

/// The size of one of Direct3D's constant registers.
pub const REGISTER: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packing {
    Std140,
    /// WGSL's too.
    Std430,
    /// GLSL's `scalar`.
    Scalar,
    /// Direct3D's structured buffers, which are as `Scalar` but pad each struct, as C does.
    Structured,
    /// Direct3D's constant buffers.
    Registers,
}

impl Packing {
    pub fn vector_align(self, scalar: Scalar, length: u32) -> u32 {
        let is_tight = !matches!(self, Self::Std140 | Self::Std430);
        scalar.size() * if is_tight { 1 } else { length.next_power_of_two() }
    }

    /// Of an array or a struct whose strictest part has `align`.
    pub fn aggregate_align(self, align: u32) -> u32 {
        if matches!(self, Self::Std140 | Self::Registers) { align.max(REGISTER) } else { align }
    }

    /// Of a matrix that is stored as `count` vectors. One register is packed like a vector.
    pub fn matrix_align(self, vector_align: u32, count: u32) -> u32 {
        match self {
            Self::Registers if count == 1 => vector_align,
            _ => self.aggregate_align(vector_align),
        }
    }

    /// The size of an array of elements of `size`, each `stride` after the one before.
    pub fn array_size(self, size: u32, stride: u32, length: u32) -> u64 {
        let spare = if self.shares_padding() { stride - size } else { 0 };
        (u64::from(stride) * u64::from(length)).saturating_sub(spare.into())
    }

    /// Where a member goes when the one before it ends at `end`.
    pub fn place(self, end: u32, size: u32, align: u32) -> u32 {
        let offset = round_up(end, align);
        let straddles = (offset % REGISTER).saturating_add(size) > REGISTER;
        if self == Self::Registers && straddles { round_up(offset, REGISTER) } else { offset }
    }

    /// The size of a struct whose members end at `end`.
    pub fn struct_size(self, end: u32, align: u32) -> u32 {
        if self.shares_padding() { end } else { round_up(end, align) }
    }

    /// Whether what follows an array or a struct may stand in the padding at its end.
    fn shares_padding(self) -> bool {
        matches!(self, Self::Registers | Self::Scalar)
    }
}

pub fn round_up(value: u32, align: u32) -> u32 {
    value.checked_next_multiple_of(align.max(1)).unwrap_or(u32::MAX)
}
