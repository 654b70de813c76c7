//! buffer values 64 = i + 1
//! run main 1
//! expect total = 64 * 65 / 2

@group(0) @binding(0) var<storage, read> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> total: u32;

var<workgroup> sums: array<u32, 64>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) index: u32) {
  sums[index] = values[index];
  workgroupBarrier();

  let reach = 32u;
  if index < reach {
    sums[index] += sums[index + reach];
  }
  workgroupBarrier();

  if index == 0u {
    total = sums[0];
  }
}
