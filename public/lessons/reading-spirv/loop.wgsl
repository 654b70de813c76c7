//! buffer factorials 8
//! run main 1

@group(0) @binding(0) var<storage, read_write> factorials: array<u32>;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) index: u32) {
  var product = 1u;
  for (var n = 2u; n <= index; n++) {
    product *= n;
  }
  factorials[index] = product;
}
