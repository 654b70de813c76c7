//! buffer v = 100000, 0
//! run main 1
//! expect v[1] = 100000
@group(0) @binding(0) var<storage, read_write> v: array<u32>;
@compute @workgroup_size(1) fn main() {
  for (var i = 0u; i < v[0]; i++) { v[1] += 1u; }
}
