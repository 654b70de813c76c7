//! buffer results 8
//! run main 1
//! expect results = 0, 3, 9, 6, 18, 21, 15, 12

@group(0) @binding(0) var<storage, read_write> results: array<u32>;

fn mystery(x: u32) -> u32 {
  return x;
}

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) index: u32) {
  results[index] = mystery(index);
}
