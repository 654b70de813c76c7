//! buffer history 16 * 5
//! run main 1
//! show history grid 16

@group(0) @binding(0) var<storage, read_write> history: array<u32>;

var<workgroup> sums: array<u32, 16>;

@compute @workgroup_size(16)
fn main(@builtin(local_invocation_index) index: u32) {
  sums[index] = 1u;
  history[index] = 1u;
  for (var round = 1u; round < 5u; round++) {
    workgroupBarrier();
    let reach = 16u >> round;
    if index < reach {
      sums[index] += sums[index + reach];
      history[round * 16u + index] = sums[index];
    }
  }
}
