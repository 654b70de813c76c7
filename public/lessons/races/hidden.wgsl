// Shifts an array left by one, in place. Does an invocation read its neighbour before or after
// the neighbour is overwritten?
//! buffer values 9 = i
//! run main 1

@group(0) @binding(0) var<storage, read_write> values: array<u32>;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) index: u32) {
  let next = values[index + 1u];
  values[index] = next;
}
