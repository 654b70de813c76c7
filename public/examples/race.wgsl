// This shader has a bug: it reverses an array through workgroup memory with no barrier.
// It may well give the right answer anyway. Turn on Checks to see the race, and who takes part.
//! buffer values 64 = i
//! run main 1
//! show values

@group(0) @binding(0) var<storage, read_write> values: array<u32>;

var<workgroup> scratch: array<u32, 64>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) index: u32) {
  scratch[index] = values[index];
  // workgroupBarrier();
  values[index] = scratch[63u - index];
}
