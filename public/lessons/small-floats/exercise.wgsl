//! buffer values 3000 = 1
//! run main 1
//! expect total = 3000
enable f16;

@group(0) @binding(0) var<storage, read> values: array<f16>;
@group(0) @binding(1) var<storage, read_write> total: f32;

@compute @workgroup_size(1)
fn main() {
  var sum: f16 = 0;
  for (var n = 0u; n < arrayLength(&values); n++) {
    sum += values[n];
  }
  total = f32(sum);
}
