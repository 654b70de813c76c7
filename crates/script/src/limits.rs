//! Limits on a run script. Each is checked before anything is allocated or run.

/// One buffer, texture or tensor.
pub const MEMORY_BYTES: u64 = 512 << 20;
/// All of them together.
pub const TOTAL_BYTES: u64 = 1 << 30;
/// Buffers, textures and tensors, each element of an array of them counted.
pub const MEMORIES: usize = 4096;
/// Each side of a texture, and its layers.
pub const TEXTURE_SIDE: u32 = 16_384;
/// Workgroups along one axis of a dispatch.
pub const WORKGROUPS: u32 = 65_535;
/// Invocations in one dispatch.
pub const INVOCATIONS: u64 = 1 << 32;
/// Lines carried out and turns of loops, in the setup or in one frame.
pub const STEPS: usize = 200_000;
/// The same, by the length of the lines in bytes.
pub const UNROLLED_BYTES: usize = 16 << 20;
/// Operations in the expressions of fills, `set` and `expect`, over all the values that they cover.
pub const OPERATIONS: u64 = 1 << 30;
/// Blocks, or brackets, inside one another.
pub const NESTING: usize = 32;
/// Operands in one expression. A list may be of any length.
pub const OPERANDS: usize = 256;
/// `//!` lines, and `//TEST_INPUT` lines.
pub const LINES: usize = 4096;
pub const SLIDERS: usize = 64;
