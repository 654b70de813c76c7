//! Limits on source text that hold for every language. `docs/limits.md` lists them all.

pub const SOURCE_BYTES: usize = 4 << 20;
/// Brackets, blocks and types inside one another.
pub const NESTING: usize = 256;
/// Operands in one chain of operators. A browser gives a worker a call stack of its own, whatever
/// `STACK_BYTES` is, and Chromium's overflows before 4,000.
pub const CHAIN_LENGTH: usize = 1500;
/// Branches in one `else if` chain. Chromium's stack can overflow before 1,500.
pub const BRANCHES: usize = 800;
/// The stack that the compiler is given, natively and in wasm. The limits above fit inside it.
pub const STACK_BYTES: usize = 64 << 20;
