//! What the CPU engine refuses. `docs/cpu-engine.md` lists these.

/// Instructions that one workgroup may run unless the settings say otherwise.
pub const STEP_BUDGET: u64 = 100_000_000;
/// Invocations in one dispatch.
pub const INVOCATIONS: u64 = 1 << 32;
/// Scalar operations and values, once every call is inlined.
pub const CODE_SIZE: usize = 2_000_000;
/// Blocks and calls inside one another.
pub const NESTING: usize = 10_000;
/// The variables and intermediate values of one workgroup.
pub const REGISTER_BYTES: usize = 256 << 20;
pub const WORKGROUP_BYTES: u32 = 16 << 20;
/// What the race checker may remember about one dispatch.
pub const SHADOW_BYTES: usize = 1 << 30;
pub const FINDINGS: usize = 200;
