//! buffer a 32 * 32 = rand(1)
//! buffer b 32 * 32 = rand(2)
//! buffer product 32 * 32
//! run main 4 4
//! show product grid 32

const N = 32u;

@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> product: array<f32>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  var sum = 0.0;
  for (var k = 0u; k < N; k++) {
    sum += a[id.y * N + k] * b[k * N + id.x];
  }
  product[id.y * N + id.x] = sum;
}
